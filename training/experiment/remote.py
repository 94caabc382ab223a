"""Runs on a cluster. Its workers may share no disk with us, so each works on a copy of its run's folder."""

import time
from collections.abc import Generator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

from fantan.arena.execution.workers import Workers
from fantan.support.errors import InputError
from fantan.support.files import write_atomically
from fantan.training.checkpoint import CHECKPOINT_FILE
from fantan.training.experiment.job import Failure, Job, Outcome
from fantan.training.experiment.schedule import as_they_end

FETCH_SECONDS = 120

Files = Mapping[str, bytes]  # by their paths within a run's folder

_COPIES: dict[str, Path] = {}  # on a worker, those of the runs under way, by ticket


def run_on_cluster(jobs: Sequence[Job], workers: Workers) -> Generator[tuple[int, Outcome], None, None]:
    """The copies are fetched now and then, and also when this is stopped, which ends the runs."""
    tickets, fetched = {uuid4().hex: job for job in jobs}, time.monotonic()

    def fetch(ends_runs: bool) -> None:
        for ticket in tickets.keys() & set().union(*workers.on_each(_tickets_here)):
            for files in workers.on_each(partial(_files_so_far, ticket, ends_runs)):
                _write(tickets[ticket].folder, files)

    def fetch_if_due() -> None:
        nonlocal fetched
        if time.monotonic() - fetched > FETCH_SECONDS:
            fetch(ends_runs=False)
            fetched = time.monotonic()

    calls = [partial(_run_on_copy, job, ticket, _read(job.folder)) for ticket, job in tickets.items()]
    try:
        for index, answer in as_they_end(calls, workers, meanwhile=fetch_if_due):
            outcome, files = (answer, {}) if isinstance(answer, Failure) else answer
            _write(jobs[index].folder, files)
            yield index, outcome
    finally:
        with suppress(InputError):  # the scheduler is gone
            fetch(ends_runs=True)


def _run_on_copy(job: Job, ticket: str, files: Files) -> tuple[Outcome, Files]:
    def require_wanted(*_: object) -> None:
        if ticket not in _COPIES:
            raise InputError("the experiment was stopped")

    with TemporaryDirectory(prefix="fantan-run-") as scratch:
        _write(copy := Path(scratch, "run"), files)
        _COPIES[ticket] = copy
        outcome = replace(job, folder=copy).run(require_wanted)
        _COPIES.pop(ticket, None)
        return outcome, _read(copy)


def _tickets_here() -> list[str]:
    return list(_COPIES)


def _files_so_far(ticket: str, ends_run: bool) -> Files:
    files = _read(_COPIES[ticket]) if ticket in _COPIES else {}
    if ends_run:
        _COPIES.pop(ticket, None)
    return files


def _read(folder: Path) -> Files:
    """The checkpoint is read first and written last, so that it is never newer than the best policy."""
    paths = sorted(folder.rglob("[!.]*"), key=lambda path: path.name != CHECKPOINT_FILE)
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}


def _write(folder: Path, files: Files) -> None:
    for name in reversed(list(files)):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, files[name])
