// One game with all its cards: the deal, the hands and the result.

import { HIDDEN, NAMES, PASS, Table, costOf, deckOf } from "./observation.js";

const below = (limit) => Math.floor(Math.random() * limit);

export function randomDeal(rules) {
  const [deck, dealer] = [deckOf(rules), below(rules.players)];
  const hands = Array.from({ length: rules.players }, () => []);
  for (let seat = dealer + 1; deck.length; seat++) {
    hands[seat % rules.players].push(...deck.splice(below(deck.length), 1));
  }
  return { dealer, hands };
}

export class Game {
  constructor(rules, deal) {
    const opener = deal.hands.findIndex((hand) => hand.includes(NAMES.indexOf(rules.opening)));
    this.rules = rules;
    this.deal = deal;
    this.hands = deal.hands.map((hand) => [...hand]);
    this.first = opener >= 0 ? opener : (deal.dealer + 1) % rules.players;
    this.table = new Table(rules, deal.dealer, this.first);
  }

  get isOver() {
    return this.table.mover === null;
  }

  legalActions() {
    return this.isOver ? [] : this.table.legalActions(this.hands[this.table.mover]);
  }

  apply(action) {
    if (!this.legalActions().includes(action)) throw new Error(`${NAMES[action] ?? action} is not a legal move`);
    this.table.apply(action);
    const { seat, receiver } = this.table.log.at(-1);
    if (action !== PASS) this.hands[seat] = this.hands[seat].filter((card) => card !== action);
    if (receiver !== undefined) this.hands[receiver].push(action);
  }

  /** What this seat knows, as `observe` takes it. */
  view(seat) {
    const isHidden = (move) => move.kind === "give" && move.seat !== seat && move.receiver !== seat;
    const moves = this.table.log.map((move) => (isHidden(move) ? HIDDEN : move.action));
    return { rules: this.rules, dealer: this.deal.dealer, first: this.first, seat, hand: [...this.hands[seat]], moves };
  }

  /** Penalty points by seat. Lower is better. */
  scores() {
    const { rules, table } = this;
    const atTheEnd = (hand) => {
      if (rules.scoring === "first_out") return hand.length ? 1 : 0;
      if (rules.scoring === "places") return hand.length ? rules.players - 1 : 0;
      if (rules.scoring === "pot") return hand.length ? 0 : -sum(table.passes);
      return sum(hand.map((card) => costOf(card, rules)));
    };
    return table.scores.map((score, seat) => score + (this.isOver ? atTheEnd(this.hands[seat]) : 0));
  }

  /** The seat that went out first, once the game is over. */
  winner() {
    return this.rules.scoring === "places" ? this.scores().indexOf(0) : this.table.handSizes.indexOf(0);
  }
}

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
