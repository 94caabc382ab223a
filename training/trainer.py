"""The part of a run that every worker does: playing, learning and keeping count of the budget."""

import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch
from stable_baselines3.common.utils import set_random_seed
from torch import nn

from fantan.agents.driver import driver_for
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.neural.tensor_file import Arrays
from fantan.arena.execution.changes import Begun
from fantan.support.errors import InputError
from fantan.training.algorithms.dmc import Dmc
from fantan.training.algorithms.learner import Learner, Setup, crosses
from fantan.training.algorithms.mmd import Mmd
from fantan.training.algorithms.nfsp import Nfsp
from fantan.training.algorithms.ppo import Ppo
from fantan.training.algorithms.psro import Psro
from fantan.training.changes import blamed, check_unedited, entered_parts, hook
from fantan.training.checkpoint import Checkpoint, RunStatus
from fantan.training.config import TrainConfig
from fantan.training.machine import checked_device, pinned_rows, torch_threads
from fantan.training.self_play.pool import Pool
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.start import first_actor
from fantan.training.stored import inputs_of
from fantan.training.team import Team

LEARNERS: dict[str, type[Learner]] = {"ppo": Ppo, "mmd": Mmd, "dmc": Dmc, "nfsp": Nfsp, "psro": Psro}


class Job(NamedTuple):
    """All that a worker needs in order to join a run."""

    config: TrainConfig  # with the version of each built-in agent
    as_typed: TrainConfig  # as the run's files have it
    folder: Path  # as the user named it; only the leader opens it
    parts: dict[str, Begun]  # the agents and code that the config names, as the run began with them
    start: Network | None  # the network of `init`
    stored: Checkpoint | None


class DamagedCheckpoint(InputError):
    pass


@dataclass
class Update:
    """What `callback` gets after each update, on every worker."""

    steps: int
    progress: float  # the share of the budget that is spent
    network: nn.Module  # the very one that is learning
    log: dict[str, float]  # the update's statistics; what is put here gets a column in progress.csv
    agent: Callable[[], PolicyAgent]  # makes a copy of the policy as it is now
    worker: int
    _stops: list[bool] = field(default_factory=list, repr=False)

    def stop(self) -> None:
        """End the run after this update, with an evaluation and a checkpoint."""
        self._stops.append(True)


