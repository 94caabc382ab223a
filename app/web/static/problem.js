// The banner that says what went wrong. It stays until something works again.

import { byId, html, setChildren } from "./dom.js";

const banner = byId("problem");

// All that lies outside an open dialog is out of reach, so the banner goes along into it.
function place() {
  const dialog = document.querySelector("dialog[open]");
  if (dialog) dialog.prepend(banner);
  else document.querySelector("header").after(banner);
}
new MutationObserver(place).observe(document.body, { subtree: true, attributeFilter: ["open"] });

// Above the table it takes its room from the felt, so that the hand stays in sight.
new ResizeObserver(() => {
  const height = banner.closest("dialog") ? 0 : banner.offsetHeight;
  document.body.style.setProperty("--banner", `${height}px`);
}).observe(banner);

export const clearProblem = () => void (banner.hidden = true);

// `remedies` are further buttons, each a text and what it does.
export function showProblem(message, retry = null, remedies = []) {
  const button = ([text, act]) => {
    const onclick = () => {
      clearProblem();
      act?.();
    };
    return html("button", { type: "button", onclick }, text);
  };
  const buttons = [[retry ? "Try again" : "Close", retry], ...remedies].map(button);
  setChildren(banner, html("span", {}, message), html("div", { class: "buttons" }, buttons)).hidden = false;
}

// A new screen starts without a banner, so this one waits for the form to be there.
export function backToForm(message) {
  addEventListener("hashchange", () => showProblem(message), { once: true });
  location.replace("#");
}
