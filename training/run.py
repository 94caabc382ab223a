"""A training run from start to finish, as its leader sees it: checks, evaluations, checkpoints and files."""

import math
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, chdir, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

from stable_baselines3.common.logger import TensorBoardOutputFormat

from fantan.agents.coverage import limit_of, require_within
from fantan.agents.loading import POLICY_FILE, built_in_name, full_name
from fantan.agents.neural.network import Network
from fantan.agents.neural.policy import PolicyAgent, save_network
from fantan.agents.versions import warn_of_older
from fantan.support.errors import InputError
from fantan.support.files import clear_partials, is_empty
from fantan.support.interrupts import deferred_interrupt
from fantan.support.locks import holding
from fantan.support.parsing import switch
from fantan.support.paths import pinned, staying, working_folder
from fantan.support.text import FilePath
from fantan.support.version import VERSION
from fantan.training.algorithms.learner import crosses
from fantan.training.changes import begun_parts, check_unedited, entered_parts, object_fingerprint
from fantan.training.checkpoint import (
    CHECKPOINT_FILE,
    Checkpoint,
    RunStatus,
    check_same_run,
    read_checkpoint,
    write_checkpoint,
)
from fantan.training.config import TrainConfig, as_training_config, shown, warn_of_idle_settings
from fantan.training.evaluation import check_measure, evaluate, merit
from fantan.training.logs import write_log
from fantan.training.start import check_kind, fitted_to, starting_network
from fantan.training.team import WorkerLost, joined, led_team, torchrun_place
from fantan.training.trainer import DamagedCheckpoint, Job, Trainer, follow, set_up
from fantan.training.versions import named_agents, with_versions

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
    update with the share done and the run's status. Ctrl-C writes a checkpoint, and raises KeyboardInterrupt.
    """
    config = as_training_config(config)
    if not follow_torchrun():
        with staying():
            _lead(config, out, switch(resume, "resume"), watch or (lambda share, status: None))
    return Path(out).expanduser() / POLICY_FILE


def follow_torchrun() -> bool:
    """If torchrun started this process and it is not the first, work for the first, and say so."""
    worker, size = torchrun_place() or (0, 1)
    if worker:
        with joined(worker, size) as team:
            follow(team)
    return worker > 0


def _lead(config: TrainConfig, out: FilePath, resume: bool, watch: Watcher) -> None:
    folder, as_typed, home = pinned(out), Path(out), working_folder()
    with ExitStack() as cleanup:
        if not resume:
            _require_unused(folder, as_typed)
        elif folder.is_dir():
            cleanup.enter_context(holding(folder))  # first, or another run could move on from what is read
        job = _checked_job(config, read_checkpoint(as_typed.expanduser()) if resume else None, as_typed)
        try:
            with led_team(_team_size(config)) as team:
                team.hand_out(job)
                with set_up(job, team) as trainer:  # what is wrong is refused before any file is made
                    check_measure(config, trainer.agent())
                    if not resume:
                        cleanup.enter_context(holding(folder))
                        _require_unused(folder, as_typed)  # another run may have come and gone meanwhile
                    _Run(job, trainer, folder, home, cleanup).go(watch)
        except DamagedCheckpoint as error:
            raise InputError(f"{as_typed / CHECKPOINT_FILE} is damaged: {error}; use a whole copy") from None
        except WorkerLost as error:
            if not (folder / CHECKPOINT_FILE).exists():
                raise
            raise WorkerLost(
                f"{error}. The last checkpoint in {as_typed} is whole; go on with --resume"
            ) from None


def _require_unused(folder: Path, as_typed: Path) -> None:
    if not is_empty(folder):
        raise InputError(f"{as_typed} already exists; choose another --out, or go on with --resume")


def _checked_job(config: TrainConfig, stored: Checkpoint | None, folder: Path) -> Job:
    start = stored.start if stored else starting_network(config)
    if start and not stored:  # a checkpoint's config has every setting, given or not
        check_kind(config, start)
    if start and config.init is not None:
        config = fitted_to(config, start)
    if stored:
        check_same_run(stored, config, folder)
    versions = stored.versions if stored else {}
    warn_of_older([*named_agents(config).values(), config.init], versions)
    warn_of_idle_settings(config)
    entrants = entered_parts(config, versions)
    for setting, agent in named_agents(config).items():
        limit = entrants[setting].limit if setting in entrants else limit_of(agent)
        for rules, _ in config.weighted_rules():
            require_within(limit, rules, shown(agent))
    parts = begun_parts(config, entrants)
    if stored:
        remedy = f"put it back, or start a new run with --init {folder / LAST_POLICY_FILE}"
        check_unedited(config, stored.parts, entrants, folder, remedy)
        parts |= stored.parts
    elif start:
        parts["init"] = {"fingerprint": _init_fingerprint(shown(config.init).strip(), start)}
    return Job(with_versions(config, versions), config, folder, parts, start, stored)


def _init_fingerprint(name: str, start: Network) -> str | None:
    return full_name(name) if built_in_name(name) else object_fingerprint(PolicyAgent(start))


def _team_size(config: TrainConfig) -> int:
    size = (torchrun_place() or (0, config.workers))[1]
    if config.workers not in (1, size):
        raise InputError(f"torchrun has started {size} processes, so workers cannot be {config.workers}")
    if size > min(config.tables, config.batch_size // 4):
        raise InputError(f"{size} workers need at least tables = {size} and batch_size = {4 * size}")
    return size


class _Run:
    def __init__(
        self, job: Job, trainer: Trainer, folder: Path, home: Path | None, cleanup: ExitStack
    ) -> None:
        self._job, self._trainer, self._cleanup = job, trainer, cleanup
        self._folder, self._home = folder, home

    def go(self, watch: Watcher) -> None:
        config, trainer = self._job.config, self._trainer
        for folder in (self._folder, self._folder / SNAPSHOT_FOLDER):
            clear_partials(folder)
        # A new run writes nothing until one update has gone well, so a slip leaves no folder in the way.
        saved = self._save() if self._job.stored else -math.inf
        with deferred_interrupt() as interrupted:
            while trainer.goes_on(not interrupted.is_set()):
                before = trainer.share_done
                trainer.update()
                is_due = trainer.is_stopped or crosses(before, trainer.share_done, config.evaluations)
                if is_due:
                    self._evaluate()
                if is_due or time.monotonic() - saved >= config.checkpoint_seconds:
                    saved = self._save()
                watch(trainer.share_done, trainer.status)
            if interrupted.is_set():
                self._save()
                raise KeyboardInterrupt

    def _evaluate(self) -> None:
        config, status, agent = self._job.config, self._trainer.status, self._trainer.agent()
        row = {"steps": status.steps, "minutes": status.minutes, "cpu_minutes": status.cpu_minutes}
        # The field may be named by a path, and a bot may have changed the working folder.
        with chdir(self._home) if self._home and self._home != working_folder() else nullcontext():
            row |= evaluate(agent, config)
        row |= {name: value for name, value in self._trainer.statistics.items() if name not in row}
        status.log.append({name: value if math.isfinite(value) else 0.0 for name, value in row.items()})

        files = [self._folder / LAST_POLICY_FILE]
        if status.best is None or merit(row, config) >= status.best:
            status.best = merit(row, config)
            files.append(self._folder / POLICY_FILE)
        if config.keep_snapshots:
            files.append(self._folder / SNAPSHOT_FOLDER / f"{status.steps}.safetensors")
            files[-1].parent.mkdir(exist_ok=True)
        about = {"fantan": VERSION, "steps": status.steps, "config": self._job.as_typed.identity()}
        about["fingerprints"] = {setting: part["fingerprint"] for setting, part in self._job.parts.items()}
        for file in files:
            save_network(agent.network, file, about, temperature=agent.temperature)
        write_log(self._folder, status.log)
        self._board.write(row, dict.fromkeys(row, ()), status.steps)

    @cached_property
    def _board(self) -> TensorBoardOutputFormat:
        board = TensorBoardOutputFormat(str(self._folder / "tensorboard"))
        self._cleanup.callback(board.close)
        return board

    def _save(self) -> float:
        """Write the checkpoint, and return the time."""
        job, trainer = self._job, self._trainer
        checkpoint = Checkpoint(job.as_typed, trainer.status, trainer.to_arrays(), job.parts, job.start)
        write_checkpoint(self._folder, checkpoint)
        return time.monotonic()
