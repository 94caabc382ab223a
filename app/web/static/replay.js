// The replay viewer. The address holds the position, so that a reload or a bookmark returns to it.

import { GONE, goTo, leaveWith, request } from "./api.js";
import { drawBoard } from "./board.js";
import { byId, html, number, setChildren, update } from "./dom.js";
import { chanceGrids, ranking } from "./insight.js";
import { isGameKey } from "./keys.js";
import { withFlight } from "./motion.js";
import { backToForm, clearProblem, showProblem } from "./problem.js";
import { Review, cost } from "./review.js";
import { outcome } from "./sheet.js";

const FLIGHT = 220;
const AUTOPLAY = 900;
const WORST = 5;

export async function openRecord(file, setup) {
  const most = setup.max_upload;
  if (file.size > most) throw new Error(`A file of records may be at most ${most / 2 ** 20} MiB.`);
  const { id } = await request("POST", "replays", file);
  await goTo(`replay=${id}`);
}

// Opens a finished game's record. Returns the replay's id.
export async function replayOfTable(table) {
  const record = await request("GET", `tables/${table}/record`);
  return (await request("POST", "replays", new Blob([JSON.stringify(record)]))).id;
}

// Runs the newest job as soon as the one before it is done, and drops those in between, and all once `left`.
function newestOnly(left) {
  let [waiting, running] = [null, false];
  return async (job) => {
    waiting = job;
    if (running) return;
    running = true;
    while (waiting && !left.aborted) {
      const now = waiting;
      waiting = null;
      await now().catch(console.error);
    }
    running = false;
  };
}

// The round of a position, and the number in it of the move to come, as a review counts. It is null after the last.
function place({ at, rounds }) {
  const round = rounds.findLast(({ start }) => start <= at.position);
  const made = at.position - round.start;
  return { round, move: made < round.moves ? made + 1 : null };
}

function unfinished({ rounds }) {
  const { moves } = rounds.at(-1);
  const where = moves ? `after move ${moves}` : "before the first move";
  return `This record is unfinished: it stops ${where}${rounds.length > 1 ? ` of round ${rounds.length}` : ""}.`;
}

export class Replay {
  #id;
  #left;
  #at; // what is asked for: game, position, seat and all_hands
  #scene = null;
  #timer = null;
  #loading;
  #judging;
  #review = null; // of the seat that the game is seen from
  #reviewing;

