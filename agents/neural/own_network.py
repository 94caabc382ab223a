"""Users' own torch networks as stored policies: as a graph, or as weights for a class that the user names."""

import copy
import inspect
from abc import abstractmethod
from collections.abc import Mapping
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from typing import Any, Self

import numpy as np

from fantan.agents.names import split_settings
from fantan.agents.neural.features.sets import feature_sizes, network_inputs
from fantan.agents.neural.graph import Graph
from fantan.agents.neural.inputs import INPUT_NAMES, by_action
from fantan.agents.neural.layouts import from_settings
from fantan.agents.neural.network import Network, Weights
from fantan.agents.own_code import is_built, load_code
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import OBSERVATION, Layout
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS
from fantan.engine.history import MOST_MOVES
from fantan.support.arrays import Bytes, Floats32
from fantan.support.errors import InputError, printable, quoted
from fantan.support.parsing import whole_number

SIZE_LIMITS = {"width": 1024, "blocks": 8}
_HISTORY_CHUNK = 32  # rows at a time, since attention needs memory for each pair of moves

# A user's class that builds on ours need not pass the layout on, or know of it.
layout_being_built = ContextVar("layout_being_built", default=OBSERVATION)


class NeedsClass(InputError):
    """A policy was loaded without the class of its network."""


def build_module(source: Any, size: Mapping[str, int], layout: Layout) -> Any:
    """The module itself, or what a class or function makes, given those of the settings that it takes."""
    if is_built(source):
        return source
    bound = source.keywords if isinstance(source, partial) else {}  # by the user, so they stay
    wanted = inspect.signature(source).parameters.keys() - bound.keys()
    settings = {**size, "layout": layout, "feature_sizes": feature_sizes(layout)}
    before = layout_being_built.set(layout)
    try:
        return source(**{name: value for name, value in settings.items() if name in wanted})
    finally:
        layout_being_built.reset(before)


class OwnNetwork(Network):
    """It answers by slot if it takes the suit features, and otherwise by action."""

    def _build(self) -> None:
        self._unused.clear()
        inputs, size = self.settings.get("inputs"), self.settings.get("size")
        if not isinstance(inputs, list) or not all(name in INPUT_NAMES for name in inputs):
            raise InputError(f"its network's inputs, {quoted(inputs)}, are unknown here")
        if not isinstance(size, dict) or not size.keys() <= SIZE_LIMITS.keys():
            raise InputError("its network's size is missing")
        self.inputs: list[str] = inputs
        self.layout, self.reads_observation = from_settings(self.settings), "observation" in inputs
        self.size = {name: whole_number(value, name, 1, SIZE_LIMITS[name]) for name, value in size.items()}
        self.name = printable(str(self.settings.get("name")))[:200]  # only ever shown, never loaded
        least = int("history" in inputs)
        self.history_rows = whole_number(self.settings.get("history_rows"), "history_rows", least, MOST_MOVES)

    def _forward(self, observations: Bytes, masks: Bytes, history: Bytes | None) -> Floats32:
        features, mask, cards = network_inputs(observations, masks, bool(self.settings.get("sees_scores")))
        given = dict(zip(INPUT_NAMES, (features, observations, history, mask, cards), strict=True))
        inputs = {name: np.asarray(given[name]) for name in self.inputs}
        logits, chunk = np.empty(masks.shape, np.float32), _HISTORY_CHUNK if self.history_rows else len(masks)
        for start in range(0, len(masks), chunk):
            part = logits[start : start + chunk]
            answer = self.run(
                {name: array[start : start + chunk] for name, array in inputs.items()}, len(part)
            )
            if answer.shape != part.shape:
                raise InputError(f"the network gives the shape {answer.shape}, not (N, {ACTIONS})")
            part[:] = answer
        return by_action(logits, mask, cards) if "features" in inputs else logits

    @abstractmethod
    def run(self, inputs: Mapping[str, Bytes], rows: int) -> Floats32:
        """What the module's `forward` gives."""


class GraphNetwork(OwnNetwork):
    """It plays in numpy, with no code of the user's."""

    kind = "graph-v1"

    def _build(self) -> None:
        super()._build()
        blank = np.zeros((1, self.layout.size), np.int8)
        blank[:, OBSERVATION["players"]] = 4
        history = np.full((1, self.history_rows, HISTORY_COLUMNS), -1, np.int8)
        try:
            self.graph = Graph(self.settings["steps"], self.weights)
            self.logits(blank, np.ones((1, ACTIONS), np.int8), history)
        except InputError:
            raise
        except Exception as error:
            raise InputError(f"its network's steps do not fit together ({quoted(error)})") from None

    def run(self, inputs: Mapping[str, Bytes], rows: int) -> Floats32:
        return self.graph(inputs, rows)


class ModuleNetwork(OwnNetwork):
    """For a network that no graph can hold. It plays only once the user has named its class."""

    kind = "module-v1"
    _module: Any = None

    def bind(self, source: object, path: str) -> None:
        if source is None:
            name = split_settings(self.name)[0]
            name = name if ":" in name else f"FILE.py:{name.rpartition('.')[2].rstrip('>')}"
            raise NeedsClass(
                f"{path} needs the class of its network, and opening a file never runs code; if you trust "
                f"that code, name the agent as {path}:network={name}"
            )
        source = load_code(source, "network", self.settings.get("name"))
        torch = import_module("torch")  # the user's class has brought it; the package's core never does
        try:
            module = copy.deepcopy(build_module(source, self.size, self.layout)).cpu().eval()
            weights = {name: torch.tensor(self.weights[name]) for name in self.weights}
            module.load_state_dict(weights)
        except Exception as error:
            cause = " ".join(str(error).split())[:300]
            raise InputError(f"the weights in {path} do not fit that network: {cause}") from error
        self._module = module

    def with_weights(self, weights: Weights) -> Self:
        network = super().with_weights(weights)
        network.bind(self._module, "the checkpoint")
        return network

    def run(self, inputs: Mapping[str, Bytes], rows: int) -> Floats32:
        torch = import_module("torch")
        with torch.no_grad():
            return np.asarray(self._module(**{name: torch.tensor(array) for name, array in inputs.items()}))
