"""A round as data: what is dealt, what may be played and what it costs.

Options are turned into one of these descriptions here, and nowhere else. The kernels get it through
`blank.py`; bounds, check sums, wording and drawing read it as it is.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from fantan.engine.cards import (
    ACES,
    CARDS,
    CLUBS,
    FULL_DECK,
    KING,
    RANK_LETTERS,
    SEVEN,
    SUIT_LETTERS,
    CardSet,
    cards_in,
    parse_card,
)
from fantan.engine.options import COUNTED_IN, DEFAULT_POINTS, SPECS, TRICK_ROUNDS
from fantan.support.errors import SettingError

Options = Mapping[str, Any]

_SMALL_DECK_SUITS = (2, 3, 1, 0)  # hearts, spades, diamonds, clubs
_RED_TWOS_OUT = {3: 1 << 14, 4: 0, 5: 1 << 14 | 1 << 27}
_ROW_ENDS = 8
_POINTS_ENTRY = {round: entry for entry, round in COUNTED_IN.items()}
_CARD_KEY = {"no_clubs": "C", "no_queens": "Q"}


class TrickRound(NamedTuple):
    players: int
    deck: CardSet
    whole_deck: CardSet  # before any cards were taken out to make the hands equal
    opening: CardSet  # the card that must be led first, if any
    card_entries: tuple[tuple[str, int], ...]  # a card, a suit or a rank, and its points
    each_trick: int
    trick_entries: tuple[tuple[int, int], ...]  # further points: 1 is the first trick, and -1 the last
    trumps: CardSet
    must_trump: bool
    no_lead: CardSet
    until_broken: bool
    sweep: str

    @property
    def tricks(self) -> int:
        return self.deck.bit_count() // self.players

    @property
    def most_moves(self) -> int:
        return self.deck.bit_count()

    @property
    def penalty_cards(self) -> CardSet:
        """The dealt cards that an entry covers, whatever its points."""
        covered = 0
        for key, _ in self.card_entries:
            covered |= cards_keyed(key)
        return covered & self.deck

    @property
    def card_points(self) -> list[int]:
        """What each of the 52 cards costs its taker; 0 if it is not dealt."""
        points = [0] * CARDS
        for key, amount in self.card_entries:
            for card in cards_in(cards_keyed(key) & self.deck):
                points[card] += amount
        return points

    @property
    def trick_points(self) -> list[int]:
        """What each trick in turn costs, apart from its cards."""
        points = [self.each_trick] * self.tricks
        for number, amount in self.trick_entries:
            points[number - (number > 0)] += amount
        return points

    @property
    def costly_cards(self) -> CardSet:
        """Those that a sweep must take."""
        return sum(1 << card for card, points in enumerate(self.card_points) if points > 0)

    @property
    def sums(self) -> list[int]:
        """What all the seats' points can add up to: the usual sum, then any other that a sweep gives."""
        usual = sum(self.card_points) + sum(self.trick_points)
        swept = sum(points for points in self.card_points if points > 0)
        payers = {"none": 1, "zero": 0, "others": self.players - 1}[self.sweep]
        return list(dict.fromkeys([usual, usual + (payers - 1) * swept]))

    @property
    def extremes(self) -> tuple[int, int]:
        """Bounds on one seat's points, at any moment of the round."""
        return _below_and_above_zero([*self.card_points, *self.trick_points])


class RowRound(NamedTuple):
    players: int
    deck: CardSet
    whole_deck: CardSet
    opening: CardSet  # the seven that must be laid first, if any
    base: str | None  # how rows that grow upward begin; None for rows that grow out from the sevens
    hand_size: int  # 0 when all the cards are dealt
    free_passes: int
    scoring: str
    per_pass: int
    per_card_left: int
    asks: bool  # a seat that passes is given a card
    extra_turn: bool
    six_first: bool
    ace_high: bool

    @property
    def stock_size(self) -> int:
        return self.deck.bit_count() - self.players * self.hand_size if self.hand_size else 0

    @property
    def most_laps(self) -> int:
        """A bound on one seat's passes. Each lap of the table has a card, a draw or a free pass in it."""
        return self.deck.bit_count() + self.stock_size + self.players * self.free_passes

    @property
    def most_moves(self) -> int:
        """With gifts a whole lap can pass between two cards; no more, as an open card is not passed on."""
        lap = 2 * self.players + 1 if self.asks else self.players
        return lap * self.most_laps + _ROW_ENDS * self.extra_turn

    @property
    def card_points(self) -> list[int]:
        """What each of the 52 cards costs a seat that is left with it."""
        pips = [14 if self.ace_high else 1, *range(2, 14)]
        each = pips * 4 if self.scoring == "pips" else [self.per_card_left] * CARDS
        return [points * (self.deck >> card & 1) for card, points in enumerate(each)]

    @property
    def extremes(self) -> tuple[int, int]:
        """Bounds on one seat's points, at any moment of the round."""
        others = self.players - 1
        ending = {"first_out": 1, "pot": -self.most_laps * others, "places": others}.get(self.scoring, 0)
        return _below_and_above_zero([self.per_pass * self.most_laps, *self.card_points, ending])


Round = TrickRound | RowRound


def _below_and_above_zero(terms: list[int]) -> tuple[int, int]:
    return sum(term for term in terms if term < 0), sum(term for term in terms if term > 0)


def cards_keyed(key: str) -> CardSet:
    """The cards that a card's, a suit's or a rank's letters stand for. Any other word stands for none."""
    if len(key) == 1:
        return (
            CLUBS << 13 * SUIT_LETTERS.index(key) if key in SUIT_LETTERS else ACES << RANK_LETTERS.index(key)
        )
    return 1 << parse_card(key) if len(key) == 2 else 0


