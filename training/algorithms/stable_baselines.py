"""sb3-contrib's MaskablePPO at the self-play tables, driven one rollout at a time."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.buffers import MaskableRolloutBuffer
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvIndices, VecEnvStepReturn
from torch import Tensor

from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.layout import Layout
from fantan.support.arrays import Bytes, Integers
from fantan.training.algorithms.learner import Setup
from fantan.training.algorithms.past_seats import PastSeats
from fantan.training.model import Model, at_slots, draw_slots
from fantan.training.network import masked_log_probs
from fantan.training.self_play.advantages import Payout, seat_advantages
from fantan.training.self_play.seen import Seen
from fantan.training.self_play.tables import SelfPlayTables

_ROWS_IN_CACHE = 512  # with more at once, a processor waits for its memory


class SelfPlayPPO(MaskablePPO):
    """Stable-Baselines3 gathers the rollout, and then calls `train`."""

    rollout_buffer: "SeatRolloutBuffer"

    def __init__(self, setup: Setup, model: Model, past: PastSeats | None) -> None:
        env = _TablesEnv(setup.tables)
        super().__init__(
            _ModelPolicy,
            env,
            n_steps=setup.config.n_steps,
            batch_size=setup.config.batch_size,
            gamma=1.0,
            gae_lambda=setup.config.gae_lambda,
            rollout_buffer_class=SeatRolloutBuffer,
            rollout_buffer_kwargs={"env": env},
            policy_kwargs={"model": model, "layout": setup.tables.layout, "past": past},
            device=setup.device,
        )
        self.set_logger(Logger(None, []))

    def run_for(self, steps: int) -> None:
        """Play this many steps at every table. The first call deals."""
        self.learn(steps * self.n_envs, log_interval=2, reset_num_timesteps=False)  # 2: never log

    def _update_info_buffer(self, infos: object, dones: object = None) -> None:
        """There are no infos, and looking through them costs as much as playing."""


class SeatRolloutBuffer(MaskableRolloutBuffer):
    """It credits each decision to the seat that made it, and keeps the rollout on the learner's device."""

    def __init__(self, *args: Any, env: "_TablesEnv", **kwargs: Any) -> None:
        self._env = env
        self._kept: dict[str, Tensor] = {}  # each by step and table
        super().__init__(*args, **kwargs)

    def reset(self) -> None:
        self.payouts: list[Payout] = []

    def add(self, *args: Any, **kwargs: Any) -> None:
        rows, slots, _, _, values, log_probs = args
        given = {"rows": rows, "slots": slots[:, 0], "values": values, "log_probs": log_probs}
        for name, tensor in zip(given, map(torch.as_tensor, given.values()), strict=True):
            if name not in self._kept:
                self._kept[name] = tensor.new_empty((self.buffer_size, *tensor.shape), device=self.device)
            self._kept[name][len(self.payouts)] = tensor
        self.payouts.append(self._env.payout)

    def compute_returns_and_advantage(self, last_values: Tensor, dones: NDArray[Any]) -> None:
        self.values = self._kept["values"].cpu().numpy()
        self.advantages = seat_advantages(self.payouts, self.values, self.gae_lambda)
        self.returns = self.advantages + self.values
        for name in ("advantages", "returns"):
            self._kept[name] = torch.as_tensor(getattr(self, name), device=self.device)

    def pick(self, names: Iterable[str], decisions: Integers) -> list[Tensor]:
        """The arrays of these names at these decisions, which are numbered table by table."""
        tables, steps = np.divmod(decisions, self.buffer_size)
        places = torch.as_tensor(steps * self.n_envs + tables, device=self.device)
        return [self._kept[name].flatten(0, 1).index_select(0, places) for name in names]


class _ModelPolicy(MaskableActorCriticPolicy):
    def __init__(self, *args: Any, model: Model, layout: Layout, past: PastSeats | None) -> None:
        super().__init__(*args)
        self.model, self._layout, self._past = model, layout, past

    def _build(self, lr_schedule: Schedule) -> None:
        """The model has the layers and the optimiser."""

    def forward(
        self, obs: Tensor, deterministic: bool = False, action_masks: Any = None
    ) -> tuple[Tensor, Tensor, Tensor]:
        seen = Seen(obs, self._layout)
        pieces = torch.split(obs, _ROWS_IN_CACHE) if obs.is_cpu else [obs]
        outputs = [self.model.logits_and_values(Seen(rows, self._layout)) for rows in pieces]
        logits, values = map(torch.cat, zip(*outputs, strict=True))
        log_probs = masked_log_probs(self._past.overrule(logits, seen) if self._past else logits, seen.mask)
        slots = draw_slots(log_probs)
        return slots, values, at_slots(log_probs, slots)

    def predict_values(self, obs: Any) -> Tensor:
        """Never used: the next position is another seat's, so it is no estimate for the last mover."""
        return torch.zeros(len(obs))


class _TablesEnv(VecEnv):
    render_mode = None

    def __init__(self, tables: SelfPlayTables) -> None:
        self._tables = tables
        rows = spaces.Box(-128, 127, (tables.layout.size,), np.int8)
        super().__init__(len(tables), rows, spaces.Discrete(ACTIONS))

    def reset(self) -> Bytes:
        return self._tables.reset().rows

    def step_async(self, actions: Integers) -> None:
        self._slots = actions

    def step_wait(self) -> VecEnvStepReturn:
        seen, self.payout = self._tables.step(self._slots)
        return seen.rows, np.empty(0), np.empty(0, bool), []  # the buffer reads the payout itself

    def action_masks(self) -> Bytes:
        return self._tables.seen.mask

    def close(self) -> None:
        """The tables belong to the run."""

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """One call answers for all the tables. MaskablePPO reshapes the masks, so one entry will do."""
        return [getattr(self, method_name)(*args, **kwargs)]

    def env_is_wrapped(self, wrapper_class: type, indices: VecEnvIndices = None) -> list[bool]:
        return [False] * self.num_envs
