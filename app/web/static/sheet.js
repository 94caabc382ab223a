// The score sheet: a row for each seat and a column for each round, as on paper.

import { classes, html, nameTag, number, update } from "./dom.js";

export function drawSheet(holder, scene) {
  const columns = scene.sheet.length > 1 ? scene.sheet : [];
  const heading = (round) =>
    html("th", { scope: "col", class: round.current && "current", title: round.title }, round.title);
  const row = (seat, index) =>
    html(
      "tr",
      { class: classes(scene.winners.includes(index) && "winner", index === scene.seat && "own") },
      html("th", { scope: "row" }, nameTag(seat.name, scene.seats)),
      columns.map((round) => html("td", { class: round.current && "current" }, round.points && number(round.points[index]))),
      html("td", { class: "total" }, number(seat.score)),
    );
  const total = html("th", { scope: "col", class: "total" }, columns.length ? "Total" : "Points");
  update(
    holder,
    html(
      "table",
      { class: "sheet" },
      html("thead", {}, html("tr", {}, html("td", {}), columns.map(heading), total)),
      html("tbody", {}, scene.seats.map(row)),
    ),
  );
}

export function outcome(scene) {
  const names = scene.winners.map((seat) => scene.seats[seat].name);
  if (names.length > 1) return `${new Intl.ListFormat("en").format(names)} share the win`;
  if (names.length === 1) return names[0] === "You" ? "You win!" : `${names[0]} wins`;
  return scene.sheet.at(-1).current ? "A tie, so a new sheet begins" : `${scene.round.title} is over`;
}
