// The hand at the bottom of the table, and choosing from it by keyboard.

import { card } from "./cards.js";
import { byId, classes, html, range, update } from "./dom.js";

const NARROWEST_STRIP = 26; // pixels of each card that stay visible, enough for its index and a finger

// The card that the last move gave away, if it did: the giver, the receiver, and the card or "hidden".
export const justGiven = (scene) => (scene.move_kinds.at(-1) === "give" ? scene.gifts.at(-1) : []);

export function drawHand(scene, onPlay) {
  const newest = scene.drawn ?? justGiven(scene)[2];
  const holder = byId("hand");
  const held = (name) => {
    const legal = scene.legal.includes(name);
    const state = classes(scene.legal.length > 0 && (legal ? "legal" : "idle"), name === newest && "drawn");
    const points = scene.card_points[name];
    if (!onPlay) return card(name, "span", { class: state }, points);
    return card(name, "button", { type: "button", class: state, disabled: !legal, onclick: () => onPlay(name) }, points);
  };
  const fitting = Math.max(1, Math.floor(holder.clientWidth / NARROWEST_STRIP) - 1);
  const lines = Math.ceil(scene.hand.length / fitting);
  const each = Math.ceil(scene.hand.length / lines);
  const place = (name) => html("div", { "data-key": name }, held(name));
  const line = (at) => scene.hand.slice(at * each, (at + 1) * each).map(place);
  update(holder, range(lines).map((at) => html("div", { class: "held" }, line(at))));
}

const choices = () => [...document.querySelectorAll("#hand button:enabled, #pass:enabled")];

export function moveFocus(step) {
  const all = choices();
  const at = all.indexOf(document.activeElement);
  all.at(at < 0 ? Math.min(step, 0) : (at + step) % all.length)?.focus();
}

// Returns the card, or the Pass button.
export function markHint(action) {
  const choice = action === "pass" ? byId("pass") : byId("hand").querySelector(`[data-card="${action}"]`);
  choice.classList.add("hinted");
  return choice;
}
