// What a bot makes of a position: the worth of each choice, and who may hold each card.

import { RANKS, SUITS, chip, suitMark } from "./cards.js";
import { classes, html, number, signed } from "./dom.js";

const percent = (chance) => {
  const whole = Math.round(100 * chance);
  if (whole === 0 && chance > 0) return "<1";
  return whole === 100 && chance < 1 - 1e-9 ? ">99" : String(whole);
};

// The coach's hint: what it found, its table, and how to read that. In a replay the `values` also hold an
// agent's `chance` of making each move.
export function ranking({ conclusion, values, played, legend, notes, caveat }) {
  const isCompared = "chance" in values[0];
  const heading = (text) => html("th", { scope: "col" }, text);
  const estimate = (text, [low, high]) => [text, high > low && html("small", {}, ` ± ${number((high - low) / 2, 2)}`)];
  const row = ({ action, margin, margin_ci95, loss, loss_ci95, chance }, place) =>
    html(
      "tr",
      {},
      html("th", { scope: "row" }, chip(action), action === played && html("em", {}, "played")),
      html("td", {}, estimate(signed(margin, 2), margin_ci95)),
      html("td", {}, place > 0 && estimate(number(loss, 2), loss_ci95)),
      isCompared && html("td", { class: "bar", "--share": chance }, `${percent(chance)}%`),
    );
  const table = html(
    "table",
    { class: classes("choices", isCompared && "compared") },
    html("thead", {}, html("tr", {}, ["Move", "Margin", "Cost"].map(heading), isCompared && heading("Agent"))),
    html("tbody", {}, values.map(row)),
  );
  const bars = isCompared && "Agent: how likely the agent above is to make the move.";
  const note = html("p", { class: "note" }, [legend, bars, ...notes, caveat].filter(Boolean).join(" "));
  return [html("p", { class: "conclusion" }, withChips(conclusion)), table, note];
}

const withChips = (text) => text.split(/\b([2-9TJQKA][CDHS])\b/).map((part, at) => (at % 2 ? chip(part) : part));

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
