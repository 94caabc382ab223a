"""Writing files so that each is whole or as it was. What may be replaced is for `outputs` to say."""

import codecs
import errno
import os
import re
import shutil
import sys
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from fantan.support.errors import InputError
from fantan.support.paths import absolute_path, is_stream, real_path, refuse_folder, standard_descriptor
from fantan.support.text import FilePath

_LITTER = re.compile(r"\..*\.(partial|lock)|\.lock|\.DS_Store|\._.*|Thumbs\.db|desktop\.ini", re.DOTALL)
_NO_ROOM = (errno.ENOSPC, errno.EFBIG, errno.EDQUOT)
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_PAUSES = (0.01, 0.04, 0.15, 0.6, 1.2)  # seconds between tries to replace an open file


@contextmanager
def replacing(path: FilePath) -> Iterator[BinaryIO]:
    """A file to write that takes the place of `path` only once the block ends well.

    A pipe, a device or a standard stream is written to as it stands. Errors name `path`.
    """
    refuse_folder(absolute_path(path), path)
    if is_stream(absolute_path(path)):
        with _naming(path), _open_stream(absolute_path(path)) as stream:
            yield stream
        return
    target = real_path(path)
    # Not from `tempfile`, whose files only their owner may read.
    partial = target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.partial")
    try:
        file = partial.open("xb")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        with _naming(path):
            with file:
                if sys.platform != "win32":  # whose only mode, read-only, would keep the partial file
                    with suppress(OSError):
                        shutil.copymode(target, partial)
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(partial, target)
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: FilePath, content: bytes | str) -> None:
    with replacing(path) as file:
        file.write(encoded(content))


def write_or_warn(path: FilePath, content: bytes | str) -> None:
    """For a log or report that can be made again: a failure, as when Excel has it open, is only a warning."""
    try:
        write_atomically(path, content)
    except (OSError, InputError) as error:
        cause = f"cannot write {path}: {error.strerror}" if isinstance(error, OSError) else error
        warnings.warn(f"{cause}. Going on without it; is it open elsewhere?", RuntimeWarning, stacklevel=1)


def append_line(path: FilePath, line: str) -> None:
    """Add a line of ASCII to a text file, which is made if it is missing. It starts on a line of its own."""
    target = absolute_path(path)
    if is_stream(target):
        write_atomically(path, line + "\n")
        return
    with _naming(path), target.open("a+b") as file:
        file.seek(0)
        encoding = _UTF_16.get(file.read(2), "utf-8")
        newline = "\n".encode(encoding)
        file.seek(max(0, file.seek(0, os.SEEK_END) - len(newline)))
        is_ended = file.read() in (b"", newline)
        file.write((b"" if is_ended else newline) + line.encode(encoding) + newline)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def scratch_folder(beside: FilePath) -> Iterator[Path]:
    """A folder to work in, on the same disk as `beside`. It goes at the end."""
    parent = real_path(beside).parent
    with (
        _naming(beside),
        tempfile.TemporaryDirectory(".partial", ".scratch.", parent, ignore_cleanup_errors=True) as folder,
    ):
        yield Path(folder)


def is_empty(folder: Path) -> bool:
    """Whether a folder is missing, or holds only partial files, locks and what file managers leave behind."""
    if not folder.exists():
        return True
    return folder.is_dir() and all(_LITTER.fullmatch(path.name) for path in folder.iterdir())


def clear_partials(folder: Path) -> None:
    """Remove the partial files that a killed run left. Nothing else may be writing in the folder."""
    for partial in folder.glob(".*.????????.partial"):
        with suppress(OSError):
            shutil.rmtree(partial) if partial.is_dir() else partial.unlink()


def encoded(content: bytes | str) -> bytes:
    return content.encode() if isinstance(content, str) else content


def _open_stream(path: Path) -> BinaryIO:
    descriptor = standard_descriptor(path)
    if descriptor is None:
        return path.open("ab")
    for stream in filter(None, (sys.__stdout__, sys.__stderr__)):
        stream.flush()  # what was printed comes first
    return os.fdopen(os.dup(descriptor), "wb")  # opened anew, it would write over what is printed


@contextmanager
def _naming(path: FilePath) -> Iterator[None]:
    """A failed write names the user's file, where it would name none or a partial one."""
    try:
        yield
    except OSError as error:
        if error.errno in _NO_ROOM or ".partial" in str(error.filename):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def _replace(partial: Path, target: Path) -> None:
    for pause in _PAUSES if sys.platform == "win32" else ():  # a virus scanner or a reader soon lets go
        with suppress(PermissionError):
            partial.replace(target)
            return
        time.sleep(pause)
    partial.replace(target)
