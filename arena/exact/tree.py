"""A small game in sequence form: sized first, then written down by the walk."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fantan.agents.protocol import Sight
from fantan.arena.exact import walk as w
from fantan.arena.exact.roots import Root, count_deals, dealing_histories, roots
from fantan.arena.exact.walk import Rows, Walk, walk_on
from fantan.arena.progress import Reporter
from fantan.engine.blank import blank_states
from fantan.engine.cards import CARDS
from fantan.engine.rules import Rules, has_gifts, most_moves
from fantan.engine.state import States
from fantan.support.arrays import Floats
from fantan.support.errors import InputError

MAX_BYTES = 3 << 30
MAX_DEALS = 1_000_000

# A policy is one array: these chances of a draw, by the stock's size, and then the answers to the questions.
DRAW_CHANCES = 1 / np.arange(CARDS).clip(min=1)

_PROBES = 100
_MOST_WORLDS = 3_000_000  # at one public history
_BATCH = 4096  # questions
_MOST_CACHE_BITS = 22


class CannotWalk(InputError):
    """The game has no tree that the walk could write down."""


class TooLarge(CannotWalk):
    """The game's tree would not fit in the memory that it may take."""

    def __init__(self, sight: Sight) -> None:
        fits = "ten cards for an agent that remembers its draws" if sight >= Sight.DRAWS else "fourteen cards"
        super().__init__(
            f"this game is too large to walk: the limit is a tree of {MAX_BYTES / 2**30:.0f} GiB, or a deck "
            f"of nine to {fits}; `fantan games` lists presets that fit, named exact_..."
        )


@dataclass(frozen=True)
class Tree:
    """Sequence number n, for n below `players`, is the empty sequence of seat n."""

    players: int
    steps: Rows
    ends: Rows
    sequences: int
    is_one_dealer: bool  # the other dealers' trees are this one with the seats turned
    unit: float  # turns an end's margins into points, times the chance of its deal
    decisions: int  # pairs of a public history and a holding with a choice, for one dealer
    histories: int  # in the whole game, as OpenSpiel counts them
    choices: int  # information states with a choice, likewise


