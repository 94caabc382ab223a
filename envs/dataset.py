"""Records as arrays, a row for each decision, for imitation and offline learning."""

import shutil
import zipfile
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, NamedTuple

import numpy as np
from numpy.lib import format as npy

from fantan.engine.cards import ACTIONS
from fantan.engine.encoding.ordered_history import HISTORY_COLUMNS
from fantan.envs.prompt_dataset import write_prompts
from fantan.envs.rewards import REWARDS
from fantan.envs.transitions import NeedsV1, Transitions, with_length
from fantan.support.errors import InputError
from fantan.support.files import clear_partials, is_empty, scratch_folder
from fantan.support.locks import holding
from fantan.support.outputs import check_outputs, open_output
from fantan.support.parsing import choose, switch
from fantan.support.text import FilePath

DATASET_FORMAT = 1

# Each array's type, and the shape of one row. The observation's length is that of the games' layout.
COLUMNS: dict[str, tuple[str, tuple[int, ...]]] = {
    "observation": ("|i1", ()),
    "action_mask": ("|i1", (ACTIONS,)),
    "action": ("<i8", ()),
    "seat": ("|i1", ()),
    "return": ("<f4", ()),
    "game_return": ("<f4", ()),
    "game": ("<i8", ()),
    "deal": ("<i8", ()),
    "step_reward": ("<f4", ()),
    "next_row": ("<i8", ()),
    "done": ("|b1", ()),
}


class Exported(NamedTuple):
    rows: int
    games: int
    unfinished: int  # games that were left out, since they have no return


def export_records(
    files: FilePath | Iterable[FilePath],
    out: FilePath,
    *,
    reward: str = "points",
    agent: str | None = None,
    skip_forced: bool = False,
    history: bool = False,
    minari: bool = False,
    prompts: bool = False,
    layout: str | None = None,
) -> Exported:
    """Write one compressed .npz file, or for any other name a new folder of .npy files or a Minari dataset.

    The observations' `layout` is by default the oldest that can show all the games.
    With `prompts` it is a file of JSON lines, each with a `text:` agent's prompt and the move.
    One game is in memory at a time, and `out` appears only once it is whole.
    """
    files, out = [files] if isinstance(files, str | PathLike) else list(files), Path(out).expanduser()
    reward, minari = choose(reward, REWARDS, "reward"), switch(minari, "minari")
    skip_forced, history = switch(skip_forced, "skip_forced"), switch(history, "history")
    read = partial(Transitions, files, REWARDS.index(reward), agent, skip_forced, history)
    if switch(prompts, "prompts"):
        if minari or history or layout is not None or out.suffix.lower() != ".jsonl":
            raise InputError("prompts go to a .jsonl file, with neither history nor minari nor a layout")
        with open_output(out, files) as file:
            write_prompts(transitions := read("v1"), file)  # which can show any mix of games
        return Exported(transitions.rows, transitions.games, transitions.unfinished)
    transitions = read(layout)
    is_archive = out.suffix.lower() == ".npz"
    if minari and is_archive:
        raise InputError("a Minari dataset is a folder; name one, such as games-v0")
    if out.exists() and out.is_dir() == is_archive:
        raise InputError(f"{out} exists; name a new folder or a .npz file")
    if not out.parent.is_dir():
        raise InputError(f"cannot write {out}: there is no folder {out.parent}")
    if is_archive:
        check_outputs(out, inputs=files)
    else:
        _require_empty(out)
    with scratch_folder(out) as scratch:
        folder, minari_name = scratch / "arrays", out.resolve().name if minari else None
        try:
            _write(transitions, folder, reward, minari_name)
        except NeedsV1:
            if not all(Path(file).expanduser().is_file() for file in files):  # a pipe cannot be read again
                raise
            shutil.rmtree(folder)
            _write(transitions := read("v1"), folder, reward, minari_name)
        if is_archive:
            with open_output(out, files) as file:
                _pack(folder, file)
        elif out.is_dir():
            _move_into(folder, out)
        else:
            folder.rename(out)
    return Exported(transitions.rows, transitions.games, transitions.unfinished)


def _require_empty(out: Path) -> None:
    if not is_empty(out):
        raise InputError(f"{out} is not empty, and is never overwritten; name a new folder or a .npz file")


def _move_into(folder: Path, out: Path) -> None:
    with holding(out):
        _require_empty(out)  # again, as another export may have ended meanwhile
        clear_partials(out)
        for path in list(folder.iterdir()):
            shutil.move(path, out)


def _write(transitions: Transitions, folder: Path, reward: str, minari_name: str | None) -> None:
    folder.mkdir()
    if minari_name is None:
        _write_arrays(transitions, folder, reward)
    else:
        from fantan.envs.minari_dataset import write_minari  # only now, since it imports Gymnasium

        write_minari(transitions, folder, minari_name, reward)


def _write_arrays(transitions: Transitions, folder: Path, reward: str) -> None:
    with ExitStack() as stack:
        columns = {name: stack.enter_context((folder / f"{name}.npy").open("wb")) for name in COLUMNS}
        for name, file in columns.items():
            _write_header(file, 0, *_column(name, transitions))
        # Histories wait here until the longest is known, since the games' rules may differ.
        histories, longest = stack.enter_context(TemporaryFile(dir=folder.parent)), 0
        for rows, _ in transitions:
            for name, file in columns.items():
                file.write(rows[name].astype(COLUMNS[name][0], copy=False).tobytes())
            if transitions.has_history:
                np.save(histories, rows["history"])
                longest = max(longest, rows["history"].shape[1])
        for name, file in columns.items():
            _write_header(file, transitions.rows, *_column(name, transitions))
        if transitions.has_history:
            file = stack.enter_context((folder / "history.npy").open("wb"))
            _write_header(file, transitions.rows, "|i1", (longest, HISTORY_COLUMNS))
            histories.seek(0)
            for _ in range(transitions.games):
                file.write(with_length(np.load(histories), longest).tobytes())
    for name, value in (("format", DATASET_FORMAT), ("layout", transitions.layout.name), ("reward", reward)):
        np.save(folder / f"{name}.npy", np.array(value))


def _column(name: str, transitions: Transitions) -> tuple[str, tuple[int, ...]]:
    kind, shape = COLUMNS[name]
    return kind, (transitions.layout.size,) if name == "observation" else shape


def _write_header(file: IO[bytes], rows: int, kind: str, shape: tuple[int, ...]) -> None:
    """numpy pads a header for the first axis to grow, so the true length can be written over it later."""
    file.seek(0)
    npy.write_array_header_1_0(file, {"descr": kind, "fortran_order": False, "shape": (rows, *shape)})


def _pack(folder: Path, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for path in sorted(folder.iterdir()):
            with path.open("rb") as source, archive.open(path.name, "w", force_zip64=True) as member:
                shutil.copyfileobj(source, member)
