"""An experiment's folder: its plan, and for each run a folder and a result that is written once."""

import hashlib
import json
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel

from fantan.agents.versions import Versions, begun_versions, warn_of_older
from fantan.arena.execution.changes import MOVE_THE_LOG
from fantan.configs.reading import check_config
from fantan.support.errors import InputError, quoted
from fantan.support.files import is_empty, write_atomically, write_or_warn
from fantan.support.outputs import EXPERIMENT_PLAN
from fantan.support.parsing import check_format
from fantan.training.config import BUDGETS, TrainConfig
from fantan.training.experiment.config import Setup
from fantan.training.experiment.job import RESULT_FORMAT, Failure, Finished, RunResult
from fantan.training.versions import AGENT_SETTINGS

PLAN_FORMAT = 1
RUNS_FOLDER = "runs"
_LARGEST_FILE = 64 << 20
_RESULT, _FAILURE = ".json", ".error.txt"

_IF_A_LOG = f". Do a bot's arguments name a new file? {MOVE_THE_LOG}"

M = TypeVar("M", bound=BaseModel)


class StoredPlan(BaseModel):
    """All that the stored results depend on, their seeds aside."""

    format: int = PLAN_FORMAT
    deals: int
    field: str  # its fingerprint
    games: dict[str, dict[str, dict[str, Any]]]  # by game and method, the identity of its config


def run_path(game: str, method: str, seed: int | str) -> str:
    """Of a run's folder, within the experiment's."""
    return f"{RUNS_FOLDER}/{_file_name(game)}/{_file_name(method)}-{seed}"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def run_folder(self, game: str, method: str, seed: int | str) -> Path:
        return self.folder / run_path(game, method, seed)

    def kept_versions(self, setups: Sequence[Setup]) -> Versions:
        """What the plain names stood for when the experiment began. Added methods and games get the same."""
        if not (self.folder / EXPERIMENT_PLAN).exists():
            return {}
        plan = self._plan()
        known = {name: it for methods in plan.games.values() for name, it in methods.items()}
        places = [(setups[0].config.yardstick, plan.field)]
        places += [
            place
            for setup in sorted(setups, key=lambda setup: setup.method not in known)
            for setting in AGENT_SETTINGS
            for method, identity in known.items()
            if method == setup.method or (setup.method not in known and setting not in setup.origin.own_keys)
            for place in zip(
                _listed(getattr(setup.config, setting)), _listed(identity.get(setting)), strict=False
            )
        ]
        versions = begun_versions(places)
        warn_of_older((agent for agent, _ in places), versions)
        return versions

    def check(self, asked: StoredPlan, resume: bool) -> None:
        """Raise unless this plan may be run here. Changes nothing."""
        if resume and not self.folder.exists():
            raise InputError(f"there is no folder {self.folder} to resume; leave out --resume to start it")
        if not (self.folder / EXPERIMENT_PLAN).exists():
            if not is_empty(self.folder):
                raise InputError(f"{self.folder} is not empty, and holds no experiment; name a new folder")
        elif not resume:
            raise InputError(
                f"{self.folder} already holds an experiment; add --resume to go on, or name another folder"
            )
        elif refusal := next(self._refusals(self._plan(), asked), None):
            raise InputError(f"cannot resume {self.folder}: {refusal}")

    def adopt(self, asked: StoredPlan) -> None:
        """Add a plan that `check` has passed. A method that it leaves out stays on record, with its runs."""
        games = self._plan().games if (self.folder / EXPERIMENT_PLAN).exists() else {}
        for game, methods in asked.games.items():
            known = games.setdefault(game, {})
            for method, identity in methods.items():
                if method in known and _change(known[method], identity):
                    for path in self._paths(game, method, ""):  # its runs only ever failed
                        shutil.rmtree(path)
                known[method] = identity
        plan = asked.model_copy(update={"games": games})
        write_atomically(self.folder / EXPERIMENT_PLAN, plan.model_dump_json(indent=2) + "\n")

    def result(self, run: Path, measure: str) -> RunResult | None:
        path = _beside(run, _RESULT)
        if not path.exists():
            return None
        remedy = "remove it to make that result again"
        result = _read(path, RunResult, RESULT_FORMAT, remedy)
        if measure not in result.measures or any({measure, *BUDGETS} - row.keys() for row in result.log):
            raise InputError(f"{path} is damaged; {remedy}")
        return result

    def finish(self, run: Path, finished: Finished) -> None:
        if finished.files and run.exists():  # begun here, and then made anew on a cluster
            shutil.rmtree(run)
        for name, content in finished.files.items():
            (run / name).parent.mkdir(parents=True, exist_ok=True)
            write_atomically(run / name, content)
        write_atomically(_beside(run, _RESULT), finished.result.model_dump_json(indent=1) + "\n")
        _beside(run, _FAILURE).unlink(missing_ok=True)

    def fail(self, run: Path, failure: Failure) -> Path:
        run.parent.mkdir(parents=True, exist_ok=True)
        write_or_warn(_beside(run, _FAILURE), (failure.details or failure.cause).encode(errors="replace"))
        return _beside(run, _FAILURE)

    def _plan(self) -> StoredPlan:
        return _read(self.folder / EXPERIMENT_PLAN, StoredPlan, PLAN_FORMAT, "name a new folder")

    def _refusals(self, stored: StoredPlan, asked: StoredPlan) -> Iterator[str]:
        if stored.deals != asked.deals:
            yield f"it judges on {stored.deals:,} deals, not {asked.deals:,}; keep that, or name a new folder"
        if stored.field != asked.field:
            remedy = "keep evaluate_against as it was, or name a new folder"
            yield f"it judges against another field; {remedy}{_IF_A_LOG}"
        for game, known in stored.games.items():
            if game not in asked.games:
                yield f"it has the game {quoted(game, 200)}, and games can only be added"
            for method, identity in asked.games[game].items():
                change = _change(known[method], identity) if method in known else None
                if change and not self._only_failed(game, method):
                    hint = _IF_A_LOG if change.startswith("its opponents") else ""
                    yield (
                        f"the method {quoted(method, 200)} has changed: {change}. "
                        f"Put that back, give the method a new name, or name a new folder{hint}"
                    )

    def _only_failed(self, game: str, method: str) -> bool:
        """Then the method may be mended under its own name."""
        return bool(self._paths(game, method, _FAILURE)) and not self._paths(game, method, _RESULT)

    def _paths(self, game: str, method: str, suffix: str) -> list[Path]:
        """Of every seed."""
        stem = self.run_folder(game, method, "")
        name = re.compile(f"{re.escape(stem.name)}[0-9]+{re.escape(suffix)}")
        return [path for path in stem.parent.glob(f"{stem.name}*") if name.fullmatch(path.name)]


