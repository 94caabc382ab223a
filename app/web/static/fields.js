// The controls of the form for a new game. Each gives its element, and a function that reads it.

import { html, setChildren } from "./dom.js";

export const option = (value, text, chosen) => html("option", { value, selected: value === chosen }, text);

export const labelled = (text, control, help) =>
  html("label", { class: "field" }, html("span", {}, text), control, help && html("small", {}, help));

export const group = ({ name, title }, ...children) => html("fieldset", { name }, html("legend", {}, title), children);

// Pressing it counts as a change to the form.
export function editButton(text, edit, attributes = {}) {
  const onclick = ({ target }) => {
    const holder = target.closest("fieldset");
    edit();
    holder.dispatchEvent(new Event("input", { bubbles: true }));
  };
  return html("button", { type: "button", onclick, ...attributes }, text);
}

// A game's house rules. `special` has the makers of further kinds of control.
export function ruleFields(game, values, special = {}) {
  const fields = game.options.map((rule) => {
    const [element, read] = (special[rule.kind] ?? KINDS[rule.kind])(rule, values[rule.name] ?? rule.default);
    element.dataset.rule = rule.name;
    return { name: rule.name, element, read };
  });
  const entries = () => fields.map(({ name, read }) => [name, read()]).filter(([, value]) => value !== "");
  return [fields.map(({ element }) => element), () => Object.fromEntries(entries())];
}

export const choiceBox = ({ name, choices }, chosen) =>
  html("select", { name }, choices.map(([value, text]) => option(value, text, chosen)));

const numberBox = ({ name, low, high }, value, attributes = {}) =>
  html("input", { type: "number", name, min: low, max: high, value, ...attributes });

const plain = (make) => (rule, value) => {
  const control = make(rule, value);
  return [labelled(rule.title, control, rule.help), () => (control.type === "checkbox" ? control.checked : control.value)];
};

function tableField(rule, table) {
  const boxes = rule.parts.map(([key]) => numberBox(rule, table[key], { name: `${rule.name}.${key}` }));
  const filled = () => boxes.map((box, at) => [rule.parts[at][0], box.value]).filter(([, text]) => text);
  return [group(rule, boxes.map((box, at) => labelled(rule.parts[at][1], box))), () => Object.fromEntries(filled())];
}

// Lines that each give points to something. No two can name the same.
function entriesField(rule, table) {
  const list = html("div", { class: "entries" });
  const read = () => [...list.children].map((line) => [line.children[0].value, line.children[1].value]);
  const unused = () => rule.choices.find(([key]) => !read().some(([used]) => used === key))?.[0];
  function line([key, points]) {
    const what = choiceBox({ choices: rule.choices }, key);
    const amount = numberBox(rule, points, { name: null, required: true, "aria-label": rule.title });
    const remove = editButton("×", () => element.remove(), { "aria-label": "Remove this line" });
    const element = html("div", {}, what, amount, remove);
    what.setAttribute("aria-label", "What counts");
    return element;
  }
  function barTwins() {
    const used = new Set(read().map(([key]) => key));
    for (const choice of list.querySelectorAll("option")) choice.disabled = used.has(choice.value) && !choice.selected;
    add.disabled = !unused();
  }
  const add = editButton("Add a line", () => list.append(line([unused(), 1])));
  setChildren(list, Object.entries(table).map(line));
  barTwins();
  const help = rule.help && html("p", { class: "note" }, rule.help);
  const element = group(rule, list, help, html("div", { class: "buttons" }, add));
  element.addEventListener("input", barTwins);
  return [element, () => Object.fromEntries(read())];
}

const KINDS = {
  flag: plain(({ name }, checked) => html("input", { type: "checkbox", name, checked })),
  number: plain(numberBox),
  choice: plain(choiceBox),
  table: tableField,
  entries: entriesField,
};
