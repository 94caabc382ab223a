"""sb3-contrib's MaskablePPO, with its own rollouts, update and MlpPolicy, at the trainer's tables.

Its advantages run along a table's steps, so one seat at each table learns. In self-play, the other seats play
the policy as it was before the update.
"""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.vec_env.base_vec_env import VecEnv, VecEnvObs, VecEnvStepReturn

from fantan.agents.driver import driver_for
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.neural.tensor_file import Arrays
from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.observation import observe_movers
from fantan.support.errors import InputError
from fantan.training.algorithms.learner import Learner, Setup
from fantan.training.model import Model, load_state, state_arrays
from fantan.training.network import MlpActor
from fantan.training.self_play.seating import SELF
from fantan.training.self_play.seen import slots_for
from fantan.training.self_play.tables import SelfPlayTables

_LOGGED = ("learning_rate", "explained_variance", "entropy_loss", "value_loss", "approx_kl", "clip_fraction")


class MaskablePpo(Learner):
    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        config = self.config
        if (
            config.batch_size < (rollout := config.tables * config.n_steps)
            and rollout % config.batch_size == 1
        ):
            raise InputError(
                "this batch_size leaves a minibatch of one step, which MaskablePPO cannot learn from"
            )
        layers = [config.width] * (config.blocks + 1)
        self._ppo = MaskablePPO(
            "MlpPolicy",
            _FirstSeat(self.tables),
            learning_rate=config.learning_rate,
            n_steps=config.n_steps,
            batch_size=config.batch_size,
            n_epochs=config.n_epochs,
            gamma=1.0,
            gae_lambda=config.gae_lambda,
            clip_range=config.clip_range,
            ent_coef=config.ent_coef,
            vf_coef=config.vf_coef,
            policy_kwargs={"net_arch": layers},
            device=self.device,
        )
        self._ppo.set_logger(Logger(None, []))

        # The rest of the run knows the policy by an actor that has the very same layers.
        policy, actor = self._ppo.policy, MlpActor([self.tables.observation_layout.size, *layers], "tanh")
        actor.hidden = torch.nn.ModuleList(list(policy.mlp_extractor.policy_net)[::2])
        actor.add_module("actions", policy.action_net)
        self.model = Model(actor, self.device, torch.float32)

        self._rival = PolicyAgent(self.actor_copy(), temperature=1.0)
        self.tables.rivals.drivers.append(driver_for(self._rival))
        others = self.tables.rivals.seated[:, 1:]
        others[others == SELF] = len(config.opponents) + config.past_policies

    def improve(self) -> None:
        self._rival.network = self.actor_copy()
        self._ppo.learn(len(self.tables) * self.config.n_steps, reset_num_timesteps=False)
        for name in _LOGGED:
            self.notes[name] = [self._ppo.logger.name_to_value[f"train/{name}"]]

    def to_arrays(self) -> Arrays:
        return state_arrays(self._ppo.policy, self._ppo.policy.optimizer)

    def load_arrays(self, arrays: Arrays) -> None:
        load_state(self._ppo.policy, self._ppo.policy.optimizer, arrays)


class _FirstSeat(VecEnv):
    """The plain observations and the usual actions. The trainer deals the games, and closes the tables."""

    render_mode = None

    def __init__(self, tables: SelfPlayTables) -> None:
        self._tables = tables
        space = spaces.Box(-128, 127, (tables.observation_layout.size,), np.float32)
        super().__init__(len(tables), space, spaces.Discrete(ACTIONS))

    def reset(self) -> VecEnvObs:
        observations, self._masks = observe_movers(self._tables.states, self._tables.observation_layout)
        return observations.astype(np.float32)

    def step_async(self, actions: Any) -> None:
        self._slots = slots_for(self._tables.seen, actions)

    def step_wait(self) -> VecEnvStepReturn:
        _, rewards, ended = self._tables.step(self._slots)[1]
        return self.reset(), rewards[:, 0].astype(np.float32), ended, [{}] * self.num_envs

    def action_masks(self) -> Any:
        return self._masks

    def env_method(self, method_name: str, *arguments: Any, **keywords: Any) -> Any:
        return getattr(self, method_name)()

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self, attr_name)] * self.num_envs

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        raise AttributeError(attr_name)

    def env_is_wrapped(self, wrapper_class: Any, indices: Any = None) -> list[bool]:
        return [False] * self.num_envs

    def close(self) -> None:
        pass
