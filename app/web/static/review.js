// What a seat's choices cost. The server judges a few for each request, so to stop asking stops the work.

import { request } from "./api.js";
import { chip } from "./cards.js";
import { counted, html, number } from "./dom.js";

const LEAST_COST = 0.005; // less would be shown as 0.00

export class Review {
  verdicts = [];
  total = null; // the seat's choices
  caveat = "";
  problem = null;
  #running = null;

  constructor(replay, game, seat) {
    Object.assign(this, { replay, game, seat });
  }

  get isRunning() {
    return this.#running !== null;
  }

  get isDone() {
    return this.verdicts.length === this.total;
  }

  // Goes on from where it stopped, and calls `changed` with each step.
  async run(changed) {
    if (this.isRunning || this.isDone) return;
    const run = (this.#running = {});
    this.problem = null;
    while (this.#running === run) {
      changed();
      const asked = { game: this.game, seat: this.seat, start: this.verdicts.length };
      const answer = await request("POST", `replays/${this.replay}/review`, asked).catch((error) => error);
      if (this.#running !== run) return;
      if (answer instanceof Error) this.problem = answer.message;
      else Object.assign(this, answer, { verdicts: [...this.verdicts, ...answer.verdicts] });
      if (this.problem || this.isDone) this.stop();
    }
    changed();
  }

  stop() {
    this.#running = null;
  }

  progress() {
    const mistakes = counted(this.verdicts.filter((verdict) => verdict.is_mistake).length, "clear mistake");
    const lost = this.verdicts.reduce((sum, { loss }) => sum + loss, 0);
    const outcome = lost < LEAST_COST ? "did as well as the coach's" : `cost about ${number(lost, 2)} points in all`;
    if (this.isDone) return `The moves ${outcome}, with ${mistakes} in ${counted(this.total, "choice")}.`;
    if (this.problem) return this.problem;
    if (this.total === null) return this.isRunning ? "Judging…" : "";
    return `${this.isRunning ? "Judging" : "Stopped at"} choice ${this.verdicts.length + 1} of ${this.total}: ${mistakes} so far.`;
  }

  // The costliest moves, each a link to its position.
  worst(most, onclick = null) {
    const item = (verdict) => {
      const at = { game: this.game, position: verdict.position, seat: this.seat, review: true };
      const link = { href: `#replay=${this.replay}&${new URLSearchParams(at)}`, onclick: onclick && ((event) => onclick(event, at)) };
      const place = html("a", link, html("bdi", {}, verdict.round), `, move ${verdict.move}`);
      return html("li", { "data-key": at.position, class: verdict.is_mistake && "mistake" }, place, html("p", {}, cost(verdict)));
    };
    const costly = this.verdicts.filter(({ loss }) => loss >= LEAST_COST);
    return costly.sort((one, other) => other.loss - one.loss).slice(0, most).map(item);
  }
}

// A verdict in a sentence.
export function cost({ played, best, loss, loss_ci95: [low, high], is_mistake }) {
  if (played === best) return [chip(played), " cost nothing."];
  if (loss <= -LEAST_COST) return [chip(played), " did better than the coach's ", chip(best), " on the sampled deals, so its cost is below 0."];
  if (loss < LEAST_COST) return [chip(played), " did as well as the coach's ", chip(best), "."];
  const reach = high > low && html("small", {}, ` (95% interval ${number(low, 2)} to ${number(high, 2)})`);
  const ruling = is_mistake ? html("strong", {}, "a mistake") : "no clear mistake";
  return [chip(played), " cost ", html("b", {}, number(loss, 2)), reach, " beside ", chip(best), ": ", ruling, "."];
}
