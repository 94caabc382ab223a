"""The Gymnasium environment: the caller plays one seat, and opponents play the others."""

from threading import get_ident
from typing import Any

import gymnasium
import numpy as np

from fantan.engine.actions import NotAnAction, legal_action
from fantan.engine.blank import blank_state
from fantan.engine.cards import ACTIONS, NO_ACTION, Action
from fantan.engine.compile.direct import Direct, OwnsArrays
from fantan.engine.encoding.full_state import full_states
from fantan.engine.encoding.observation import observe
from fantan.engine.game import Game, end_round, live_state, play_forced
from fantan.engine.moves import NO_SEAT
from fantan.engine.rng import checked_seed
from fantan.envs.forfeits import ForfeitWatch, forfeit_total
from fantan.envs.one_seat.against_heuristic import play_round_to_seat
from fantan.envs.one_seat.opponents import Opponents
from fantan.envs.one_seat.seen import Seen, allow_pass_alone, assemble, row_of
from fantan.envs.one_seat.settings import SeatSettings
from fantan.envs.one_seat.shown import as_bytes, keep_shown
from fantan.envs.rewards import table_rewards
from fantan.envs.settings import RENDER_MODES, not_reset_error
from fantan.envs.spaces import one_seat_space
from fantan.envs.tables.dealing import Dealer, given_deals
from fantan.envs.tables.one_seat import ANY_SEAT, draw_seat
from fantan.envs.threads import Claim, two_threads_error
from fantan.render.text import render
from fantan.support.arrays import Bytes
from fantan.support.errors import IllegalMove, InputError
from fantan.support.text import FilePath

# Looked up once: a step takes a few microseconds, and finding a name in numpy is slow.
_empty, _INT8 = np.empty, np.dtype(np.int8)
_observe, _play_round = Direct(observe), Direct(play_round_to_seat)


