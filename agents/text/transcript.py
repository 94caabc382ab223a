"""A file with a line of JSON for each call to a model."""

import json
import os
import threading
from pathlib import Path
from typing import Any

from fantan.support.errors import InputError
from fantan.support.files import append_line
from fantan.support.parsing import warn
from fantan.support.paths import absolute_path, is_stream, refuse_folder
from fantan.support.text import FilePath

TRANSCRIPT_FORMAT = 1
_LINE_START = f'{{"format": {TRANSCRIPT_FORMAT}, "kind": "call", '.encode()
_WRITING = threading.Lock()


class Transcript:
    """It is only ever added to, a whole line at a time, so that seats, workers and runs can share it."""

    def __init__(self, path: FilePath) -> None:
        self.path = absolute_path(path)
        refuse_folder(self.path, path)
        if not self.path.parent.is_dir():
            raise InputError(f"cannot write the transcript {path}: there is no folder {self.path.parent}")
        if not os.access(target := self.path if self.path.exists() else self.path.parent, os.W_OK):
            raise InputError(
                f"cannot write the transcript {path}: {target} is read-only; set transcript=FILE, or none"
            )
        if not _is_a_transcript(self.path):
            raise InputError(f"{path} is no transcript of format {TRANSCRIPT_FORMAT}; name another file")

    def add(self, entry: dict[str, Any]) -> None:
        try:
            with _WRITING:
                append_line(self.path, json.dumps({"format": TRANSCRIPT_FORMAT, "kind": "call", **entry}))
        except OSError as error:  # the reply is paid for, so the game goes on with it
            warn(f"cannot write the transcript {self.path}: {error.strerror}")


def _is_a_transcript(path: Path) -> bool:
    """Also one that is still empty, or whose first lines a crash has damaged."""
    if not path.exists() or is_stream(path):
        return True
    with path.open("rb") as file:
        lines = file.read(1 << 20).strip(b"\0").split(b"\n")
    return any(line.startswith(_LINE_START) for line in lines) or _LINE_START.startswith(b"\n".join(lines))
