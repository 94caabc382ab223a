// What an exported bot is shown in a game of Fan Tan: `observe` builds its two inputs from a hand and the moves so far.
// It needs no library, and is the file to port to another language. docs/observation.md describes the numbers.
//
// A card is the number 13 * suit + rank. Seats are numbered clockwise from 0.

export const CARDS = Array.from({ length: 52 }, (_, card) => card);
export const PASS = 52;
export const HIDDEN = 63; // stands for a card that one other seat gave to another
export const NAMES = [...CARDS.map((card) => "A23456789TJQK"[card % 13] + "CDHS"[Math.floor(card / 13)]), "pass"];

const [ACE, TWO, FIVE, SIX, SEVEN, EIGHT, KING] = [0, 1, 4, 5, 6, 7, 12];
const SMALL_DECK_SUITS = [2, 3, 1, 0]; // hearts, spades, diamonds, clubs
const SEVENS = ["7C", "7D", "7H", "7S"];
const SCORINGS = ["points", "first_out", "pot", "pips", "places"];
const PHASES = ["play", "extra_turn", "give"];
const POINTS = { trick: 1, club: 1, queen: 4, pass: 1, card_left: 1, grand_trick: -1 };

const GAMES = {
  fan_tan: { round: 4, opening: "7H", scoring: "points" },
  sjuan: { round: 5, opening: "any_seven", scoring: "first_out" },
};
// Each option's values. Where GAMES has no default, it is the first.
const OPTIONS = {
  opening: [...SEVENS, "any_seven"],
  scoring: SCORINGS,
  free_passes: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10],
  equal_hands: [false, true],
  suits: [4, 3, 2, 1],
  ranks: [13, 11, 9, 7, 5, 3],
  stuck: ["pass", "ask"],
  extra_turn: [false, true],
  row_order: ["free", "six_first"],
  ace: ["low", "high"],
};

const SIZES = { v0: 755, v1: 960 };
// Where each part begins. Those that are left out are 0 in these games.
const AT = {
  hand: 0, open: 52, table: 104, penalty: 208, seats: 260, hand_sizes: 676, passes: 684, scores: 692, round: 700,
  dealer: 708, players: 714, opening: 715, scoring: 719, equal_hands: 725, free_passes: 726, points: 728,
  gifts: 755, round_points: 807, kind: 840, phase: 843, round_scoring: 854, ask: 866, extra_turn: 867,
  six_first: 868, ace_high: 869, round_free_passes: 870, per_pass: 871, per_card_left: 872,
};

/**
 * The bot's inputs for `seat`, whose turn it is.
 *
 * `rules` is from `readRules`, and `layout` from the model's metadata. `hand` is the cards that the seat holds now.
 * `moves` is every seat's actions in order, gifts and unused extra turns too. `first` made the first of them.
 */
export function observe({ rules, layout, dealer, first, seat, hand, moves }) {
  checkLayout(layout, rules);
  const table = new Table(rules, dealer, first);
  for (const action of moves) table.apply(action);
  table.checkHand(seat, hand);

  const observation = new Float32Array(SIZES[layout]);
  writeV0(observation, table, hand);
  if (layout === "v1") writeV1(observation, table, hand);
  const actionMask = new Float32Array(PASS + 1);
  for (const action of table.legalActions(hand)) actionMask[action] = 1;
  return { observation, actionMask };
}

/** Rules as a model's metadata has them, with every option filled in. What this file does not cover is refused. */
export function readRules({ game, players = 4, rules: { points, ...options } = {} }) {
  if (!Object.hasOwn(GAMES, game)) throw new Error(`the game ${game} is not covered, only fan_tan and sjuan`);
  if (![2, 3, 4, 5, 6, 7, 8].includes(players)) throw new Error(`players=${players} is not covered`);
  for (const [name, value] of Object.entries(options)) {
    const isCovered = Object.hasOwn(OPTIONS, name) && OPTIONS[name].includes(value);
    if (!isCovered) throw new Error(`the rule ${name}=${value} is not covered`);
  }
  for (const kind of Object.keys(points ?? {})) {
    if (!Object.hasOwn(POINTS, kind)) throw new Error(`the rule points.${kind} is not covered`);
  }
  const defaults = Object.fromEntries(Object.entries(OPTIONS).map(([name, values]) => [name, values[0]]));
  return { game, players, ...defaults, ...GAMES[game], ...options, points: { ...POINTS, ...points } };
}

export function checkLayout(layout, rules) {
  if (!Object.hasOwn(SIZES, layout)) throw new Error(`the layout ${layout} is not covered, only v0 and v1`);
  const unseen = ["stuck", "extra_turn", "row_order", "ace"].filter((name) => rules[name] !== OPTIONS[name][0]);
  if (SCORINGS.indexOf(rules.scoring) > 2) unseen.push("scoring");
  if (layout === "v0" && unseen.length) throw new Error(`the layout v0 cannot show ${unseen[0]}=${rules[unseen[0]]}`);
}