class SeatEnv(OwnsArrays, gymnasium.Env[Seen, Any]):
    """One game is one episode. Rule options are keywords.

    Args:
        game: a game, a preset or a rules file.
        opponents: an agent, its class or its name, or a list with one for each other seat, from the left.
        seat: the caller's seat; None draws one for each game.
        reward: `points`, `margin` or `win`.
        on_illegal: `forfeit` the game, or `raise` an IllegalMove and change nothing.
        skip_forced: play the turns that have one legal action, instead of asking.
        history: observe a dict of `observation` and this round's `history`.
        render_mode: `ansi`, `human` or `rgb_array`. All show the seat's view, and so no other hand.
        dtype: `int8` or `float32`, for everything observed but the mask.
        observation: `flat`, or `dict` to observe a dict of `observation` and `action_mask`.
        layout: the observation `v0` or `v1`; by default the oldest that can show the rules.
    """

    metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # noqa: RUF012

    def __init__(self, game: FilePath = "fan_tan", players: int | None = None, **keywords: Any) -> None:
        self._settings = SeatSettings(game, players, **keywords)
        self.rules = self._settings.rules
        self.render_mode = self._settings.render_mode
        self.observation_space = one_seat_space(self._settings)
        self._shown = keep_shown(self.observation_space)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._opponents = Opponents(self.rules, self._settings.opponents)
        self._dealer = Dealer(self.rules)
        self._forfeit_watch = ForfeitWatch()
        self._game: Game | None = None
        self._is_over = True
        self._claim: Claim = {}  # `exclusive` is written out below, since calling it adds a tenth to a step
        self._players, self._size = self.rules.players, self._settings.layout.size
        self._mask, self._known = np.zeros(ACTIONS, np.int8), blank_state(self.rules)

    @property
    def game(self) -> Game:
        """The game in play, with all its cards."""
        if self._game is None:
            raise not_reset_error()
        return self._game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        """Deal the seed's first game, or with no seed the next one. `options["deals"]` gives the cards."""
        if self._claim.setdefault("thread", thread := get_ident()) != thread:
            raise two_threads_error()
        try:
            return self._deal(None if seed is None else checked_seed(seed), options)
        finally:
            self._claim.clear()

    def _deal(self, seed: int | None, options: dict[str, Any] | None) -> tuple[Seen, dict[str, Any]]:
        for attempt, (game, key) in enumerate(self._dealer.games(seed, options)):
            if seed is not None and attempt == 0:
                super().reset(seed=seed)
                self._opponents.reseed(self._dealer.opponent_stream)
            self._game, self._state, self._key, self._seat = game, live_state(game), key, self._settings.seat
            if self._seat == ANY_SEAT:
                self._seat = draw_seat(key, self._players)
            self._play(NO_ACTION)
            if not self._is_over:
                self._paid = 0.0
                seen = self._observe()
                self._shown.append(as_bytes(seen))
                if self.render_mode == "human":
                    self.render()
                return seen, {"action_mask": self._mask.copy(), "seat": self._seat}
        if given_deals(options):
            raise InputError("the seat has no turn in the given deals")
        raise self._settings.no_turn_error("the seat")

    def step(self, action: Any) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        if self._claim.setdefault("thread", thread := get_ident()) != thread:
            raise two_threads_error()
        try:
            if self._is_over:
                raise not_reset_error()
            try:
                action = legal_action(self._state, action)
            except IllegalMove as error:
                if not self._settings.forfeits or isinstance(error, NotAnAction):
                    raise
                self._is_over = forfeit = True
                total = forfeit_total(self.rules, self._settings.reward)
            else:
                forfeit, total = False, self._play(action)
            seen = self._observe()
            self._shown.append(as_bytes(seen))
            if self.render_mode == "human":
                self.render()
            info: dict[str, Any] = {"action_mask": self._mask.copy(), "seat": self._seat}
            reward, self._paid = total - self._paid, total
            if self._is_over:
                info["scores"], info["forfeit"] = np.array(self.game.scores), forfeit
                self._forfeit_watch.count(1, forfeit)
            return seen, reward, self._is_over, False, info
        finally:
            self._claim.clear()

    def _play(self, action: Action) -> float:
        """Make the move, if any, and play on to the seat's turn. Returns what its rewards add up to."""
        settings, self._is_over = self._settings, True  # and it stays so if an opponent fails
        if self._opponents.are_heuristic:
            while True:
                has_turn, total = _play_round.call(
                    self._state, self._seat, action, settings.skip_forced, settings.reward, self._known
                )
                if has_turn:
                    self._is_over = False
                    return total
                if self.game.is_over:
                    return total
                end_round(self.game)
                action = NO_ACTION
        self._ask_opponents(action)
        self._is_over = self.game.is_over
        return table_rewards(self._state, settings.reward, self._players)[self._seat]

    def _ask_opponents(self, action: Action) -> None:
        game, always_asked = self.game, NO_SEAT if self._settings.skip_forced else 1 << self._seat
        batch_of_one = self._state[None], np.array([self._seat]), np.array([self._key]), np.zeros(1, np.int64)
        if action != NO_ACTION:
            game.apply(action)
        play_forced(game, always_asked)
        while game.current_player not in (self._seat, None):
            game.apply(self._opponents.act(*batch_of_one).item())
            play_forced(game, always_asked)

    def _observe(self) -> Seen:
        """It leaves the mask in `_mask`."""
        observation, mask = _empty(self._size, _INT8), self._mask
        _observe.call(self._state, self._seat, observation, mask)
        if self._is_over:
            mask[:] = 0  # a forfeit leaves a mover behind
            if self._settings.observes_mask:
                allow_pass_alone(mask[None], 0)
        if self._settings.is_plain:
            return observation
        batch_of_one = self._state[None], np.array([self._seat]), observation[None], mask[None]
        return row_of(assemble(self._settings, *batch_of_one), 0)

    def action_masks(self) -> Bytes:
        """1 for each legal action, as `MaskablePPO` asks for it."""
        if self._game is None:
            raise not_reset_error()
        return self._mask.copy()

    def state(self) -> Bytes:
        """The table with its cards face up, for a central critic; `fantan.FULL_STATE` names the parts."""
        state: Bytes = full_states(live_state(self.game)[None], self._settings.layout)[0]
        return state.astype(self._settings.dtype, copy=False)

    def render(self) -> Any:
        return render(self.game.view(self._seat), self.render_mode)

    def close(self) -> None:
        self._opponents.close()
