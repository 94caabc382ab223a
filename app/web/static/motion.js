// Cards in flight. The board is drawn as it ends up, and these run over it.

import { seatElement } from "./board.js";
import { card, cardBack } from "./cards.js";
import { byId, html } from "./dom.js";
import { justGiven } from "./hand.js";

const still = matchMedia("(prefers-reduced-motion: reduce)");

function towards(element, box) {
  const own = element.getBoundingClientRect();
  const across = box.x + box.width / 2 - own.x - own.width / 2;
  const down = box.y + box.height / 2 - own.y - own.height / 2;
  return `translate(${across}px, ${down}px)`;
}

// Runs `draw`, and lets the card of the last move fly in from where it was held or drawn.
export function withFlight(scene, milliseconds, draw) {
  const [seat, action] = scene.moves.at(-1) ?? [];
  const [, receiver] = justGiven(scene);
  const find = (holder, name) => byId(holder).querySelector(`[data-card="${name}"]`);
  const source = scene.drawn ? document.querySelector(".pile") : (find("hand", action) ?? seatElement(seat));
  const from = source?.getBoundingClientRect();
  draw();
  if (!from || still.matches || !milliseconds) return;
  const passing = receiver !== undefined && receiver !== scene.seat && giftFor(receiver, action);
  const flying = passing || (find("hand", scene.drawn ?? action) ?? find("middle", action));
  const flight = flying?.animate(
    { transform: [`${towards(flying, from)} rotate(-12deg)`, "none"], zIndex: [5, 5] },
    { duration: passing ? 2 * milliseconds : milliseconds, easing: "cubic-bezier(.2, .7, .3, 1)" },
  );
  if (passing) flight.onfinish = flight.oncancel = () => passing.remove();
}

// A card that lies on another seat for as long as it flies there.
function giftFor(receiver, name) {
  const { x, y, width } = seatElement(receiver).getBoundingClientRect();
  const place = { "--x": `${x + width / 2}px`, "--y": `${y}px` };
  return document.body.appendChild(html("div", { class: "gift", ...place }, name === "hidden" ? cardBack() : card(name)));
}

export async function sweepTrick(taker, milliseconds) {
  if (still.matches || !milliseconds) return;
  const box = seatElement(taker).getBoundingClientRect();
  const sweep = (played) =>
    played.animate(
      { transform: ["none", `${towards(played, box)} scale(.4)`], opacity: [1, 0] },
      { duration: milliseconds, easing: "ease-in", fill: "forwards" },
    );
  document.querySelectorAll(".played").forEach(sweep);
  await pause(milliseconds);
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
