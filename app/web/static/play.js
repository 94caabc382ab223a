// A game at the table. The server holds the position; this asks for one step at a time and paces them.

import { GONE, STALE, leaveWith, recall, remember, request } from "./api.js";
import { drawBoard, potTaken, trickIsFinished } from "./board.js";
import { chip } from "./cards.js";
import { Costliest } from "./costliest.js";
import { byId, setChildren, signed } from "./dom.js";
import { markHint, moveFocus } from "./hand.js";
import { ranking } from "./insight.js";
import { isGameKey, isSecondPress } from "./keys.js";
import { pause, sweepTrick, withFlight } from "./motion.js";
import { backToForm, clearProblem, showProblem } from "./problem.js";
import { drawSheet, outcome } from "./sheet.js";

// Milliseconds that a move stays alone on the table. A finished trick stays twice as long.
const PACES = { slow: 1400, normal: 750, fast: 300, instant: 0 };
const SLOW_BOT = 300; // after this long a wait, the table says who is thinking
const SLOW_HINT = 4000;

const pace = () => PACES[byId("pace").value];
const flight = () => Math.min(320, 0.6 * pace());

function prompt({ asking, seats, is_extra_turn, legal }) {
  if (asking !== null) return `Give ${seats[asking].name} a card.`;
  if (is_extra_turn) return legal.length > 1 ? "Move again, or decline." : "No card fits, so decline the extra turn.";
  return legal[0] === "pass" ? "No card fits, so you must pass." : "Your turn.";
}

function thinking({ asking, mover, seat, seats }) {
  const gift = asking !== null && ` of a card to give ${asking === seat ? "you" : seats[asking].name}`;
  return `${seats[mover].name} is thinking${gift || ""}…`;
}

// A card gets the focus only from a key that asks for it, so Enter never plays one that was not chosen.
export class Table {
  #id;
  #left; // aborted when the person leaves this table
  #scene = null;
  #swept = false;
  #sending = false;
  #stalled = false; // a bot's move did not come

