"""What follows `cmd:`, and what any bot declares: `files=` that it reads and `logs=` that it only writes."""

import os
import re
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fantan.support.errors import InputError, quoted
from fantan.support.paths import absolute_path, starting_in, working_folder

KEYS = ("files", "logs")
_DECLARATION = re.compile(r"""\s*(files|logs|folder)=((?:"[^"]*"|'[^']*'|\S)*)\s*""")
_IS_WINDOWS = os.name == "nt"
_WINDOWS_PROGRAMS = (".exe", ".com", ".bat", ".cmd")


@dataclass(frozen=True)
class Declared:
    files: tuple[str, ...] | None = None  # None if nothing is said; empty to say that there are no others
    logs: tuple[str, ...] = ()


def read_declared(typed: Mapping[str, str]) -> Declared:
    """From the text after each of the KEYS."""
    lists = {key: [name.strip() for name in re.split("[;,]", text)] for key, text in typed.items()}
    return Declared(**{key: tuple(map(os.path.expanduser, filter(None, lists[key]))) for key in lists})


class Command(NamedTuple):
    """What follows `cmd:`: any of `files=`, `logs=` and `folder=`, and then the program's words."""

    words: list[str]
    declared: Declared
    folder: Path | None  # in which it runs, and from which its paths start
    shown: str  # the text without `files=` and `logs=`, which change no move


def read_command(text: str) -> Command:
    typed, kept = {}, ""
    while found := _DECLARATION.match(text):
        typed[found[1]], text = "".join(_split(found[2])), text[found.end() :]
        kept += found[0].lstrip() if found[1] == "folder" else ""
    folder = absolute_path(typed.pop("folder")) if "folder" in typed else working_folder()
    if kept and not (folder and os.path.isdir(folder)):  # noqa: PTH112 (never raises)
        raise InputError(f"there is no folder {folder} for the bot to run in")
    with starting_in(folder):
        return Command(command_words(text), read_declared(typed), folder, kept + text)


def _split(text: str) -> list[str]:
    try:
        return split_words(text)
    except ValueError as error:
        raise InputError(f"cannot read the command {quoted(text, 200)}: {error}") from None


def command_words(command: str) -> list[str]:
    """The words of a command, split as a shell splits them. No shell runs it."""
    words = [os.path.expanduser(word) for word in _split(command)]  # noqa: PTH111 (Path drops "./")
    if not words or "\0" in command:
        raise InputError("give a program after cmd:, as in 'cmd:python my_bot.py'")
    program = find_program(words[0])
    if program is None:
        remedy = "check its name"
        if os.path.isfile(words[0]):  # noqa: PTH113 (never raises)
            remedy = "name its interpreter first"
            if not _IS_WINDOWS:
                remedy += f", or make it executable and write ./{Path(words[0]).name}"
        raise InputError(f"cannot run the program {quoted(words[0], 200)}: {remedy}")
    if _IS_WINDOWS and (Path(words[0]).name != words[0] or not Path(program).is_absolute()):
        words[0] = program  # a file of the user's own: its whole name, so that it is fingerprinted
    return words


def split_words(command: str, is_windows: bool = _IS_WINDOWS) -> list[str]:
    """Either kind of quote holds a word together. On Windows a backslash belongs to a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if is_windows:
        words.escape = ""
    return list(words)


def find_program(name: str) -> str | None:
    """The file that runs under this name. On Windows, its ending may be left out."""
    if not _IS_WINDOWS:
        return shutil.which(name)
    if name == "python3":  # on Windows that is missing, or only opens the Store
        return find_program("python") or find_program("py")
    endings = [""] if name.lower().endswith(_WINDOWS_PROGRAMS) else _WINDOWS_PROGRAMS
    return next(filter(None, (shutil.which(name + ending) for ending in endings)), None)
