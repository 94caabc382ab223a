// The controls of the form for a new game.

import { html, setChildren } from "./dom.js";

export const option = (value, text, chosen) => html("option", { value, selected: value === chosen }, text);

export const labelled = (text, control, help) =>
  html("label", { class: "field" }, html("span", {}, text), control, help && html("small", {}, help));

// A house rule's control, and a function that reads it.
export function field(rule, value) {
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
  const note = html("p", { class: "note", role: "status" });
  const boxes = () => [...list.querySelectorAll("select")];
  const read = () => boxes().map((select) => select.value);
  const add = html("button", { type: "button", onclick: () => draw([...read(), rule.choices[0][0]]) }, "Add a round");
  const drop = html("button", { type: "button", onclick: () => draw(read().slice(0, -1)) }, "Drop the last");
  let before = values;
  function draw(chosen) {
    setChildren(list, chosen.map((value, at) => labelled(`Round ${at + 1}`, choiceBox(rule, value))));
    add.disabled = chosen.length >= rule.high;
    drop.disabled = chosen.length <= rule.low;
    noteMissing();
  }
  function noteMissing() {
    before = read();
    const missing = rule.choices.filter(([value]) => !before.includes(value)).map(([, text]) => text);
    setChildren(note, missing.length > 0 && `Not played: ${missing.join(", ")}.`);
  }
  // While each round is played once, a choice swaps two of them.
  list.addEventListener("change", ({ target }) => {
    const eachOnce = before.length === rule.choices.length && new Set(before).size === before.length;
    if (eachOnce) boxes()[before.indexOf(target.value)].value = before[boxes().indexOf(target)];
    noteMissing();
  });
  draw(values);
  return [group(rule.title, list, note, html("div", { class: "buttons" }, add, drop)), read];
}
