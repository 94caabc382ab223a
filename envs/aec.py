"""The PettingZoo AEC environment of every game."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from fantan.engine.actions import NotAnAction, legal_action, named_action
from fantan.engine.cards import ACTIONS, PASS
from fantan.engine.compile.direct import Direct, OwnsArrays
from fantan.engine.encoding.full_state import full_layout, full_states
from fantan.engine.encoding.observation import observe
from fantan.engine.encoding.ordered_history import ordered_histories
from fantan.engine.game import (
    REFUSED,
    ROUND_OVER,
    SCORED,
    Game,
    end_round,
    live_state,
    play_forced,
    play_if_legal,
)
from fantan.envs.forfeits import ForfeitWatch, forfeit_totals
from fantan.envs.rewards import write_table_rewards
from fantan.envs.settings import RENDER_MODES, Settings, not_reset_error
from fantan.envs.spaces import aec_space, layout_space
from fantan.envs.tables.dealing import Dealer, given_deals
from fantan.render.text import render
from fantan.support.arrays import Bytes
from fantan.support.errors import IllegalMove, InputError, quoted
from fantan.support.text import FilePath

_NO_LIMIT = 2**63
# Looked up once: a step takes a few microseconds, and finding a name in numpy is slow.
_empty, _INT64, _INT8 = np.empty, np.int64, np.dtype(np.int8)
_observe, _play, _write_totals = Direct(observe), Direct(play_if_legal), Direct(write_table_rewards)


def make(game: FilePath = "fan_tan", players: int | None = None, **keywords: Any) -> "TableEnv":
    """A PettingZoo AEC environment. The keywords are those of `TableEnv`, and rule options."""
    return TableEnv(game, players, **keywords)


class TableEnv(OwnsArrays, AECEnv):  # type: ignore[misc]
    """One table with an agent in each seat. It does its own checks, so it needs no wrappers.

    Args:
        game: a game, a preset or a rules file.
        reward: `points`, `margin` or `win`.
        on_illegal: `raise` an IllegalMove and change nothing, or `forfeit` the game.
        skip_forced: play the turns that have one legal action, instead of asking.
        history: add this round's moves to each observation, as `history`.
        render_mode: `ansi`, `human` or `rgb_array`. All show every hand.
        dtype: `int8` or `float32`, for everything observed but the mask.
        layout: the observation `v0` or `v1`; by default the oldest that can show the rules.
    """

    metadata: dict[str, Any] = {  # noqa: RUF012
        "render_modes": list(RENDER_MODES),
        "is_parallelizable": False,
        "render_fps": 2,
    }

    def __init__(
        self,
        game: FilePath = "fan_tan",
        players: int | None = None,
        *,
        reward: str = "points",
        on_illegal: str = "raise",
        skip_forced: bool = False,
        history: bool = False,
        render_mode: str | None = None,
        dtype: object = "int8",
        layout: str | None = None,
        **options: Any,
    ) -> None:
        super().__init__()
        settings = Settings(
            game,
            players,
            options,
            reward=reward,
            skip_forced=skip_forced,
            history=history,
            on_illegal=on_illegal,
            render_mode=render_mode,
            dtype=dtype,
            layout=layout,
        )
        self._settings = settings
        self.rules = settings.rules
        self.render_mode = settings.render_mode
        self.metadata = self.metadata | {"name": f"{self.rules.game}_{settings.version}"}
        self.possible_agents = [f"player_{seat}" for seat in range(self.rules.players)]
        self.observation_spaces = {agent: aec_space(settings) for agent in self.possible_agents}
        self.action_spaces = {agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents}
        self.state_space = layout_space(full_layout(settings.layout), settings)
        self.agents: list[str] = []
        self._seats = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        self._dealer = Dealer(self.rules)
        self._forfeit_watch = ForfeitWatch()
        self._is_plain, self._size = settings.is_plain, settings.layout.size
        self._skips_forced = settings.skip_forced
        self._no_rewards = dict.fromkeys(self.possible_agents, 0.0)  # a copy is quicker than a new one
        self._totals_room = np.empty(self.rules.players)
        self._game: Game | None = None
        self._is_over = True

    @property
    def game(self) -> Game:
        """The game in play, with all its cards."""
        if self._game is None:
            raise not_reset_error()
        return self._game

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the seed's first game, or with no seed the next one. `options["deals"]` gives the cards."""
        for game, _ in self._dealer.games(seed, options):
            if self._skips_forced:
                play_forced(game)
            if not game.is_over or given_deals(options) is not None:
                break
        else:
            raise self._settings.no_turn_error("the table")
        self._game = game
        self._state = live_state(game)
        self._is_over = self._has_rewards = False
        self.agents = self.possible_agents.copy()
        self._paid = [0.0] * len(self.agents)
        self.rewards, self._cumulative_rewards = self._no_rewards.copy(), self._no_rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._skip_agent_selection = None  # PettingZoo's own, left by a game that was not stepped out
        mover = game.current_player
        self.agent_selection = self.agents[mover or 0]
        if mover is None:
            self._end(self._totals())
        if self.render_mode == "human":
            self.render()

    def observe(self, agent: str) -> dict[str, Bytes]:
        try:
            seat, state = self._seats[agent], self._state
        except KeyError:
            raise InputError(f"there is no agent {quoted(agent)} among {self.possible_agents}") from None
        except AttributeError:
            raise not_reset_error() from None
        observation, mask = _empty(self._size, _INT8), _empty(ACTIONS, _INT8)
        _observe.call(state, seat, observation, mask)
        seen = {"observation": observation, "action_mask": mask}
        if self._is_over:
            mask[:] = 0  # a forfeit leaves a mover behind
        if not self._is_plain:
            rows, dtype = self._settings.history_rows, self._settings.dtype
            seen["observation"] = observation.astype(dtype, copy=False)
            if rows:
                history = ordered_histories(state[None], np.array([seat]), rows)[0]
                seen["history"] = history.astype(dtype, copy=False)
        return seen

    def agent_iter(self, max_iter: int = _NO_LIMIT) -> Iterator[str]:
        """The agent to move, until all are done. A generator is faster than PettingZoo's own iterator."""
        if self._game is None:
            raise not_reset_error()
        while self.agents and max_iter is _NO_LIMIT:  # counting down from it is slow
            yield self.agent_selection
        while self.agents and max_iter > 0:
            max_iter -= 1
            yield self.agent_selection

    def last(self, observe: bool = True) -> tuple[dict[str, Bytes] | None, float, bool, bool, dict[str, Any]]:
        if not self.agents:
            raise not_reset_error()
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        return (
            seen,
            self._cumulative_rewards[agent],
            self.terminations[agent],
            self.truncations[agent],
            self.infos[agent],
        )

    def step(self, action: Any) -> None:
        if self._is_over or self.terminations[agent := self.agent_selection] or self.truncations[agent]:
            self._leave(action)
            return
        try:
            is_plain = type(action) is _INT64 or (type(action) is int and 0 <= action <= PASS)
            outcome = _play.call(self._state, action if is_plain else named_action(action))
            if outcome == REFUSED:
                legal_action(self._state, action)  # raises, with the cause
        except IllegalMove as error:
            if not self._settings.forfeits or isinstance(error, NotAnAction):
                raise
            self._forfeit()
            return
        self._cumulative_rewards[agent] = 0.0
        if outcome == ROUND_OVER or self._skips_forced:
            self._play_on(self.game, outcome == ROUND_OVER)
        elif outcome >= SCORED:
            self.agent_selection = self.possible_agents[outcome - SCORED]
            self._pay(self._totals())
        else:
            self.agent_selection = self.possible_agents[outcome]
            if self._has_rewards:
                self.rewards = self._no_rewards.copy()
                self._has_rewards = False
        if self.render_mode and self.render_mode == "human":  # comparing None with text is slow
            self.render()

    def _play_on(self, game: Game, has_round_ended: bool) -> None:
        if has_round_ended:
            end_round(game)
        if self._skips_forced:
            play_forced(game)
        if (seat := game.current_player) is None:
            self._end(self._totals())
        else:
            self.agent_selection = self.possible_agents[seat]
            self._pay(self._totals())

    def _leave(self, action: object) -> None:
        """The last step of an agent. If a wrapper ended its game, the others cannot play on without it."""
        if not self.agents:
            raise not_reset_error()
        if not self._is_over and action is None:
            self._is_over = True
            self.truncations.update({agent: True for agent in self.agents if not self.terminations[agent]})
        self._was_dead_step(action)

    def _totals(self) -> list[float]:
        _write_totals.call(self._state, self._settings.reward, self._totals_room)
        return self._totals_room.tolist()

    def _pay(self, totals: list[float]) -> None:
        self.rewards, paid = self._no_rewards.copy(), self._paid
        for seat, agent in enumerate(self.agents):
            if totals[seat] != paid[seat]:
                self.rewards[agent] = reward = totals[seat] - paid[seat]
                self._cumulative_rewards[agent] += reward
        self._paid = totals
        self._has_rewards = True

    def _end(self, totals: list[float], is_forfeit: bool = False) -> None:
        self._pay(totals)
        self._is_over = True
        self.terminations = dict.fromkeys(self.agents, True)
        self._forfeit_watch.count(1, is_forfeit)

    def _forfeit(self) -> None:
        offender = self.agent_selection
        self._cumulative_rewards[offender] = 0.0
        self.infos[offender] = {"forfeit": True}
        seat = self._seats[offender]
        self._end(forfeit_totals(self.rules, self._settings.reward, self._totals(), seat), is_forfeit=True)

    def state(self) -> Bytes:
        """The table with its cards face up, for a central critic; `fantan.FULL_STATE` names the parts."""
        state: Bytes = full_states(live_state(self.game)[None], self._settings.layout)[0]
        return state.astype(self._settings.dtype, copy=False)

    def render(self) -> Any:
        return render(self.game, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""
