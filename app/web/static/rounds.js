// A Femkamp's rounds in the form: their order, and the contracts of one's own that it may name.

import { html, setChildren } from "./dom.js";
import { choiceBox, editButton, group, labelled, ruleFields } from "./fields.js";
import { gameOptions } from "./games.js";

export class Rounds {
  #games; // those that can be a contract
  #contracts; // the order knows each by an `id`, which outlasts a change of its name
  #made = 0;
  #order = null;

  constructor(games, contracts = {}) {
    this.#games = games;
    this.#contracts = Object.entries(contracts).map(([name, rules]) => this.#contract(name, rules));
  }

  // For `ruleFields`.
  get makers() {
    return { list: (rule, names) => this.#orderField(rule, names), contracts: (rule) => this.#contractsField(rule) };
  }

  #orderField(rule, names) {
    const list = html("div", { class: "list" });
    const note = html("p", { class: "note", role: "status" });
    const choices = () => [...rule.choices, ...this.#contracts.map(({ id, name }) => [id, name.value])];
    let order = [];
    const draw = (wanted) => {
      order = wanted.slice(0, rule.high);
      if (order.length === 0) order = [rule.choices[0][0]];
      const box = (id, at) => labelled(`Round ${at + 1}`, choiceBox({ name: rule.name, choices: choices() }, id));
      setChildren(list, order.map(box));
      add.disabled = order.length >= rule.high;
      drop.disabled = order.length <= rule.low;
      noteMissing();
    };
    const missing = () => choices().filter(([id]) => !order.includes(id));
    const noteMissing = () =>
      setChildren(note, missing().length > 0 && `Not played: ${missing().map(([, text]) => text).join(", ")}.`);
    const add = editButton("Add a round", () => draw([...order, (missing()[0] ?? rule.choices[0])[0]]));
    const drop = editButton("Drop the last", () => draw(order.slice(0, -1)));
    // While each round is played once, a choice swaps two of them.
    list.addEventListener("input", ({ target }) => {
      const boxes = [...list.querySelectorAll("select")];
      const eachOnce = missing().length === 0 && order.length === choices().length;
      if (eachOnce) boxes[order.indexOf(target.value)].value = order[boxes.indexOf(target)];
      order = boxes.map((box) => box.value);
      noteMissing();
    });
    this.#order = (change) => draw(change(order));
    draw(names.map((wanted) => this.#contracts.find(({ name }) => name.value === wanted)?.id ?? wanted));
    const read = () => order.map((wanted) => this.#contracts.find(({ id }) => id === wanted)?.name.value ?? wanted);
    return [group(rule, list, note, html("div", { class: "buttons" }, add, drop)), read];
  }

  #contractsField(rule) {
    const list = html("div", { class: "contracts" }, this.#contracts.map(({ element }) => element));
    const add = editButton("Add a contract", () => {
      const { game, rules } = this.#games.find(({ name }) => name === "tricks");
      const contract = this.#contract(`Contract ${this.#made + 1}`, { game, ...rules });
      this.#contracts.push(contract);
      this.#order((order) => [...order, contract.id]);
      list.append(contract.element);
      contract.element.open = true;
      contract.name.select();
    });
    const check = () => {
      const names = this.#contracts.map(({ name }) => name.value.trim());
      this.#contracts.forEach(({ name }, at) => {
        name.maxLength = rule.max_name;
        name.setCustomValidity(names.indexOf(names[at]) < at ? "Another contract has this name." : "");
      });
      add.disabled = names.length >= rule.high;
    };
    const element = group(rule, list, html("div", { class: "buttons" }, add));
    element.addEventListener("input", check);
    check();
    return [element, () => Object.fromEntries(this.#contracts.map(({ name, read }) => [name.value, read()]))];
  }

  #contract(named, { game, ...rules }) {
    const id = `,${this.#made++}`; // no round's name has a comma
    const name = html("input", { name: "contract", value: named, required: true, autocomplete: "off" });
    const kind = html("select", { name: "contract-game" }, gameOptions(this.#games, game));
    const [heading, options] = [html("bdi", {}, named), html("div", { class: "fields" })];
    const contract = { id, name };
    const drawn = {}; // by game, so that the points typed in for one outlast a look at another
    const drawOptions = (values) => {
      const chosen = this.#games.find(({ name }) => name === kind.value);
      const [elements, read] = (drawn[chosen.name] ??= ruleFields(chosen, values ?? chosen.rules));
      setChildren(options, elements);
      contract.read = () => ({ game: chosen.game, ...read() });
    };
    const remove = editButton("Remove this contract", () => {
      this.#contracts = this.#contracts.filter((other) => other !== contract);
      this.#order((order) => order.filter((other) => other !== id));
      contract.element.remove();
    });
    name.addEventListener("input", () => {
      setChildren(heading, name.value);
      contract.element.dataset.rule = name.value;
      this.#order((order) => order);
    });
    kind.addEventListener("input", () => drawOptions());
    drawOptions(rules);
    contract.element = html(
      "details",
      { class: "contract", "data-rule": named },
      html("summary", {}, heading),
      html("div", { class: "fields" }, labelled("Name", name), labelled("Played as", kind), html("p", { class: "note about" })),
      options,
      html("div", { class: "buttons" }, remove),
    );
    return contract;
  }
}
