"""Noticing that a wrapper makes fractions of our observations and keeps their int8 space.

Libraries store observations in the space's type, so the fractions are lost. An environment is never told of
its wrappers, but they and the learner are its callers, so it looks up the stack.
"""

import inspect
import warnings
from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from gymnasium import ObservationWrapper, spaces


class CutWatch:
    """Looks at the 1st, 2nd, 4th, 8th... call, which costs nothing in a long run, and warns once."""

    def __init__(self) -> None:
        self._calls = 0
        self._has_warned = False

    def look(self, seen: object) -> None:
        self._calls += 1
        if self._calls & self._calls - 1 or self._has_warned:
            return
        for caller in _callers():
            space = vars(caller).get("observation_space")
            if isinstance(caller, ObservationWrapper):
                space, seen = caller.observation_space, _through(caller, seen)
                is_cut = _is_cut(seen, space)
            elif vars(caller).get("norm_obs"):  # VecNormalize
                keys = vars(caller).get("norm_obs_keys")
                is_cut = _is_cut(dict.fromkeys(keys, 0.5) if keys else 0.5, space)
            else:  # a learner of Stable-Baselines3
                is_cut = _is_cut(vars(caller).get("_last_obs"), space)
            if is_cut:
                self._has_warned = True
                warnings.warn(
                    f"{type(caller).__name__} has a space of integers but inputs with fractions, which "
                    'are cut to whole numbers when stored; make the environment with dtype="float32", '
                    "and leave any action_mask unscaled",
                    stacklevel=2,
                )
                return


def _callers() -> Iterator[object]:
    """The objects whose methods are running, each once, from the innermost.

    The environment is left out, since Python is slower to read an object once its `__dict__` was asked for.
    """
    frame, last = inspect.currentframe(), None
    while frame := frame and frame.f_back:
        if frame.f_code.co_varnames[:1] == ("self",):
            caller = frame.f_locals.get("self")
            is_ours = type(caller).__module__.startswith(f"{__package__}.")
            if caller is not last and not is_ours and hasattr(caller, "__dict__"):
                yield (last := caller)


def _through(wrapper: Any, seen: object) -> object:
    """What a copy of the wrapper makes of an observation, since the wrapper itself may keep statistics."""
    if not _has_integers(wrapper.observation_space):
        return None
    try:
        twin = object.__new__(type(wrapper))
        vars(twin).update(deepcopy(vars(wrapper), {id(wrapper.env): wrapper.env}))
        return twin.observation(deepcopy(seen))
    except Exception:  # a wrapper that cannot be tried is not for us to break
        return None


def _has_integers(space: object) -> bool:
    if isinstance(space, spaces.Dict):
        return any(map(_has_integers, space.values()))
    return isinstance(space, spaces.Box) and np.issubdtype(space.dtype, np.integer)


def _is_cut(seen: object, space: object) -> bool:
    if isinstance(space, spaces.Dict):
        return isinstance(seen, dict) and any(_is_cut(seen.get(name), space[name]) for name in space)
    return _has_integers(space) and isinstance(seen, np.ndarray | float) and bool(np.any(seen % 1))