  constructor(id, left) {
    this.#id = id;
    this.#left = left;
    const on = (target, name, handler) => target.addEventListener(name, handler, { signal: left });
    leaveWith(left, `tables/${id}`);
    new Costliest(id, left);
    on(byId("pass"), "click", () => this.#play("pass"));
    on(byId("hint"), "click", () => this.#hint());
    on(byId("result"), "click", () => this.#showSheet(this.#scene));
    on(byId("next-round"), "click", () => this.#send("advance"));
    on(byId("pace"), "change", () => remember("pace", byId("pace").value));
    on(document, "keydown", (event) => this.#key(event));
    on(document, "visibilitychange", () => document.hidden || this.refresh());
    byId("pace").value = recall("pace") in PACES ? recall("pace") : "normal";
    byId("save-record").href = `api/tables/${id}/record`;
  }

  async refresh() {
    try {
      this.#show(await request("GET", `tables/${this.#id}`));
      if (this.#stalled && !this.#left.aborted) this.#carryOn(this.#scene);
    } catch (error) {
      this.#fail(error, () => this.refresh());
    }
  }

  redraw() {
    const scene = this.#scene;
    if (!scene) return;
    const [over, mine] = [scene.mover === null, scene.mover === scene.seat];
    drawBoard(scene, { swept: this.#swept, onPlay: (action) => this.#play(action) });
    Object.assign(byId("felt").dataset, { step: scene.step, turn: over ? "over" : mine ? "mine" : "theirs" });
    Object.assign(byId("pass"), { hidden: over || !scene.rows, disabled: !scene.legal.includes("pass") });
    setChildren(byId("pass"), mine && scene.is_extra_turn ? "Decline" : "Pass");
    byId("pass").className = scene.legal[0] === "pass" ? "primary" : "";
    Object.assign(byId("hint"), { hidden: over, disabled: !mine });
    byId("result").hidden = !over;
    byId("advice").hidden = true;
    setChildren(byId("status"), scene.event, mine && ` ${prompt(scene)}`);
  }

  #show(scene) {
    if (this.#left.aborted) return;
    clearProblem();
    if (scene.step <= (this.#scene?.step ?? -1)) return;
    const follows = scene.step - 1 === this.#scene?.step;
    this.#scene = scene;
    this.#swept = false;
    remember("table", this.#id);
    byId("between").close();
    if (scene.moves.length === 0) scrollTo(0, 0); // to the new round's task
    withFlight(scene, follows ? flight() : 0, () => this.redraw());
    this.#carryOn(scene);
  }

  // The bot thinks while the last move is still being looked at.
  async #carryOn(scene, standIn = null) {
    const isCurrent = () => this.#scene === scene && !this.#left.aborted;
    const botMoves = scene.mover !== null && scene.mover !== scene.seat;
    this.#stalled = false;
    const thought = botMoves && this.#post("advance", scene, { stand_in: standIn }).catch((error) => error);
    await pause(trickIsFinished(scene) ? 2 * pace() : pace());
    if (isCurrent() && trickIsFinished(scene) && scene.mover !== null) {
      await sweepTrick(scene.last_trick.taker, flight());
      if (!isCurrent()) return;
      this.#swept = true;
      byId("middle").querySelector(".trick").replaceChildren();
    }
    const say = (...words) => isCurrent() && botMoves && setChildren(byId("status"), [scene.event, ...words].join(" "));
    const late = botMoves && setTimeout(() => say(thinking(scene)), SLOW_BOT);
    const next = await thought;
    clearTimeout(late);
    if (!isCurrent()) return;
    this.#stalled = next instanceof Error;
    if (this.#stalled) {
      say();
      this.#fail(next, () => this.#carryOn(scene), next.standIn ? this.#standInOffers(scene, next.standIn) : []);
    } else if (next) this.#show(next);
    else if (scene.mover === null) this.#showSheet(scene);
  }

  #standInOffers(scene, agent) {
    return [
      [`Let ${agent} move`, () => this.#carryOn(scene, "move")],
      [`Let ${agent} play on`, () => this.#carryOn(scene, "game")],
    ];
  }

  #showSheet(scene) {
    const finished = scene.winners.length > 0;
    setChildren(byId("between-title"), outcome(scene));
    setChildren(byId("between-pot"), potTaken(scene));
    drawSheet(byId("between-sheet"), scene);
    byId("next-round").hidden = finished;
    byId("after-game").hidden = !finished;
    byId("between").showModal();
    byId(finished ? "between-title" : "next-round").focus(); // an Enter too many must not leave a finished game
  }

  // Every request names the step that it answers, and the server refuses any other.
  #post(verb, scene, more = {}) {
    return request("POST", `tables/${this.#id}/${verb}`, { step: scene.step, ...more });
  }

  #play(action) {
    if (this.#scene?.legal.includes(action)) this.#send("move", { action });
  }

  async #send(verb, more) {
    if (this.#sending) return;
    this.#sending = true;
    try {
      this.#show(await this.#post(verb, this.#scene, more));
    } catch (error) {
      this.#fail(error, () => this.#send(verb, more));
    } finally {
      this.#sending = false;
    }
  }

  async #hint(takesFocus = false) {
    const [scene, focused] = [this.#scene, document.activeElement];
    if (!scene || scene.mover !== scene.seat || byId("hint").disabled) return;
    byId("hint").disabled = true;
    setChildren(byId("status"), "Thinking…");
    const excuse = () => this.#scene === scene && !this.#left.aborted && byId("status").append(" The very first hint also compiles the coach.");
    const late = setTimeout(excuse, SLOW_HINT);
    const answer = await this.#post("hint", scene).catch((error) => error);
    clearTimeout(late);
    if (this.#scene !== scene || this.#left.aborted) return;
    this.redraw();
    if (answer instanceof Error) return this.#fail(answer, () => this.#hint());
    clearProblem();
    const [{ action, margin }] = answer.values;
    setChildren(byId("advice-table"), ranking(answer));
    byId("advice").hidden = false;
    setChildren(byId("status"), scene.asking === null ? "Hint: " : `Hint: give ${scene.seats[scene.asking].name} `, chip(action), `, for a margin of about ${signed(margin, 1)} in this round.`);
    const choice = markHint(action);
    if (takesFocus && [focused, document.body].includes(document.activeElement)) choice.focus({ preventScroll: true });
  }

  #fail(error, retry, remedies) {
    if (this.#left.aborted) return;
    if (error.status === STALE) return void this.refresh();
    if (error.status !== GONE) return showProblem(error.message, retry, remedies);
    if (recall("table") === this.#id) remember("table", null);
    backToForm(error.message);
  }

  #key(event) {
    const again = isSecondPress(event);
    if (again && [" ", "Enter"].includes(event.key)) return event.preventDefault();
    if (!isGameKey(event)) return;
    const act = {
      ArrowLeft: () => moveFocus(-1),
      ArrowRight: () => moveFocus(1),
      p: () => (again && this.#scene?.legal.length > 1) || this.#play("pass"), // a forced pass is no choice
      h: () => this.#hint(true),
    }[event.key.length === 1 ? event.key.toLowerCase() : event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }
}
