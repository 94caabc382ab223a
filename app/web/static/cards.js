// Playing cards, built from the drawings in deck.svg.

import { classes, html, signed, svg } from "./dom.js";

export const RANKS = [..."A23456789TJQK"];
export const SUITS = { C: "clubs", D: "diamonds", H: "hearts", S: "spades" };
const RANK_WORDS = { A: "ace", T: "10", J: "jack", Q: "queen", K: "king" };

const pair = (y) => [[33, y], [67, y]];
const CORNERS = [...pair(28), ...pair(112)];
const SIX = [...CORNERS, ...pair(70)];
const EIGHT = [...CORNERS, ...pair(56), ...pair(84)];
const PIPS = {
  2: [[50, 28], [50, 112]],
  3: [[50, 28], [50, 70], [50, 112]],
  4: CORNERS,
  5: [...CORNERS, [50, 70]],
  6: SIX,
  7: [...SIX, [50, 49]],
  8: [...SIX, [50, 49], [50, 91]],
  9: [...EIGHT, [50, 70]],
  T: [...EIGHT, [50, 42], [50, 98]],
};

export function loadDeck() {
  return new Promise((resolve, reject) => {
    const load = new XMLHttpRequest(); // unlike fetch, it parses the drawing without an HTML sink
    load.open("GET", "static/deck.svg");
    load.responseType = "document";
    load.onload = () => resolve(document.body.append(load.response.documentElement));
    load.onerror = () => reject(new Error("The cards could not be loaded."));
    load.send();
  });
}

const spoken = (name) => `${RANK_WORDS[name[0]] ?? name[0]} of ${SUITS[name[1]]}`;

const part = (id, x, y, scale, attributes = {}) =>
  svg("use", { href: `#${id}`, transform: `translate(${x} ${y}) scale(${scale})`, ...attributes });

const index = (rank, x, y, scale) => part(`rank-${rank}`, x, y, scale, { class: "rank" });

const bothWays = (draw) => [svg("g", {}, draw()), svg("g", { transform: "rotate(180 50 70)" }, draw())];

function centre(rank, suit) {
  const pip = `pip-${suit}`;
  if (rank === "A") return part(pip, 50, 70, suit === "S" ? 2.8 : 2.2);
  const size = PIPS[rank]?.length > 8 ? 0.86 : 0.96;
  if (rank in PIPS) return PIPS[rank].map(([x, y]) => part(pip, x, y, y > 70 ? -size : size));
  return [
    svg("rect", { class: "frame", x: 22, y: 12, width: 56, height: 116, rx: 2 }),
    bothWays(() => [svg("use", { href: `#court-${rank}`, class: "court" }), part(pip, 29.5, 20.5, 0.56)]),
  ];
}

// Each card holds two faces, and cards.css shows the plain one where the full one would be too small to read.
function drawFaces([rank, suit]) {
  const corner = () => [index(rank, 12, 17, 1), part(`pip-${suit}`, 12, 37, 0.68)];
  const plain = [index(rank, 29, 38, 2.5), part(`pip-${suit}`, 29, 101, 2.15)];
  return svg(
    "svg",
    { viewBox: "0 0 100 140", "aria-hidden": "true" },
    svg("g", { class: "full" }, bothWays(corner), centre(rank, suit)),
    svg("g", { class: "plain" }, plain),
  );
}

const faces = {};

export function card(name, tag = "span", attributes = {}, points = null) {
  return html(
    tag,
    {
      role: tag === "span" && "img",
      "aria-label": spoken(name) + (points ? `, counts ${signed(points)}` : ""),
      "data-card": name,
      ...attributes,
      class: classes("card", `suit-${name[1]}`, attributes.class),
    },
    (faces[name] ??= drawFaces(name)).cloneNode(true),
    points && price(points),
  );
}

export function cardBack(attributes = {}) {
  const drawing = svg("svg", { viewBox: "0 0 100 140" }, svg("use", { href: "#back" }));
  return html("span", { class: "card back", "aria-hidden": "true", ...attributes }, drawing);
}

export function suitMark(suit) {
  const attributes = { viewBox: "-11 -11 22 22", class: `mark suit-${suit}`, role: "img" };
  return svg("svg", { ...attributes, "aria-label": SUITS[suit] }, part(`pip-${suit}`, 0, 0, 1));
}

const price = (points) => html("span", { class: classes("price", points < 0 && "reward") }, signed(points));

// An action inside a line of text: a card, or a word such as "pass".
export function chip(name) {
  if (name.length > 2) return html("span", { class: "chip" }, name);
  const attributes = { class: `chip suit-${name[1]}`, role: "img", "aria-label": spoken(name) };
  return html("span", attributes, name[0].replace("T", "10"), suitMark(name[1]));
}
