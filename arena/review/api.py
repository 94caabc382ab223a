"""`fantan.review`: the seats of recorded games are handed to workers, and their verdicts added up."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from fantan.agents.loading import AgentLike, full_name
from fantan.agents.outside.command import MOVE_TIME, START_TIME
from fantan.agents.search.judge import Judge, strongest_judge
from fantan.arena.entrants.entrant import Entrant, Venue, enter
from fantan.arena.execution.running import Running, open_workers
from fantan.arena.execution.workers import Workers
from fantan.arena.reports.json import json_text, plain, versions
from fantan.arena.reports.tables import plain_text
from fantan.arena.review.choices import judged_choices
from fantan.arena.review.findings import Findings, Judging
from fantan.arena.review.games import ChosenGame, Games, Records
from fantan.arena.review.html import review_page
from fantan.arena.review.tally import Judged, Tally
from fantan.arena.review.terminal import print_review
from fantan.arena.review.wording import SHOWN_MISTAKES
from fantan.engine.cards import Seat
from fantan.engine.records import CheckedRecord
from fantan.engine.rng import checked_seed
from fantan.engine.rules import Rules
from fantan.support.errors import InputError
from fantan.support.outputs import save_output
from fantan.support.paths import staying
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
        terms = {"games": self.games, "unfinished": self.unfinished, "seed": self.seed, "judges": judges}
        figures = {"agents": plain(self.agents), "worst": plain(self.worst)}
        return {"format": FORMAT, **terms, "versions": versions(), **figures}

    def save_json(self, path: FilePath) -> None:
        save_output(path, json_text(self.to_dict()), self.inputs)

    def save_html(self, path: FilePath, worst: int = SHOWN_MISTAKES) -> None:
        save_output(path, review_page(self, worst), self.inputs)

    def __str__(self) -> str:
        return plain_text(lambda console: print_review(console, self, SHOWN_MISTAKES))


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
) -> Review:
    """Estimate what each choice cost, in a file of records, one record, or any number of them.

    Args:
        by: the judge, which may be any agent. By default, the strongest for each game's rules.
        agent, seat, number: review only the seats with this name, this seat, or this game (from 1).
        worlds: the deals on which a move's cost is measured. The default suits the judge's speed.
        progress: is called with the seats done, and all of them; None if the games can be read only once.
    """
    running, games = Running(workers, progress=progress), Games(records, agent, seat, number)
    total, report = games.count_seats(), progress or (lambda done, total: None)
    bench = _Bench(None if by is None else enter(by), by, worlds, checked_seed(seed))
    entrants = [bench.entrant] if bench.entrant else []
    tally, played, unfinished = Tally(), Counter[Rules](), 0
    judges: dict[Rules, Judging] = {}

    def announced() -> Iterator[ChosenGame]:
        nonlocal unfinished
        for game in games:
            rules = game.record.rules
            if rules not in judges:
                judges[rules] = bench.judging(rules)
            played[rules] += 1
            unfinished += not game.is_over
            yield game

    with open_workers(running, entrants) as pool:
        report(0, total)
        for done, (game, mover, judged) in enumerate(_judged_seats(announced(), bench, pool), 1):
            tally.add(game.number, game.record, mover, judged)
            report(done, total)
    inputs = (*filter(None, [games.path]), *(path for entrant in entrants for path in entrant.inputs))
    counted = tuple(replace(judging, games=played[rules]) for rules, judging in judges.items())
    return Review(played.total(), unfinished, bench.seed, counted, tally.agents(), tally.worst(), inputs)


@dataclass(frozen=True)
class _Bench:
    """All that a worker needs to make the judge."""

    entrant: Entrant | None
    given: AgentLike | None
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
        by = self.given
        if self.entrant and isinstance(by, str | PathLike):
            by = self.entrant.name_at(Venue(MOVE_TIME, START_TIME))
        with staying(), closing(Judge(rules, by, self.worlds, self.seed)) as judge:
            yield judge


def _judged_seats(
    games: Iterable[ChosenGame], bench: _Bench, workers: Workers
) -> Iterator[tuple[ChosenGame, Seat, Judged]]:
    """In the order of the games, whoever finishes first. Only a few games are held at any time."""
    waiting: deque[tuple[ChosenGame, Seat, Future[Judged]]] = deque()

    def oldest() -> tuple[ChosenGame, Seat, Judged]:
        game, seat, future = waiting.popleft()
        try:
            return game, seat, future.result()
        except BrokenExecutor:
            raise InputError(
                f"a worker died over game {game.number}; in a script, start workers under "
                'if __name__ == "__main__"'
            ) from None

    for game in games:
        for seat in game.seats:
            waiting.append((game, seat, workers.call(partial(bench.judge_seat, game.record, seat))))
            while len(waiting) >= workers.room():
                yield oldest()
    while waiting:
        yield oldest()