def _listed(setting: Any) -> list[Any]:
    return setting if isinstance(setting, list) else [] if setting is None else [setting]


def _change(stored: Mapping[str, Any], asked: Mapping[str, Any]) -> str | None:
    usual = check_config({}, TrainConfig).model_dump(mode="json")  # for a setting that an identity leaves out
    for key in {**asked, **stored}:
        was, now = (identity.get(key, usual.get(key)) for identity in (stored, asked))
        if was != now:
            if "sha256:" in f"{was}" and "sha256:" in f"{now}":
                return f"its {key} is not the same, as its fingerprint shows"
            return f"{key} was {quoted(was, 100)} and is now {quoted(now, 100)}"
    return None


def _file_name(name: str) -> str:
    """The name itself where it is plain. No two names share one, even on a disk that ignores case."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower())[:40]
    if plain == name:
        return name
    return f"{plain}.{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:8]}".lstrip("_.")


def _beside(run: Path, suffix: str) -> Path:
    return run.with_name(run.name + suffix)


def _read(path: Path, model: type[M], newest: int, remedy: str) -> M:
    try:
        with path.open("rb") as file:
            values = json.loads(file.read(_LARGEST_FILE))
        check_format(values["format"], newest, "file")
        return model.model_validate(values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, TypeError, KeyError, RecursionError):
        raise InputError(f"{path} is damaged; {remedy}") from None
