"""An experiment's folder: its plan, and for each run a folder and a result that is written once."""

import hashlib
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from fantan.support.errors import InputError, quoted
from fantan.support.files import write_atomically
from fantan.support.resuming import Place, read_description
from fantan.training.checkpoint import read_checkpoint
from fantan.training.config import BUDGETS, MACHINE_SETTINGS
from fantan.training.experiment.carrying import Methods
from fantan.training.experiment.design import Setup
from fantan.training.experiment.job import RESULT_FORMAT, Failure, RunResult
from fantan.training.experiment.plan import FIELD, MIGRATIONS, PLAN_FORMAT, StoredMethod, StoredPlan
from fantan.training.parts import change_in

PLAN_FILE, RUNS_FOLDER = "experiment-plan.json", "runs"
_RESULT, _FAILURE = ".json", ".error.txt"


def run_path(game: str, method: str, seed: int | str) -> str:
    """Of a run's folder, within the experiment's."""
    return f"{RUNS_FOLDER}/{_file_name(game)}/{_file_name(method)}-{seed}"


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder, self.place = folder, Place("experiment", folder, folder / PLAN_FILE)

    def run_folder(self, game: str, method: str, seed: int | str) -> Path:
        return self.folder / run_path(game, method, seed)

    def read_plan(self) -> StoredPlan:
        path, remedy = self.place.description, "name a new folder"
        plan = read_description(path, PLAN_FORMAT, StoredPlan.model_validate, MIGRATIONS, remedy)
        for game, methods in plan.games.items():
            for name, method in methods.items():
                if MACHINE_SETTINGS - method.settings.keys():  # format 1 left them to the checkpoints
                    method.settings |= self._machine_settings(game, name)
        return plan

    def require_same(self, plan: StoredPlan, deals: int, methods: Methods) -> None:
        """Seeds, methods, games and a sweep's values may be added, and all but games left out."""
        self.place.require_same(self._other_terms(plan, deals, methods))
        for setup, packed in methods:
            stored = plan.games.get(setup.game.name, {}).get(setup.name)
            if stored and not self._only_failed(setup.game.name, setup.name):
                self.place.require_same(
                    (f"in the method {quoted(setup.name, 200)}, {it}" for it in stored.differences(packed)),
                    "Resume it as it was begun, give the method a new name, or name a new folder",
                )

    def save_plan(self, plan: StoredPlan, methods: Methods) -> None:
        """Add methods that `require_same` has passed. One that is left out stays on record, with its runs."""
        for setup, packed in methods:
            known = plan.games.setdefault(setup.game.name, {})
            stored = known.get(setup.name)
            if stored and any(stored.differences(packed)):
                for path in self._paths(setup.game.name, setup.name, ""):  # its runs only ever failed
                    shutil.rmtree(path)
                stored = None
            known[setup.name] = StoredMethod.of(packed, stored)
        write_atomically(self.place.description, plan.model_dump_json(indent=2) + "\n")

    def result(self, run: Path, measure: str) -> RunResult | None:
        def parse(stored: object) -> RunResult:
            result = RunResult.model_validate(stored)
            if measure not in result.measures or any({measure, *BUDGETS} - row.keys() for row in result.log):
                raise InputError("it lacks a figure")
            return result

        path, remedy = _beside(run, _RESULT), "remove it to make that result again"
        return read_description(path, RESULT_FORMAT, parse, remedy=remedy) if path.exists() else None

    def results(self, setup: Setup, seeds: Sequence[int], measure: str) -> list[RunResult]:
        """One for each seed, or none at all."""
        runs = (self.run_folder(setup.game.name, setup.name, seed) for seed in seeds)
        found = [result for run in runs if (result := self.result(run, measure))]
        return found if len(found) == len(seeds) else []

    def finish(self, run: Path, result: RunResult) -> None:
        write_atomically(_beside(run, _RESULT), result.model_dump_json(indent=1) + "\n")
        _beside(run, _FAILURE).unlink(missing_ok=True)

    def fail(self, run: Path, failure: Failure) -> Path:
        run.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(_beside(run, _FAILURE), (failure.details or failure.cause).encode(errors="replace"))
        return _beside(run, _FAILURE)

    def _other_terms(self, plan: StoredPlan, deals: int, methods: Methods) -> Iterator[str]:
        if plan.deals != deals:
            yield f"it judges on {plan.deals:,} deals, not {deals:,}"
        for game in sorted(plan.games.keys() - {setup.game.name for setup, _ in methods}):
            yield f"it has the game {quoted(game, 200)}, and games can only be added"
        fields = (
            method.parts[FIELD]
            for game, known in plan.games.items()
            for name, method in known.items()
            if FIELD in method.parts and not self._only_failed(game, name)
        )
        if (field := next(fields, None)) and (change := change_in(field, methods[0][1].parts[FIELD])):
            yield f"it judges against another field than this {FIELD}: {change}"

    def _machine_settings(self, game: str, method: str) -> dict[str, object]:
        for run in self._paths(game, method, ""):
            with suppress(InputError):
                return read_checkpoint(run).config.model_dump(include=set(MACHINE_SETTINGS))
        return {}

    def _only_failed(self, game: str, method: str) -> bool:
        """Then the method may be mended under its own name."""
        return bool(self._paths(game, method, _FAILURE)) and not self._paths(game, method, _RESULT)

    def _paths(self, game: str, method: str, suffix: str) -> list[Path]:
        """Of every seed."""
        stem = self.run_folder(game, method, "")
        name = re.compile(f"{re.escape(stem.name)}[0-9]+{re.escape(suffix)}")
        return [path for path in stem.parent.glob(f"{stem.name}*") if name.fullmatch(path.name)]


def _file_name(name: str) -> str:
    """The name itself where it is plain. No two names share one, even on a disk that ignores case."""
    plain = re.sub(r"[^a-z0-9_-]+", "_", name.lower())[:40]
    if plain == name:
        return name
    return f"{plain}.{hashlib.sha256(name.encode(errors='surrogatepass')).hexdigest()[:8]}".lstrip("_.")


def _beside(run: Path, suffix: str) -> Path:
    return run.with_name(run.name + suffix)
