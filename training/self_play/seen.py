"""What movers see, kept in one array so that it can be stored and shuffled in one go."""

from typing import Any, Generic, TypeVar

import numpy as np

from fantan.agents.neural.features.sets import feature_sizes
from fantan.engine.cards import ACTIONS, CARDS
from fantan.engine.encoding.layout import Layout, Part
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS
from fantan.engine.options import MAX_PLAYERS
from fantan.support.arrays import Bytes, Integers
from fantan.support.errors import InputError
from fantan.training.self_play.hands import HANDS_SIZE
from fantan.training.self_play.rows import HIDDEN_FEATURES

A = TypeVar("A", bound=Any)  # a numpy array or a torch tensor


def row_layout(layout: Layout, observation: bool, history_rows: int, hands: bool = False) -> Layout:
    """The hidden hands come last, so that a row without them is the beginning of a whole one."""
    sizes = {"features": feature_sizes(layout).total, "mask": ACTIONS, "cards": ACTIONS}
    sizes |= {"observation": layout.size * observation, "history": HISTORY_COLUMNS * history_rows}
    sizes |= {"hidden": 4 * HIDDEN_FEATURES, "hands": HANDS_SIZE * hands}
    return Layout("seen", *(Part(name, size, -128, 127, "") for name, size in sizes.items() if size))


class Seen(Generic[A]):
    """A row for each decision. All its parts are int8."""

    def __init__(self, rows: A, layout: Layout) -> None:
        self.rows = rows
        self.layout = layout

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def features(self) -> A:
        """The suit features in eighths: each suit's, and then the table's."""
        return self._part("features")

    @property
    def mask(self) -> A:
        """(N, 53), 1 for each legal slot."""
        return self._part("mask")

    @property
    def cards(self) -> A:
        """(N, 53), the action that each legal slot stands for."""
        return self._part("cards")

    @property
    def observation(self) -> A:
        """The plain observation, as the environments give it."""
        return self._part("observation")

    @property
    def history(self) -> A:
        """(N, moves, 3), the round's moves in order."""
        history: A = self._part("history").reshape(len(self), -1, HISTORY_COLUMNS)
        return history

    @property
    def hidden(self) -> A:
        """(N, 256), the other seats' hands. They are for a critic, and never for what chooses moves."""
        return self._part("hidden")

    @property
    def hands(self) -> A:
        """(N, 8, 52), 1 where a seat holds a card, from the mover on. Targets for a loss, never an input."""
        hands: A = self._part("hands").reshape(len(self), MAX_PLAYERS, CARDS)
        return hands

    def _part(self, name: str) -> A:
        if name not in self.layout:
            raise InputError(f"these tables keep no {name}; make them with {name}=True")
        if self.layout[name].stop > self.rows.shape[1]:
            raise InputError("this algorithm has no critic, and keeps no hidden hands")
        part: A = self.rows[:, self.layout[name]]
        return part


def slots_for(seen: Seen[Bytes], actions: Integers) -> Integers:
    """The slot of a legal action in each row."""
    return np.asarray((seen.mask & (seen.cards == actions.astype(np.int8)[:, None])).argmax(1))
