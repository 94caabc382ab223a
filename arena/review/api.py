"""`fantan.review`: the seats of recorded games are handed to workers, and their verdicts added up."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from fantan.agents.loading import AgentLike, full_name
from fantan.agents.search.judge import Judge, strongest_judge
from fantan.arena.entrants.entrant import Entrant, enter
from fantan.arena.entrants.sources import Given
from fantan.arena.execution.running import Running, open_workers
from fantan.arena.execution.workers import Workers
from fantan.arena.reports.html import as_html
from fantan.arena.reports.json import json_text, plain, versions
from fantan.arena.reports.terminal import as_text
from fantan.arena.review.choices import judged_choices
from fantan.arena.review.findings import Findings, Judging
from fantan.arena.review.games import ChosenGame, Games, Records
from fantan.arena.review.report import SHOWN_MISTAKES, review_report
from fantan.arena.review.tally import Judged, Tally
from fantan.engine.cards import Seat
from fantan.engine.records import CheckedRecord
from fantan.engine.rng import checked_seed
from fantan.engine.rules import Rules
from fantan.support.errors import InputError
from fantan.support.interrupts import deferred_interrupt
from fantan.support.outputs import save_output
from fantan.support.paths import keeping_working_folder
from fantan.support.text import FilePath

FORMAT = 1


@dataclass(frozen=True)
class Review(Findings):
    """The figures of a review, with a method for each report."""

    inputs: tuple[Path, ...] = field(default=(), repr=False, compare=False)  # which no report may replace

    def to_dict(self) -> dict[str, Any]:
        """As `--json` writes it."""
        judges = [
            {"game": it.rules.game, "players": it.rules.players, "rules": it.rules.options} | plain(it)
            for it in self.judges
        ]
        terms = {
            "games": self.games,
            "unfinished": self.unfinished,
            "complete": self.complete,
            "seed": self.seed,
        }
        figures = {"agents": plain(self.agents), "worst": plain(self.worst)}
        return {"format": FORMAT, **terms, "judges": judges, "versions": versions(), **figures}

    def save_json(self, path: FilePath) -> None:
        save_output(path, json_text(self.to_dict()), self.inputs)

    def save_html(self, path: FilePath, worst: int = SHOWN_MISTAKES) -> None:
        save_output(path, as_html(review_report(self, worst)), self.inputs)

    def __str__(self) -> str:
        return as_text(review_report(self))


def review(
    records: Records,
    by: AgentLike | None = None,
    *,
    agent: str | None = None,
    seat: int | None = None,
    number: int | None = None,
    worlds: int | None = None,
    seed: int | None = 0,
    workers: int = 1,
    progress: Callable[[int, int | None], None] | None = None,
    on_stop: Callable[[Review], None] | None = None,
) -> Review:
    """Estimate what each choice cost, in a file of records, one record, or any number of them.

    Args:
        by: the judge, which may be any agent. By default, the strongest for each game's rules.
        agent, seat, number: review only the seats with this name, this seat, or this game (from 1).
        worlds: the deals on which a move's cost is measured. The default suits the judge's speed.
        progress: is called with the seats done, and all of them; None if the games can be read only once.
        on_stop: is called with the review so far, if Ctrl-C or an error ends it after the first seat.
    """
    running, games = Running(workers, progress=progress), Games(records, agent, seat, number)
    total, report = games.count_seats(), progress or (lambda done, total: None)
    maker = _JudgeMaker(None if by is None else enter(by), worlds, checked_seed(seed))
    entrants = [maker.entrant] if maker.entrant else []
    inputs = (*filter(None, [games.path]), *(path for entrant in entrants for path in entrant.inputs))
    seats = _Seats(maker)

    def result(complete: bool) -> Review:
        tally = seats.tally
        judges = tuple(replace(seats.judges[rules], games=count) for rules, count in tally.games.items())
        counts = tally.games.total(), tally.unfinished, complete
        return Review(*counts, maker.seed, judges, tally.agents(), tally.worst(), inputs)

    try:
        with open_workers(running, entrants) as pool:
            report(0, total)
            for done, _ in enumerate(seats.judge(games, pool), 1):
                report(done, total)
    except BaseException:
        seats.add_finished()
        if on_stop and seats.tally.games:
            on_stop(result(complete=False))
        raise
    return result(complete=True)


@dataclass(frozen=True)
class _JudgeMaker:
    """All that a worker needs to make the judge."""

    entrant: Entrant | None
    worlds: int | None
    seed: int

    def judging(self, rules: Rules) -> Judging:
        with self._judge(rules) as judge:
            name = self.entrant.name if self.entrant else strongest_judge(rules)
            fingerprint = self.entrant.fingerprint if self.entrant else full_name(name)
            return Judging(rules, name, judge.is_exact, judge.worlds, 0, fingerprint)

    def judge_seat(self, record: CheckedRecord, seat: Seat) -> Judged:
        with self._judge(record.rules) as judge:
            return list(judged_choices(record, judge, [seat]))

    @contextmanager
    def _judge(self, rules: Rules) -> Iterator[Judge]:
        by = None
        if entrant := self.entrant:
            by = entrant.source.agent if isinstance(entrant.source, Given) else entrant.loadable_name()
        with keeping_working_folder(), closing(Judge(rules, by, self.worlds, self.seed)) as judge:
            yield judge


class _Seats:
    """The seats under review. They are added up in the games' order, whichever worker finishes first."""

    def __init__(self, maker: _JudgeMaker) -> None:
        self.tally, self._maker = Tally(), maker
        self.judges: dict[Rules, Judging] = {}
        self._waiting: deque[tuple[ChosenGame, Seat, Future[Judged]]] = deque()

    def judge(self, games: Games, workers: Workers) -> Iterator[None]:
        """Yields after each seat. Only a few games are held at any time."""
        for game in games:
            if (rules := game.record.rules) not in self.judges:
                self.judges[rules] = self._maker.judging(rules)
            for seat in game.seats:
                job = partial(self._maker.judge_seat, game.record, seat)
                self._waiting.append((game, seat, workers.call(job)))
                while len(self._waiting) >= workers.room():
                    self._add_oldest()
                    yield
        while self._waiting:
            self._add_oldest()
            yield

    def add_finished(self) -> None:
        """After a stop, those that were done but waited for an earlier one."""
        for game, seat, future in self._waiting:
            if future.done() and not future.cancelled() and not future.exception():
                self.tally.add(game, seat, future.result())

    def _add_oldest(self) -> None:
        game, seat, future = self._waiting[0]
        try:
            judged = future.result()
        except BrokenExecutor:
            raise InputError(
                f"a worker died over game {game.number}; in a script, start workers under "
                'if __name__ == "__main__"'
            ) from None
        with deferred_interrupt() as interrupted:  # so that no seat counts in part, or twice
            self.tally.add(game, seat, judged)
            self._waiting.popleft()
        if interrupted.is_set():
            raise KeyboardInterrupt
