"""No output replaces what may not be lost. Before work starts, pass the user's paths to `check_outputs`."""

import os
import re
import sys
from collections.abc import Collection, Iterable
from pathlib import Path

from fantan.support.errors import InputError
from fantan.support.files import encoded, partial_file, write_atomically
from fantan.support.paths import file_identity, is_stream, pinned, real_path, refuse_folder
from fantan.support.text import FilePath

REPORT_FILES = ("result.json", "report.html", "matches.csv")
CONTEST_FILES = ("plan.json", "blocks.sqlite", "blocks.sqlite-journal", *REPORT_FILES)
TRAINING_FILES = ("checkpoint.safetensors", "policy.safetensors", "last.safetensors", "progress.csv")
EXPERIMENT_PLAN = "experiment-plan.json"
# What shows that a folder holds a run, and the files there that are the run's own.
_RUN_FILES = {
    "blocks.sqlite": CONTEST_FILES,
    "*-v[0-9]*/blocks.sqlite": REPORT_FILES,  # a ladder
    "checkpoint.safetensors": TRAINING_FILES,
    EXPERIMENT_PLAN: (EXPERIMENT_PLAN,),
}
_SOURCE = re.compile(
    r"\.(py[iwx]?|ipynb|toml|[cm]?js|ts|sh|bat|cmd|ps1|[ch](pp)?|cc|cs|rs|go|java|kt|swift|rb|pl|php|lua|jl|r|hs)"
)
_PROGRAM = re.compile(r"\.(exe|dll|so|jar|class|wasm)")
_PROGRAM_STARTS = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")
_MODEL = re.compile(r"\.(zip|pth?|ckpt|onnx|pkl|h5|keras)")


def check_outputs(
    *outputs: FilePath | None,
    inputs: Iterable[FilePath | None] = (),
    folder: FilePath | None = None,
    own: Collection[str] = (),
    policy: bool = False,
) -> None:
    """Raise unless each output can be written, and would replace nothing that may not be lost.

    That is one of the `inputs`, another output, a run's own file, a policy or a source file. Inputs that are
    no files, and None, are passed over. `folder` is the run folder that the same job fills with the files
    named in `own`; it need not exist yet. With `policy` the outputs are policies, and may replace others.
    """
    read = {file_identity(Path(os.path.expanduser(path))) for path in inputs if path}  # noqa: PTH111
    home = None if folder is None else real_path(pinned(folder))
    taken = {_spelling(path) for path in (home, *(home / name for name in own))} if home else set()
    for given in (output for output in outputs if output is not None):
        path = pinned(given)
        refuse_folder(path, given)
        if is_stream(path):
            continue
        target = real_path(path)
        if _spelling(target) in taken or (home and target in home.parents):
            raise InputError(f"{given} is named for two outputs; give each a file of its own")
        taken.add(_spelling(target))
        what = _treasure(target, policy)
        if what is None and file_identity(target) in read - {None}:
            what = "an input"
        if what:
            raise InputError(f"{given} is {what}, and an output would replace it; name another file")
        if not (home and target.parent in (home, *home.parents) and not target.parent.exists()):
            with partial_file(target, given):
                _refuse_if_held(target, given)


def save_output(path: FilePath, content: bytes | str, inputs: Iterable[FilePath | None] = ()) -> None:
    """Check and write one file that the user named."""
    data = encoded(content)
    if not _holds(pinned(path), data):
        check_outputs(path, inputs=inputs)
    write_atomically(path, data)


def has_code_suffix(path: Path) -> bool:
    return any(pattern.fullmatch(path.suffix.lower()) for pattern in (_SOURCE, _PROGRAM))


def _refuse_if_held(target: Path, shown: FilePath) -> None:
    """Windows replaces no file that Excel has open."""
    if sys.platform == "win32" and target.exists():
        try:
            target.open("r+b").close()
        except PermissionError:
            raise InputError(f"cannot write {shown}: it is open in another program, or read-only") from None


def _holds(path: Path, data: bytes) -> bool:
    try:
        return not is_stream(path) and path.stat().st_size == len(data) and path.read_bytes() == data
    except OSError:
        return False


def _spelling(path: Path) -> str:
    return str(path).casefold() if sys.platform in ("win32", "darwin") else str(path)


def _treasure(target: Path, policy: bool) -> str | None:
    """What this file is, if no output may replace it."""
    try:
        with target.open("rb") as file:
            start = file.read(1 << 16)
    except OSError:
        return None
    if not start:
        return None
    suffix = target.suffix.lower()
    has_tensors = start[4:10] == b'\0\0\0\0{"'
    if has_tensors and rb"\"kind\": \"checkpoint\"" in start:
        return "a run's checkpoint"
    if has_tensors or suffix == ".safetensors":
        return None if policy else "a policy"
    for sign, names in _RUN_FILES.items():
        if target.name.lower() in names and any(target.parent.glob(sign)):
            return "a run's own file"
    if _SOURCE.fullmatch(suffix):
        return "a source file"
    if _PROGRAM.fullmatch(suffix) or start.startswith(_PROGRAM_STARTS):
        return "a program"
    return "a saved model" if _MODEL.fullmatch(suffix) else None
