"""The one-seat environment, natively batched, as `gymnasium.make_vec` gives it."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from fantan.engine.cards import ACTIONS
from fantan.engine.rng import checked_seed
from fantan.envs.one_seat.seen import Seen
from fantan.envs.one_seat.tables import Endings, SeatTables
from fantan.envs.settings import RENDER_MODES
from fantan.envs.spaces import one_seat_space
from fantan.support.arrays import Bytes, Flags, Floats, Integers
from fantan.support.errors import InputError
from fantan.support.parsing import choose
from fantan.support.text import FilePath


class SeatVectorEnv(VectorEnv[Seen, Any, Any]):
    """The keywords are those of `SeatEnv`, and Gymnasium's `max_episode_steps` and `autoreset_mode`."""

    metadata = {  # noqa: RUF012
        "autoreset_mode": AutoresetMode.SAME_STEP,
        "render_modes": list(RENDER_MODES),
        "render_fps": 2,
    }

    def __init__(
        self,
        game: FilePath = "fan_tan",
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        **keywords: Any,
    ) -> None:
        self.autoreset_mode = _checked_mode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self._tables = SeatTables(game, num_envs, **keywords)
        self.num_envs = self._tables.num_envs
        self.rules = self._tables.settings.rules
        self.render_mode = self._tables.settings.render_mode
        self.single_observation_space = one_seat_space(self._tables.settings)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        """One seed serves all tables. `options["reset_mask"]` names those to deal, unless all."""
        if "deals" in (options or ()):
            raise InputError("the batched form takes no deals; use vectorization_mode='sync'")
        seed = None if seed is None else checked_seed(seed)
        some = self._tables_in(options["reset_mask"]) if options and "reset_mask" in options else None
        if some is None or len(some) == self.num_envs:
            super().reset(seed=seed)
            seen = self._tables.reset(seed)
        elif seed is None:
            seen = self._tables.reset_some(some)
        else:
            raise InputError("one seed serves all tables, so it cannot come with a reset_mask for some")
        if self.render_mode == "human":
            self.render()
        return seen, self._info()

    def _tables_in(self, reset_mask: object) -> Integers:
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            raise InputError("the batched form takes no reset_mask under SAME_STEP; set autoreset_mode")
        flags = np.asarray(reset_mask)
        if flags.shape != (self.num_envs,) or flags.dtype != np.bool_:
            raise InputError(f"reset_mask must be an array of {self.num_envs:,} bools")
        return np.flatnonzero(flags)

    def step(self, actions: Any) -> tuple[Seen, Floats, Flags, Flags, dict[str, Any]]:
        if self.autoreset_mode is AutoresetMode.DISABLED and len(self._tables.idle):
            raise InputError(
                f"the game at table {self._tables.idle[0]} has ended: "
                "call reset(options={'reset_mask': terminated | truncated}) first"
            )
        is_same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        seen, rewards, terminated, truncated, endings = self._tables.step(actions, is_same_step)
        info = self._info()
        if endings:
            ended = terminated | truncated
            last = self._last_info(ended, endings)
            info = info | self._final_info(ended, endings, last) if is_same_step else last | info
        if self.render_mode == "human":
            self.render()
        return seen, rewards, terminated, truncated, info

    def _info(self) -> dict[str, Any]:
        info = {"action_mask": self.action_masks(), "seat": self._tables.seats()}
        return _with_presence(info, np.ones(self.num_envs, np.bool_))

    def _last_info(self, ended: Flags, endings: Endings) -> dict[str, Any]:
        columns = {}
        for name, values in endings.info.items():
            columns[name] = np.zeros((self.num_envs, *values.shape[1:]), values.dtype)
            columns[name][endings.tables] = values
        return _with_presence(columns, ended)

    def _final_info(self, ended: Flags, endings: Endings, last: dict[str, Any]) -> dict[str, Any]:
        observations = np.full(self.num_envs, None, object)
        observations[endings.tables] = np.fromiter(endings.observations, object)
        return _with_presence({"final_obs": observations, "final_info": last}, ended)

    def action_masks(self) -> Bytes:
        return self._tables.action_masks()

    def state(self) -> Bytes:
        """Every table with its cards face up, for a central critic; `fantan.FULL_STATE` names the parts."""
        return self._tables.state()

    def render(self) -> Any:
        frames = self._tables.render()
        return None if self.render_mode == "human" else frames

    def close_extras(self, **keywords: Any) -> None:
        if hasattr(self, "_tables"):  # Gymnasium 1.1 also closes one whose settings were refused
            self._tables.close()


def _checked_mode(mode: object) -> AutoresetMode:
    if isinstance(mode, AutoresetMode):
        return mode
    aliases = {one.value: one.name for one in AutoresetMode}
    return AutoresetMode[choose(mode, AutoresetMode.__members__, "autoreset_mode", aliases)]


def _with_presence(info: dict[str, Any], present: Flags) -> dict[str, Any]:
    """Gymnasium's convention: `_name` says which tables have `name`."""
    return info | {f"_{name}": present.copy() for name in info}
