"""What a seat sees of a node, as the strings and tensors of OpenSpiel's Python observers."""

from functools import lru_cache
from itertools import takewhile
from math import prod
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from fantan.engine.cards import CARDS, HIDDEN, Seat, card_name, cards_in
from fantan.engine.encoding.layout import OBSERVATION, Layout
from fantan.engine.history import first_hand
from fantan.engine.rules import Rules, has_gifts, most_moves
from fantan.engine.view import known_state
from fantan.envs.openspiel.chance import Node

# Solvers walk the same small tree again and again, so this many of the latest nodes are not worked out anew.
KEPT_NODES = 1 << 14
# The observation's parts that tell of the play. The others follow from these and the rules.
_TOLD = (
    *takewhile(lambda name: name != "players", OBSERVATION),
    "gifts",
    "round_points",
    "may_sweep",
    "phase",
)


class HasNode(Protocol):
    _node: Node


class Observer:
    """The environments' observation as floats, after the seat's own number. All zero during a deal."""

    def __init__(self, rules: Rules, layout: Layout, **more: tuple[int, ...]) -> None:
        self._layout, self._version = layout, layout.version
        shapes = {
            "player": (rules.players,),
            "drawing": (1,),
            **{part.name: (part.size,) for part in layout.fields},
            **more,
        }
        ends = np.cumsum([prod(shape) for shape in shapes.values()])
        self.tensor = np.zeros(ends[-1], np.float32)
        self.dict: dict[str, NDArray[np.float32]] = {
            name: part.reshape(shapes[name])
            for name, part in zip(shapes, np.split(self.tensor, ends[:-1]), strict=True)
        }
        self._observation = self.tensor[rules.players + 1 :][: layout.size]

    def set_from(self, state: HasNode, player: Seat) -> None:
        node = state._node
        self.tensor.fill(0)
        self.dict["player"][node.checked(player)] = 1
        self.dict["drawing"][0] = node.drawing
        if node.dealt is None:
            self._observation[:] = node.game.view(player).observation(self._version)

    def string_from(self, state: HasNode, player: Seat) -> str:
        """The same knowledge as the tensor's, less the rules."""
        node = state._node
        if node.dealt is not None:
            return f"seat {node.checked(player)}|dealing"
        observation = node.game.view(player).observation(self._version)
        table = observation[OBSERVATION["table"]]
        table[table < 0] = 0  # the cards outside the deck would drown the rest
        parts = [f"seat {player}"]
        for name, place in self._layout.items():
            if name in _TOLD:
                parts.append(f"{name} {_part_text(observation[place], node.game.players)}")
        return "|".join([*parts, "drawing"] if node.drawing else parts)


class RecallObserver(Observer):
    """The information state: the observation, then all that the seat saw in each round so far."""

    def __init__(self, rules: Rules, layout: Layout) -> None:
        rounds, self._longest = rules.most_rounds, most_moves(rules)
        # By move and not by card, since one card can pass through a hand more than once.
        gifts = {"given": (rounds, self._longest)} if has_gifts(rules) else {}
        super().__init__(
            rules,
            layout,
            dealers=(rounds, rules.players),
            lengths=(rounds,),
            dealt=(rounds, CARDS),
            drawn_at=(rounds, CARDS),
            played_at=(rounds, CARDS),
            played_by=(rounds, rules.players, CARDS),
            **gifts,
        )

    def set_from(self, state: HasNode, player: Seat) -> None:
        """A round's length and each card's place in it fix its other moves, but for the cards given."""
        super().set_from(state, player)
        parts = self.dict
        for index, view in enumerate(state._node.views(player)):
            history = view.history
            parts["dealers"][index, (view.dealer - player) % view.players] = 1
            parts["lengths"][index] = len(history) / self._longest
            parts["dealt"][index, cards_in(first_hand(known_state(view), player))] = 1
            for place, card in enumerate(view.draws, 1):
                parts["drawn_at"][index, card] = place / CARDS
            for place, ((seat, action), kind) in enumerate(zip(history, view.move_kinds, strict=True), 1):
                if kind == "give" and action != HIDDEN:
                    parts["given"][index, place - 1] = (action + 1) / CARDS
                elif kind == "play":
                    parts["played_at"][index, action] = place / self._longest
                    parts["played_by"][index, (seat - player) % view.players, action] = 1

    def string_from(self, state: HasNode, player: Seat) -> str:
        return _information_state(state._node, player)


@lru_cache(KEPT_NODES)
def _information_state(node: Node, player: Seat) -> str:
    """A line for each round, which is `view.key()`."""
    lines = [view.key() for view in node.views(node.checked(player))]
    if node.is_chance:
        lines.append(f"seat {player}|{'drawing' if node.drawing else 'dealing'}")
    return "\n".join(lines)


def _part_text(values: NDArray[np.int8], players: int) -> str:
    if len(values) % CARDS:
        return " ".join(map(str, values.tolist()))
    planes = values.reshape(-1, CARDS)[:players].tolist()
    return " / ".join(
        " ".join(card_name(card) + f"={value}" * (value != 1) for card, value in enumerate(plane) if value)
        for plane in planes
    )
