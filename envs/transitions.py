"""A file's games as rows for offline learning: one for each decision, linked to the same seat's next."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fantan.engine.blank import blank_states
from fantan.engine.cards import Seat, parse_card
from fantan.engine.encoding.layout import LAYOUTS, OBSERVATION, layout_for
from fantan.engine.encoding.observation import observe_movers
from fantan.engine.encoding.ordered_history import ordered_histories
from fantan.engine.game import Game, live_state
from fantan.engine.records import CheckedRecord, checked_lines
from fantan.engine.rules import Rules, most_moves
from fantan.engine.state import movers
from fantan.envs.rewards import total_rewards
from fantan.support.arrays import Bytes
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose
from fantan.support.text import FilePath, blaming, place

NO_ROW = -1
_NAMES_SHOWN = 10

Rows = dict[str, NDArray[Any]]


class Played(NamedTuple):
    """One finished game."""

    rows: Rows  # `next_row` counts from the first row of the first game
    end: Game

    def episodes(self) -> Iterator[tuple[Seat, Rows]]:
        """The rows of each seat that has any."""
        for seat in np.unique(self.rows["seat"]).tolist():
            own = self.rows["seat"] == seat
            yield seat, {name: column[own] for name, column in self.rows.items()}


class NeedsV1(InputError):
    """A game that the observation v0 cannot show came after rows in v0."""


class Transitions:
    """Reads the games one at a time, and counts them. Games that stopped early are left out.

    Unless a `layout` is asked for, all get the one that the first needs.
    """

    def __init__(
        self,
        files: Iterable[FilePath],
        reward: int,
        agent: str | None,
        skip_forced: bool,
        history: bool,
        layout: str | None = None,
    ) -> None:
        self._is_layout_free = layout is None
        self.layout = OBSERVATION if layout is None else LAYOUTS[choose(layout, LAYOUTS, "layout")]
        self._files, self._reward, self._agent = files, reward, agent
        self.skips_forced, self.has_history = skip_forced, history
        self.rule_sets: set[Rules] = set()
        self.rows = self.games = self.unfinished = 0
        self._deals: dict[bytes, int] = {}

    def __iter__(self) -> Iterator[Played]:
        agent, agents = self._agent, set[str]()
        records = ((place(path, line), one) for path in self._files for line, one in checked_lines(path))
        for index, (where, record) in enumerate(records):
            if not record.winners:
                with blaming(where):
                    record.check()
                self.unfinished += 1
                continue
            self._widen_for(record, where)
            with blaming(where):
                rows, end = self._decisions(record)
            agents.update([name for name in record.agents if name == agent or len(agents) < _NAMES_SHOWN])
            keep = np.array([agent in (None, name) for name in record.agents])[rows["seat"]]
            if self.skips_forced:
                keep &= rows["action_mask"].sum(axis=1) > 1
            if kept := int(keep.sum()):
                rows = {name: column[keep] for name, column in rows.items()}
                rows |= {"game": np.full(kept, index), "deal": np.full(kept, self._deal_number(record))}
                yield Played(rows | _links(rows, self.rows), end)
                self.rows += kept
                self.games += 1
                self.rule_sets.add(record.rules)
        if not agents:
            raise InputError("none of the games is finished, so there are no returns to export")
        if agent is not None and agent not in agents:
            known = ", ".join(map(quoted, sorted(agents)))
            raise InputError(f"no seat is played by {quoted(agent)}; the records name {known}")

    def _widen_for(self, record: CheckedRecord, where: str) -> None:
        if self._is_layout_free and (needed := layout_for(record.rules)).size > self.layout.size:
            if self.games:
                raise NeedsV1(
                    f"{where}: this game needs the observation v1, unlike the first; give --layout v1"
                )
            self.layout = needed

    def _decisions(self, record: CheckedRecord) -> tuple[Rows, Game]:
        actions = [parse_card(move) for entry in record.rounds for move in entry["moves"]]
        states = blank_states(record.rules, len(actions) + 1)
        for row, (game, _) in enumerate(record.positions()):
            states[row] = live_state(game)
        observations, masks = observe_movers(states[:-1], layout_for(record.rules, self.layout.version))
        seats, totals = movers(states[:-1]), total_rewards(states, self._reward, record.rules.players)
        rows = {
            "state": states[:-1],  # for prompts, and never stored
            "observation": observations,
            "action_mask": masks,
            "action": np.array(actions),
            "seat": seats,
            "return": totals[-1, seats] - totals[np.arange(len(seats)), seats],
            "game_return": totals[-1, seats],
        }
        if self.has_history:
            rows["history"] = ordered_histories(states[:-1], seats.copy(), most_moves(record.rules))
        return rows, game

    def _deal_number(self, record: CheckedRecord) -> int:
        """By the first round's hands at any seats, since games of one deal may differ in their length."""
        digest = hashlib.blake2b(repr(sorted(record.deals[0].hands)).encode(), digest_size=12).digest()
        return self._deals.setdefault(digest, len(self._deals))


def _links(rows: Rows, first_row: int) -> Rows:
    following = np.full(len(rows["seat"]), NO_ROW)
    for seat in np.unique(rows["seat"]):
        own = np.flatnonzero(rows["seat"] == seat)
        following[own[:-1]] = own[1:]
    done = following == NO_ROW
    return {
        "step_reward": rows["return"] - np.where(done, 0, rows["return"][following]),
        "next_row": np.where(done, NO_ROW, first_row + following),
        "done": done,
    }


def with_length(histories: Bytes, moves: int) -> Bytes:
    """A batch of histories, padded or cut to this many rows each."""
    missing = max(moves - histories.shape[1], 0)
    return np.pad(histories[:, :moves], ((0, 0), (0, missing), (0, 0)), constant_values=-1)
