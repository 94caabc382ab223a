// The form for a new game. Its games, house rules and opponents all come from the server.

import { recall, remember, request, thisTab } from "./api.js";
import { byId, html, range, setChildren } from "./dom.js";
import { field, labelled, option } from "./fields.js";
import { clearProblem, showProblem } from "./problem.js";

// It closes the table that this tab dealt before; other tabs keep theirs.
export async function startGame(wish) {
  const { id } = await request("POST", "tables", wish);
  const before = thisTab.recall("tables");
  if (before) request("DELETE", `tables/${before}`).catch(() => {}); // failing that, it is freed when idle
  thisTab.remember("tables", id);
  remember("table", id);
  remember("name", wish.name);
  location.hash = `table=${id}`;
}

export class SetupForm {
  #setup;
  #chosen; // also what is out of sight: the other games' house rules, and the opponents of further seats
  #fields = []; // for each house rule: its name, and a function that reads its value

  constructor(setup) {
    this.#setup = setup;
    this.#chosen = keptChoices(setup);
    const { game, opponent } = this.#chosen;
    setChildren(byId("game"), setup.games.map(({ name, title }) => option(name, title, game)));
    setChildren(byId("opponent"), setup.opponents.map((name) => option(name, name, opponent)));
    Object.assign(byId("name"), { maxLength: setup.max_name, value: recall("name") ?? "" });
    byId("game").addEventListener("change", () => this.#drawGame());
    byId("players").addEventListener("change", ({ target }) => {
      this.#chosen.players = Number(target.value);
      this.#drawSeats();
    });
    byId("opponent").addEventListener("change", () => {
      this.#chosen.seats = [];
      this.#drawSeats();
    });
    for (const name of ["change", "click"]) byId("setup-form").addEventListener(name, () => this.#keep());
    byId("setup-form").addEventListener("input", clearProblem);
    this.#drawGame();
  }

  wish() {
    const values = this.#fields.map(([name, read]) => [name, read()]);
    return {
      game: byId("game").value,
      players: Number(byId("players").value),
      rules: Object.fromEntries(values.filter(([, value]) => value !== "")),
      opponents: [...byId("seat-choices").querySelectorAll("select")].map((select) => select.value),
      name: byId("name").value,
    };
  }

  // The browser's own check says nothing of a field that is folded away.
  check() {
    const wrong = byId("setup-form").querySelector("input:invalid");
    if (!wrong) return true;
    wrong.closest("details")?.setAttribute("open", "");
    showProblem(`${wrong.labels[0].firstChild.textContent}: ${wrong.validationMessage}`);
    wrong.focus();
    return false;
  }

  #keep() {
    const { game, rules, opponents } = this.wish();
    Object.assign(this.#chosen, { game, opponent: byId("opponent").value });
    this.#chosen.rules[game] = rules;
    this.#chosen.seats.splice(0, opponents.length, ...opponents);
    thisTab.remember("form", JSON.stringify({ setup: this.#setup, chosen: this.#chosen }));
  }

  #drawGame() {
    const game = this.#setup.games.find(({ name }) => name === byId("game").value);
    const players = game.players.includes(this.#chosen.players) ? this.#chosen.players : game.usual_players;
    const rules = this.#chosen.rules[game.name] ?? {};
    setChildren(byId("about-game"), game.about);
    setChildren(byId("players"), game.players.map((count) => option(count, count, players)));
    const fields = game.options.map((rule) => [rule.name, ...field(rule, rules[rule.name] ?? rule.default)]);
    this.#fields = fields.map(([name, , read]) => [name, read]);
    setChildren(byId("house-rules"), fields.map(([, element]) => element));
    this.#drawSeats();
  }

  #drawSeats() {
    const seat = (at) => {
      const chosen = this.#chosen.seats[at] ?? byId("opponent").value;
      return labelled(`Seat ${at + 1}`, html("select", {}, this.#setup.opponents.map((name) => option(name, name, chosen))));
    };
    setChildren(byId("seat-choices"), range(Number(byId("players").value) - 1).map(seat));
  }
}

// What this tab chose before a reload, unless the server has since been started with other flags.
function keptChoices(setup) {
  const kept = JSON.parse(thisTab.recall("form"));
  if (JSON.stringify(kept?.setup) === JSON.stringify(setup)) return kept.chosen;
  const { game, players, rules } = setup.start;
  return { game, players, rules: { [game]: rules }, opponent: setup.opponents[0], seats: [] };
}
