"""The part of a run that every worker does: playing, learning and keeping count of the budget."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from pkgutil import resolve_name
from statistics import fmean
from typing import Any

import cloudpickle
import numpy as np
import torch
from torch import nn

from fantan.agents.driver import driver_for
from fantan.agents.neural.network import prefixed, under
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.neural.tensor_file import Arrays
from fantan.support.errors import InputError
from fantan.training.algorithms.learner import Learner, Setup, crosses
from fantan.training.catalogue import ALGORITHMS
from fantan.training.changes import blamed, hook
from fantan.training.checkpoint import CHECKPOINT_FILE, RunStatus
from fantan.training.cuda import as_current, page_locked_rows
from fantan.training.generators import borrowed_generators, seed_generators
from fantan.training.job import Job
from fantan.training.logs import with_logged
from fantan.training.machine import checked_device, torch_defaults, torch_threads
from fantan.training.parts import change_in, enter_part, parts_in_use
from fantan.training.self_play.pool import Pool
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.start import first_actor
from fantan.training.stored import inputs_of
from fantan.training.workers import Workers


class Order(Enum):
    """What the leader has the other workers do next."""

    UPDATE = auto()
    SAVE = auto()
    END = auto()


@dataclass
class Update:
    """What `callback` gets after each update, on every worker."""

    steps: int
    progress: float  # the share of the budget that is spent
    network: nn.Module  # the very one that is learning
    log: dict[str, float]  # the update's statistics; what is put here gets a column in progress.csv
    agent: Callable[[], PolicyAgent]  # makes a copy of the policy as it is now
    worker: int
    is_stopped: bool = False

    def stop(self) -> None:
        """End the run after this update, with an evaluation and a checkpoint."""
        self.is_stopped = True


class Trainer:
    """Every worker must call `update` and `to_arrays` when the leader does."""

    def __init__(self, job: Job, workers: Workers, tables: SelfPlayTables, actor: nn.Module) -> None:
        config = self.config = job.config
        self.status = job.stored.status if job.stored else RunStatus()
        self.statistics: dict[str, float] = {}  # the latest of each
        self.is_stopped = False  # by the callback
        self._workers, self._tables = workers, tables
        self._callback = hook(config, "callback")
        device = checked_device(config.device, workers.rank)
        setup = Setup(config, tables, workers, device, actor, hook(config, "loss"))
        # Only the run's own is imported, since sb3-contrib and scipy cost time and memory.
        learner_class = resolve_name(f"fantan.training.algorithms.{ALGORITHMS[config.algorithm].learner}")
        self.learner: Learner = learner_class(setup)
        # The first copy also shows at once whether the network fits, and whether a file can hold it.
        self._pool = Pool(config.past_policies, self.learner.actor_copy(), self.learner.rival_temperature)
        after_opponents = slice(len(config.opponents), len(config.opponents))  # and before a learner's own
        tables.rivals.drivers[after_opponents] = map(driver_for, self._pool.members)
        if not (job.stored and self._restore(job.stored.arrays)):
            tables.reset()  # rules with nothing to learn are refused here

    @property
    def share_done(self) -> float:
        return max(0.0, self._share_spent - self.status.periods_due / self.learner.periods)

    @property
    def _share_spent(self) -> float:
        unit, amount = self.config.budget
        return min(1.0, float(getattr(self.status, unit)) / amount)

    @property
    def _periods_spent(self) -> int:
        return int(self._share_spent * self.learner.periods)

    def update(self) -> None:
        config, status, learner = self.config, self.status, self.learner
        learner.steps, learner.progress = status.steps, self.share_done
        self._tables.progress = learner.progress
        learner.notes.clear()
        learner.model.logged.clear()
        periods_before = self._periods_spent
        # Seeded from the step count, so that a resumed run needs no generator's state.
        rng = np.random.default_rng([config.seed, status.steps, self._workers.rank, 1])
        learner.rng = self._tables.rng = rng
        seed_generators(int(rng.integers(2**32)), learner.device)
        with self._on_the_clock():
            if config.past_seats:
                learner.meet(self._pool.drawn(rng).network)
            learner.improve()
            self._workers.copy_from_leader(learner.model)
        status.steps += learner.config.tables * learner.config.n_steps
        if status.periods_due or self._periods_spent > periods_before:
            with self._on_the_clock():
                learner.end_period()
            if learner.needs_every_period:
                status.periods_due += self._periods_spent - periods_before - 1
        if self._pool.members and crosses(learner.progress, self.share_done, self._pool.snapshots):
            self._pool.add(learner.actor_copy(), status.snapshots)
            status.snapshots += 1
        for noted in (learner.notes, learner.model.logged):
            self.statistics |= {name: fmean(map(float, values)) for name, values in noted.items()}
        status.logged = with_logged(status.logged, learner.model.logged)
        if self._callback is not None:
            self._call_back(self._callback)

    def agent(self) -> PolicyAgent:
        """The method's result so far, as it is judged and stored."""
        learner, must_mix = self.learner, self.config.measure == "nash_conv"
        return PolicyAgent(
            learner.network(), temperature=learner.rival_temperature if must_mix else learner.temperature
        )

    def _call_back(self, callback: Callable[[Update], Any]) -> None:
        actor, log = self.learner.model.actor, dict(self.statistics)
        update = Update(self.status.steps, self.share_done, actor, log, self.agent, self._workers.rank)
        with blamed("callback"):
            callback(update)
            numbers = {str(name): float(value) for name, value in update.log.items()}
        self.status.logged = with_logged(
            self.status.logged, (it for it in numbers if it not in self.statistics)
        )
        self.statistics = numbers
        self.is_stopped = not self._workers.everywhere(not update.is_stopped)

    @contextmanager
    def _on_the_clock(self) -> Iterator[None]:
        """Only learning counts against the budget, so evaluating more often does not change the result.

        The workers add up their CPU time, and go by the leader's clock.
        """
        wall, cpu = time.monotonic(), time.process_time()
        yield
        spent = np.array([0 if self._workers.rank else time.monotonic() - wall, time.process_time() - cpu])
        minutes, cpu_minutes = (self._workers.total(spent) / 60).tolist()
        self.status.minutes += minutes
        self.status.cpu_minutes += cpu_minutes

    def to_arrays(self) -> Arrays:
        games_dealt = np.zeros(self.config.tables)
        games_dealt[self._tables.numbers] = self._tables.games_dealt
        arrays = self.learner.to_arrays() | self._pool.to_arrays()
        arrays["games_dealt"] = self._workers.total(games_dealt).astype(np.int64)
        own = prefixed("tables.", self._tables.to_arrays())
        own |= prefixed("memory.", self.learner.memory_to_arrays())
        for rank, part in enumerate(self._workers.gathered(own)):
            arrays |= prefixed(self._prefix_of(rank), part)
        return arrays

    def _restore(self, arrays: Arrays) -> bool:
        """Returns whether the games in progress go on. They do if as many workers stored them."""
        self.learner.steps = self.status.steps
        own = under(self._prefix_of(self._workers.rank), arrays)
        try:
            self.learner.load_arrays(arrays)
            self._pool.load_arrays(arrays)
            games_dealt = arrays["games_dealt"].reshape(self.config.tables)
            self._tables.games_dealt[:] = games_dealt[self._tables.numbers]
            if own:
                self.learner.load_memory(under("memory.", own))
                self._tables.load_arrays(under("tables.", own))
        except (KeyError, ValueError, TypeError, RuntimeError):
            raise InputError(
                f"{CHECKPOINT_FILE} is damaged: its arrays do not fit its config; use a whole copy"
            ) from None
        return bool(own)

    def _prefix_of(self, rank: int) -> str:
        return f"worker_{rank}_of_{self._workers.size}."