export const suitOf = (card) => Math.floor(card / 13);
export const rankOf = (card) => card % 13;

/** The cards that are dealt. For equal hands, kings are taken out, that of clubs first. */
export function deckOf(rules) {
  const kingsOut = rules.equal_hands ? 52 % rules.players : 0;
  return CARDS.filter(
    (card) =>
      SMALL_DECK_SUITS.indexOf(suitOf(card)) < rules.suits &&
      Math.abs(rankOf(card) - SEVEN) < rules.ranks / 2 &&
      !(rankOf(card) === KING && suitOf(card) < kingsOut),
  );
}

/** What it costs to be left with this card. */
export function costOf(card, rules) {
  if (rules.scoring === "pips") return rankOf(card) === ACE && rules.ace === "high" ? 14 : rankOf(card) + 1;
  return rules.scoring === "points" ? rules.points.card_left : 0;
}

export function costOfPass(rules) {
  return rules.scoring === "points" ? rules.points.pass : rules.scoring === "pot" ? 1 : 0;
}

/** All that the moves show, with no knowledge of the hands. */
export class Table {
  constructor(rules, dealer, first) {
    const seats = Array.from({ length: rules.players }, (_, seat) => seat);
    if (!seats.includes(dealer) || !seats.includes(first)) throw new Error("dealer and first must be seats");
    this.rules = rules;
    this.dealer = dealer;
    this.deck = deckOf(rules);
    this.opening = NAMES.indexOf(rules.opening); // -1 if any seven opens
    this.mover = first; // null once the game is over
    this.phase = "play";
    this.log = []; // each move's seat, action and kind, and a gift's receiver
    this.playedBy = new Map(); // for each card on the table, its seat
    this.passes = seats.map(() => 0);
    this.scores = seats.map(() => 0); // without what the end of the game adds
    this.lacks = seats.map((seat) => new Set(seat === first || this.opening < 0 ? [] : [this.opening]));
    this.handSizes = seats.map(() => 0);
    this.deck.forEach((_, dealt) => this.handSizes[(dealer + 1 + dealt) % rules.players]++);
  }

  /** Whether its holder could play this card now. */
  isOpen(card) {
    if (this.playedBy.has(card) || !this.deck.includes(card)) return false;
    if (this.mustOpen()) return card === this.opening;
    const rank = rankOf(card);
    const isDown = (other) => this.playedBy.has(card - rank + other);
    if (this.rules.row_order === "six_first") {
      if ((rank === EIGHT && !isDown(SIX)) || (rank === FIVE && !isDown(EIGHT))) return false;
    }
    if (rank === ACE && this.rules.ace === "high") return isDown(KING);
    return rank === SEVEN || isDown(rank < SEVEN ? rank + 1 : rank - 1);
  }

  /** Those of the mover, if it holds this hand. */
  legalActions(hand) {
    if (this.phase === "give") return hand.filter((card) => !this.isWithheld(card));
    const open = hand.filter((card) => this.isOpen(card));
    return !open.length || this.phase === "extra_turn" || this.mayPassFreely() ? [...open, PASS] : open;
  }

  mustOpen() {
    return this.opening >= 0 && !this.playedBy.size;
  }

  mayPassFreely() {
    return !this.mustOpen() && this.passes[this.mover] < this.rules.free_passes;
  }

  /** A seat that has just been given an open card may not give it on. */
  isWithheld(card) {
    return this.log.at(-2)?.kind === "give" && this.isOpen(card);
  }

  checkHand(seat, hand) {
    if (seat !== this.mover) throw new Error(`it is not seat ${seat}'s turn after these moves`);
    const unplayed = this.deck.filter((card) => hand.includes(card) && !this.playedBy.has(card));
    if (unplayed.length !== hand.length || hand.length !== this.handSizes[seat]) {
      throw new Error(`the hand must be the ${this.handSizes[seat]} cards that seat ${seat} holds now, as numbers`);
    }
  }

  apply(action) {
    const isGift = this.phase === "give";
    const canPlay = action === PASS ? !this.mustOpen() : this.isOpen(action);
    const fits = isGift ? action === HIDDEN || CARDS.includes(action) : canPlay;
    if (this.mover === null || !fits) {
      throw new Error(`move ${this.log.length + 1} (${NAMES[action] ?? action}) is impossible`);
    }
    if (isGift) this.give(action);
    else if (action !== PASS) this.play(action);
    else if (this.phase === "extra_turn") this.decline();
    else this.pass();
  }

  play(card) {
    const { rules, mover: seat } = this;
    this.log.push({ seat, action: card, kind: "play" });
    this.playedBy.set(card, seat);
    if (--this.handSizes[seat] === 0) return this.goOut();
    const endsRow = rankOf(card) === ACE || rankOf(card) === (rules.ace === "high" ? TWO : KING);
    if (rules.extra_turn && endsRow) this.phase = "extra_turn";
    else this.endTurnOf(seat);
  }

