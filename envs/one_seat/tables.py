"""Many tables at which the caller plays one seat. Gymnasium's and Stable-Baselines3's forms wrap this."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.engine.actions import action_array, are_illegal, first_illegal, why_illegal
from fantan.engine.blank import blank_state, blank_states
from fantan.engine.cards import NO_ACTION
from fantan.engine.encoding.full_state import full_states
from fantan.engine.encoding.observation import empty_observations
from fantan.engine.game import Game
from fantan.engine.state import are_over, legal_sets, scores_of
from fantan.envs.forfeits import ForfeitWatch, forfeit_total
from fantan.envs.one_seat.against_heuristic import play_tables_to_seats
from fantan.envs.one_seat.opponents import Opponents
from fantan.envs.one_seat.seen import Seen, allow_pass_alone, assemble, row_of
from fantan.envs.one_seat.settings import SeatSettings
from fantan.envs.settings import MAX_TABLES, not_reset_error
from fantan.envs.tables.dealing import MAX_REDEALS, seed_keys
from fantan.envs.tables.one_seat import deal_tables, move_tables, observe_seats
from fantan.envs.threads import Claim, exclusive, require_still
from fantan.render.text import render
from fantan.support.arrays import Bytes, Flags, Floats, Integers
from fantan.support.errors import IllegalMove
from fantan.support.parsing import whole_number
from fantan.support.text import FilePath


class Endings(NamedTuple):
    """How the games that a step ended did so, a row for each."""

    tables: Integers
    observations: list[Seen]
    info: dict[str, NDArray[Any]]  # seat, scores and forfeit
    total_rewards: Floats
    steps: Integers


class SeatTables:
    """The keywords are those of `SeatEnv`, and `max_episode_steps`, after which a game is truncated."""

    def __init__(
        self,
        game: FilePath,
        num_envs: int,
        players: int | None = None,
        *,
        max_episode_steps: int | None = None,
        **keywords: Any,
    ) -> None:
        self.settings = SeatSettings(game, players, **keywords)
        self.num_envs = whole_number(num_envs, "num_envs", 1, MAX_TABLES)
        rules = self.settings.rules
        self._opponents = Opponents(rules, self.settings.opponents)
        self._states, self._known = blank_states(rules, self.num_envs), blank_state(rules)
        self._seats, self._keys, self._games, self._steps = np.zeros((4, self.num_envs), np.int64)
        self._paid = np.zeros(self.num_envs)
        self._most_steps = _checked_step_limit(max_episode_steps)
        self._forfeit_watch = ForfeitWatch()
        self.idle = np.empty(0, np.int64)  # the tables whose games have ended, until they are dealt again
        self._claim: Claim = {}
        self._streams: tuple[int, int] | None = None
        self._masks: Bytes | None = None  # None until a reset, and after a step that an opponent broke off

    @exclusive
    def reset(self, seed: int | None = None) -> Seen:
        if seed is not None or self._streams is None:
            self._streams = seed_keys(seed)
            self._games[:] = 0
            self._opponents.reseed(self._streams[1])
        return self._deal_again(np.arange(self.num_envs))

    @exclusive
    def reset_some(self, tables: Integers) -> Seen:
        """Deal these tables their next games, and leave the others."""
        self._require_deal()
        return self._deal_again(tables)

    def _deal_again(self, tables: Integers) -> Seen:
        self._masks = None
        observations, masks = empty_observations(self.num_envs, self.settings.layout)
        if len(tables) < self.num_envs:
            self._observe(np.arange(self.num_envs), observations, masks)
        self._deal(tables, observations, masks)
        self.idle = np.setdiff1d(self.idle, tables)
        allow_pass_alone(masks, self.idle)
        return self._show(observations, masks)

    @exclusive
    def step(
        self, actions: object, deal_at_once: bool = True
    ) -> tuple[Seen, Floats, Flags, Flags, Endings | None]:
        """Returns the observations, the rewards, which games terminated or were truncated, and how.

        Without `deal_at_once` an ended table is idle. The next step deals it, and ignores its action.
        """
        self._require_deal()
        checked, idle = action_array(actions, self.num_envs), self.idle
        forfeits = self._forfeits(checked)
        self._masks = None
        moving = ~forfeits
        if len(idle):
            moving[idle] = False
        self._play(np.flatnonzero(moving), checked[moving])
        observations, masks = empty_observations(self.num_envs, self.settings.layout)
        totals = self._observe(np.arange(self.num_envs), observations, masks)
        if forfeited := np.count_nonzero(forfeits):
            totals[forfeits] = forfeit_total(self.settings.rules, self.settings.reward)
        rewards, self._paid = totals - self._paid, totals
        self._steps += 1
        if len(idle):
            rewards[idle] = 0
            self._deal(idle, observations, masks)
        terminated, truncated = forfeits | are_over(self._states), self._steps >= self._most_steps
        ended, endings = (terminated | truncated).nonzero()[0], None
        if len(ended):
            allow_pass_alone(masks, ended[terminated[ended]])
            endings = self._endings(ended, observations, masks, forfeits)
            if deal_at_once:
                self._deal(ended, observations, masks)
        if not deal_at_once:
            self.idle = ended
        seen = self._show(observations, masks)
        self._forfeit_watch.count(len(ended), int(forfeited))
        return seen, rewards, terminated, truncated, endings

    def _show(self, observations: Bytes, masks: Bytes) -> Seen:
        self._masks = masks
        return assemble(self.settings, self._states, self._seats, observations, masks)

    def _forfeits(self, actions: Integers) -> Flags:
        legal = legal_sets(self._states)
        if first_illegal(legal, actions) < 0:
            return np.zeros(self.num_envs, np.bool_)
        forfeits = are_illegal(legal, actions)
        forfeits[self.idle] = False
        if not self.settings.forfeits and forfeits.any():
            table = int(forfeits.argmax())
            raise IllegalMove(f"table {table}: {why_illegal(self._states[table], int(actions[table]))}")
        return forfeits

    def _play(self, tables: Integers, actions: Integers) -> None:
        """Make these moves, then let the opponents play until each table is over or the caller's."""
        skip_forced = self.settings.skip_forced
        if self._opponents.are_heuristic:
            play_tables_to_seats(self._states, self._seats, tables, actions, skip_forced, self._known)
            return
        tables = tables.copy()
        while waiting := move_tables(self._states, self._seats, tables, actions, skip_forced):
            tables = tables[:waiting]
            actions = self._opponents.act(self._states, self._seats, self._keys, tables)

    def _deal(self, tables: Integers, observations: Bytes, masks: Bytes) -> None:
        assert self._streams
        self._paid[tables] = self._steps[tables] = 0
        undealt = tables
        for _ in range(MAX_REDEALS):
            deal_tables(
                self._states,
                self._seats,
                self._keys,
                undealt,
                self._games,
                *self._streams,
                self.settings.seat,
            )
            self._play(undealt, np.full(len(undealt), NO_ACTION))
            undealt = undealt[are_over(self._states)[undealt]]
            if not len(undealt):
                self._observe(tables, observations, masks)
                return
        raise self.settings.no_turn_error("the seat")

    def _observe(self, tables: Integers, observations: Bytes, masks: Bytes) -> Floats:
        totals = np.empty(self.num_envs)
        observe_seats(self._states, self._seats, tables, self.settings.reward, observations, masks, totals)
        return totals

    def _seen(self, observations: Bytes, masks: Bytes, tables: Integers) -> Seen:
        return assemble(
            self.settings, self._states[tables], self._seats[tables], observations[tables], masks[tables]
        )

    def _endings(self, ended: Integers, observations: Bytes, masks: Bytes, forfeits: Flags) -> Endings:
        scores = scores_of(self._states, self.settings.rules.players)[ended]
        info = {"seat": self._seats[ended], "scores": scores, "forfeit": forfeits[ended]}
        seen = self._seen(observations, masks, ended)
        rows = [row_of(seen, row) for row in range(len(ended))]
        return Endings(ended, rows, info, self._paid[ended], self._steps[ended])

    def _require_deal(self) -> Bytes:
        require_still(self._claim)
        if self._masks is None:
            raise not_reset_error()
        return self._masks

    def action_masks(self) -> Bytes:
        return self._require_deal().copy()

    def seats(self) -> Integers:
        return self._seats.copy()

    def state(self) -> Bytes:
        self._require_deal()
        return full_states(self._states, self.settings.layout).astype(self.settings.dtype, copy=False)

    def render(self) -> tuple[Any, ...]:
        self._require_deal()
        settings = self.settings
        return tuple(
            render(Game(settings.rules, row).view(seat), settings.render_mode)
            for row, seat in zip(self._states, self._seats.tolist(), strict=True)
        )

    def close(self) -> None:
        self._opponents.close()


def _checked_step_limit(steps: object) -> int:
    """As in `gymnasium.make`, None and -1 mean no limit."""
    most = 1 << 62
    return most if steps is None or steps == -1 else whole_number(steps, "max_episode_steps", 1, most)
