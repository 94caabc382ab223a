// Drawing one position: the seats, the middle and the hand. The table and the replay viewer both use it.

import { card, cardBack, chip, suitMark } from "./cards.js";
import { byId, classes, counted, html, nameTag, number, range, signed, update } from "./dom.js";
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
  update(byId("facts"), facts(scene));
  update(byId("notes"), scene.notes.join(" "));
  update(byId("rules-title"), round.title);
  update(byId("rules-text"), [round.aim, ...round.how_to_play].map((text) => html("p", {}, text)));
  drawSeats(scene);
  update(byId("middle"), scene.rows ? rows(scene) : trick(scene, swept));
  drawHand(scene, onPlay);
  drawSheet(byId("sheet"), scene);
  drawLog(scene);
}

export const seatElement = (seat) => document.querySelector(`.seat[data-seat="${seat}"]`);

export const trickIsFinished = (scene) => Boolean(scene.last_trick) && scene.trick.length === 0;

// What bears on this trick, beyond the task.
function facts({ trumps, barred_lead, trick_points }) {
  const shown = [
    trumps && ["Trumps ", suitMark(trumps)],
    barred_lead && ["No ", suitMark(barred_lead), " leads"],
    trick_points && `This trick ${signed(trick_points)}`,
  ];
  return shown.filter(Boolean).map((fact) => html("span", { class: "fact" }, fact));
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
  const { name, cards, score, tricks, passes, hand, out } = scene.seats[index];
  const lastTurn = scene.move_kinds.findLast((kind, at) => kind !== "give" && scene.moves[at][0] === index);
  const passed = lastTurn === "pass" && index !== scene.mover;
  const said = out ? "Out" : index === scene.asking ? "Asks" : passed && "Pass";
  const tally = scene.rows ? counted(passes, "pass", "passes") : counted(tricks, "trick");
  const state = classes(index === scene.mover && "to-move", out && "out", scene.winners.includes(index) && "winner");
  return html(
    "div",
    { class: classes("seat", state), "data-seat": index },
    html(
      "div",
      { class: "plate" },
      nameTag(name, scene.seats, "name"),
      html("b", { class: "score", title: "Points so far" }, number(score)),
      html("span", { class: "tally" }, html("span", {}, counted(cards, "card")), html("span", {}, tally)),
      index === scene.dealer && html("span", { class: "dealer", title: "Dealer", "aria-label": "Dealer" }, "D"),
      said && html("span", { class: "said" }, said),
    ),
    index !== scene.seat && (hand ? html("div", { class: "shown" }, hand.map((held) => card(held))) : fan(cards)),
  );
}

function fan(cards) {
  const shown = Math.min(cards, MOST_BACKS);
  return html("div", { class: "fan" }, range(shown).map((place) => cardBack({ "--turn": place - (shown - 1) / 2 })));
}

function rows(scene) {
  const latest = scene.moves.findLast((_, at) => scene.move_kinds[at] === "play")?.[1];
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

export const potTaken = ({ pot, mover, seats }) =>
  pot !== null && mover === null && `${seats.find(({ cards }) => !cards).name} took the pot of ${counted(pot, "chip")}`;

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
      card(name, "span", {}, scene.card_points[name]),
      turn === 0 && html("span", { class: "led" }, "Led"),
      nameTag(scene.seats[mover].name, scene.seats, "by"),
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
  const receivers = scene.gifts.map(([, receiver]) => scene.seats[receiver].name);
  const line = ([mover, action], at) => {
    const kind = scene.move_kinds[at];
    const gift = kind === "give" && [
      "gave",
      action === "hidden" ? " a card " : chip(action),
      "to",
      nameTag(receivers.shift().replace(/^You$/, "you"), scene.seats, "receiver"),
    ];
    return html("li", { "data-key": at }, nameTag(scene.seats[mover].name, scene.seats), gift || chip(kind === "decline" ? kind : action));
  };
  byId("log").classList.toggle("wide", scene.gifts.length > 0);
  update(byId("log"), scene.moves.map(line).slice(-LOG_LENGTH).reverse());
}
