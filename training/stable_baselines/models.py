"""A user's own MaskablePPO model as an agent, or as a policy file."""

from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import FlattenExtractor
from torch import nn

from fantan.agents.coverage import Limit, Limited, limit_of_reading, require_cover
from fantan.agents.neural.layouts import as_setting, rows_in
from fantan.agents.neural.network import FlatNetwork
from fantan.agents.neural.policy import PolicyAgent, save_network
from fantan.agents.protocol import Actions, Agent, Keys, Sight, StatedAgent, stock
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS, ordered_histories
from fantan.engine.rules import Rules, most_moves
from fantan.engine.state import States, movers
from fantan.envs.transitions import with_length
from fantan.support.arrays import Bytes
from fantan.support.errors import InputError
from fantan.support.outputs import as_output
from fantan.support.parsing import switch
from fantan.support.version import VERSION
from fantan.training.stable_baselines.model_inputs import check_spaces, layout_of, require_unchanged_inputs

_ACTIVATIONS = {nn.Tanh: "tanh", nn.ReLU: "relu"}


def agent_from_model(model: MaskablePPO, *, unchanged_inputs: bool = False) -> Agent:
    """An agent that plays the model's likeliest move. A plain MlpPolicy is copied, and runs in numpy.

    A model that may have learned on changed observations is refused, unless `unchanged_inputs` is true.
    """
    network = _flat_network(model, unchanged_inputs)
    return PolicyAgent(network) if network else _ModelAgent(model)


def save_policy(model: MaskablePPO, path: str | PathLike[str], *, unchanged_inputs: bool = False) -> Path:
    """Write an MlpPolicy's actor as a policy file, which plays without torch and holds no pickle."""
    network = _flat_network(model, unchanged_inputs)
    if network is None:
        raise InputError(
            "a policy file holds an MlpPolicy with Tanh or ReLU and the default features extractor; "
            "use agent_from_model for this model"
        )
    with as_output(path, policy=True):
        save_network(network, Path(path), {"fantan": VERSION, "steps": model.num_timesteps})
    return Path(path)


def _flat_network(model: MaskablePPO, unchanged_inputs: bool) -> FlatNetwork | None:
    if not hasattr(getattr(model, "policy", None), "mlp_extractor"):
        raise InputError(
            f"give a MaskablePPO, not a {type(model).__name__}; load a saved one with MaskablePPO.load, "
            "and give a plain torch network to agent_from_network"
        )
    check_spaces(model)
    if not switch(unchanged_inputs, "unchanged_inputs"):
        require_unchanged_inputs(model)
    policy = model.policy
    layers = list(getattr(policy.mlp_extractor, "policy_net", [None]))
    is_plain = [type(layer) for layer in layers] == [nn.Linear, policy.activation_fn] * (len(layers) // 2)
    is_plain &= (
        type(policy.pi_features_extractor) is FlattenExtractor
        and type(policy) is model.policy_aliases["MlpPolicy"]
    )
    if not is_plain or policy.activation_fn not in _ACTIVATIONS:
        return None
    named = {f"hidden.{index}": layer for index, layer in enumerate(layers[::2])} | {
        "actions": policy.action_net
    }
    weights = {
        f"{name}.{part}": np.array(tensor.cpu().numpy(), np.float32)
        for name, layer in named.items()
        for part, tensor in layer.state_dict().items()
    }
    return FlatNetwork(
        weights, {"activation": _ACTIVATIONS[policy.activation_fn]} | as_setting(layout_of(model))
    )


class _ModelAgent(StatedAgent, Limited):
    """Any other policy, through the model's own `predict`."""

    runs_users_code = True  # so in a match its errors are faults, and play goes on

    def __init__(self, model: MaskablePPO) -> None:
        super().__init__(0)
        self._model, self._layout = model, layout_of(model)
        space = model.observation_space
        self._parts = space.spaces if isinstance(space, spaces.Dict) else {}

    @property
    def limit(self) -> Limit:
        return limit_of_reading(self._layout)

    @property
    def sight(self) -> Sight:
        return Sight.DRAWS if "history" in self._parts else Sight.OBSERVATION

    def act_states(self, rules: Rules, states: States, keys: Keys) -> Actions:
        require_cover(self, rules, "this model")
        history = None
        if "history" in self._parts:
            history = ordered_histories(states, movers(states).copy(), most_moves(rules))
        return self._predict(*observe_movers(states, self._layout), history)

    @stock
    def act_batch(
        self, observations: Bytes, action_masks: NDArray[np.generic], history: Bytes | None = None
    ) -> Actions:
        return self._predict(rows_in(self._layout, np.asarray(observations)), action_masks, history)

    def _predict(self, observations: Bytes, masks: NDArray[np.generic], history: Bytes | None) -> Actions:
        seen: dict[str, Any] = {"observation": observations}
        if "action_mask" in self._parts:
            seen["action_mask"] = masks.astype(np.int8)
        if "history" in self._parts:
            if history is None:
                raise InputError("this model reads the round's moves; pass history too")
            seen["history"] = _fitted(history, spaces.flatdim(self._parts["history"]) // HISTORY_COLUMNS)
        given = seen if self._parts else observations
        return self._model.predict(given, deterministic=True, action_masks=masks)[0]

    def __deepcopy__(self, memo: object) -> "_ModelAgent":
        return self  # it remembers nothing, so all seats can share it


def _fitted(history: Bytes, rows: int) -> Bytes:
    """The histories with the number of rows that the model learned on, which other rules may not share."""
    if (history[:, rows:] >= 0).any():
        raise InputError(f"this model reads a history of at most {rows} moves, and this round is longer")
    return with_length(history, rows)
