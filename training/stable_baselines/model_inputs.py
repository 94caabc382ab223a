"""Whether a user's model learned on our observations as they are. If not, it would play badly in silence."""

from gymnasium import spaces
from sb3_contrib import MaskablePPO

from fantan.agents.neural.layouts import BY_SIZE
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import OBSERVATION, Layout
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS
from fantan.envs.one_seat.shown import was_shown
from fantan.support.errors import InputError


def check_spaces(model: MaskablePPO) -> None:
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


def require_unchanged_inputs(model: MaskablePPO) -> None:
    """Raise unless the last input that the model trained on is one that its environment gave."""
    last, known = model._last_obs, [model.observation_space]
    if model.env is not None:  # a loaded model may have learned on in a new one
        known.append(model.env.observation_space)
    if not model.num_timesteps or (last is not None and any(was_shown(space, last) for space in known)):
        return
    cause = "it kept no last input" if last is None else "its last input is not among the latest of them"
    raise InputError(
        f"cannot tell that this model learned on the environment's own observations: {cause}. If no wrapper "
        "changed them, pass unchanged_inputs=True. If one did, such as VecNormalize, train without it, or "
        "write an agent whose act_batch changes them in the same way"
    )


def layout_of(model: MaskablePPO) -> Layout:
    """The one that is as long as the model's observation, or else v0."""
    shape = _shapes(model).get("observation") or (0,)
    return BY_SIZE.get(shape[0], OBSERVATION)


def _shapes(model: MaskablePPO) -> dict[str, tuple[int, ...] | None]:
    space = model.observation_space
    parts = space.spaces if isinstance(space, spaces.Dict) else {"observation": space}
    return {name: part.shape for name, part in parts.items()}
