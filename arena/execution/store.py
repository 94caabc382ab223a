"""An --out folder: the plan as JSON, and each finished block in an SQLite file, which survives `kill -9`."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import islice
from os import PathLike, fspath
from pathlib import Path
from typing import Any

import numpy as np

from fantan.agents.versions import Versions, begun_versions, warn_of_older
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.labels import Entry
from fantan.arena.execution.changes import Begun, Watch, as_begun
from fantan.arena.execution.resuming import carried_on, changed_agents, differences, stored_terms
from fantan.arena.plan import Lineup, Plan
from fantan.arena.play.blocks import Block, Task, sample_shape
from fantan.arena.play.players import Conduct
from fantan.engine.rules import Rules
from fantan.support.errors import InputError
from fantan.support.files import is_empty, write_atomically
from fantan.support.locks import holding
from fantan.support.parsing import check_format
from fantan.support.paths import pinned

FORMAT = 2
PLAN_FILE = "plan.json"
BLOCKS_FILE = "blocks.sqlite"
_LARGEST_PLAN = 16 << 20
_MOST_CHANGES_TOLD = 5
_SCHEMA = """CREATE TABLE IF NOT EXISTS blocks (
    lineup INTEGER, first INTEGER, count INTEGER, notes BLOB, samples BLOB, records BLOB,
    PRIMARY KEY (lineup, first))"""


class Store:
    def __init__(
        self, database: sqlite3.Connection, plan: Plan, agents: list[Begun], lineups: list[Lineup]
    ) -> None:
        self._database, self._plan = database, plan
        self.fingerprints = [agent["fingerprint"] for agent in agents]  # as the run began
        stored_as = {lineup: number for number, lineup in enumerate(lineups)}
        self._numbers = [stored_as[lineup] for lineup in plan.lineups]

    def put(self, task: Task, block: Block) -> None:
        notes = {"moves": block.moves, "lives": block.lives, "conduct": [vars(c) for c in block.conduct]}
        parts = (json.dumps(notes).encode(), block.samples.astype("<i4").tobytes(), block.records)
        packed = [None if part is None else zlib.compress(part, 1) for part in parts]
        with self._database:
            self._database.execute(
                "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)",
                (self._numbers[task.lineup], task.first, task.count, *packed),
            )

    def get(self, task: Task) -> Block | None:
        """The stored block of the task's deals, or of its first ones. None if it fails its checksums."""
        row = self._database.execute(
            "SELECT notes, samples, records, count FROM blocks WHERE lineup = ? AND first = ? AND count <= ? "
            "ORDER BY count DESC LIMIT 1",
            (self._numbers[task.lineup], task.first, task.count),
        ).fetchone()
        if row is None:
            return None
        shape = sample_shape(task.terms, len(self._plan.lineups[task.lineup]), row[3])
        try:
            notes = json.loads(zlib.decompress(row[0]))
            return Block(
                np.frombuffer(zlib.decompress(row[1]), "<i4").reshape(shape),
                notes["moves"],
                tuple(notes["lives"]),
                [Conduct(**noted | {"faults": Counter(noted["faults"])}) for noted in notes["conduct"]],
                _unpacked(row[2]) if task.with_records else None,
            )
        except (zlib.error, ValueError, TypeError, KeyError):
            return None


def _unpacked(records: bytes | None) -> bytes | None:
    try:
        return None if records is None else zlib.decompress(records)
    except zlib.error:  # the block's figures still stand
        return None


def check_folder(folder: Path, plan: Plan, resume: bool) -> tuple[list[Begun], list[Lineup]]:
    """Raise unless the plan may be played into this folder. Changes nothing. Returns as `carried_on` does."""
    for entrant in plan.entrants:
        if entrant.fingerprint is None:
            raise InputError(
                f"a change in the object {entrant.name} could not be noticed, so its games cannot be stored; "
                "name it as a policy file or as my_bot.py:MyBot"
            )
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot use {folder} as the output folder: it is a file")
    if resume and not folder.exists():
        raise InputError(f"there is no folder {folder} to resume; leave out --resume to start it")
    if (folder / PLAN_FILE).exists():
        if not resume:
            raise InputError(f"{folder} already holds a run; add --resume to go on with it, or name another")
        stored = read_plan(folder)
        _refuse_any(folder, differences(stored, plan))
        return carried_on(stored, plan)
    if not is_empty(folder):
        raise InputError(f"{folder} is not empty, and holds no match or tournament; name a new folder")
    return [as_begun(entrant) for entrant in plan.entrants], list(plan.lineups)


