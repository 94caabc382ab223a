"""The observation's parts: the one table behind the encoder, the spaces and the docs.

Stored policies read these, so version 0 is frozen. Version 1 begins with the same parts, and may gain meaning
only in its spare bytes, for rules that do not exist yet.
"""

from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.engine.options import (
    CHOICES,
    DEFAULT_POINTS,
    FEMKAMP_ROUNDS,
    MAX_ROUNDS,
    MOST_TRICKS,
    ROUNDS,
    TABLE_RULES,
)
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose


class Part(NamedTuple):
    name: str
    size: int
    low: int
    high: int
    meaning: str


class Layout(Mapping[str, slice]):
    """Named parts laid end to end in an int8 vector. `vector[layout["hand"]]` reads one."""

    def __init__(self, name: str, *parts: Part) -> None:
        self.name = name
        self.fields = parts
        ends = list(accumulate(part.size for part in parts))
        self.size = ends[-1]
        self._slices = {part.name: slice(end - part.size, end) for part, end in zip(parts, ends, strict=True)}

    @property
    def version(self) -> str:
        """What `layout=` takes to ask for it."""
        return self.name.rpartition("-")[2]

    @property
    def low(self) -> NDArray[np.int8]:
        return np.concatenate([np.full(part.size, part.low, np.int8) for part in self.fields])

    @property
    def high(self) -> NDArray[np.int8]:
        return np.concatenate([np.full(part.size, part.high, np.int8) for part in self.fields])

    def starts(self, names: str, after: int = 0) -> list[int]:
        """Where each of these parts begins, counted from the byte `after`. Kernels take them as constants."""
        return [self[name].start - after for name in names.split()]

    def __getitem__(self, name: str) -> slice:
        return self._slices[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._slices)

    def __len__(self) -> int:
        return len(self._slices)


_RULE_PARTS = (
    Part("players", 1, 2, 8, "the number of seats"),
    Part("opening", 4, 0, 1, "1 for the suit of the named opening seven; all 0 when none is named"),
    Part("scoring", 3, 0, 1, "one-hot: points, first_out, pot"),
    Part("base", 3, 0, 1, "one-hot in free_fan_tan: shared, per_suit, one_row"),
    Part("equal_hands", 1, 0, 1, "the option"),
    Part("free_passes", 1, 0, 10, "the option"),
    Part("hand_size", 1, 0, 25, "the option; 0 outside domino_fan_tan"),
    Part("points", 6, -20, 20, "points for a trick, club, queen, pass, card left and Grand trick"),
    Part("replay_ties", 1, 0, 1, "1 under tie=replay"),
    Part(
        "order",
        MAX_ROUNDS,
        0,
        5,
        "Femkamp's rounds: 1 no_tricks, 2 no_clubs, 3 no_queens, 4 fan_tan, 5 grand",
    ),
)

OBSERVATION = Layout(
    "fantan-observation-v0",
    Part("hand", 52, 0, 1, "the seat's own cards"),
    Part("open", 52, 0, 1, "cards that their holder could play now; in a trick, the rest of the led suit"),
    Part("table", 52, -1, 1, "1 played in this round, -1 not in the deck"),
    Part("trick", 52, -1, 1, "the unfinished trick: 1 the card that is winning it, -1 the others"),
    Part("penalty", 52, -20, 20, "the points that each card costs the seat that takes it"),
    Part("seats", 8 * 52, -1, 1, "a plane for each seat: 1 it played the card, -1 all know that it lacks it"),
    Part("hand_sizes", 8, 0, 52, "by seat"),
    Part("passes", 8, 0, 127, "passes in this round, by seat"),
    Part("scores", 8, -127, 127, "totals so far, by seat, clipped"),
    Part("round", 8, 0, 1, "one-hot: no_tricks, no_clubs, no_queens, grand, fan_tan, sjuan, free, domino"),
    Part("dealer", 1, 0, 7, "how many seats to the left the dealer sits"),
    Part("mover", 1, -1, 7, "how many seats to the left the mover sits; -1 once the game is over"),
    Part("round_index", 1, 0, 19, "the round's place in the order, from 0"),
    Part("sheet", 1, 0, 19, "which Femkamp this is under tie=replay, from 0"),
    Part("trick_size", 1, 0, 4, "cards in the unfinished trick"),
    Part("stock_size", 1, 0, 50, "cards left in the stock"),
    *_RULE_PARTS,
)

RULE_BYTES = sum(part.size for part in _RULE_PARTS)
_V0_SCORINGS = CHOICES["scoring"][:3]
_CONTRACT_IN_ORDER = len(FEMKAMP_ROUNDS) + 1

