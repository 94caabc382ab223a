"""The forward passes of stored policies, in numpy."""

import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np

from fantan.agents.neural.features.sets import feature_sizes, network_inputs
from fantan.agents.neural.inputs import by_action, latest_moves
from fantan.agents.neural.layouts import from_settings
from fantan.engine.cards import ACTIONS, CARDS
from fantan.engine.encoding.layout import OBSERVATION, OBSERVATION_V1, Layout
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.state import States
from fantan.support.arrays import Bytes, Floats32
from fantan.support.errors import InputError, quoted

Weights = Mapping[str, Floats32]

_CHUNK = 256  # rows at a time, so that the layers' outputs stay in the processor's cache


class Network(ABC):
    """Weights and the settings that say how to apply them. Making one checks that they fit together."""

    kind: ClassVar[str]
    layout: Layout = OBSERVATION  # of the observations that it reads
    reads_observation = True  # itself, and not just the suit features
    history_rows = 0  # how many of the round's latest moves it reads

    def __init__(self, weights: Weights, settings: Mapping[str, Any]) -> None:
        self.weights = dict(weights)
        self.settings = dict(settings)
        self._unused = set(weights)
        self._build()
        if self._unused:
            raise InputError(
                f"the weights {quoted(min(self._unused))} belong to no layer of a {self.kind} network"
            )

    def logits(self, observations: Bytes, masks: Bytes, history: Bytes | None = None) -> Floats32:
        """(N, 53) logits, -inf for illegal actions. The arguments are C-contiguous int8."""
        if self.history_rows and history is None:
            raise InputError("this policy reads the round's moves; pass history too")
        logits = np.empty(masks.shape, np.float32)
        for start in range(0, len(masks), _CHUNK):
            rows = slice(start, start + _CHUNK)
            moves = None if history is None else history[rows]
            logits[rows] = self._forward(observations[rows], masks[rows], moves)
        np.nan_to_num(logits, copy=False)  # whatever the weights, a legal action must come first
        logits[masks == 0] = -np.inf
        return logits

    def state_logits(self, states: States) -> Floats32:
        """The logits for the mover of each state, from what that seat knows."""
        history = latest_moves(states, self.history_rows) if self.history_rows else None
        return self.logits(*observe_movers(states, self.layout), history)

    def with_weights(self, weights: Weights) -> Self:
        return type(self)(weights, self.settings)

    @property
    def goal(self) -> str:
        """Only a network that plays to win is shown the totals."""
        return "win" if self.settings.get("sees_scores") else "margin"

    def for_goal(self, goal: str) -> Self:
        """The same weights, shown the totals or not. Only a network that has learned both ways can switch."""
        if goal == self.goal:
            return self
        if not self.settings.get("both_goals"):
            raise InputError(f"this policy has not learned goal={goal}; train it on a mix with both rewards")
        return type(self)(self.weights, self.settings | {"sees_scores": goal == "win"})

    def bind(self, source: object, path: str) -> None:
        """Take the class that the user named for the file at `path`, or None. Few networks need one."""
        if source is not None:
            warnings.warn(f"{path} holds its whole network, so the setting network is not used", stacklevel=1)

    @abstractmethod
    def _build(self) -> None: ...

    @abstractmethod
    def _forward(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Floats32: ...

    def _layer(self, name: str, inputs: int, outputs: int | None = None) -> "_Linear":
        weight, bias = self.weights.get(f"{name}.weight"), self.weights.get(f"{name}.bias")
        if (
            weight is None
            or weight.ndim != 2
            or weight.shape[1] != inputs
            or outputs not in (None, len(weight))
        ):
            raise InputError(f"the layer '{name}' is missing or has the wrong shape")
        if bias is not None and bias.shape != (len(weight),):
            raise InputError(f"the bias of the layer '{name}' has the wrong shape")
        self._unused -= {f"{name}.weight", f"{name}.bias"}
        return _Linear(weight, bias)

    def _count(self, pattern: str) -> int:
        return next(
            index for index in range(len(self.weights) + 1) if pattern.format(index) not in self.weights
        )


class _Linear:
    def __init__(self, weight: Floats32, bias: Floats32 | None) -> None:
        self.outputs = len(weight)
        self._weight = np.ascontiguousarray(weight.T)
        self._bias = bias

    def __call__(self, inputs: Floats32) -> Floats32:
        outputs: Floats32 = inputs @ self._weight
        if self._bias is not None:
            outputs += self._bias
        return outputs


def _relu(values: Floats32) -> Floats32:
    return np.maximum(values, 0, out=values)


class SuitNetwork(Network):
    """One small network applied to each suit, with blocks in which the suits share what they found.

    training/network.py holds the same network in torch.
    """

    kind = "suits-v1"
    reads_observation = False

    def _build(self) -> None:
        self._sizes = feature_sizes(self.layout)
        self._suit_in = self._layer("suit_in", self._sizes.suit)
        width = self._suit_in.outputs
        self._table_in = self._layer("table_in", self._sizes.table, width)
        self._suit_mix = self._layer("suit_mix", width, width)
        self._blocks = [
            [self._layer(f"blocks.{block}.{part}", width, width) for part in ("gather", "spread", "suit")]
            for block in range(self._count("blocks.{}.gather.weight"))
        ]
        self._cards = self._layer("cards", width, 13)
        self._passing = self._layer("passing", width, 1)

    def _forward(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Floats32:
        features, slot_masks, cards = network_inputs(
            observations, masks, bool(self.settings.get("sees_scores"))
        )
        rows, table_start = len(features), 4 * self._sizes.suit
        by_suit = features[:, :table_start].reshape(rows, 4, -1).transpose(1, 0, 2)
        table = self._table_in(features[:, table_start:].astype(np.float32))
        suits = self._suit_in(by_suit.astype(np.float32, order="C").reshape(4 * rows, -1))
        suits = _relu(self._suit_mix(_relu(_add_to_each_suit(suits, table))))
        for gather, spread, suit in self._blocks:
            table = _relu(table + gather(suits.reshape(4, rows, -1).sum(axis=0)))
            suits += _relu(_add_to_each_suit(suit(suits), spread(table)))
        by_slot = self._cards(suits).reshape(4, rows, 13).transpose(1, 0, 2).reshape(rows, CARDS)
        return by_action(np.concatenate([by_slot, self._passing(table)], axis=1), slot_masks, cards)


class SuitNetworkV2(SuitNetwork):
    """The same layers, on the features of the observation v1."""

    kind = "suits-v2"
    layout = OBSERVATION_V1


def _add_to_each_suit(suits: Floats32, table: Floats32) -> Floats32:
    by_suit = suits.reshape(4, *table.shape)
    by_suit += table
    return suits


ACTIVATIONS: dict[str, Callable[[Floats32], Floats32]] = {"relu": _relu, "tanh": np.tanh}


class FlatNetwork(Network):
    """Dense layers on the plain observation: Stable-Baselines3's MlpPolicy."""

    kind = "mlp-v1"

    def _build(self) -> None:
        activation = self.settings.get("activation")
        if not isinstance(activation, str) or activation not in ACTIVATIONS:
            raise InputError(f"the activation {quoted(activation)} is not one of {', '.join(ACTIVATIONS)}")
        self._activation = ACTIVATIONS[activation]
        self._hidden: list[_Linear] = []
        self.layout = from_settings(self.settings)
        width = self.layout.size
        for index in range(self._count("hidden.{}.weight")):
            self._hidden.append(self._layer(f"hidden.{index}", width))
            width = self._hidden[-1].outputs
        self._actions = self._layer("actions", width, ACTIONS)

    def _forward(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Floats32:
        values = observations.astype(np.float32)
        for layer in self._hidden:
            values = self._activation(layer(values))
        return self._actions(values)


def under(prefix: str, weights: Weights) -> dict[str, Floats32]:
    """The arrays whose names begin so, without that beginning."""
    return {name.removeprefix(prefix): array for name, array in weights.items() if name.startswith(prefix)}


def prefixed(prefix: str, weights: Weights) -> dict[str, Floats32]:
    return {prefix + name: array for name, array in weights.items()}
