// The form for a new game. Its games, house rules and opponents all come from the server.

import { hold, recall, remember, request } from "./api.js";
import { byId, html, range, setChildren } from "./dom.js";

const option = (value, text, chosen) => html("option", { value, selected: value === chosen }, text);

const labelled = (text, control, help) =>
  html("label", { class: "field" }, html("span", {}, text), control, help && html("small", {}, help));

export async function startGame(wish) {
  const { id } = await request("POST", "tables", wish);
  hold("tables", id);
  remember("table", id);
  remember("name", wish.name);
  location.hash = `table=${id}`;
}

export class SetupForm {
  #setup;
  #fields = []; // for each house rule: its name, and a function that reads its value

  constructor(setup) {
    this.#setup = setup;
    const { game, players, rules } = setup.start;
    setChildren(byId("game"), setup.games.map(({ name, title }) => option(name, title, game)));
    setChildren(byId("opponent"), setup.opponents.map((name) => option(name, name)));
    Object.assign(byId("name"), { maxLength: setup.max_name, value: recall("name") ?? "" });
    byId("game").addEventListener("change", () => this.#drawGame(Number(byId("players").value), {}));
    byId("players").addEventListener("change", () => this.#drawSeats());
    byId("opponent").addEventListener("change", () => this.#drawSeats());
    this.#drawGame(players, rules);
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

  #drawGame(wanted, rules) {
    const game = this.#setup.games.find(({ name }) => name === byId("game").value);
    const players = game.players.includes(wanted) ? wanted : game.usual_players;
    setChildren(byId("about-game"), game.about);
    setChildren(byId("players"), game.players.map((count) => option(count, count, players)));
    const fields = game.options.map((rule) => [rule.name, ...field(rule, rules[rule.name] ?? rule.default)]);
    this.#fields = fields.map(([name, , read]) => [name, read]);
    setChildren(byId("house-rules"), fields.map(([, element]) => element));
    this.#drawSeats();
  }

  #drawSeats() {
    const names = () => this.#setup.opponents.map((name) => option(name, name, byId("opponent").value));
    const seats = range(Number(byId("players").value) - 1);
    setChildren(byId("seat-choices"), seats.map((at) => labelled(`Seat ${at + 1}`, html("select", {}, names()))));
  }
}

// A house rule's control, and a function that reads it.
function field(rule, value) {
  const { name, title, help, kind, low, high } = rule;
  const numberBox = (name, value) => html("input", { type: "number", name, min: low, max: high, value });
  if (kind === "flag") {
    const box = html("input", { type: "checkbox", name, checked: value });
    return [labelled(title, box, help), () => box.checked];
  }
  if (kind === "table") {
    const boxes = rule.parts.map(([key]) => numberBox(`${name}.${key}`, value[key]));
    const filled = () => boxes.map((box, at) => [rule.parts[at][0], box.value]).filter(([, text]) => text);
    return [group(title, boxes.map((box, at) => labelled(rule.parts[at][1], box))), () => Object.fromEntries(filled())];
  }
  if (kind === "list") return listField(rule, value);
  const control = kind === "number" ? numberBox(name, value) : choiceBox(rule, value);
  return [labelled(title, control, help), () => control.value];
}

const group = (title, ...children) => html("fieldset", {}, html("legend", {}, title), children);

const choiceBox = ({ name, choices }, chosen) =>
  html("select", { name }, choices.map(([value, text]) => option(value, text, chosen)));

function listField(rule, values) {
  const list = html("div", { class: "list" });
  const read = () => [...list.querySelectorAll("select")].map((select) => select.value);
  const add = html("button", { type: "button", onclick: () => draw([...read(), rule.choices[0][0]]) }, "Add a round");
  const drop = html("button", { type: "button", onclick: () => draw(read().slice(0, -1)) }, "Drop the last");
  function draw(chosen) {
    setChildren(list, chosen.map((value, at) => labelled(`Round ${at + 1}`, choiceBox(rule, value))));
    add.disabled = chosen.length >= rule.high;
    drop.disabled = chosen.length <= rule.low;
  }
  draw(values);
  return [group(rule.title, list, html("div", { class: "buttons" }, add, drop)), read];
}
