"""An --out folder's finished blocks, in an SQLite file, which survives `kill -9`."""

import json
import sqlite3
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fantan.arena.execution.stored_plan import PLAN_FILE, StoredPlan, place_of, plan_to_store
from fantan.arena.plan import Lineup, Plan
from fantan.arena.play.blocks import Block, Task, sample_shape
from fantan.arena.play.players import Conduct
from fantan.arena.results import REPORT_FILES
from fantan.support.errors import InputError
from fantan.support.files import clear_partials, write_atomically
from fantan.support.paths import absolute_path

BLOCKS_FILE = "blocks.sqlite"
CONTEST_FILES = (PLAN_FILE, BLOCKS_FILE, f"{BLOCKS_FILE}-journal", *REPORT_FILES)
_SCHEMA = """CREATE TABLE IF NOT EXISTS blocks (
    lineup INTEGER, first INTEGER, count INTEGER, notes BLOB, samples BLOB, records BLOB,
    PRIMARY KEY (lineup, first))"""
_DAMAGE = (zlib.error, ValueError, TypeError, LookupError)


class Store:
    def __init__(self, database: sqlite3.Connection, folder: Path, plan: StoredPlan) -> None:
        self._database, self.folder, self.plan = database, folder, plan
        entrant = {agent: index for index, agent in enumerate(plan.entered)}
        self._numbers = {
            tuple(entrant[agent] for agent in lineup): number
            for number, lineup in enumerate(plan.lineups)
            if entrant.keys() >= set(lineup)
        }

    def _number(self, lineup: Lineup) -> int:
        """Mixed tables of others than began the run are in no plan, and get a number below 0."""
        if lineup not in self._numbers:
            agents = "".join(chr(self.plan.entered[index]) for index in lineup)
            self._numbers[lineup] = -1 - zlib.crc32(agents.encode("latin-1", "backslashreplace"))
        return self._numbers[lineup]

    def dealt_by(self, pair: Lineup) -> int | None:
        """Its number, if it was begun when fresh deals went by that."""
        return number if (number := self._number(pair)) < self.plan.dealt_by_number else None

    def put(self, task: Task, block: Block) -> None:
        notes = {"moves": block.moves, "conduct": [vars(conduct) for conduct in block.conduct]}
        parts = (json.dumps(notes).encode(), block.samples.astype("<i4").tobytes(), block.records)
        packed = [None if part is None else zlib.compress(part, 1) for part in parts]
        with self._database:
            self._database.execute(
                "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)",
                (self._number(task.lineup), task.first, task.count, *packed),
            )

    def get(self, task: Task) -> Block | None:
        """The stored block of the task's deals, or of its first ones. None if it must be played again."""
        row = self._database.execute(
            "SELECT notes, samples, records, count FROM blocks WHERE lineup = ? AND first = ? AND count <= ? "
            "ORDER BY count DESC LIMIT 1",
            (self._number(task.lineup), task.first, task.count),
        ).fetchone()
        notes = row and _read_notes(row[0])
        # Earlier releases played on at random for a retired entrant, and stored that.
        if not notes or any("retired" in conduct.faults for conduct in notes["conduct"]):
            return None
        shape = sample_shape(task.terms, len(task.lineup), row[3])
        try:
            samples = np.frombuffer(zlib.decompress(row[1]), "<i4").reshape(shape)
        except _DAMAGE:
            return None
        return Block(samples, **notes, records=_unpacked(row[2]) if task.with_records else None)

    def forget_failures(self, entrant: int) -> None:
        """Remove the blocks in which it crashed or hardly played, so that a resumed run plays them again."""
        failed = [
            (number, first)
            for lineup, number in self._numbers.items()
            if entrant in lineup
            for first, packed in self._database.execute(
                "SELECT first, notes FROM blocks WHERE lineup = ?", (number,)
            )
            if (notes := _read_notes(packed))
            and ((conduct := notes["conduct"][lineup.index(entrant)]).crashes or conduct.is_mostly_random)
        ]
        with self._database:
            self._database.executemany("DELETE FROM blocks WHERE lineup = ? AND first = ?", failed)


def _read_notes(packed: bytes) -> dict[str, Any] | None:
    try:
        notes = json.loads(zlib.decompress(packed))
        conduct = [Conduct(**noted | {"faults": Counter(noted["faults"])}) for noted in notes["conduct"]]
        return {"moves": notes["moves"], "conduct": conduct}
    except _DAMAGE:
        return None


def _unpacked(records: bytes | None) -> bytes | None:
    try:
        return None if records is None else zlib.decompress(records)
    except zlib.error:  # the block's figures still stand
        return None


@contextmanager
def open_store(folder: Path, plan: Plan, resume: bool) -> Iterator[Store]:
    with place_of(folder).claimed(resume):
        stored, folder = plan_to_store(folder, plan, resume), absolute_path(folder)
        clear_partials(folder)
        write_atomically(folder / PLAN_FILE, stored.to_json())  # the deals or the entrants may have changed
        try:
            with closing(sqlite3.connect(folder / BLOCKS_FILE)) as database:
                database.executescript(f"PRAGMA locking_mode = EXCLUSIVE; {_SCHEMA}")
                yield Store(database, folder, stored)
        except sqlite3.Error as error:
            is_damaged = getattr(error, "sqlite_errorname", "") in ("SQLITE_CORRUPT", "SQLITE_NOTADB")
            remedy = "; remove it to play its deals again" if is_damaged else ""
            raise InputError(f"cannot use {folder / BLOCKS_FILE}: {error}{remedy}") from None