_WIDER_IN_V1 = {
    "penalty": Part(
        "penalty", 52, -127, 127, "what each card costs its taker, or under pips its holder; clipped"
    ),
    "order": Part("order", MAX_ROUNDS, 0, _CONTRACT_IN_ORDER, "as in v0, with 6 for a contract"),
}
_V1_PARTS = (
    Part(
        "gifts",
        52,
        -1,
        1,
        "1 the seat was given the card and holds it, -1 it gave it and has not seen it since",
    ),
    Part("round_points", 8, -127, 127, "points in this round, by seat, clipped"),
    Part("may_sweep", 8, 0, 1, "by seat: 1 while a sweep counts and that seat can still make one"),
    Part(
        "trick_points",
        MOST_TRICKS,
        -127,
        127,
        "what this trick and each later one costs apart from its cards, clipped",
    ),
    Part("kind", 3, 0, 1, "one-hot: tricks, rows from the sevens, rows upward"),
    Part("phase", 3, 0, 1, "one-hot: a usual turn, an extra turn, the mover is to give a card"),
    Part("trump", 4, 0, 1, "1 for the trump suit"),
    Part("no_lead", 4, 0, 1, "1 for the suit that may not be led"),
    Part("round_scoring", 5, 0, 1, "one-hot in a round of rows: points, first_out, pot, pips, places"),
    Part("round_base", 3, 0, 1, "one-hot in rows upward: shared, per_suit, one_row"),
    Part("must_trump", 1, 0, 1, "the option"),
    Part("until_broken", 1, 0, 1, "1 under no_lead_until=broken"),
    Part("sweep", 2, 0, 1, "one-hot: zero, others"),
    Part("ask", 1, 0, 1, "1 under stuck=ask"),
    Part("extra_turn", 1, 0, 1, "the option"),
    Part("six_first", 1, 0, 1, "1 under row_order=six_first"),
    Part("ace_high", 1, 0, 1, "1 under ace=high"),
    Part("round_free_passes", 1, 0, 10, "the round's free_passes"),
    Part("per_pass", 1, -20, 20, "what a pass costs in this round"),
    Part("per_card_left", 1, -20, 20, "what a card left costs in this round; 0 under pips"),
)
OBSERVATION_V1 = Layout(
    "fantan-observation-v1",
    *(_WIDER_IN_V1.get(part.name, part) for part in OBSERVATION.fields),
    *_V1_PARTS,
    Part(
        "spare",
        960 - OBSERVATION.size - sum(part.size for part in _V1_PARTS),
        -127,
        127,
        "0 under today's rules",
    ),
)
LAYOUTS = {"v0": OBSERVATION, "v1": OBSERVATION_V1}


@lru_cache(maxsize=256)
def beyond_v0(rules: Rules) -> str | None:
    """What the observation v0 cannot show of these rules, if anything."""
    if rules.game == "tricks":
        return "a contract of the game tricks"
    if contracts := [name for name in rules.rounds if name not in ROUNDS]:
        return f"the contract {quoted(contracts[0])}"
    changed = [name for name, usual in TABLE_RULES.items() if rules.get(name, usual) != usual]
    changed += ["scoring"] * (rules.get("scoring", "points") not in _V0_SCORINGS)
    return ", ".join(f"{name}={str(rules[name]).lower()}" for name in changed) or None


def layout_for(rules: Rules, asked: object = None) -> Layout:
    """The layout that is asked for by name, or else the oldest that can show these rules."""
    unseen = beyond_v0(rules)
    if asked is None:
        return OBSERVATION_V1 if unseen else OBSERVATION
    layout = LAYOUTS[choose(asked, LAYOUTS, "layout")]
    if unseen and layout is OBSERVATION:
        raise InputError(f"the observation v0 cannot show {unseen}; use v1")
    return layout


def round_code(game: str) -> int:
    return ROUNDS.index(game) if game in ROUNDS else len(ROUNDS)


def rule_features(rules: Rules) -> list[int]:
    """The observation's last parts, which stay the same through a game."""
    order = [
        FEMKAMP_ROUNDS.index(name) + 1 if name in FEMKAMP_ROUNDS else _CONTRACT_IN_ORDER
        for name in rules.get("order", ())
    ]
    return [
        rules.players,
        *(rules.get("opening") == seven for seven in CHOICES["opening"][:4]),
        *(rules.get("scoring", "points") == scoring for scoring in _V0_SCORINGS),
        *(rules.get("base") == base for base in CHOICES["base"]),
        rules.get("equal_hands", False),
        rules.get("free_passes", 0),
        rules.get("hand_size", 0),
        *rules.get("points", DEFAULT_POINTS).values(),
        rules.get("tie") == "replay",
        *order,
        *[0] * (MAX_ROUNDS - len(order)),
    ]
