"""Deals sampled a second in mid-round, beside OpenSpiel's hearts, and how many of them are impossible.

A sample is impossible if the moves so far cannot be made again from its first hands. Each rate is the median
of several short turns, taken in rotation with the peer. It takes about twenty seconds.
"""

import random
from collections.abc import Callable, Iterator
from itertools import count
from statistics import median
from typing import Any

import numpy as np
import pyspiel
from common import SAME_HEARTS, machine, print_table, rate

import fantan
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.engine.cards import cards_in
from fantan.engine.history import first_hand, first_stock
from fantan.engine.state import State, States
from fantan.engine.view import known_state

POSITIONS, CARDS_PLAYED = 50, 26
AT_ONCE = 512  # as a search draws them; the counting is done anew for each call, and is timed too
CHECKED = 40  # samples of each position
TURNS, SECONDS = 3, 0.15
GAMES: list[dict[str, Any]] = [
    {"game": "hearts"},  # the very game that the peer plays
    {"game": "no_queens"},
    {"game": "no_queens", "players": 5},
    {"game": "fan_tan"},
    {"game": "sjuan", "players": 8},
    {"game": "free_fan_tan", "base": "per_suit"},
    {"game": "domino_fan_tan"},
]

Work = Callable[[], int]
RANDOM = random.Random(0)
SAMPLER = pyspiel.UniformProbabilitySampler(0, 0.0, 1.0)


def hearts_position() -> Any:
    state = pyspiel.load_game("hearts", SAME_HEARTS).new_initial_state()
    while state.is_chance_node():
        state.apply_action(RANDOM.choice(state.legal_actions()))
    for _ in range(CARDS_PLAYED):
        state.apply_action(RANDOM.choice(state.legal_actions()))
    return state


def resample(state: Any) -> Any:
    return state.resample_from_infostate(state.current_player(), SAMPLER)


def hearts_replays(sample: Any) -> bool:
    state = sample.get_game().new_initial_state()
    for action in sample.history():
        if action not in state.legal_actions():
            return False
        state.apply_action(action)
    return True


def position(rules: fantan.Rules) -> fantan.View:
    """The mover's view once half the deck is played, at random."""
    while True:
        game, cards = fantan.new_game(**rules, seed=RANDOM.getrandbits(32)), 0
        while cards < CARDS_PLAYED and not game.is_over:
            game.apply(action := RANDOM.choice(game.legal_actions()))
            cards += action != fantan.PASS
        if game.current_player is not None:
            return game.view(game.current_player)


def replays(view: fantan.View, world: State) -> bool:
    hands = [cards_in(first_hand(world, seat)) for seat in range(view.players)]
    deal = {"dealer": view.dealer, "hands": hands, "stock": first_stock(world)}
    try:
        game = fantan.new_game(**view.rules, deals=[deal])
        for _, action in view.history:
            game.apply(action)
    except fantan.InputError:
        return False
    return game.view(view.seat).key() == view.key()


def sample(view: fantan.View, key: int, number: int) -> States:
    return sample_worlds(known_state(view), view.seat, key, number)


def in_bulk(views: list[fantan.View]) -> Work:
    keys = count()
    return lambda: sum(len(sample(view, next(keys), AT_ONCE)) for view in views)


def one_by_one(views: list[fantan.View]) -> Work:
    rng = np.random.default_rng(0)
    return lambda: len([view.sample(rng) for view in views])


def share(possible: list[bool]) -> str:
    return f"{possible.count(False):,} of {len(possible):,}"


def rows() -> Iterator[tuple[str, ...]]:
    hearts = [hearts_position() for _ in range(POSITIONS)]
    possible = [hearts_replays(resample(state)) for state in hearts for _ in range(CHECKED)]

    def peer() -> int:
        return len([resample(state) for state in hearts])

    yield "OpenSpiel's hearts", f"{rate(peer):,.0f}", "", "", share(possible)
    for rules in GAMES:
        options = {key: value for key, value in rules.items() if key != "game"}
        loaded = fantan.load_rules(rules["game"], **options)
        views = [position(loaded) for _ in range(POSITIONS)]
        possible = [replays(view, world) for view in views for world in sample(view, 1, CHECKED)]
        works = in_bulk(views), one_by_one(views), peer
        turns = [[rate(work, SECONDS) for work in works] for _ in range(TURNS)]
        bulk, single, theirs = map(median, zip(*turns, strict=True))
        name = ", ".join(f"`{value}`" if key == "game" else f"{key}={value}" for key, value in rules.items())
        ratios = f"{bulk / theirs:.0f} x", f"{single / theirs:.1f} x"
        yield name, f"{bulk:,.0f}", *ratios, share(possible)


if __name__ == "__main__":
    print(f"{machine()}. One core; {POSITIONS} positions of each game, after {CARDS_PLAYED} cards.\n")
    header = ["Game", "Deals a second", "Bulk / hearts", "`view.sample` / hearts", "Impossible"]
    print_table("Sampling in mid-round", header, rows())
