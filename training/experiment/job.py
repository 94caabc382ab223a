"""One run of an experiment as a worker does it: train, then judge."""

import shutil
import signal
import threading
import traceback
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field

from fantan.agents.neural.policy import PolicyAgent
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.fingerprints import require_unchanged
from fantan.support.errors import InputError
from fantan.support.extras import TRAINING_MODULES, MissingExtra, require_extra
from fantan.support.paths import keeping_working_folder
from fantan.support.version import VERSION
from fantan.training.checkpoint import CHECKPOINT_FILE, read_checkpoint
from fantan.training.config import TrainConfig
from fantan.training.experiment.carrying import PackedConfig
from fantan.training.experiment.config import Game
from fantan.training.experiment.measures import NASH_CONV, judge, judge_exactly

T = TypeVar("T")

RESULT_FORMAT = 1

# A dask worker may have several threads, but torch's random numbers and the CPU clock are the process's.
_ONE_AT_A_TIME = threading.Lock()


class RunResult(BaseModel):
    """What is stored of a finished run."""

    model_config = ConfigDict(allow_inf_nan=False)

    format: int = RESULT_FORMAT
    fantan: str = VERSION
    measures: dict[str, float]
    resumed: bool  # from a checkpoint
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

    def run(self, stop_file: Path | None = None) -> Finished | Failure:
        """Once `stop_file` exists, it saves and raises KeyboardInterrupt."""
        return _guarded(self._run_elsewhere if self.is_remote else lambda: self._run_here(stop_file))

    def _trial(self) -> None:
        from fantan.training.run import train

        def stop(*_: object) -> None:
            raise _FirstUpdateDone

        with TemporaryDirectory(prefix="fantan-trial-") as scratch, suppress(_FirstUpdateDone):
            train(self.packed.config(self.seed, self.is_remote), scratch, watch=stop)

    def _run_here(self, stop_file: Path | None) -> Finished:
        def stop_if_asked(*_: object) -> None:
            if stop_file and stop_file.exists():
                signal.raise_signal(signal.SIGTERM)

        self._require_unchanged()
        result = self._run_in(self.folder, stop_if_asked)
        self._require_unchanged()
        return Finished(result)

    def _run_elsewhere(self) -> Finished:
        with TemporaryDirectory(prefix="fantan-run-") as scratch:
            result = self._run_in(Path(scratch))
            paths = (
                path for path in Path(scratch).rglob("*") if path.is_file() and path.name != CHECKPOINT_FILE
            )
            return Finished(
                result, {path.relative_to(scratch).as_posix(): path.read_bytes() for path in paths}
            )

    def _run_in(self, folder: Path, watch: Callable[..., None] | None = None) -> RunResult:
        from fantan.training.run import train

        config = self.packed.config(self.seed, self.is_remote)
        resume = (folder / CHECKPOINT_FILE).exists()
        if not resume and folder.exists():  # killed before its first checkpoint
            shutil.rmtree(folder)
        agent = _trained_agent(train(config, folder, resume, watch), config)
        measures = dict(judge(agent, config.yardstick, self.game, self.deals, self.seed))
        if config.measure == NASH_CONV.key:
            measures[NASH_CONV.key] = judge_exactly(agent, self.game)
        return RunResult(measures=measures, resumed=resume, log=read_checkpoint(folder).status.log)

    def _require_unchanged(self) -> None:
        """A bot reads its files where they lie, and they may be edited while the experiment goes on."""
        for part in self.packed.parts.values():
            if isinstance(part, Entrant):
                require_unchanged(part)


def _trained_agent(policy: Path, config: TrainConfig) -> PolicyAgent:
    try:
        return PolicyAgent.load(policy)
    except InputError:  # the file could not hold the network's steps, and needs its class
        return PolicyAgent.load(policy, network=config.network)


def _guarded(work: Callable[[], T]) -> T | Failure:
    """Users' code runs here, and whatever it raises must cost this run alone."""
    try:
        require_extra("train", *TRAINING_MODULES)
        with _ONE_AT_A_TIME, keeping_working_folder(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".* has no effect in this ")  # said once, as the file was read
            return work()
    except (Exception, SystemExit) as error:
        is_plain = isinstance(error, InputError | MissingExtra)
        return Failure(str(error) if is_plain else f"{type(error).__name__}: {error}", traceback.format_exc())
