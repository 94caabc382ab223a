"""One run of an experiment as a worker does it: train, then judge."""

import shutil
import threading
import traceback
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import BaseModel, ConfigDict, Field

from fantan.agents.neural.policy import PolicyAgent
from fantan.arena.execution.workers import T
from fantan.support.errors import InputError
from fantan.support.extras import TRAINING_MODULES, MissingExtra, require_extra
from fantan.support.paths import staying
from fantan.support.version import VERSION
from fantan.training.checkpoint import CHECKPOINT_FILE, read_checkpoint
from fantan.training.config import TrainConfig
from fantan.training.experiment.carrying import PackedConfig
from fantan.training.experiment.config import Game
from fantan.training.experiment.measures import NASH_CONV, judge, judge_exactly
from fantan.training.versions import AGENT_SETTINGS

RESULT_FORMAT = 1

# A dask worker may have several threads, but torch's random numbers and the CPU clock are the process's.
_ONE_AT_A_TIME = threading.Lock()


class RunResult(BaseModel):
    """What is stored of a finished run."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: int = RESULT_FORMAT
    fantan: str = VERSION
    measures: dict[str, float]
    resumed: bool  # from a checkpoint, so the same seed may not give the same weights again
    log: list[dict[str, float]] = Field(min_length=1)  # as in progress.csv; the last row is the run's end


@dataclass(frozen=True)
class Failure:
    cause: str
    details: str = ""  # the traceback


@dataclass(frozen=True)
class Finished:
    result: RunResult
    files: Mapping[str, bytes] = field(default_factory=dict)  # the run's folder, from a worker of a cluster


class _FirstUpdateDone(Exception):
    pass


@dataclass(frozen=True)
class Job:
    packed: PackedConfig
    game: Game
    seed: int
    deals: int
    folder: Path
    is_remote: bool  # then the worker may share no disk with `folder`

    def trial(self) -> Failure | None:
        """Make one update and keep nothing, to find what only training shows, such as a wrong shape."""
        return _guarded(self._trial)

    def run(self) -> Finished | Failure:
        return _guarded(
            self._run_elsewhere if self.is_remote else lambda: Finished(self._run_in(self.folder))
        )

    def _trial(self) -> None:
        from fantan.training.run import train

        def stop(*_: object) -> None:
            raise _FirstUpdateDone

        with TemporaryDirectory(prefix="fantan-trial-") as scratch, suppress(_FirstUpdateDone):
            train(self.packed.config(self.seed, self.is_remote), scratch, watch=stop)

    def _run_elsewhere(self) -> Finished:
        with TemporaryDirectory(prefix="fantan-run-") as scratch:
            result = self._run_in(Path(scratch))
            paths = (
                path for path in Path(scratch).rglob("*") if path.is_file() and path.name != CHECKPOINT_FILE
            )
            return Finished(
                result, {path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths}
            )

    def _run_in(self, folder: Path) -> RunResult:
        from fantan.training.run import train

        config = self.packed.config(self.seed, self.is_remote)
        resume = _can_resume(config, folder)
        if not resume and folder.exists():
            shutil.rmtree(folder)
        agent = _trained_agent(train(config, folder, resume), config)
        measures = dict(judge(agent, config.yardstick, self.game, self.deals, self.seed))
        if config.measure == NASH_CONV.key:
            measures[NASH_CONV.key] = judge_exactly(agent, self.game)
        return RunResult(measures=measures, resumed=resume, log=read_checkpoint(folder).status.log)


def _can_resume(config: TrainConfig, folder: Path) -> bool:
    """False also if the run knew its agents by other paths, which the trainer would take for a change."""
    if not (folder / CHECKPOINT_FILE).exists():
        return False
    return read_checkpoint(folder).same_agents(config) == set(AGENT_SETTINGS)


def _trained_agent(policy: Path, config: TrainConfig) -> PolicyAgent:
    try:
        return PolicyAgent.load(policy)
    except InputError:  # the file could not hold the network's steps, and needs its class
        return PolicyAgent.load(policy, network=config.network)


def _guarded(work: Callable[[], T]) -> T | Failure:
    """Users' code runs here, and whatever it raises must cost this run alone."""
    try:
        require_extra("train", *TRAINING_MODULES)
        with _ONE_AT_A_TIME, staying(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* has no effect in this ")  # said once, as the file was read
            return work()
    except (Exception, SystemExit) as error:
        is_plain = isinstance(error, InputError | MissingExtra)
        return Failure(str(error) if is_plain else f"{type(error).__name__}: {error}", traceback.format_exc())