def build_tree(
    rules: Rules, sight: Sight, ask: Callable[[States], None], progress: Reporter | None = None
) -> Tree:
    """`ask` gets batches of concealed states: each decision that `sight` tells apart, at least once.

    A policy lists their legal actions' probabilities in that order. The states hold until `ask` returns.
    """
    expected, dealers = expected_tallies(rules, sight), _dealers(rules, sight)
    walker = _Walker(rules, sight)
    walker.prepare(expected)
    counts, tallies = walker.walk.counts, walker.walk.tallies
    for dealer in range(dealers):
        for root in roots(rules, dealer):
            walker.begin(root)
            while walker.go_on(ask, MAX_BYTES):
                if progress:
                    progress("walking", min(0.99, tallies[w.WORLDS] / expected[w.WORLDS]))
    totals = [int(tally) * rules.players // dealers for tally in tallies]
    return Tree(
        rules.players,
        walker.walk.steps[: counts[w.STEPS]],
        walker.walk.ends[: counts[w.ENDS]],
        int(counts[w.SEQUENCES]),
        is_one_dealer=dealers == 1,
        unit=1 / (count_deals(rules) * dealers * (rules.players - 1)),
        decisions=totals[w.DECISIONS] // rules.players,
        histories=totals[w.HISTORIES] + dealing_histories(rules),
        choices=totals[w.CHOICES],
    )


def expected_tallies(rules: Rules, sight: Sight) -> Floats:
    """Raises CannotWalk, quickly, if the game will not fit or is not of a kind that the walk knows."""
    if count_deals(rules) > MAX_DEALS:
        raise TooLarge(sight)
    if rules.most_rounds > 1:
        raise CannotWalk("the exact walk takes a single round, and this game can have several")
    if has_gifts(rules) and rules.players > 2:
        raise CannotWalk(
            "the exact walk takes only moves that every seat sees, and with stuck=ask and more than two "
            "players a gift is hidden from some"
        )
    dealers = _dealers(rules, sight)
    return dealers * _Walker(rules, sight).estimate(list(roots(rules, 0)), MAX_BYTES / dealers)


def _dealers(rules: Rules, sight: Sight) -> int:
    return rules.players if sight is Sight.VIEW else 1


class _Walker:
    """Owns the walk's tables, and enlarges them when the kernel runs out of room."""

    def __init__(self, rules: Rules, sight: Sight) -> None:
        self._players = players = rules.players
        self._sight = sight
        self.walk = Walk(
            states=blank_states(rules, most_moves(rules) + 1),
            frames=np.empty((most_moves(rules) + 1, w.FRAME_SIZE), np.int64),
            holdings=np.empty((0, w.HOLDING_SIZE), np.int64),
            worlds=np.empty((0, players), np.int32),
            steps=np.empty((0, w.STEP_SIZE), np.int32),
            ends=np.empty((0, 2 * players), np.int32),
            questions=blank_states(rules, 0),
            asked=np.zeros((1, 2), np.int64),
            counts=np.zeros(w.COUNTS, np.int64),
            tallies=np.zeros(w.TALLIES),
        )

    def estimate(self, starts: list[Root], most_bytes: float) -> Floats:
        """The tallies that a walk from these roots would end with, about."""
        for probe in range(1, _PROBES + 1):
            self.walk.counts[:] = 0
            self.begin(starts[probe % len(starts)])
            self.walk.tallies[w.WEIGHT] = len(starts) / _PROBES
            while self.go_on(None, most_bytes, probe):
                pass
        return self.walk.tallies.copy()

    def prepare(self, expected: Floats) -> None:
        self.walk.counts[w.SEQUENCES], self.walk.counts[w.PLACES] = self._players, len(DRAW_CHANCES)
        self.walk.tallies[w.WEIGHT] = 1
        if self._sight is Sight.OBSERVATION:
            bits = min(int(expected[w.DECISIONS]).bit_length() + 1, _MOST_CACHE_BITS)
            self.walk = self.walk._replace(asked=np.zeros((1 << bits, 2), np.int64))

    def begin(self, root: Root) -> None:
        self._make_room(holdings=len(root.hands), worlds=len(root.worlds))
        walk = self.walk
        walk.states[0], walk.worlds[: len(root.worlds)] = root.state, root.worlds
        walk.frames[0] = 0, len(root.worlds), len(root.hands), w.NONE
        walk.counts[w.DEPTH] = 0
        holdings = walk.holdings[: len(root.hands)]
        holdings[:] = w.NONE
        holdings[:, w.CARDS], holdings[:, w.PATHS] = root.hands, 1
        holdings[root.worlds, w.SEQUENCE] = np.arange(self._players)

    def go_on(self, ask: Callable[[States], None] | None, most_bytes: float, probe: int = 0) -> bool:
        """Returns whether there is more to walk."""
        room, counts = walk_on(self.walk, self._sight.value, probe), self.walk.counts
        if self.walk.tallies[w.BYTES] > most_bytes or room > _MOST_WORLDS:
            raise TooLarge(self._sight)
        if ask and counts[w.QUESTIONS]:
            ask(self.walk.questions[: counts[w.QUESTIONS]])
        counts[w.QUESTIONS] = 0
        if room:
            frame = self.walk.frames[max(counts[w.DEPTH], 0)]
            self._make_room(
                holdings=frame[w.END_HOLDING] + room,
                worlds=frame[w.END_WORLD] + room,
                steps=counts[w.STEPS] + room,
                ends=counts[w.ENDS] + room,
                questions=min(room, frame[w.END_HOLDING]) + _BATCH,
            )
        return room > 0

    def _make_room(self, **rows: int) -> None:
        tables = {name: _with_rows(getattr(self.walk, name), least) for name, least in rows.items()}
        self.walk = self.walk._replace(**tables)


def _with_rows(table: NDArray[Any], least: int) -> NDArray[Any]:
    if len(table) >= least:
        return table
    larger = np.empty((2 * least, table.shape[1]), table.dtype)
    larger[: len(table)] = table
    return larger
