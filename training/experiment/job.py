"""One run of an experiment as a worker does it: train, then judge."""

import shutil
import threading
import traceback
import warnings
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, Field

from fantan.agents.neural.own_network import NeedsClass
from fantan.agents.neural.policy import PolicyAgent
from fantan.arena.entrants.fingerprints import require_unchanged
from fantan.support.errors import InputError, printable
from fantan.support.extras import TRAINING_MODULES, MissingExtra, require_extra
from fantan.support.paths import keeping_working_folder
from fantan.support.version import VERSION
from fantan.training.checkpoint import CHECKPOINT_FILE, read_checkpoint
from fantan.training.config import TrainConfig
from fantan.training.experiment.carrying import PackedConfig
from fantan.training.experiment.design import Game
from fantan.training.experiment.measures import judge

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
    logged: list[str] = []  # those of the log's columns that a user's loss or callback gave

    def last_logged(self) -> dict[str, float]:
        return {name: row[name] for name in self.logged for row in self.log if name in row}


@dataclass(frozen=True)
class Failure:
    cause: str
    details: str = ""  # the traceback


Outcome = RunResult | Failure


class _FirstUpdateDone(Exception):
    pass


@dataclass(frozen=True)
class Job:
    method: str
    packed: PackedConfig
    game: Game
    seed: int
    deals: int
    folder: Path
    is_remote: bool

    @property
    def title(self) -> str:
        return f"{printable(self.method)}, {self.game.name}, seed {self.seed}"

    def trial(self) -> Failure | None:
        """Make one update and keep nothing, to find what only training shows, such as a wrong shape."""
        return _guarded(self._trial)

    def run(self, watch: Callable[..., None] | None = None) -> Outcome:
        """`watch` is called after each update."""
        return _guarded(lambda: self._run(watch))

    def _trial(self) -> None:
        from fantan.training.run import train

        def stop(*_: object) -> None:
            raise _FirstUpdateDone

        with TemporaryDirectory(prefix="fantan-trial-") as scratch, suppress(_FirstUpdateDone):
            train(self.packed.config(self.seed, self.is_remote), scratch, watch=stop)

    def _run(self, watch: Callable[..., None] | None) -> RunResult:
        from fantan.training.run import train

        self._require_unchanged()
        config, folder = self.packed.config(self.seed, self.is_remote), self.folder
        resume = (folder / CHECKPOINT_FILE).exists()
        if not resume and folder.exists():  # killed before its first checkpoint
            shutil.rmtree(folder)
        agent = _trained_agent(train(config, folder, resume, watch), config)
        measures = judge(agent, config, self.game, self.deals, self.seed)
        self._require_unchanged()
        status = read_checkpoint(folder).status
        logged = status.logged if config.loss is None else [*status.logged, "extra_loss"]
        return RunResult(measures=measures, resumed=resume, log=status.log, logged=logged)

    def _require_unchanged(self) -> None:
        """On this machine a bot reads its files where they lie, and they may be edited meanwhile."""
        if not self.is_remote:
            for entrant in self.packed.entrants:
                require_unchanged(entrant)


def _trained_agent(policy: Path, config: TrainConfig) -> PolicyAgent:
    try:
        return PolicyAgent.load(policy)
    except NeedsClass:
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