def kept_versions(folder: Path | None, entries: Sequence[Entry]) -> Versions:
    """What the entries' plain names stood for when the run in this folder began, if there is one."""
    if folder is None or not (folder / PLAN_FILE).exists():
        return {}
    begun = {agent["name"]: agent["fingerprint"] for agent in read_plan(folder)["agents"]}
    named = [(name or fspath(it).strip(), it) for name, it in entries if isinstance(it, str | PathLike)]
    versions = begun_versions((agent, begun[name]) for name, agent in named if name in begun)
    warn_of_older((agent for _, agent in named), versions)
    return versions


def require_same_agent(folder: Path, entrant: Entrant) -> None:
    """Raise unless this is the first agent of the run in the folder."""
    begun = read_plan(folder)["agents"][:1]
    _refuse_any(folder, changed_agents(begun, [entrant]))


@contextmanager
def open_store(folder: Path, plan: Plan, resume: bool, watch: Watch) -> Iterator[Store]:
    """Lock the folder and only then check it, since another run may have come first."""
    with holding(folder):
        agents, lineups = check_folder(folder, plan, resume)
        watch.check_resumed(folder, agents)
        with _database(pinned(folder), _describe(plan, agents, lineups)) as database:
            yield Store(database, plan, agents, lineups)


@contextmanager
def _database(folder: Path, described: dict[str, Any]) -> Iterator[sqlite3.Connection]:
    description = json.dumps(described, indent=2) + "\n"
    if not (folder / PLAN_FILE).exists():
        write_atomically(folder / PLAN_FILE, description)
    try:
        with closing(sqlite3.connect(folder / BLOCKS_FILE, timeout=1)) as database:
            database.executescript(f"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {_SCHEMA}; COMMIT")
            write_atomically(folder / PLAN_FILE, description)  # deals or entrants may have been added
            yield database
    except sqlite3.Error as error:
        name = getattr(error, "sqlite_errorname", "")
        if name == "SQLITE_BUSY":
            raise InputError(f"another run is using {folder}; wait for it to end") from None
        remedy = "; remove it to play its deals again" if name in ("SQLITE_CORRUPT", "SQLITE_NOTADB") else ""
        raise InputError(f"cannot use {folder / BLOCKS_FILE}: {error}{remedy}") from None


def resumed_plan(folder: Path | None) -> dict[str, Any] | None:
    return read_plan(folder) if folder and (folder / PLAN_FILE).exists() else None


def read_plan(folder: Path) -> dict[str, Any]:
    path = folder / PLAN_FILE
    try:
        with path.open("rb") as file:
            stored = json.loads(file.read(_LARGEST_PLAN))
        check_format(stored["format"], FORMAT, "folder")
        stored["agents"] = [_read_agent(agent) for agent in stored["agents"]]
        stored["lineups"] = [tuple(map(int, lineup)) for lineup in stored["lineups"]]
        stored["seed"], stored["deals"] = int(stored["seed"]), int(stored["deals"])
        stored["rules"] = Rules.from_options(stored["game"], stored["players"], dict(stored["rules"]))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, TypeError, KeyError, RecursionError, OverflowError):
        raise InputError(f"{path} is damaged, so the run cannot be resumed; name a new folder") from None
    return dict(stored)


def _read_agent(agent: dict[str, Any]) -> Begun:
    begun: dict[str, Any] = {key: str(agent[key]) for key in ("name", "fingerprint")}
    if "recipe" in agent:
        files = {str(label): digest for label, digest in dict(agent["files"]).items()}
        begun |= {"recipe": agent["recipe"], "files": files}
    return begun


def _describe(plan: Plan, agents: list[Begun], lineups: Sequence[Lineup]) -> dict[str, Any]:
    return {
        "format": FORMAT if plan.terms.deals_from else 1,  # a reader of format 1 would add other deals
        **stored_terms(plan.terms),
        "agents": agents,
        "lineups": lineups,
    }


def _refuse_any(folder: Path, changes: Iterator[str]) -> None:
    if change := "; ".join(islice(changes, _MOST_CHANGES_TOLD)):
        raise InputError(f"cannot resume {folder}: {change}. Resume it as it was begun, or name a new folder")
