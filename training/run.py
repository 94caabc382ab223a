"""A training run from start to finish, as its leader sees it: checks, evaluations, checkpoints and files."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from fantan.agents.loading import POLICY_FILE
from fantan.agents.neural.policy import PolicyAgent, save_network
from fantan.support.errors import InputError
from fantan.support.files import clear_partials
from fantan.support.interrupts import deferred_interrupt
from fantan.support.parsing import switch
from fantan.support.paths import absolute_path, keeping_working_folder
from fantan.support.resuming import Place
from fantan.support.text import FilePath
from fantan.support.version import VERSION
from fantan.training.algorithms.learner import crosses
from fantan.training.checkpoint import (
    CHECKPOINT_FILE,
    Checkpoint,
    RunStatus,
    read_checkpoint,
    write_checkpoint,
)
from fantan.training.config import TrainConfig, as_training_config
from fantan.training.evaluation import check_measure, evaluate, merit
from fantan.training.generators import borrowed_generators
from fantan.training.job import Job, new_job, resumed_job
from fantan.training.launch import started_workers, torchrun_place, torchrun_workers
from fantan.training.logs import write_log
from fantan.training.machine import checked_device
from fantan.training.trainer import Order, Trainer, follow, hand_out, set_up
from fantan.training.workers import WorkerLost, Workers

LAST_POLICY_FILE = "last.safetensors"
SNAPSHOT_FOLDER = "snapshots"

Watcher = Callable[[float, RunStatus], None]


def train(
    config: TrainConfig | FilePath | Mapping[str, Any],
    out: FilePath,
    resume: bool = False,
    watch: Watcher | None = None,
) -> Path:
    """Train into the folder `out`, and return the path of the best policy.

    `config` may also be a preset, a TOML file, or the same keys in a mapping. `watch` is called after each
    update with the share done and the run's status. Ctrl-C and SIGTERM save, and raise KeyboardInterrupt.
    """
    config = as_training_config(config)
    size = _worker_count(config)
    config = config.for_workers(size)
    if not follow_torchrun():
        with keeping_working_folder():
            _lead(config, size, out, switch(resume, "resume"), watch or (lambda share, status: None))
    return Path(out).expanduser() / POLICY_FILE


def follow_torchrun() -> bool:
    """If torchrun started this process and it is not the first, work for the first, and say so."""
    rank, size = torchrun_place() or (0, 1)
    if rank:
        with torchrun_workers(rank, size) as workers, deferred_interrupt() as interrupted:
            follow(workers)
            if interrupted.is_set():
                raise KeyboardInterrupt
    return rank > 0


def _lead(config: TrainConfig, size: int, out: FilePath, resume: bool, watch: Watcher) -> None:
    folder, as_typed = absolute_path(out), Path(out).expanduser()
    place = Place("training run", as_typed, as_typed / CHECKPOINT_FILE)
    with ExitStack() as cleanup:
        # torchrun's others are waiting already, and must learn of a refusal too.
        workers = cleanup.enter_context(torchrun_workers(0, size)) if torchrun_place() else None
        cleanup.enter_context(borrowed_generators(config.seed, checked_device(config.device)))
        is_resumed = cleanup.enter_context(place.claimed(resume))
        job = resumed_job(config, read_checkpoint(as_typed), place) if is_resumed else new_job(config)
        try:
            with nullcontext(workers) if workers else started_workers(size, follow) as workers:
                hand_out(job, workers)
                with set_up(job, workers) as trainer:
                    check_measure(config, trainer.agent())
                    _Run(job, trainer, workers, folder, cleanup).go(watch)
        except WorkerLost as error:
            if not (folder / CHECKPOINT_FILE).exists():
                raise
            raise WorkerLost(
                f"{error}. The last checkpoint in {as_typed} is whole; go on with --resume"
            ) from None


def _worker_count(config: TrainConfig) -> int:
    size = (torchrun_place() or (0, config.workers))[1]
    if config.workers not in (1, size):
        raise InputError(f"torchrun has started {size} processes, so workers cannot be {config.workers}")
    if size > min(config.tables, config.batch_size // 4):
        raise InputError(f"{size} workers need at least tables = {size} and batch_size = {4 * size}")
    return size


class _Run:
    def __init__(
        self, job: Job, trainer: Trainer, workers: Workers, folder: Path, cleanup: ExitStack
    ) -> None:
        self._job, self._trainer, self._workers, self._cleanup = job, trainer, workers, cleanup
        self._folder = folder
        self._saved_time, self._saved_steps = -math.inf, -1

    def go(self, watch: Watcher) -> None:
        config, trainer = self._job.config, self._trainer
        for folder in (self._folder, self._folder / SNAPSHOT_FOLDER):
            clear_partials(folder)
        with deferred_interrupt() as interrupted:
            if self._job.stored:  # a new run waits until one update has gone well, so a slip leaves no files
                self._save()
            while trainer.share_done < 1 and not trainer.is_stopped and not interrupted.is_set():
                before = trainer.share_done
                self._workers.broadcast(Order.UPDATE)
                trainer.update()
                if trainer.is_stopped or crosses(before, trainer.share_done, config.evaluations):
                    self._evaluate()
                    self._save()
                if interrupted.is_set() or time.monotonic() - self._saved_time >= config.checkpoint_seconds:
                    self._save()
                watch(trainer.share_done, trainer.status)
            self._save()
            self._workers.broadcast(Order.END)
            if interrupted.is_set():
                raise KeyboardInterrupt

    def _evaluate(self) -> None:
        config, status, agent = self._job.config, self._trainer.status, self._trainer.agent()
        row = {"steps": status.steps, "minutes": status.minutes, "cpu_minutes": status.cpu_minutes}
        row |= evaluate(agent, self._job.field, config)
        row |= {
            name: value
            for name, value in self._trainer.statistics.items()
            if name not in row and math.isfinite(value)
        }
        status.log.append(row)

        if status.best is None or merit(row, config) >= status.best:
            status.best = merit(row, config)
            self._write_policy(agent, POLICY_FILE)
        if config.keep_snapshots:
            (self._folder / SNAPSHOT_FOLDER).mkdir(exist_ok=True)
            self._write_policy(agent, f"{SNAPSHOT_FOLDER}/{status.steps}.safetensors")
        write_log(self._folder, status.log)
        for name, value in row.items():
            self._board.add_scalar(name, value, status.steps)
        self._board.flush()

    @cached_property
    def _board(self) -> Any:
        from torch.utils.tensorboard import SummaryWriter

        return self._cleanup.enter_context(SummaryWriter(str(self._folder / "tensorboard")))

    def _save(self) -> None:
        """The checkpoint and the latest policy, which until the first evaluation is also the best."""
        job, trainer = self._job, self._trainer
        if self._saved_steps == trainer.status.steps:
            return
        self._workers.broadcast(Order.SAVE)
        arrays, parts = trainer.to_arrays(), job.parts_to_store()
        write_checkpoint(self._folder, Checkpoint(job.as_typed, trainer.status, arrays, parts, job.start))
        agent = trainer.agent()
        self._write_policy(agent, LAST_POLICY_FILE)
        if trainer.status.best is None:
            self._write_policy(agent, POLICY_FILE)
        self._saved_time, self._saved_steps = time.monotonic(), trainer.status.steps

    def _write_policy(self, agent: PolicyAgent, name: str) -> None:
        job = self._job
        about = {"fantan": VERSION, "steps": self._trainer.status.steps, "config": job.as_typed.identity()}
        about["fingerprints"] = {setting: part["fingerprint"] for setting, part in job.parts.items()}
        save_network(agent.network, self._folder / name, about, temperature=agent.temperature)