@contextmanager
def set_up(job: Job, workers: Workers) -> Iterator[Trainer]:
    config = job.config
    workers.everywhere(True)  # no bot starts, and perhaps writes its log, until all have compared their files
    device = checked_device(config.device, workers.rank)
    threads = config.threads or (1 if workers.size > 1 else None)
    with torch_threads(threads), torch_defaults(), as_current(device):
        seed_generators(config.seed, device)
        actor = first_actor(config, job.start)
        reads, shaping = inputs_of(actor), hook(config, "shaping")
        tables = SelfPlayTables(
            config,
            *(name in reads or config.loss is not None for name in ("observation", "history")),
            history_rows=job.start.history_rows if job.start else 0,
            sees_scores=bool(job.start and job.start.settings.get("sees_scores")),
            shaping=None if shaping is None else blamed("shaping")(shaping),
            worker=workers.rank,
            workers=workers.size,
            threads=1 if device.type == "cpu" else torch.get_num_threads(),  # the cores are torch's there
        )
        if device.type == "cuda":
            tables.new_rows = page_locked_rows
        with closing(tables):
            yield Trainer(job, workers, tables, actor)


def hand_out(job: Job, workers: Workers) -> None:
    if workers.size == 1:
        return
    try:
        packed = cloudpickle.dumps(job)
    except Exception as error:
        raise InputError(
            f"the run cannot be sent to workers ({error}); name its parts as my.py:NAME"
        ) from error
    workers.broadcast(packed)


def follow(workers: Workers) -> None:
    """Take the job that the leader hands out, and do what the leader does until it is done."""
    job: Job = cloudpickle.loads(workers.broadcast(b""))
    with borrowed_generators(job.config.seed, checked_device(job.config.device, workers.rank)):
        for label, name in parts_in_use(job.config).items():
            is_loaded_here = isinstance(name, str) and label in job.parts  # objects came from the leader
            if is_loaded_here and (change := change_in(job.parts[label], enter_part(label, name))):
                raise InputError(f"{label} is not the leader's, and every worker needs the same: {change}")
        with set_up(job, workers) as trainer:
            while (order := workers.broadcast(Order.END)) is not Order.END:
                if order is Order.UPDATE:
                    trainer.update()
                else:
                    trainer.to_arrays()
