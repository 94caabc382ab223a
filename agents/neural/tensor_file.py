"""Arrays with a JSON header in one safetensors file. Reading one never runs code."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from fantan.support.errors import InputError, quoted
from fantan.support.files import write_atomically

Arrays = dict[str, NDArray[Any]]

MAX_BYTES = 1 << 30
_DAMAGE = (SafetensorError, ValueError, TypeError, AttributeError, RecursionError)


def write_tensor_file(path: Path, what: str, format: int, header: Mapping[str, Any], arrays: Arrays) -> None:
    metadata = {"fantan": json.dumps({"kind": what, "format": format, **header})}
    write_atomically(
        path, save({name: np.asarray(array, order="C") for name, array in arrays.items()}, metadata)
    )


def read_tensor_file(path: Path, what: str, newest_format: int) -> tuple[dict[str, Any], Arrays]:
    """The header and arrays of a file that must hold a `what`, in a format that this release knows."""
    if not path.is_file():
        raise InputError(f"there is no {what} file {path}")
    if what != "checkpoint" and path.stat().st_size > MAX_BYTES:  # which may hold a large replay memory
        raise InputError(f"{path} is over 1 GiB, the limit for a {what} file")
    if path.suffix.lower() == ".zip":
        raise InputError(
            f"{path} looks like a Stable-Baselines3 model, and loading one runs code; load it yourself, "
            "and write a policy file with fantan.save_policy"
        )
    try:
        with safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get("fantan", "{}"))
            _check_header(path, header, what, newest_format)
            return header, {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (no mapping)
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{path} is damaged, or is no {what} file ({error}); use a whole copy") from None


def holds(path: Path, what: str) -> bool:
    """Whether the file says that it holds a `what`. Reading it may still show that it is damaged."""
    if not path.is_file():  # opening a pipe would wait
        return False
    try:
        with safe_open(path, "numpy") as file:
            return bool(json.loads(file.metadata()["fantan"])["kind"] == what)
    except (*_DAMAGE, OSError, KeyError):
        return False


def _check_header(path: Path, header: object, what: str, newest_format: int) -> None:
    if not isinstance(header, dict) or "kind" not in header:
        raise InputError(f"{path} was not written by fantan, so it is no {what} file")
    if header["kind"] != what:
        raise InputError(f"{path} holds a {quoted(header['kind'])}, not a {what}")
    if header.get("format") not in range(1, newest_format + 1):
        raise InputError(
            f"{path} has {what} format {quoted(header.get('format'))}, and this release reads up to "
            f"{newest_format}; upgrade fantan"
        )
