// What a bot makes of a position: the worth of each choice, and who may hold each card.

import { RANKS, SUITS, chip, suitMark } from "./cards.js";
import { classes, html, number, signed } from "./dom.js";

const percent = (chance) => {
  const whole = Math.round(100 * chance);
  if (whole === 0 && chance > 0) return "<1";
  return whole === 100 && chance < 1 - 1e-9 ? ">99" : String(whole);
};

// The coach's `values`, best first. In a replay they also hold an agent's `chance` of making each move.
export function valueTable(values, { agent = null, played = null } = {}) {
  const heading = (text) => html("th", { scope: "col" }, text);
  const estimate = (text, error) => html("td", {}, text, error > 0 && html("small", {}, ` ± ${number(error, 2)}`));
  const row = ({ action, margin, margin_error, loss, loss_error, chance }, place) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, chip(action), action === played && html("em", {}, "played")),
      agent && html("td", { class: "bar", "--share": chance }, `${percent(chance)}%`),
      estimate(signed(margin, 2), margin_error),
      !agent && estimate(place > 0 && number(loss, 2), loss_error),
    );
  return html(
    "table",
    { class: classes("choices", agent && "compared") },
    html("thead", {}, html("tr", {}, heading("Move"), agent && heading(agent), heading("Margin"), !agent && heading("Behind the best"))),
    html("tbody", {}, values.map(row)),
  );
}

// A grid of percentages for each other seat, and the stock. Where hands are shown, the cards really held are ringed.
export function chanceGrids(scene) {
  const grid = (title, chances, holds) => {
    const cell = (name) => {
      const chance = chances[name] ?? 0;
      const state = classes(chance > 0.6 && "likely", chance > 0 && holds(name) && "holds");
      return html("td", { class: state, "--share": chance }, chance > 0 && percent(chance));
    };
    const row = (suit) =>
      html("tr", {}, html("th", { scope: "row" }, suitMark(suit)), RANKS.map((rank) => cell(rank + suit)));
    const ranks = RANKS.map((rank) => html("th", { scope: "col" }, rank.replace("T", "10")));
    return html(
      "table",
      { class: "chances" },
      html("caption", {}, html("bdi", {}, title)),
      html("thead", {}, html("tr", {}, html("td", {}), ranks)),
      html("tbody", {}, Object.keys(SUITS).map(row)),
    );
  };
  const ofSeat = ({ name, hand }, index) =>
    index !== scene.seat && grid(name, scene.chances[index], (card) => hand?.includes(card));
  const inNoHand = (card) => scene.seats.every(({ hand }) => hand && !hand.includes(card));
  const note = scene.chances_note && html("p", { class: "note" }, scene.chances_note);
  if (scene.chances.every((chances) => Object.keys(chances).length === 0)) return note;
  return [note, scene.seats.map(ofSeat), scene.stock_chances && grid("The stock", scene.stock_chances, inNoHand)];
}
