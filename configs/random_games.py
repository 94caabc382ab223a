"""Contracts and games of rows drawn at random, of the kinds that a family might make up."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from fantan.engine.cards import RANK_LETTERS, SUIT_LETTERS
from fantan.engine.options import CHOICES, choices_of
from fantan.engine.rules import Rules, idle_options
from fantan.support.errors import InputError
from fantan.support.parsing import whole_number

T = TypeVar("T")


def random_contract(rng: np.random.Generator, players: int | None = None) -> Rules:
    """A game of `tricks` with the full deck, in which every option that is set has an effect."""
    seats = _one_of(rng, (3, 4, 4, 5)) if players is None else whole_number(players, "players", 3, 5)
    while True:
        try:
            rules = Rules.from_options("tricks", seats, _scoring(rng) | _limits(rng))
        except InputError:  # it gives no points, or opens with a card that is not dealt
            continue
        if not idle_options(rules):
            return rules


def random_row_game(rng: np.random.Generator) -> Rules:
    """Any game of rows with the full deck, for any number of players."""
    game = _one_of(rng, ("sjuan",) * 6 + ("fan_tan",) * 3 + ("free_fan_tan",) * 2 + ("domino_fan_tan",))
    options: dict[str, Any] = {"scoring": _one_of(rng, choices_of(game, "scoring"))}
    options["free_passes"] = _one_of(rng, (0, 0, 0, 0, 0, 1, 2, 3))
    if game == "domino_fan_tan":
        return Rules.from_options(game, 2, options | {"hand_size": int(rng.integers(3, 16))})
    if game == "free_fan_tan":
        options["base"] = _one_of(rng, CHOICES["base"])
    else:
        options["opening"] = _one_of(rng, ("7H", "any_seven"))
        unusual = {"stuck": "ask", "extra_turn": True, "row_order": "six_first", "ace": "high"}
        options |= {name: value for name, value in unusual.items() if rng.random() < 0.25}
    if game == "fan_tan" and options["scoring"] == "points":
        options["points"] = {kind: _one_of(rng, (1, 1, 2, 3, 5)) for kind in ("pass", "card_left")}
    options["equal_hands"] = rng.random() < 0.2
    try:
        return Rules.from_options(game, _one_of(rng, (2, 3, 3, 4, 4, 5, 5, 6, 7, 8)), options)
    except InputError:  # these options do not go together
        return random_row_game(rng)


def _one_of(rng: np.random.Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def _scoring(rng: np.random.Generator) -> dict[str, Any]:
    def points(most: int) -> int:
        return int(rng.integers(1, most + 1)) * _one_of(rng, (1, 1, 1, -1))

    cards = {}
    for _ in range(_one_of(rng, (0, 1, 1, 2, 2, 3))):
        suit, rank = _one_of(rng, SUIT_LETTERS), _one_of(rng, RANK_LETTERS + "JQKA" * 3)
        key, most = _one_of(rng, ((suit, 3), (rank, 6), (rank + suit, 20)))
        cards[key] = points(most)
    tricks = [_one_of(rng, ("1", "2", "7", "-2", "-1", "-1")) for _ in range(_one_of(rng, (0, 0, 0, 1, 2)))]
    return {
        "card_points": cards,
        "trick_points": _one_of(rng, (0, 0, 0, 0, 0, 1, 2, -1, -2)),
        "trick_points_at": {number: points(10) for number in tricks},
        "sweep": _one_of(rng, ("none",) * 6 + ("zero", "others")),
    }


def _limits(rng: np.random.Generator) -> dict[str, Any]:
    limits: dict[str, Any] = {}
    if rng.random() < 0.4:
        limits |= {"trump": _one_of(rng, SUIT_LETTERS), "must_trump": _one_of(rng, (False, True))}
    if rng.random() < 0.3:
        limits |= {"no_lead": _one_of(rng, SUIT_LETTERS), "no_lead_until": _one_of(rng, ("always", "broken"))}
    if rng.random() < 0.2:
        limits["opening"] = _one_of(rng, RANK_LETTERS) + _one_of(rng, SUIT_LETTERS)
    return limits
