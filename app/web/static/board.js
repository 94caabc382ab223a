// Drawing one position: the seats, the middle and the hand. The table and the replay viewer both use it.

import { card, cardBack, chip, spoken, suitMark } from "./cards.js";
import { byId, classes, counted, html, nameTag, number, range, update } from "./dom.js";
import { drawHand } from "./hand.js";
import { drawSheet } from "./sheet.js";

const MOST_BACKS = 13;
const MOST_CHIPS = 6;
const LOG_LENGTH = 12;

// `swept` clears a finished trick away, and `onPlay` makes the legal cards playable.
export function drawBoard(scene, { swept = false, onPlay = null } = {}) {
  const { round } = scene;
  byId("felt").dataset.players = scene.seats.length;
  update(byId("round-title"), round.title, round.place && html("small", {}, round.place));
  update(
    byId("round-task"),
    html("b", {}, round.aim),
    ` ${round.task}`,
    round.taken_out.length > 0 && [" Taken out: ", round.taken_out.map(chip)],
  );
  update(byId("notes"), scene.notes.join(" "));
  update(byId("rules-title"), round.title);
  update(byId("rules-text"), [round.aim, ...round.how_to_play, round.task].map((text) => html("p", {}, text)));
  drawSeats(scene);
  update(byId("middle"), scene.rows ? rows(scene) : trick(scene, swept));
  drawHand(scene, onPlay);
  drawSheet(byId("sheet"), scene);
  drawLog(scene);
}

export const seatElement = (seat) => document.querySelector(`.seat[data-seat="${seat}"]`);

export const trickIsFinished = (scene) => Boolean(scene.last_trick) && scene.trick.length === 0;

// What has just happened, in a sentence.
export function lastEvent(scene) {
  const does = (seat, verb, s = "s") => {
    const { name } = scene.seats[seat];
    return `${name} ${verb}${name === "You" ? "" : s}`;
  };
  if (trickIsFinished(scene)) return `${does(scene.last_trick.taker, "take")} the trick.`;
  if (scene.moves.length === 0) return `${does(scene.dealer, "deal")}.`;
  const [seat, action] = scene.moves.at(-1);
  if (action !== "pass") return `${does(seat, "play")} the ${spoken(action)}.`;
  return `${does(seat, "pass", "es")}.${scene.drawn ? ` The card drawn is the ${spoken(scene.drawn)}.` : ""}`;
}

// Play goes to the left, so the others sit clockwise: up the left side, along the top, down the right.
function drawSeats(scene) {
  const count = scene.seats.length;
  const others = range(count - 1).map((step) => seat(scene, (scene.seat + 1 + step) % count));
  const side = count === 2 ? 0 : count < 7 ? 1 : 2;
  update(byId("seats-left"), others.slice(0, side));
  update(byId("seats-top"), others.slice(side, others.length - side));
  update(byId("seats-right"), others.slice(others.length - side));
  update(byId("own-seat"), seat(scene, scene.seat));
}

function seat(scene, index) {
  const { name, cards, score, tricks, passes, hand } = scene.seats[index];
  const passed = scene.moves.findLast(([mover]) => mover === index)?.[1] === "pass" && index !== scene.mover;
  const tally = scene.rows ? counted(passes, "pass", "passes") : counted(tricks, "trick");
  const state = classes(index === scene.mover && "to-move", scene.winners.includes(index) && "winner");
  return html(
    "div",
    { class: classes("seat", state), "data-seat": index },
    html(
      "div",
      { class: "plate" },
      nameTag(name, "name"),
      html("b", { class: "score", title: "Points so far" }, number(score)),
      html("span", { class: "tally" }, html("span", {}, counted(cards, "card")), html("span", {}, tally)),
      index === scene.dealer && html("span", { class: "dealer", title: "Dealer", "aria-label": "Dealer" }, "D"),
      passed && html("span", { class: "said" }, "Pass"),
    ),
    index !== scene.seat && (hand ? html("div", { class: "shown" }, hand.map((held) => card(held))) : fan(cards)),
  );
}

function fan(cards) {
  const shown = Math.min(cards, MOST_BACKS);
  return html("div", { class: "fan" }, range(shown).map((place) => cardBack({ "--turn": place - (shown - 1) / 2 })));
}

function rows(scene) {
  const latest = scene.moves.findLast(([, action]) => action !== "pass")?.[1];
  const slot = (row, name, place) => {
    if (name) return html("div", { class: "slot" }, card(name, "span", { class: name === latest && "latest" }));
    const starts = place === row.start;
    return html("div", { class: classes("slot empty", starts && "start") }, starts && suitMark(row.suit));
  };
  const line = (row) =>
    html("div", { class: "row", "--slots": row.slots.length }, row.slots.map((name, at) => slot(row, name, at)));
  const piles = [scene.stock !== null && stock(scene.stock), scene.pot !== null && pot(scene)].filter(Boolean);
  return [html("div", { class: "rows" }, scene.rows.map(line)), piles.length > 0 && html("div", { class: "piles" }, piles)];
}

function pot(scene) {
  const heap = range(Math.min(scene.pot, MOST_CHIPS)).map((depth) => html("i", { "--depth": depth }));
  const text = potTaken(scene) || `${counted(scene.pot, "chip")} in the pot`;
  return html("div", { class: "pot" }, html("div", { class: "heap" }, heap), text);
}

export const potTaken = ({ pot, winners, seats }) =>
  pot !== null && winners.length > 0 && `${seats[winners[0]].name} took the pot of ${counted(pot, "chip")}`;

function stock(size) {
  const pile = range(Math.min(size, 4)).map((depth) => cardBack({ "--depth": depth }));
  return html("div", { class: "stock" }, html("div", { class: "pile" }, pile), `${size} in the stock`);
}

function trick(scene, swept) {
  const finished = trickIsFinished(scene) && !swept;
  const played = ([mover, name], turn) => {
    const angle = (2 * Math.PI * (mover - scene.seat)) / scene.seats.length;
    const takes = finished && mover === scene.last_trick.taker;
    return html(
      "div",
      { class: classes("played", takes && "takes"), "data-key": name, "--x": -Math.sin(angle), "--y": Math.cos(angle) },
      card(name),
      turn === 0 && html("span", { class: "led" }, "Led"),
      nameTag(scene.seats[mover].name, "by"),
    );
  };
  const plays = finished ? scene.last_trick.plays : scene.trick;
  const before = !finished && scene.last_trick?.plays.map(([, name]) => chip(name));
  return [
    html("div", { class: classes("trick", finished && "finished") }, plays.map(played)),
    before && html("div", { class: "last-trick" }, html("span", {}, "Last trick"), before),
  ];
}

function drawLog(scene) {
  const line = ([mover, action], at) => html("li", { "data-key": at }, nameTag(scene.seats[mover].name), chip(action));
  update(byId("log"), scene.moves.map(line).slice(-LOG_LENGTH).reverse());
}
