// Cards, moves and rules as a person reads them. The person has seat 0.

import { NAMES, rankOf, readRules, suitOf } from "./observation.js";

const RANKS = ["ace", "2", "3", "4", "5", "6", "7", "8", "9", "10", "jack", "queen", "king"];
const SUITS = ["clubs", "diamonds", "hearts", "spades"];

export const seatName = (seat) => (seat ? `Bot ${seat}` : "You");
export const counted = (number, noun) => `${number} ${noun}${Math.abs(number) === 1 ? "" : "s"}`.replace("-", "−");
export const cardInWords = (card) => `${RANKS[rankOf(card)]} of ${SUITS[suitOf(card)]}`;
export const cardSigns = (card, gap = "") => NAMES[card][0].replace("T", "10") + gap + "♣♦♥♠"[suitOf(card)];

/** `named` spells a card. A gift between two bots stays hidden. */
export function moveInWords({ seat, action, kind, receiver }, named) {
  if (kind === "play") return `played ${named(action)}`;
  if (kind === "give") return `gave ${receiver ? seatName(receiver) : "you"} ${seat && receiver ? "a card" : named(action)}`;
  return kind === "pass" ? "passed" : "ended the turn";
}

/** The game and its players, and then each option that is not the game's usual one. */
export function title(rules) {
  const usual = readRules({ game: rules.game, players: rules.players });
  const changes = (own, other) =>
    Object.entries(own).flatMap(([name, value]) => {
      if (name === "points") return changes({ pass: value.pass, card_left: value.card_left }, other.points);
      return value === other[name] ? [] : [`${name}=${value}`];
    });
  return [`${rules.game === "sjuan" ? "Sjuan" : "Fan Tan"} for ${rules.players}`, ...changes(rules, usual)].join(", ");
}

export function rulesInWords(rules) {
  const { pass, card_left } = rules.points;
  const scoring = {
    points: `A pass costs ${counted(pass, "point")}, and each card left at the end ${counted(card_left, "point")}.`,
    first_out: "All the others get a penalty point.",
    pot: "A pass costs a point, and the winner takes them all.",
    pips: "Each card left at the end costs its rank.",
    places: "The others play on for their places.",
  };
  const sentences = [
    "Build each suit up and down from its seven, and be the first to play all your cards.",
    scoring[rules.scoring],
    rules.opening !== "any_seven" && `The ${cardInWords(NAMES.indexOf(rules.opening))} opens.`,
    rules.free_passes ? `You must play if you can, once you have passed ${counted(rules.free_passes, "time")}.` : "You must play if you can.",
    rules.stuck === "ask" && "Whoever passes is given a card by the player before them.",
    rules.extra_turn && "The last card at either end of a row gives another turn.",
    rules.row_order === "six_first" && "A row begins 7, 6, 8.",
    rules.ace === "high" && "The ace follows the king.",
  ];
  return sentences.filter(Boolean).join(" ");
}