class Trainer:
    def __init__(self, job: Job, team: Team, tables: SelfPlayTables, actor: nn.Module) -> None:
        config = self.config = job.config
        self.status = job.stored.status if job.stored else RunStatus()
        self.statistics: dict[str, float] = {}  # the latest of each
        self.is_stopped = False  # by the callback
        self._team, self._tables = team, tables
        self._callback = hook(config, "callback")
        self._games_dealt = np.zeros(config.tables, np.int64)
        device = checked_device(config.device, team.worker)
        setup = Setup(config, tables, team, device, actor, hook(config, "loss"))
        learner = self.learner = LEARNERS[config.algorithm](setup)
        # The first copy also shows at once whether the network fits, and whether a file can hold it.
        pool_size = config.pool_size if config.past_play or config.past_seats else 0
        self._pool = Pool(pool_size, learner.actor_copy(), learner.rival_temperature)
        tables.rivals.drivers += map(driver_for, self._pool.members)
        if job.stored:
            self._restore(job.stored.arrays)
        learner.begin()  # rules with nothing to learn are refused here

    @property
    def share_done(self) -> float:
        unit, amount = self.config.budget
        return min(1.0, float(getattr(self.status, unit)) / amount)

    def goes_on(self, leader_wants_to: bool = True) -> bool:
        """All workers ask this together, before each update."""
        return self._team.everywhere(leader_wants_to and self.share_done < 1 and not self.is_stopped)

    def update(self) -> None:
        config, status, learner = self.config, self.status, self.learner
        learner.steps, learner.progress = status.steps, self.share_done
        self._tables.progress = learner.progress
        learner.notes.clear()
        with self._on_the_clock():
            # Seeded from the step count, so that a resumed run needs no generator's state.
            seeds = np.random.SeedSequence([config.seed, status.steps, self._team.worker])
            set_random_seed(int(seeds.generate_state(1)[0]))
            if config.past_seats:
                learner.meet(self._pool.drawn().network)
            learner.improve()
            self._team.adopt(list(learner.model.parameters()))
        status.steps += config.tables * config.n_steps
        if crosses(learner.progress, self.share_done, learner.periods):
            with self._on_the_clock():
                learner.end_period()
        if self._pool.members and crosses(learner.progress, self.share_done, self._pool.snapshots):
            self._pool.add(learner.actor_copy(), status.snapshots)
            status.snapshots += 1
        self.statistics |= {name: fmean(map(float, values)) for name, values in learner.notes.items()}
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
        update = Update(self.status.steps, self.share_done, actor, log, self.agent, self._team.worker)
        with blamed("callback"):
            callback(update)
            self.statistics = {str(name): float(value) for name, value in update.log.items()}
        self.is_stopped = not self._team.everywhere(not update._stops)

    @contextmanager
    def _on_the_clock(self) -> Iterator[None]:
        """Only learning counts against the budget, so evaluating more often does not change the result.

        The workers add up their CPU time and their deals, and go by the leader's clock.
        """
        wall, cpu = time.monotonic(), time.process_time()
        yield
        counts = np.zeros(self.config.tables + 2)
        counts[self._tables.numbers] = self._tables.games_dealt
        counts[-2:] = 0 if self._team.worker else time.monotonic() - wall, time.process_time() - cpu
        self._team.total(counts)
        self._games_dealt[:] = counts[:-2]
        self.status.minutes += float(counts[-2]) / 60
        self.status.cpu_minutes += float(counts[-1]) / 60

    def to_arrays(self) -> Arrays:
        self._games_dealt[self._tables.numbers] = self._tables.games_dealt
        return self.learner.to_arrays() | self._pool.to_arrays() | {"games_dealt": self._games_dealt}

    def _restore(self, arrays: Arrays) -> None:
        self.learner.steps = self.status.steps
        try:
            self.learner.load_arrays(arrays)
            self._pool.load_arrays(arrays)
            self._games_dealt[:] = arrays["games_dealt"]
        except (KeyError, ValueError, TypeError, RuntimeError):
            raise DamagedCheckpoint("its arrays do not fit its config") from None
        self._tables.games_dealt[:] = self._games_dealt[self._tables.numbers]


@contextmanager
def set_up(job: Job, team: Team) -> Iterator[Trainer]:
    config = job.config
    team.everywhere(True)  # no bot starts, and perhaps writes its log, until all have compared their files
    with torch_threads(config.threads or (1 if team.size > 1 else None)):
        set_random_seed(config.seed % 2**32)
        actor = first_actor(config, job.start)
        reads = inputs_of(actor)
        shaping, device = hook(config, "shaping"), checked_device(config.device, team.worker)
        tables = SelfPlayTables(
            config,
            *(name in reads or config.loss is not None for name in ("observation", "history")),
            history_rows=job.start.history_rows if job.start else 0,
            sees_scores=bool(job.start and job.start.settings.get("sees_scores")),
            shaping=None if shaping is None else blamed("shaping")(shaping),
            worker=team.worker,
            workers=team.size,
            threads=1 if device.type == "cpu" else torch.get_num_threads(),  # the cores are torch's there
        )
        if device.type == "cuda":
            tables.new_rows = pinned_rows
        with closing(tables):
            yield Trainer(job, team, tables, actor)


def follow(team: Team) -> None:
    """Work for the leader until it is done."""
    job: Job = team.job()
    entrants = entered_parts(job.config)
    named = {setting: job.parts[setting] for setting in entrants}  # objects came from the leader
    check_unedited(job.config, named, entrants, job.folder, "every worker needs the same files")
    with set_up(job, team) as trainer:
        while trainer.goes_on():
            trainer.update()
