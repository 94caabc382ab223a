"""A job that kills its worker is told from those that die with it."""

from concurrent.futures import BrokenExecutor, Future
from threading import Event

import pytest

from fantan.arena.execution.workers import BLOCKS_AHEAD
from fantan.training.experiment import schedule
from fantan.training.experiment.job import Failure


class FragilePool:
    """Three workers. The job "killer" ends all that are under way, as in a pool of processes."""

    is_remote = False

    def __init__(self):
        self.under_way = {}

    def room(self):
        return 3 * BLOCKS_AHEAD

    def call(self, job):
        self.under_way[future := Future()] = job
        assert len(self.under_way) <= 3
        return future

    def end_all(self):
        for future, job in self.under_way.items():
            if "killer" in self.under_way.values():
                future.set_exception(BrokenExecutor())
            else:
                future.set_result(job)
        self.under_way = {}


def test_only_the_job_that_kills_its_worker_fails(monkeypatch):
    pool, wait = FragilePool(), schedule.wait
    monkeypatch.setattr(schedule, "wait", lambda *arguments: pool.end_all() or wait(*arguments))
    jobs = ["a", "killer", "b", "c", "d", "e", "f"]
    outcomes = [outcome for _, outcome in sorted(schedule.as_they_end(jobs, pool))]
    assert isinstance(outcomes.pop(1), Failure) and outcomes == list("abcdef")


def test_an_interrupt_reaches_the_running_jobs_and_keeps_what_they_finish(monkeypatch, tmp_path):
    pool, stop, wait = FragilePool(), schedule.Stop(Event(), tmp_path / "stop"), schedule.wait

    def waiting(futures, *_):
        stop.asked.set()
        if stop.file.exists():
            first, *others = futures
            first.set_result("a")
            for future in others:
                future.set_exception(KeyboardInterrupt())
        return wait(futures, 0)

    monkeypatch.setattr(schedule, "wait", waiting)
    outcomes = schedule.as_they_end(list("abcde"), pool, stop)
    assert next(outcomes) == (0, "a")
    with pytest.raises(KeyboardInterrupt):
        next(outcomes)
    assert len(pool.under_way) == 3
