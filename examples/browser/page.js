// The page: a person in seat 0 plays against the bot in all the others.

import { Bot } from "./bot.js";
import { Game, randomDeal } from "./game.js";
import { CARDS, NAMES, PASS, rankOf, suitOf } from "./observation.js";
import { cardInWords, cardSigns, counted, moveInWords, rulesInWords, seatName, title } from "./words.js";

const PERSON = 0;
const PAUSE = 650; // milliseconds before a bot's move, so that the person can follow the game
const SUIT_ORDER = [0, 1, 3, 2]; // black and red in turn

const byId = (id) => document.getElementById(id);
let bot, variants;
export let game; // exported for the browser's console, and for tests

async function open(name, file) {
  byId("status").textContent = "Loading the bot…";
  try {
    const loaded = await Bot.load(new Uint8Array(await (await file).arrayBuffer()));
    variants = new Map(loaded.variants().map((rules) => [title(rules), rules]));
    bot = loaded;
  } catch (error) {
    byId("status").textContent = game ? status() : "";
    return showProblem(`Cannot play against ${name}: ${error.message}`);
  }
  const plainFirst = (one, other) => one.includes(",") - other.includes(",") || one.localeCompare(other);
  byId("variant").replaceChildren(...[...variants.keys()].sort(plainFirst).map((text) => new Option(text)));
  if (variants.has("Fan Tan for 4")) byId("variant").value = "Fan Tan for 4";
  byId("variant").hidden = variants.size === 1;
  byId("felt").hidden = byId("new-game").hidden = false;
  newGame();
}

async function fetchBot() {
  const reply = await fetch("bot.onnx", { cache: "no-cache" });
  if (reply.ok) return reply;
  throw new Error("it is not in this page's folder. Write it there with: fantan export-model champion --out bot.onnx");
}

function showProblem(text) {
  Object.assign(byId("problem"), { textContent: text, hidden: !text });
}

function newGame() {
  const rules = variants.get(byId("variant").value);
  game = new Game(rules, randomDeal(rules));
  showProblem("");
  byId("rules").textContent = rulesInWords(rules);
  byId("log").replaceChildren();
  carryOn();
}

function make(action) {
  game.apply(action);
  const move = game.table.log.at(-1);
  byId("log").append(element("li", `${seatName(move.seat)} ${moveInWords(move, (card) => `the ${cardInWords(card)}`)}`));
  carryOn();
}

async function carryOn() {
  draw();
  if (game.isOver || game.table.mover === PERSON) return;
  const [current, view] = [game, game.view(game.table.mover)];
  await new Promise((resolve) => setTimeout(resolve, PAUSE));
  try {
    const action = await bot.move(view);
    if (game === current) make(action);
  } catch (error) {
    if (game === current) showProblem(`The bot failed: ${error.message}`);
  }
}

function element(tag, text, className = "") {
  return Object.assign(document.createElement(tag), { textContent: text, className });
}

function cardElement(tag, card, look) {
  const shown = element(tag, cardSigns(card, "\n"), `card ${look}`);
  shown.classList.toggle("red", "DH".includes(NAMES[card][1]));
  shown.dataset.card = NAMES[card];
  shown.ariaLabel = cardInWords(card);
  return shown;
}

function inOrder(cards) {
  const rankPlace = (card) => (rankOf(card) + (game.rules.ace === "high" ? 12 : 0)) % 13;
  const place = (card) => 13 * SUIT_ORDER.indexOf(suitOf(card)) + rankPlace(card);
  return [...cards].sort((one, other) => place(one) - place(other));
}

function draw() {
  const legal = game.table.mover === PERSON ? game.legalActions() : [];
  byId("status").textContent = status();
  byId("seats").replaceChildren(...game.scores().map(seatElement));
  byId("rows").replaceChildren(...inOrder(CARDS).map(placeElement));
  byId("hand").replaceChildren(
    ...inOrder(game.hands[PERSON]).map((card) =>
      Object.assign(cardElement("button", card, "face"), { disabled: !legal.includes(card), onclick: () => make(card) }),
    ),
  );
  Object.assign(byId("pass"), { disabled: !legal.includes(PASS), hidden: game.isOver });
  byId("again").hidden = !game.isOver;
  if (document.activeElement !== byId("variant")) choices()[0]?.focus({ preventScroll: true });
}

function status() {
  const { mover, phase, log } = game.table;
  if (game.isOver) return game.winner() === PERSON ? "You win!" : `${seatName(game.winner())} wins.`;
  if (mover !== PERSON) return "The bots are playing…";
  if (phase === "give") return `Give ${seatName(log.at(-1).seat)} a card.`;
  if (game.legalActions()[0] === PASS) return "You have no card to play, so pass.";
  return phase === "extra_turn" ? "Play another card, or pass." : "Your turn.";
}

function seatElement(score, seat) {
  const { table } = game;
  const last = table.log.findLast((move) => move.seat === seat);
  const shown = element("li", "", seat === (game.isOver ? game.winner() : table.mover) ? "active" : "");
  shown.append(
    element("b", seatName(seat)),
    element("span", counted(table.handSizes[seat], "card")),
    element("span", counted(score, "point"), "points"),
    element("span", last ? moveInWords(last, cardSigns) : "", "last"),
  );
  return shown;
}

function placeElement(card) {
  const { table } = game;
  const isPlayed = table.playedBy.has(card);
  if (!isPlayed && (game.isOver || !table.isOpen(card))) {
    return element("div", "", table.deck.includes(card) ? "card empty" : "card");
  }
  const shown = cardElement("div", card, isPlayed ? "face" : "open");
  shown.classList.toggle("newest", isPlayed && table.log.at(-1).action === card);
  shown.role = "img";
  if (!isPlayed) shown.ariaLabel += " may be played";
  return shown;
}

const choices = () => [...byId("choices").querySelectorAll("button:enabled:not([hidden])")];

document.onkeydown = (event) => {
  if (event.altKey || event.ctrlKey || event.metaKey || event.target.matches("select")) return;
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  const all = choices();
  if (step && all.length) all.at((all.indexOf(document.activeElement) + step) % all.length).focus();
  else if (event.repeat && event.key === "Enter") event.preventDefault(); // a held key must not play the next turn
  else if (!event.repeat && event.key.toLowerCase() === "p") byId("pass").click();
};
byId("pass").onclick = () => make(PASS);
byId("variant").onchange = byId("new-game").onclick = byId("again").onclick = newGame;
byId("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = ""; // so that the same file can be chosen again, after a new export
  if (file) open(file.name, file);
};

open("bot.onnx", fetchBot());
