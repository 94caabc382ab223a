"""A run's whole state in one file, written atomically and holding no pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel

from fantan.agents.neural.network import Network, prefixed, under
from fantan.agents.neural.policy import NETWORKS
from fantan.agents.neural.tensor_file import Arrays, read_tensor_file, write_tensor_file
from fantan.agents.versions import Versions
from fantan.arena.execution.changes import Begun
from fantan.configs.reading import check_config
from fantan.support.errors import InputError, quoted
from fantan.training.config import BUDGETS, CODE_SETTINGS, TrainConfig, budget_flag
from fantan.training.versions import AGENT_SETTINGS, stored_versions, with_versions

CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_FORMAT = 2


class RunStatus(BaseModel):
    """How far a run has come. The budget's unit is one of the first three members."""

    steps: int = 0
    minutes: float = 0.0
    cpu_minutes: float = 0.0
    snapshots: int = 0  # how many policies have entered the pool
    best: float | None = None  # the kept policy's margin, or its win rate when it plays to win
    log: list[dict[str, float]] = []  # a row for each evaluation


class _Arguments(BaseModel):
    """What tells a change in an agent from one in the files that its arguments name."""

    recipe: str
    files: dict[str, str]


class Checkpoint(NamedTuple):
    config: TrainConfig
    status: RunStatus
    arrays: Arrays  # weights, optimiser, pool and deal counters
    parts: Mapping[str, Begun] = {}  # the agents and code that the config names, as the run began with them
    start: Network | None = None  # the network of `init`, whose file may be gone by now

    @property
    def versions(self) -> Versions:
        """What the plain names in its config stood for when the run began."""
        return stored_versions(self.config, self.parts)

    def same_agents(self, given: TrainConfig) -> set[str]:
        """The settings in which `given` names the run's agents, with or without their versions."""
        before, now = (with_versions(config, self.versions).identity() for config in (self.config, given))
        return {setting for setting in AGENT_SETTINGS if before.get(setting) == now.get(setting)}


def write_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    header = {
        "config": checkpoint.config.model_dump(mode="json"),
        "standing": checkpoint.status.model_dump(),
        "fingerprints": {setting: part["fingerprint"] for setting, part in checkpoint.parts.items()},
        "arguments": {
            setting: _Arguments.model_validate(part).model_dump()
            for setting, part in checkpoint.parts.items()
            if "recipe" in part
        },
    }
    arrays = checkpoint.arrays
    if start := checkpoint.start:
        header["init"] = {"network": start.kind, "settings": start.settings}
        arrays = arrays | prefixed("init.", start.weights)
    write_tensor_file(folder / CHECKPOINT_FILE, "checkpoint", CHECKPOINT_FORMAT, header, arrays)


def read_checkpoint(folder: Path) -> Checkpoint:
    path = folder / CHECKPOINT_FILE
    if not path.exists():
        raise InputError(f"there is nothing to resume in {folder}; leave out --resume to start a run")
    header, arrays = read_tensor_file(path, "checkpoint", CHECKPOINT_FORMAT)
    try:
        config = check_config(header["config"], TrainConfig)
        status, start = RunStatus.model_validate(header["standing"]), None
        if config.init is not None:
            start = NETWORKS[header["init"]["network"]](under("init.", arrays), header["init"]["settings"])
        parts = {setting: {"fingerprint": it} for setting, it in header.get("fingerprints", {}).items()}
        for setting, arguments in header.get("arguments", {}).items():
            parts[setting] |= _Arguments.model_validate(arguments).model_dump()
        return Checkpoint(config, status, arrays, parts, start)
    except (KeyError, AttributeError, TypeError, ValueError):
        raise InputError(f"{path} is damaged: its header is not whole; use a whole copy") from None


def check_same_run(stored: Checkpoint, given: TrainConfig, folder: Path) -> None:
    """A resumed run may have a larger budget or another machine, and nothing else may differ."""
    (unit, budget), (given_unit, given_budget) = stored.config.budget, given.budget
    if given_unit != unit or given_budget < budget:
        other = "" if given_unit == unit else f"{given_unit} = "
        raise InputError(
            f"the run in {folder} has {unit} = {budget:.14g}, not {other}{given_budget:.14g}; "
            f"a budget can only grow, so keep it, or give a larger {budget_flag(unit)}"
        )
    before, now, same = stored.config.identity(), given.identity(), stored.same_agents(given)
    for name in before | now:
        before.setdefault(name, usual := TrainConfig.model_fields[name].default)
        now.setdefault(name, usual)
        if name in same or name in BUDGETS:
            continue
        if name in CODE_SETTINGS and ":" in str(before[name]) and ":" in str(now[name]):
            continue  # a file may be named from another folder; its fingerprint tells if it is the same
        if before[name] != now[name]:
            raise InputError(
                f"the run in {folder} has {name} = {quoted(before[name])}, not {quoted(now[name])}; "
                "resume it with its own settings, or choose another --out"
            )
