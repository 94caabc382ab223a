"""The Gymnasium environment: the caller plays one seat, and opponents play the others."""

from typing import Any

import gymnasium
import numpy as np

from fantan.engine.actions import NotAnAction
from fantan.engine.cards import ACTIONS, Seat
from fantan.engine.encoding.full_state import full_states
from fantan.engine.game import Game, live_state, play_forced
from fantan.engine.moves import NO_SEAT
from fantan.engine.rng import Key, checked_seed
from fantan.envs.forfeits import ForfeitWatch, forfeit_total
from fantan.envs.one_seat.cut_inputs import CutWatch
from fantan.envs.one_seat.opponents import Opponents
from fantan.envs.one_seat.seen import Seen, allow_pass_alone, as_parts, assemble, row_of
from fantan.envs.one_seat.settings import SeatSettings
from fantan.envs.one_seat.witness import Parts, add_witness
from fantan.envs.settings import RENDER_MODES, not_reset_error
from fantan.envs.spaces import one_seat_space
from fantan.envs.tables.dealing import Dealer, given_deals
from fantan.envs.tables.one_seat import ANY_SEAT, draw_seat, observe_seats
from fantan.envs.threads import exclusive
from fantan.render.text import render
from fantan.support.arrays import Bytes
from fantan.support.errors import IllegalMove, InputError
from fantan.support.text import FilePath

_INT8 = np.dtype(np.int8)


class SeatEnv(gymnasium.Env[Seen, Any]):
    """One game is one episode. Rule options are keywords.

    Args:
        game: a game, a preset or a rules file.
        opponents: an agent, its class or its name, or a list with one for each other seat, from the left.
        seat: the caller's seat; None draws one for each game.
        reward: `points`, `margin` or `win`.
        on_illegal: `forfeit` the game, or `raise` an IllegalMove and change nothing.
        skip_forced: play the turns that have one legal action, instead of asking.
        history: observe a dict of `observation` and this round's `history`.
        render_mode: `ansi`, `human` or `rgb_array`. In `v0` they show every hand, in `v1` the seat's view.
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
        add_witness(self.observation_space, self._shown)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self._opponents = Opponents(self.rules, self._settings.opponents)
        self._dealer = Dealer(self.rules)
        self._forfeit_watch, self._cut_watch = ForfeitWatch(), CutWatch()
        self._game: Game | None = None
        self._is_over = True
        self._masks, self._totals = np.zeros((1, ACTIONS), np.int8), np.zeros(1)
        self._tables, self._seats, self._keys = np.zeros((3, 1), np.int64)  # this is a batch of one table

    @property
    def game(self) -> Game:
        """The game in play, with all its cards."""
        if self._game is None:
            raise not_reset_error()
        return self._game

    @exclusive
    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Seen, dict[str, Any]]:
        """Deal the seed's first game, or with no seed the next one. `options["deals"]` gives the cards."""
        seed = None if seed is None else checked_seed(seed)
        for attempt, (game, key) in enumerate(self._dealer.games(seed, options)):
            if seed is not None and attempt == 0:
                super().reset(seed=seed)
                self._opponents.reseed(self._dealer.opponent_stream)
            self._game, self._keys[0], self._seats[0] = game, key, self._seat_for(key)
            self._play_to_own_turn()
            if not self._is_over:
                self._paid = 0.0
                seen = self._show()[0]
                self._cut_watch.look(seen)
                return seen, self._info()
        if given_deals(options):
            raise InputError("the seat has no turn in the given deals")
        raise self._settings.no_turn_error("the seat")

    def _seat_for(self, key: Key) -> Seat:
        seat = self._settings.seat
        return draw_seat(key, self.rules.players) if seat == ANY_SEAT else seat

    @exclusive
    def step(self, action: Any) -> tuple[Seen, float, bool, bool, dict[str, Any]]:
        if self._is_over:
            raise not_reset_error()
        try:
            self.game.apply(int(action) if isinstance(action, np.integer) else action)
        except IllegalMove as error:
            if not self._settings.forfeits or isinstance(error, NotAnAction):
                raise
            self._is_over = forfeit = True
        else:
            forfeit = False
            self._play_to_own_turn()
        seen, total = self._show()
        if forfeit:
            total = forfeit_total(self.rules, self._settings.reward)
        reward, self._paid = total - self._paid, total
        info = self._info()
        if self._is_over:
            info |= {"scores": np.array(self.game.scores), "forfeit": forfeit}
            self._forfeit_watch.count(1, forfeit)
        return seen, reward, self._is_over, False, info

    def _play_to_own_turn(self) -> None:
        game, seat = self.game, self._seats.item(0)
        states = live_state(game)[None]
        self._is_over = True  # and stays so if an opponent fails
        always_asked = NO_SEAT if self._settings.skip_forced else 1 << seat
        play_forced(game, always_asked)
        while game.current_player not in (seat, None):
            game.apply(self._opponents.act(states, self._seats, self._keys, self._tables).item())
            play_forced(game, always_asked)
        self._is_over = game.is_over

    def _observe(self) -> tuple[Seen, float]:
        """The observation, as a batch of one, and what the seat's rewards add up to."""
        settings, states, masks = self._settings, live_state(self.game)[None], self._masks
        observations, totals = np.empty((1, settings.layout.size), _INT8), self._totals
        observe_seats(states, self._seats, self._tables, settings.reward, observations, masks, totals)
        if self._is_over:
            masks[:] = 0  # a forfeit leaves a mover behind
            if settings.observes_mask:
                allow_pass_alone(masks, 0)
        return assemble(settings, states, self._seats, observations, masks), totals.item()

    def _show(self) -> tuple[Seen, float]:
        seen, total = self._observe()
        if self.render_mode == "human":
            self.render()
        return row_of(seen, 0), total

    def _shown(self) -> Parts:
        return as_parts(self._observe()[0])

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._masks[0].copy(), "seat": self._seats.item(0)}

    def action_masks(self) -> Bytes:
        """1 for each legal action, as `MaskablePPO` asks for it."""
        if self._game is None:
            raise not_reset_error()
        return self._masks.flatten()

    def state(self) -> Bytes:
        """The table with its cards face up, for a central critic; `fantan.FULL_STATE` names the parts."""
        state: Bytes = full_states(live_state(self.game)[None], self._settings.layout)[0]
        return state.astype(self._settings.dtype, copy=False)

    def render(self) -> Any:
        return render(self._settings.drawn(self.game, self._seats.item(0)), self.render_mode)

    def close(self) -> None:
        self._opponents.close()