  goOut() {
    const stillIn = this.handSizes.filter((size) => size > 0).length;
    const playsOn = this.rules.scoring === "places";
    if (playsOn) this.scores[this.mover] += this.rules.players - stillIn - 1;
    if (playsOn && stillIn > 1) this.endTurnOf(this.mover);
    else this.mover = null;
  }

  decline() {
    this.log.push({ seat: this.mover, action: PASS, kind: "decline" });
    this.endTurnOf(this.mover);
  }

  pass() {
    const seat = this.mover;
    this.log.push({ seat, action: PASS, kind: "pass" });
    if (!this.mayPassFreely()) {
      for (const card of this.deck) if (this.isOpen(card)) this.lacks[seat].add(card);
    }
    this.passes[seat]++;
    this.scores[seat] += costOfPass(this.rules);
    const giver = this.nextInPlay(seat, -1);
    if (this.rules.stuck === "ask" && this.handSizes[giver] > 1) [this.mover, this.phase] = [giver, "give"];
    else this.endTurnOf(seat);
  }

  give(card) {
    const [giver, receiver] = [this.mover, this.log.at(-1).seat];
    for (const other of this.deck) {
      const mayBeGiven = !this.lacks[giver].has(other) && !this.isWithheld(other);
      if (mayBeGiven) this.lacks[receiver].delete(other);
    }
    this.log.push({ seat: giver, action: card, kind: "give", receiver });
    this.handSizes[giver]--;
    this.handSizes[receiver]++;
    this.endTurnOf(receiver);
  }

  endTurnOf(seat) {
    [this.mover, this.phase] = [this.nextInPlay(seat, 1), "play"];
  }

  /** The nearest seat with cards: to the left if `step` is 1, and to the right if it is -1. */
  nextInPlay(seat, step) {
    do seat = (seat + step + this.rules.players) % this.rules.players;
    while (this.handSizes[seat] === 0);
    return seat;
  }
}

const clipped = (number) => Math.max(-127, Math.min(127, number));

// In the observation, seats are counted from the mover.
const placeOf = (seat, table) => (seat - table.mover + table.rules.players) % table.rules.players;

function writeV0(out, table, hand) {
  const { rules } = table;
  for (const card of hand) out[AT.hand + card] = 1;
  for (const card of CARDS) {
    out[AT.open + card] = table.isOpen(card) ? 1 : 0;
    out[AT.table + card] = table.playedBy.has(card) ? 1 : table.deck.includes(card) ? 0 : -1;
  }
  for (let seat = 0; seat < rules.players; seat++) {
    const place = placeOf(seat, table);
    for (const card of table.deck) {
      const at = AT.seats + 52 * place + card;
      if (table.playedBy.get(card) === seat) out[at] = 1;
      else if (!table.playedBy.has(card) && table.lacks[seat].has(card)) out[at] = -1;
    }
    out[AT.hand_sizes + place] = table.handSizes[seat];
    out[AT.passes + place] = clipped(table.passes[seat]);
    out[AT.scores + place] = clipped(table.scores[seat]);
  }
  out[AT.round + rules.round] = 1;
  out[AT.dealer] = placeOf(table.dealer, table);
  out[AT.players] = rules.players;
  if (table.opening >= 0) out[AT.opening + suitOf(table.opening)] = 1;
  if (SCORINGS.indexOf(rules.scoring) <= 2) out[AT.scoring + SCORINGS.indexOf(rules.scoring)] = 1;
  out[AT.equal_hands] = rules.equal_hands ? 1 : 0;
  out[AT.free_passes] = rules.free_passes;
  Object.keys(POINTS).forEach((kind, index) => (out[AT.points + index] = rules.points[kind]));
}

function writeV1(out, table, hand) {
  const { rules } = table;
  if (rules.scoring === "pips") {
    for (const card of table.deck) out[AT.penalty + card] = costOf(card, rules);
  }
  for (const { seat, action, kind, receiver } of table.log) {
    if (kind !== "give" || (seat !== table.mover && receiver !== table.mover)) continue;
    if (action === HIDDEN) throw new Error("a card that the seat gave or was given cannot be hidden");
    if (!table.playedBy.has(action)) out[AT.gifts + action] = hand.includes(action) ? 1 : -1;
  }
  table.scores.forEach((score, seat) => (out[AT.round_points + placeOf(seat, table)] = clipped(score)));
  out[AT.kind + 1] = 1; // rows from the sevens
  out[AT.phase + PHASES.indexOf(table.phase)] = 1;
  out[AT.round_scoring + SCORINGS.indexOf(rules.scoring)] = 1;
  out[AT.ask] = rules.stuck === "ask" ? 1 : 0;
  out[AT.extra_turn] = rules.extra_turn ? 1 : 0;
  out[AT.six_first] = rules.row_order === "six_first" ? 1 : 0;
  out[AT.ace_high] = rules.ace === "high" ? 1 : 0;
  out[AT.round_free_passes] = rules.free_passes;
  out[AT.per_pass] = costOfPass(rules);
  out[AT.per_card_left] = rules.scoring === "points" ? rules.points.card_left : 0;
}
