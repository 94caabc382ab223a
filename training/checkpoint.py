"""A run's whole state in one file, written atomically and holding no pickle."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, TypeAdapter

from fantan.agents.neural.network import Network, prefixed, under
from fantan.agents.neural.policy import NETWORKS
from fantan.agents.neural.tensor_file import Arrays, read_tensor_file, write_tensor_file
from fantan.agents.versions import Versions, begun_versions
from fantan.configs.reading import check_config
from fantan.support.errors import InputError
from fantan.support.resuming import Description, parse_description
from fantan.training.config import DEFAULT_SETTINGS, TrainConfig
from fantan.training.parts import StoredPart

CHECKPOINT_FILE = "checkpoint.safetensors"
CHECKPOINT_FORMAT = 4  # which is 3 with nfsp's memories compressed, and psro's deals counted


class RunStatus(BaseModel):
    """How far a run has come. The budget's unit is one of the first three members."""

    steps: int = 0
    minutes: float = 0.0
    cpu_minutes: float = 0.0
    snapshots: int = 0  # how many policies have entered the pool
    periods_due: int = 0  # those whose part of the budget is spent, and which have yet to be learned
    best: float | None = None  # the kept policy's margin, or its win rate when it plays to win
    log: list[dict[str, float]] = []  # a row for each evaluation
    logged: list[str] = []  # the columns that the user's loss and callback gave


class Checkpoint(NamedTuple):
    config: TrainConfig
    status: RunStatus
    arrays: Arrays  # weights, optimiser, pool and games in progress
    parts: Mapping[str, StoredPart] = {}  # as the run began with them
    start: Network | None = None  # the network of `init`, whose file may be gone by now

    @property
    def versions(self) -> Versions:
        """What the plain names in its config stood for when the run began."""
        fingerprints = {setting: part["fingerprint"] for setting, part in self.parts.items()}
        if str(fingerprints.get("init")).startswith("sha256:"):  # its weights, which name no version
            del fingerprints["init"]
        agents = self.config.named_agents() | {"init": self.config.init}
        return begun_versions((agent, fingerprints.get(setting)) for setting, agent in agents.items())


def write_checkpoint(folder: Path, checkpoint: Checkpoint) -> None:
    header = {
        "config": checkpoint.config.model_dump(mode="json"),
        "status": checkpoint.status.model_dump(),
        "parts": checkpoint.parts,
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

    def parse(header: Description) -> Checkpoint:
        config, start = check_config(DEFAULT_SETTINGS | header["config"], TrainConfig), None
        if config.init is not None:
            start = NETWORKS[header["init"]["network"]](under("init.", arrays), header["init"]["settings"])
        status = RunStatus.model_validate(header["status"])
        parts = TypeAdapter(dict[str, StoredPart]).validate_python(header["parts"])
        return Checkpoint(config, status, arrays, parts, start)

    return parse_description(header, path, CHECKPOINT_FORMAT, parse, {2: _from_format_2})


def _from_format_2(header: Description) -> Description:
    """Format 1 is format 2 without fingerprints."""
    parts = {
        setting: {"fingerprint": fingerprint, **header.get("arguments", {}).get(setting, {})}
        for setting, fingerprint in header.get("fingerprints", {}).items()
    }
    return header | {"status": header["standing"], "parts": parts}
