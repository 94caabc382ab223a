"""A policy's probabilities as an ONNX graph."""

from typing import Any

import numpy as np
import onnx

from fantan.agents.neural.features.sets import Inputs, feature_sizes
from fantan.agents.neural.mixture import Mixture
from fantan.agents.neural.network import FlatNetwork, Network, SuitNetwork
from fantan.agents.neural.own_network import GraphNetwork
from fantan.agents.neural.policy import TIE
from fantan.agents.neural.specialists import Specialists
from fantan.engine.cards import ACTIONS, CARDS
from fantan.engine.encoding.layout import OBSERVATION
from fantan.support.arrays import Bytes
from fantan.support.errors import InputError
from fantan.training.onnx.features import suits_v1, suits_v2
from fantan.training.onnx.features.axes import Array
from fantan.training.onnx.steps import traced_step
from fantan.training.onnx.tensor import Trace, node, shape_of

NEEDS_CLASS = (
    "its network needs its own Python class, since it branches on its data or uses an operation "
    "that a policy file cannot hold"
)
_LARGEST = np.finfo(np.float32).max


def exportable(network: Network) -> Network:
    """The network that moves. It raises if none can work from the observation and the mask alone."""
    if isinstance(network, Mixture):
        if len(network.members) > 1:
            raise InputError("a mixture of policies depends on its earlier moves, which no observation shows")
        return exportable(network.members[0])
    if network.history_rows:
        raise InputError("its network reads the history of moves, which no observation shows")
    if not isinstance(network, SuitNetwork | FlatNetwork | Specialists | GraphNetwork):
        raise InputError(NEEDS_CLASS)
    return network


def policy_model(network: Network, temperature: float, observations: Bytes, masks: Bytes) -> onnx.ModelProto:
    """The observations and masks are examples: any two or more positions."""
    trace = Trace()
    seen = trace.input("observation", observations.astype(np.float32))
    mask = trace.input("action_mask", masks.astype(np.float32))
    logits = np.where(mask != 0, _logits(network, seen, mask), -np.inf)
    best = logits.max(1, keepdims=True)
    if temperature:
        weights = np.exp((logits - best) / temperature)
        chances = weights / weights.sum(1, keepdims=True)
    else:
        chances = (logits >= best - TIE).argmax(1, keepdims=True) == np.arange(ACTIONS)
    return trace.model(probabilities=np.where(mask != 0, chances.astype(np.float32), 0))


def _logits(network: Network, seen: Array, mask: Array) -> Array:
    """By action, and finite. The graph has no branches, so every specialist works on every row."""
    if isinstance(network, Specialists):
        places = network.places(seen)[:, None]
        return sum(_logits(it, seen, mask) * (places == place) for place, it in enumerate(network.players))
    if isinstance(network, FlatNetwork):
        return _finite(_flat(network, seen))
    features = suits_v1 if network.layout is OBSERVATION else suits_v2
    inputs = features.network_inputs(seen, mask, network.goal == "win")
    if not isinstance(network, GraphNetwork):
        return _by_action(_suits(network, inputs.features), inputs)
    given = {"features": inputs.features, "observation": seen, "mask": inputs.masks, "cards": inputs.cards}
    given = {name: array.astype(np.int8) for name, array in given.items()}
    logits = network.graph.follow(given, shape_of(seen)[0], traced_step).astype(np.float32)
    return _by_action(logits, inputs) if "features" in network.inputs else _finite(logits)


def _finite(logits: Array) -> Array:
    return np.where(np.isnan(logits), 0, logits).clip(-_LARGEST, _LARGEST)


def _by_action(by_slot: Array, inputs: Inputs) -> Array:
    is_its_slot = np.where(inputs.masks, inputs.cards, -1)[:, None] == np.arange(ACTIONS)[:, None]
    return np.take_along_axis(_finite(by_slot), is_its_slot.argmax(2), 1)


def _linear(network: Network, layer: str, inputs: Array) -> Array:
    outputs, bias = inputs @ network.weights[f"{layer}.weight"].T, network.weights.get(f"{layer}.bias")
    return outputs if bias is None else outputs + bias


def _relu(values: Array) -> Array:
    return node("Relu", values.example, values)


def _layers(network: Network, pattern: str) -> list[str]:
    names = map(pattern.format, range(len(network.weights)))
    return [name for name in names if any(weight.startswith(f"{name}.") for weight in network.weights)]


def _flat(network: Network, values: Array) -> Array:
    activation: Any = {"relu": _relu, "tanh": np.tanh}[network.settings["activation"]]
    for layer in _layers(network, "hidden.{}"):
        values = activation(_linear(network, layer, values))
    return _linear(network, "actions", values)


def _suits(network: Network, features: Array) -> Array:
    size = feature_sizes(network.layout).suit
    table = _linear(network, "table_in", features[:, 4 * size :])
    suits = _linear(network, "suit_in", features[:, : 4 * size].reshape(-1, 4, size))
    suits = _relu(_linear(network, "suit_mix", _relu(suits + table[:, None])))
    for block in _layers(network, "blocks.{}"):
        table = _relu(table + _linear(network, f"{block}.gather", suits.sum(1)))
        spread = _linear(network, f"{block}.spread", table)
        suits = suits + _relu(_linear(network, f"{block}.suit", suits) + spread[:, None])
    by_slot = _linear(network, "cards", suits).reshape(-1, CARDS)
    return np.concatenate([by_slot, _linear(network, "passing", table)], 1)
