// "Your three costliest moves", on the last score sheet. The game is judged as a replay, to which they link.

import { leaveWith } from "./api.js";
import { byId, setChildren, update } from "./dom.js";
import { replayOfTable } from "./replay.js";
import { Review } from "./review.js";

export class Costliest {
  #table;
  #left;
  #review = null;

  constructor(table, left) {
    this.#table = table;
    this.#left = left;
    byId("show-costliest").addEventListener("click", () => this.#start(), { signal: left });
    byId("between").addEventListener("close", () => this.#stop(), { signal: left });
    left.addEventListener("abort", () => this.#stop());
    byId("costliest").hidden = true;
    this.#stop();
  }

  async #start() {
    byId("show-costliest").hidden = true;
    byId("costliest").hidden = false;
    setChildren(byId("costliest-progress"), "Judging…");
    if (!this.#review) {
      for (const id of ["costliest-moves", "costliest-caveat"]) setChildren(byId(id));
      const replay = await replayOfTable(this.#table).catch((error) => error);
      if (this.#left.aborted) return;
      if (replay instanceof Error) {
        setChildren(byId("costliest-progress"), replay.message);
        return this.#stop();
      }
      leaveWith(this.#left, `replays/${replay}`);
      this.#review ??= new Review(replay, 0, 0);
    }
    if (byId("between").open) this.#review.run(() => this.#draw());
  }

  #stop() {
    this.#review?.stop();
    byId("show-costliest").hidden = Boolean(this.#review?.isDone);
    if (this.#review) this.#draw();
  }

  #draw() {
    const review = this.#review;
    const worst = review.worst(3);
    update(byId("costliest-moves"), worst);
    setChildren(byId("costliest-progress"), review.isDone && worst.length === 0 ? "No move cost you anything." : review.progress());
    setChildren(byId("costliest-caveat"), review.caveat && `Costs are in points of margin. ${review.caveat}`);
    byId("show-costliest").hidden = review.isRunning || review.isDone;
  }
}
