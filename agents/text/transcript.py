"""A file with a line of JSON for each call to a model."""

import json
import os
import threading
from pathlib import Path
from typing import Any

from fantan.support.errors import InputError
from fantan.support.parsing import warn
from fantan.support.paths import is_stream, pinned, refuse_folder
from fantan.support.text import FilePath

TRANSCRIPT_FORMAT = 1
_LINE_START = f'{{"format": {TRANSCRIPT_FORMAT}, "kind": "call", '.encode()
_WRITING = threading.Lock()


class Transcript:
    """It is only ever added to, a whole line at a time, so that seats, workers and runs can share it."""

    def __init__(self, path: FilePath) -> None:
        self.path = pinned(path)
        refuse_folder(self.path, path)
        if not self.path.parent.is_dir():
            raise InputError(f"cannot write the transcript {path}: there is no folder {self.path.parent}")
        if not os.access(target := self.path if self.path.exists() else self.path.parent, os.W_OK):
            raise InputError(
                f"cannot write the transcript {path}: {target} is read-only; set transcript=FILE, or none"
            )
        if not _LINE_START.startswith(_start_of(self.path)):
            raise InputError(f"{path} is no transcript of format {TRANSCRIPT_FORMAT}; name another file")

    def add(self, entry: dict[str, Any]) -> None:
        line = json.dumps({"format": TRANSCRIPT_FORMAT, "kind": "call", **entry}) + "\n"
        try:
            with _WRITING, self.path.open("ab", buffering=0) as file:
                file.write(line.encode())
        except OSError as error:  # the reply is paid for, so the game goes on with it
            warn(f"cannot write the transcript {self.path}: {error.strerror}")


def _start_of(path: Path) -> bytes:
    if not path.exists() or is_stream(path):
        return b""
    with path.open("rb") as file:
        return file.read(len(_LINE_START))
