"""Whether a user's model learned on our observations as they are. If not, it would play badly in silence.

Wrappers are not saved with a model, so this goes by what is: its space, its last input, and its optimiser.
"""

import warnings
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from stable_baselines3.common.torch_layers import CombinedExtractor, FlattenExtractor
from torch import nn

from fantan.agents.neural.layouts import BY_SIZE
from fantan.engine.cards import ACTIONS, CARDS
from fantan.engine.encoding.layout import OBSERVATION, Layout
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS
from fantan.envs.one_seat.seen import as_parts
from fantan.envs.one_seat.witness import last_shown
from fantan.support.errors import InputError
from fantan.training.real_observations import always_one_hot, contradiction

Parts = dict[str, NDArray[Any]]
_LARGE_DECK = 40  # with so many cards, no two games come to the same position
_BRING_POSITIONS_BACK = ("free_passes", "round_free_passes", "ask", "extra_turn")


def check_inputs(model: MaskablePPO) -> None:
    """Raise unless the model reads what a one-seat environment gives."""
    _check_spaces(model)
    if change := _change(model):
        raise InputError(
            f"this model was trained on other inputs than the environment's own: {change}. Train it without "
            "the wrapper, or with VecNormalize(norm_obs=False), or write an agent whose act_batch changes "
            "the observations in the same way"
        )
    if model.num_timesteps and model._last_obs is None:
        warnings.warn(
            "giving this model an environment dropped its last input, so not every wrapper that it may have "
            "been trained under can be noticed; load it without env= for the whole check",
            stacklevel=4,
        )


def layout_of(model: MaskablePPO) -> Layout:
    """The one that is as long as the model's observation, or else v0."""
    shape = _shapes(model).get("observation") or (0,)
    return BY_SIZE.get(shape[0], OBSERVATION)


def _shapes(model: MaskablePPO) -> dict[str, tuple[int, ...] | None]:
    space = model.observation_space
    parts = space.spaces if isinstance(space, spaces.Dict) else {"observation": space}
    return {name: part.shape for name, part in parts.items()}


def _check_spaces(model: MaskablePPO) -> None:
    space, shapes, size = model.observation_space, _shapes(model), layout_of(model).size
    rows = (shapes.get("history") or (0,))[0]
    ours = {"observation": (size,), "action_mask": (ACTIONS,), "history": (rows, HISTORY_COLUMNS)}
    is_ours = "observation" in shapes and shapes.items() <= ours.items()
    if not is_ours or model.action_space != spaces.Discrete(ACTIONS):
        raise InputError(
            f"this model reads observations of shape {shapes if len(shapes) > 1 else space.shape}; an agent "
            f"needs an environment's own, with its {OBSERVATION.size} numbers ({max(BY_SIZE)} in v1), "
            f"and the {ACTIONS} actions"
        )


def _change(model: MaskablePPO) -> str | None:
    normalizer = model.get_vec_normalize_env()
    if normalizer is not None and normalizer.norm_obs:
        return "they were normalised by VecNormalize"
    if model._last_obs is not None:
        last = as_parts(model._last_obs)
        if fault := contradiction(last):
            was_normalised = model._last_original_obs is not None
            return (
                f"in its last one, {fault}" + ", as after being normalised by VecNormalize" * was_normalised
            )
        return _difference(last, last_shown(model.observation_space))
    if (gradients := _mean_gradients(model)) is not None:
        return (
            None
            if _fit_observations(layout_of(model), *gradients)
            else "its optimiser shows that they were normalised or changed"
        )
    return None if model._last_original_obs is None else "they may have been normalised by VecNormalize"


def _difference(last: Parts, shown: Parts) -> str | None:
    """Where the last input differs from what the environment showed, if that was the same position."""
    if not shown or len(shown["observation"]) > len(last["observation"]):
        return None
    true = shown["observation"]
    got = last["observation"][: len(true)]
    layout = BY_SIZE[true.shape[1]]
    can_recur = (
        any(true[:, layout[name]].any() for name in _BRING_POSITIONS_BACK if name in layout)
        or (true[:, OBSERVATION["table"]] >= 0).sum(axis=1).min() < _LARGE_DECK
    )
    if can_recur or not np.array_equal(_position(got), _position(true)):
        return None  # the environment may have been stepped since
    changed = [name for name, part in layout.items() if not np.array_equal(got[:, part], true[:, part])]
    changed += [name for name in last if name in shown and (last[name][: len(true)] != shown[name]).any()]
    return f"a wrapper changed `{changed[0]}`" if changed else None


def _position(observations: NDArray[Any]) -> NDArray[Any]:
    """The hand and the table, whatever the order of the suits."""
    cards = 2 * observations[:, OBSERVATION["hand"]] + observations[:, OBSERVATION["table"]] + 1
    return np.sort(
        cards.astype(np.int64).reshape(-1, 4, CARDS // 4) @ 4 ** np.arange(CARDS // 4, dtype=np.int64)
    )


def _mean_gradients(model: MaskablePPO) -> tuple[NDArray[Any], NDArray[Any]] | None:
    """Adam's running means for the first layer's weights on the observation, and for its biases."""
    policy, space = model.policy, model.observation_space
    if type(policy.pi_features_extractor) not in (FlattenExtractor, CombinedExtractor):
        return None
    layer = next(iter(getattr(policy.mlp_extractor, "policy_net", [None])), policy.action_net)
    optimizer = policy.optimizer
    if type(layer) is not nn.Linear or any(group.get("weight_decay") for group in optimizer.param_groups):
        return None
    weights, biases = (optimizer.state.get(part, {}).get("exp_avg") for part in (layer.weight, layer.bias))
    if weights is None or biases is None or not biases.any():
        return None
    start = 0
    if isinstance(space, spaces.Dict):
        names = list(space)
        start = sum(spaces.flatdim(space[name]) for name in names[: names.index("observation")])
    return weights.cpu().numpy()[:, start : start + layout_of(model).size], biases.cpu().numpy()


def _fit_observations(layout: Layout, weights: NDArray[Any], biases: NDArray[Any]) -> bool:
    """A weight's gradient is its bias's times its input, so every linear law of the inputs holds here too."""
    total = {name: weights[:, part].sum(axis=1) for name, part in layout.items()}
    errors = (
        *(total[name] - biases for name in always_one_hot(layout)),
        total["hand"] - weights[:, OBSERVATION["hand_sizes"].start],
        total["mover"],
    )
    was_seen = all(
        weights[:, OBSERVATION[name]].any() for name in ("hand", "open", "table", "seats", "players")
    )
    return was_seen and bool(np.abs(errors).max() <= 0.01 * np.abs(biases).max())