  constructor(address, left) {
    const whole = (name) => Math.max(0, Number.parseInt(address.get(name)) || 0);
    this.#id = address.get("replay");
    this.#left = left;
    this.#loading = newestOnly(left);
    this.#judging = newestOnly(left);
    this.#at = { game: whole("game"), position: whole("position"), seat: whole("seat") };
    this.#at.all_hands = address.get("all_hands") === "true";
    this.#reviewing = address.get("review") === "true";
    const on = (id, name, handler) => byId(id).addEventListener(name, handler, { signal: left });
    on("to-start", "click", () => this.#go({ position: 0 }));
    on("step-back", "click", () => this.#step(-1));
    on("step-on", "click", () => this.#step(1));
    on("to-end", "click", () => this.#step(Infinity));
    on("autoplay", "click", () => this.#autoplay(!this.#timer));
    on("position", "input", ({ target }) => this.#go({ position: target.valueAsNumber }));
    on("replay-round", "change", ({ target }) => this.#go({ position: Number(target.value) }));
    on("replay-seat", "change", ({ target }) => this.#go({ seat: Number(target.value) }));
    on("all-hands", "change", ({ target }) => this.#go({ all_hands: target.checked }));
    on("replay-game", "change", ({ target }) => {
      if (target.reportValidity()) this.#go({ game: target.valueAsNumber - 1, position: 0, seat: 0 });
    });
    on("judge", "change", () => this.#judge());
    on("next-choice", "click", () => this.#toNextChoice());
    on("run-review", "click", () => this.#setReviewing(!this.#review?.isRunning));
    document.addEventListener("keydown", (event) => this.#key(event), { signal: left });
    leaveWith(left, `replays/${this.#id}`);
    left.addEventListener("abort", () => this.#autoplay(false));
    left.addEventListener("abort", () => this.#review?.stop());
  }

  refresh() {
    this.#go({});
  }

  redraw() {
    const scene = this.#scene;
    if (!scene) return;
    drawBoard(scene);
    const duty = scene.asking !== null ? `give ${scene.seats[scene.asking].name} a card` : scene.is_extra_turn ? "move again" : "move";
    const next = scene.mover === null ? `${outcome(scene)}.` : `${scene.seats[scene.mover].name} to ${duty}.`;
    const stopsHere = scene.is_unfinished && scene.at.position === scene.last;
    setChildren(byId("status"), `${scene.event} ${stopsHere ? "The record stops here." : next.replace("!.", "!")}`);
    setChildren(byId("unfinished"), scene.is_unfinished && unfinished(scene));
    setChildren(byId("chances-title"), "Who holds what, as ", html("bdi", {}, scene.seats[scene.seat].name), " can tell");
    update(byId("chances"), chanceGrids(scene));
    this.#drawControls(scene);
  }

  #drawControls({ at, last, games, rounds, seats, agents }) {
    const offer = (id, options, chosen) => {
      const shown = [...byId(id).options].map((option) => [option.value, option.textContent]);
      if (String(shown) !== String(options)) {
        setChildren(byId(id), options.map(([value, text]) => html("option", { value }, text)));
      }
      byId(id).value = chosen;
      byId(id).closest("label").hidden = options.length < 2;
    };
    const { round: begun, move } = place({ at, rounds });
    offer("replay-round", rounds.map((round) => [round.start, round.title]), begun.start);
    offer("replay-seat", seats.map((seat, index) => [index, seat.name]), at.seat);
    offer("judge", agents.map((name) => [name, name]), agents.find((name) => name === byId("judge").value) ?? agents[0]);
    byId("next-choice").disabled = this.#nextChoice() === undefined;
    Object.assign(byId("position"), { max: last, value: this.#at.position });
    Object.assign(byId("replay-game"), { max: games, value: at.game + 1 });
    byId("replay-game").closest("label").hidden = games < 2;
    byId("all-hands").checked = this.#at.all_hands;
    byId("felt").dataset.step = at.position;
    setChildren(byId("game-count"), `Game (of ${games})`);
    const end = at.position === last ? "The end" : "Round over";
    setChildren(byId("position-text"), move ? `Move ${move} of ${begun.moves}` : end);
    byId("position").ariaValueText = byId("position-text").textContent;
  }

  #drawReview() {
    const [review, { last, seats }] = [this.#review, this.#scene];
    const goThere = (event, { position }) => {
      event.preventDefault(); // the address would lay the table anew
      this.#go({ position });
      scrollTo(0, 0);
    };
    const mark = ({ position, loss }) =>
      html("button", {
        type: "button",
        "data-key": position,
        "--place": position / last,
        title: `A mistake that cost ${number(loss, 2)}`,
        onclick: () => this.#go({ position }),
      });
    setChildren(byId("review-title"), "Where ", html("bdi", {}, seats[review.seat].name), " lost points");
    setChildren(byId("run-review"), review.isRunning ? "Stop" : review.total === null ? "Review" : "Go on");
    byId("run-review").hidden = review.isDone;
    setChildren(byId("review-progress"), review.progress());
    setChildren(byId("review-caveat"), review.caveat || "A coach judges each choice of this seat, in a few seconds.");
    update(byId("worst"), review.worst(WORST, goThere));
    update(byId("marks"), review.verdicts.filter((verdict) => verdict.is_mistake).map(mark));
  }

  // While it is on, the review follows the game and the seat that are shown.
  #setReviewing(on) {
    if (!this.#scene) return;
    const { game, seat } = this.#scene.at;
    this.#reviewing = on;
    if (game !== this.#review?.game || seat !== this.#review?.seat) {
      this.#review?.stop();
      this.#review = new Review(this.#id, game, seat);
      for (const id of ["worst", "marks"]) setChildren(byId(id));
    }
    if (on) this.#review.run(() => this.#drawReview());
    else this.#review.stop();
    this.#drawReview();
    // Last, as Safari throws if it comes too often.
    history.replaceState(null, "", `#replay=${this.#id}&${new URLSearchParams({ ...this.#scene.at, review: on })}`);
  }

  #nextChoice() {
    return this.#scene?.choice_positions.find((position) => position > this.#at.position);
  }

  #toNextChoice() {
    const position = this.#nextChoice();
    if (position !== undefined) this.#go({ position });
  }

  #step(by) {
    if (!this.#scene) return;
    this.#go({ position: Math.max(0, Math.min(this.#scene.last, this.#at.position + by)) });
  }

  #go(change) {
    this.#at = { ...this.#at, ...change };
    this.#loading(() => this.#load(this.#at));
  }

  async #load(at) {
    const skip = at.game < this.#scene?.at.game ? -1 : 1; // the way past a damaged game
    const query = new URLSearchParams({ ...at, skip });
    const scene = await request("GET", `replays/${this.#id}?${query}`).catch((error) => error);
    if (this.#left.aborted) return;
    if (scene instanceof Error) return this.#fail(scene, at);
    if (scene.skipped) showProblem(scene.skipped);
    else clearProblem();
    if (this.#at.game === at.game) this.#at.game = scene.at.game;
    const follows = at.position - 1 === this.#scene?.at.position;
    this.#scene = scene;
    withFlight(scene, follows ? FLIGHT : 0, () => this.redraw());
    if (at.position === scene.last) this.#autoplay(false);
    this.#judge();
    this.#setReviewing(this.#reviewing);
  }

  #fail(error, wanted) {
    this.#autoplay(false);
    if (error.status === GONE || !(this.#scene || error.mayPass)) return backToForm(error.message);
    showProblem(error.message, error.mayPass ? () => this.#go(wanted) : null);
    this.#at = { ...(this.#scene?.at ?? wanted) };
    this.redraw();
  }

  #judge() {
    const [scene, agent] = [this.#scene, byId("judge").value];
    const say = (text) => setChildren(byId("judgement"), html("p", { class: "note" }, text));
    if (!scene) return;
    setChildren(byId("move-cost"));
    if (scene.mover === null) return say("The round is over.");
    if (scene.mover !== scene.seat && !scene.at.all_hands) return say("Show all hands to see this seat's choice.");
    say("Thinking…");
    this.#judging(async () => {
      const asked = { game: scene.at.game, position: scene.at.position, agent };
      const answer = await request("POST", `replays/${this.#id}/judgement`, asked).catch((error) => error);
      if (this.#scene !== scene || byId("judge").value !== agent || this.#left.aborted) return;
      if (answer instanceof Error) return say(answer.message);
      setChildren(byId("move-cost"), answer.verdict && [`Move ${place(scene).move}: `, cost(answer.verdict)]);
      setChildren(byId("judgement"), ranking(answer));
    });
  }

  #autoplay(on) {
    clearInterval(this.#timer);
    this.#timer = on ? setInterval(() => this.#step(1), AUTOPLAY) : null;
    setChildren(byId("autoplay"), on ? "Pause" : "Play");
  }

  #key(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity }[event.key];
    const typing = event.target === byId("replay-game") && event.target.valueAsNumber !== this.#at.game + 1;
    if (!(by || event.key.toLowerCase() === "n") || typing || !isGameKey(event)) return;
    event.preventDefault();
    if (by) this.#step(by);
    else this.#toNextChoice();
  }
}
