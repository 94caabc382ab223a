"""The one-seat environment, natively batched, as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from threading import get_ident
from typing import Any

import numpy as np
from gymnasium import Wrapper, spaces

from fantan.engine.cards import ACTIONS
from fantan.engine.rng import checked_seed
from fantan.envs.one_seat.shown import FIRST_TABLES, as_bytes, keep_shown
from fantan.envs.one_seat.tables import SeatTables
from fantan.envs.spaces import one_seat_space
from fantan.envs.threads import two_threads_error
from fantan.support.arrays import Bytes
from fantan.support.errors import InputError
from fantan.support.extras import require_extra

require_extra("train", "stable_baselines3")

from stable_baselines3.common.monitor import Monitor  # noqa: E402
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvObs, VecEnvStepReturn  # noqa: E402


def make_vec_env(
    game: str = "fan_tan",
    num_envs: int = 64,
    players: int | None = None,
    seed: int | None = None,
    **keywords: Any,
) -> "SeatVecEnv":
    """Tables for `MaskablePPO`, which plays one seat at each.

    The keywords are those of the Gymnasium environment, such as `opponents` and `reward`, and rule options.
    `dtype` is float32 by default, since Stable-Baselines3 would cut scaled observations to an int8 space.
    """
    env = SeatVecEnv(SeatTables(game, num_envs, players, **{"dtype": "float32", **keywords}))
    if seed is not None:
        env.seed(checked_seed(seed))
    return env


class SeatVecEnv(VecEnv):
    """The tables share one object, so an attribute has the same value at every index."""

    def __init__(self, tables: SeatTables) -> None:
        self._tables = tables
        self._actions: object = None
        self._sender: int | None = None  # the thread whose actions wait for `step_wait`
        self.rules = tables.settings.rules
        self.render_mode = tables.settings.render_mode
        super().__init__(tables.num_envs, one_seat_space(tables.settings), spaces.Discrete(ACTIONS))
        self._shown = keep_shown(self.observation_space)
        self.metadata["render_fps"] = 2  # type: ignore[assignment]

    def reset(self) -> VecEnvObs:
        """The first of the seeds that `seed()` stored serves all tables."""
        has_deals = any("deals" in options for options in self._options)
        self._reset_options()
        if has_deals:
            raise InputError("the batched form takes no deals; use the environment from gymnasium.make")
        seen = self._tables.reset(self._seeds[0])
        self._reset_seeds()
        self._shown.append(as_bytes(seen, FIRST_TABLES))
        return seen

    def step_async(self, actions: Any) -> None:
        thread = get_ident()
        if self._sender is not None and self._sender != thread:
            raise two_threads_error()
        self._sender, self._actions = thread, actions

    def step_wait(self) -> VecEnvStepReturn:
        actions, self._sender = self._actions, None
        seen, rewards, terminated, truncated, endings = self._tables.step(actions)
        self._shown.append(as_bytes(seen, FIRST_TABLES))
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        if endings:
            for row, table in enumerate(endings.tables.tolist()):
                infos[table] = {
                    **{name: it[row] if it.ndim > 1 else it.item(row) for name, it in endings.info.items()},
                    "terminal_observation": endings.observations[row],
                    "TimeLimit.truncated": not terminated[table],
                    # As a Monitor would report it.
                    "episode": {"r": endings.total_rewards.item(row), "l": endings.steps.item(row)},
                }
        return seen, rewards.astype(np.float32), terminated | truncated, infos

    def action_masks(self) -> Bytes:
        return self._tables.action_masks()

    def state(self) -> Bytes:
        """Every table with its cards face up, for a central critic; `fantan.FULL_STATE` names the parts."""
        return self._tables.state()

    def get_images(self) -> Sequence[Any]:
        return self._tables.render()

    def env_method(
        self, method_name: str, *method_args: Any, indices: VecEnvIndices = None, **method_kwargs: Any
    ) -> Any:
        """`action_masks`, `state` and `render` can be called. Each gives a row for every index."""
        if method_name not in ("action_masks", "state", "render"):
            raise AttributeError(f"the tables have no method {method_name!r}")
        rows = getattr(self._tables, method_name)(*method_args, **method_kwargs)
        return rows if indices is None else [rows[index] for index in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * len(list(self._get_indices(indices)))

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise AttributeError(f"the tables cannot be changed once made; give {attr_name} to make_vec_env")

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        """No table is wrapped, but each reports its episodes as `Monitor` does."""
        return [wrapper_class is Monitor for _ in self._get_indices(indices)]

    def close(self) -> None:
        self._tables.close()
