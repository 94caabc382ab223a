// The form for a new game. Its games, house rules and opponents all come from the server.

import { goTo, recall, remember, request, thisTab } from "./api.js";
import { byId, html, range, setChildren } from "./dom.js";
import { labelled, option, ruleFields } from "./fields.js";
import { catalogue, gameOptions } from "./games.js";
import { clearProblem, showProblem } from "./problem.js";
import { Rounds } from "./rounds.js";

// The game before it stays on the server, and the browser's Back leads to it.
export async function startGame(table) {
  const { id } = await request("POST", "tables", table);
  remember("table", id);
  remember("name", table.name);
  await goTo(`table=${id}`);
}

const fault = html("p", { id: "fault", role: "status" });

export class SetupForm {
  #setup;
  #games;
  #chosen; // also what is out of sight: the other games' house rules, and the opponents of further seats
  #able; // the opponents that can play by these rules, the default first
  #readRules;
  #asked = null; // the latest rules that the server was asked about

  constructor(setup) {
    this.#setup = setup;
    this.#games = catalogue(setup);
    this.#chosen = keptChoices(setup);
    this.#able = setup.opponents;
    setChildren(byId("game"), gameOptions(this.#games, this.#chosen.game));
    Object.assign(byId("name"), { maxLength: setup.max_name, value: recall("name") ?? "" });
    const on = (id, handler) => byId(id).addEventListener("input", ({ target }) => handler(target));
    on("game", () => this.#drawGame());
    on("players", ({ value }) => {
      this.#chosen.players = Number(value);
      this.#drawOpponents();
    });
    on("opponent", ({ value }) => {
      Object.assign(this.#chosen, { opponent: value, seats: [] });
      this.#drawOpponents();
    });
    on("seat-choices", ({ value, dataset }) => (this.#chosen.seats[dataset.place] = value));
    on("setup-form", () => this.#changed());
    this.#drawGame();
    this.#changed();
  }

  // Shows what is wrong, or else opens the table.
  async deal() {
    const wrong = byId("setup-form").querySelector("input:invalid");
    if (wrong) {
      showProblem(`${wrong.ariaLabel ?? wrong.labels[0].firstChild.textContent}: ${wrong.validationMessage}`);
      return reveal(wrong); // the browser's own check says nothing of a field that is folded away
    }
    try {
      await this.#ask();
    } catch (error) {
      if (error.keys) reveal(fieldAt(error.keys).querySelector("input, select, button"));
      throw error;
    }
    const opponents = [...byId("seat-choices").querySelectorAll("select")].map((select) => select.value);
    await startGame({ ...this.#rules(), opponents, name: byId("name").value });
  }

  get #game() {
    return this.#games.find(({ name }) => name === byId("game").value);
  }

  #rules() {
    return { game: this.#game.game, players: Number(byId("players").value), rules: this.#readRules() };
  }

  #changed() {
    clearProblem();
    if (byId("setup-form").querySelector("#house-rules input:invalid")) {
      this.#asked = null;
      return clearNotes();
    }
    this.#chosen.game = this.#game.name;
    this.#chosen.rules[this.#game.name] = this.#readRules();
    thisTab.remember("form", JSON.stringify({ setup: this.#setup, chosen: this.#chosen }));
    if (JSON.stringify(this.#rules()) !== JSON.stringify(this.#asked)) this.#ask().catch(() => {}); // Deal will tell
  }

  // The server puts the rules into words, says who can play by them, or says what is wrong with them.
  async #ask() {
    const asked = (this.#asked = this.#rules());
    try {
      const answer = await request("POST", "rules", asked);
      if (asked === this.#asked) this.#show(answer);
    } catch (error) {
      if (asked === this.#asked) clearNotes();
      if (asked === this.#asked && error.keys) showFault(error);
      throw error;
    }
  }

  #show({ about, contracts, opponents }) {
    clearNotes();
    setChildren(byId("about-game"), about);
    for (const [name, text] of Object.entries(contracts)) {
      const contract = fieldAt(["contracts", name]);
      if (contract.matches(".contract")) setChildren(contract.querySelector(".about"), text);
    }
    if (String(opponents) === String(this.#able)) return;
    this.#able = opponents;
    this.#drawOpponents();
  }

  #drawGame() {
    const game = this.#game;
    const players = game.players.includes(this.#chosen.players) ? this.#chosen.players : game.usual_players;
    const rules = this.#chosen.rules[game.name] ?? game.rules;
    const fits = (other) => other.game !== "femkamp" && game.players.every((count) => other.players.includes(count));
    const [elements, read] = ruleFields(game, rules, new Rounds(this.#games.filter(fits), rules.contracts).makers);
    this.#readRules = read;
    setChildren(byId("about-game"), game.about);
    setChildren(byId("players"), game.players.map((count) => option(count, count, players)));
    setChildren(byId("house-rules"), elements);
    if (game.name === "tricks") byId("house-rules").closest("details").open = true; // they are the game
    this.#asked = null;
    this.#drawOpponents();
  }

  // A choice that cannot play by these rules is kept for others.
  #drawOpponents() {
    const options = (...wanted) => {
      const chosen = wanted.find((name) => this.#able.includes(name));
      return this.#able.map((name) => option(name, name, chosen));
    };
    const { opponent, seats } = this.#chosen;
    const seat = (at) => labelled(`Seat ${at + 1}`, html("select", { "data-place": at }, options(seats[at], opponent)));
    setChildren(byId("opponent"), options(opponent));
    setChildren(byId("seat-choices"), range(Number(byId("players").value) - 1).map(seat));
  }
}

// The control that these keys lead to, as far as they do.
function fieldAt(keys) {
  const tidy = (text) => text.trim().replace(/\s+/g, " ");
  const within = (holder, key) =>
    [...holder.querySelectorAll("[data-rule]")].find(
      (field) => tidy(field.dataset.rule) === tidy(key) && field.parentElement.closest("[data-rule], #house-rules") === holder,
    ) ?? holder;
  return keys.reduce(within, byId("house-rules"));
}

// What was said of the rules as they were before.
function clearNotes() {
  fault.remove();
  for (const note of document.querySelectorAll("#about-game, .contract .about")) setChildren(note);
}

function showFault({ keys, message }) {
  const field = fieldAt(keys);
  setChildren(fault, message);
  if (field.matches("label")) field.after(fault);
  else if (field.matches("#house-rules")) field.prepend(fault);
  else field.querySelector("legend, summary").after(fault);
  unfold(fault);
}

function unfold(element) {
  for (const part of byId("setup-form").querySelectorAll("details")) part.open ||= part.contains(element);
}

function reveal(control) {
  unfold(control);
  control.focus();
}

// What this tab chose before a reload, unless the server has since been started with other flags.
function keptChoices(setup) {
  const kept = JSON.parse(thisTab.recall("form"));
  if (JSON.stringify(kept?.setup) === JSON.stringify(setup)) return kept.chosen;
  const { players, rules, preset } = setup.start;
  const game = preset ?? setup.start.game;
  return { game, players, rules: { [game]: rules }, opponent: null, seats: [] };
}