def describe(game: str, players: int, options: Options) -> Round:
    """A one-round game with every option given. Options that cannot go together are refused."""
    if game in TRICK_ROUNDS:
        points = options["points"][_POINTS_ENTRY[game]]
        scoring = (
            {"card_points": {_CARD_KEY[game]: points}} if game in _CARD_KEY else {"trick_points": points}
        )
        return _trick_round(players, {**SPECS["tricks"].defaults, **scoring})
    if game == "tricks":
        contract = _trick_round(players, options)
        _check_contract(contract, options)
        return contract
    rows = _row_round(players, options)
    _check_rows(rows, options)
    return rows


def _small_deck(suit: CardSet, suits: int) -> CardSet:
    return sum(suit << 13 * place for place in _SMALL_DECK_SUITS[:suits])


def _trick_round(players: int, options: Options) -> TrickRound:
    whole_deck = _small_deck(1 | CLUBS & -1 << 14 - options["ranks"], options["suits"])  # the ace is highest
    return TrickRound(
        players=players,
        deck=whole_deck & ~_RED_TWOS_OUT[players] if whole_deck == FULL_DECK else whole_deck,
        whole_deck=whole_deck,
        opening=cards_keyed(options["opening"]),
        card_entries=tuple(options["card_points"].items()),
        each_trick=options["trick_points"],
        trick_entries=tuple((int(number), points) for number, points in options["trick_points_at"].items()),
        trumps=cards_keyed(options["trump"]),
        must_trump=options["must_trump"],
        no_lead=cards_keyed(options["no_lead"]),
        until_broken=options["no_lead_until"] == "broken",
        sweep=options["sweep"],
    )


def _check_contract(contract: TrickRound, options: Options) -> None:
    size, players = contract.deck.bit_count(), contract.players
    if size % players:
        raise SettingError(
            f"a deck of {size} cards does not deal out evenly to {players} players; change suits or ranks",
            ("ranks" if options["ranks"] < 13 else "suits",),
        )
    for number, _ in contract.trick_entries:
        if abs(number) > contract.tricks:
            raise SettingError(
                f"trick_points_at names trick {number}, but {players} players play {contract.tricks} tricks",
                ("trick_points_at", str(number)),
            )
    if contract.opening & ~contract.deck:
        raise SettingError(
            f"the opening card {options['opening']} is not dealt to {players} players", ("opening",)
        )
    if contract.must_trump and not contract.trumps:
        raise SettingError("must_trump needs a trump, as in trump=S", ("must_trump",))
    if contract.until_broken and not contract.no_lead:
        raise SettingError(
            "no_lead_until=broken needs a suit in no_lead, as in no_lead=H", ("no_lead_until",)
        )
    if contract.extremes == (0, 0):
        raise SettingError(
            "this contract gives no points; set card_points, trick_points or trick_points_at, "
            "as in card_points.K=4",
            tuple(name for name in ("card_points", "trick_points_at") if options[name])[:1],
        )


def _row_round(players: int, options: Options) -> RowRound:
    ranks, scoring = options.get("ranks", 13), options["scoring"]
    whole_deck = _small_deck(CLUBS >> 13 - ranks << SEVEN - ranks // 2, options.get("suits", 4))
    kings_out = ACES << KING & (1 << 13 * (CARDS % players)) - 1 if options.get("equal_hands") else 0
    points = options.get("points", DEFAULT_POINTS)
    return RowRound(
        players=players,
        deck=whole_deck & ~kings_out,
        whole_deck=whole_deck,
        opening=cards_keyed(options.get("opening", "none")),
        base=options.get("base"),
        hand_size=options.get("hand_size", 0),
        free_passes=options["free_passes"],
        scoring=scoring,
        per_pass={"points": points["pass"], "pot": 1}.get(scoring, 0),
        per_card_left=points["card_left"] if scoring == "points" else 0,
        asks=options.get("stuck") == "ask",
        extra_turn=options.get("extra_turn", False),
        six_first=options.get("row_order") == "six_first",
        ace_high=options.get("ace") == "high",
    )


def _check_rows(rows: RowRound, options: Options) -> None:
    size, ranks = rows.whole_deck.bit_count(), options.get("ranks", 13)
    if rows.scoring != "points" and options.get("points", DEFAULT_POINTS) != DEFAULT_POINTS:
        raise SettingError(
            f"points has no effect with scoring={rows.scoring}; use scoring=points", ("points",)
        )
    if ranks % 2 == 0:
        raise SettingError(f"ranks must be odd, so that the seven is in the middle, not {ranks}", ("ranks",))
    if size < rows.players:
        raise SettingError(
            f"a deck of {size} cards is too small for {rows.players} players; add suits or ranks",
            ("suits" if options["suits"] < 4 else "ranks",),
        )
    if options.get("equal_hands") and size < CARDS:
        raise SettingError(
            "equal_hands takes kings out of the full deck, so it cannot go with suits or ranks",
            ("equal_hands",),
        )
    if options.get("equal_hands") and rows.ace_high:
        raise SettingError("equal_hands takes kings out of the rows, so it cannot go with ace=high", ("ace",))
    if rows.asks and rows.free_passes:
        raise SettingError("stuck=ask cannot go with free_passes, since a pass brings a card", ("stuck",))
    if rows.opening & ~rows.deck:
        raise SettingError(
            f"the opening card {options['opening']} is not in a deck with suits={options['suits']}",
            ("opening",),
        )
    if 2 * rows.hand_size >= size:
        raise SettingError(
            f"hand_size={rows.hand_size} leaves no stock of {size} cards; the most is {(size - 1) // 2}",
            ("hand_size",),
        )
