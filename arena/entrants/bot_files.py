"""The files that a bot's command or settings name outright, and those that it declares."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from pathlib import Path
from typing import NamedTuple

from fantan.agents.outside.command import HOST, find_program
from fantan.agents.outside.declarations import Declared
from fantan.arena.entrants.bundles import LARGEST_CARRIED, PackedFile, pack
from fantan.arena.entrants.imports import is_file, module_files, script_files
from fantan.support.errors import InputError, quoted

MOST_IN_A_FOLDER = 2_000

# Programs that run a bot and are no part of it. Each worker has its own.
_INTERPRETER = re.compile(
    r"(py|python|pypy|node|deno|bun|ruby|perl|php|lua|julia|Rscript|java|sh|bash|env)[\d.]*(\.exe)?", re.I
)
_LAUNCHERS = ("zsh", "timeout", "nice", "nohup", "stdbuf", "taskset")
_PATH_IN_A_WORD = [
    re.compile(pattern) for pattern in ("(.+)", r"[\w.-]+=(.+)", r"(?:[\w.-]+=)?(.+\.py):\w+")
]  # w.txt, --weights=w.txt, my.py:Net
_CODE = (".py", ".js", ".mjs", ".class")
_LITTER = re.compile(r"\..*|__pycache__|node_modules|Thumbs\.db|desktop\.ini", re.DOTALL)
_NO_PART_OF_A_BOT = {"blocks.sqlite", "pyvenv.cfg"}  # these mark a match's own folder, and libraries

Found = dict[str, Path]  # files by label: their paths as the user would write them


class NamedPath(NamedTuple):
    """A word that is a path, with what stands before and after it."""

    before: str
    path: Path
    after: str


@dataclass
class BotFiles:
    words: tuple[str, ...] = ()  # of its command, or the values of its settings
    declared: Declared = field(default_factory=Declared)
    files: dict[str, PackedFile] = field(default_factory=dict)  # by label
    paths: dict[int, NamedPath] = field(default_factory=dict)  # by the place of their word
    installed: set[str] = field(default_factory=set)  # the labels of files that each worker must have itself
    unnamed: set[str] = field(default_factory=set)  # the labels of those that only the bot's code names
    unclear: str | None = None  # a word that may stand for files which are not known
    suspects: dict[str, PackedFile] = field(default_factory=dict)  # what an unclear word may stand for
    in_order: list[str] = field(default_factory=list)  # the labels of named files and suspects, by word

    @property
    def digests(self) -> dict[str, str]:
        return {label: file.digest for label, file in self.files.items()}

    @property
    def digests_by_word(self) -> list[str]:
        """Of all that its words may stand for, which is what release 0.2 took a fingerprint of."""
        known = self.suspects | self.files
        return [known[label].digest for label in dict.fromkeys(self.in_order) if label in known]

    @property
    def carried(self) -> list[PackedFile]:
        return [file for label, file in self.files.items() if label not in self.installed]

    @property
    def watched(self) -> dict[str, PackedFile]:
        """Those that may not change during a run."""
        return self.files | self.suspects if self.unclear else self.files

    def is_log(self, label: str) -> bool:
        return any(_absolute(label).is_relative_to(_absolute(log)) for log in self.declared.logs)

    def add_unnamed(self, found: Found, is_installed: bool = False) -> None:
        known = {file.path.resolve() for file in self.files.values()}
        new = {label: path for label, path in found.items() if path.resolve() not in known}
        self.unnamed.update(self.add(new, is_installed))

    def add(self, found: Found, is_installed: bool = False) -> list[str]:
        labels = [label for label in found if not self.is_log(label)]
        room = 0 if is_installed else LARGEST_CARRIED - sum(len(it.content or b"") for it in self.carried)
        for label in labels:
            if label not in self.files:
                self.files[label] = file = pack(found[label], room)
                room -= len(file.content or b"")
        self.installed.update(labels if is_installed else ())
        return labels

    def add_path(self, place: int) -> bool:
        """Whether this word is a path, or a log's."""
        word = self.words[place]
        for found in filter(None, (pattern.fullmatch(word) for pattern in _PATH_IN_A_WORD)):
            text = os.path.expanduser(found[1])  # noqa: PTH111 (never raises)
            if self.is_log(text):
                return True
            if (files := _files_at(text)) is not None:
                self.paths[place] = NamedPath(word[: found.start(1)], _absolute(text), word[found.end(1) :])
                self.in_order += self.add(files)
                return True
            if os.path.isdir(text):  # noqa: PTH112 (never raises)
                self.unclear = word
        return False

    def add_module(self, name: str, must_be_installed: bool = False) -> bool:
        files = module_files(name)
        is_local = all(path == _absolute(label) for label, path in files.items())
        self.in_order += self.add(files, must_be_installed or not is_local)
        return bool(files) or name.partition(".")[0] == "fantan"

    def settle(self, suspected: dict[int, Found]) -> None:
        """Add what is declared, which also says that no other file counts."""
        for name in self.declared.files or ():
            if (files := _files_at(name)) is None:
                raise InputError(
                    f"files= names {quoted(name, 200)}, which is no file, and no folder of the bot's own "
                    f"with at most {MOST_IN_A_FOLDER:,} files"
                )
            self.add(files)
        known = {file.path for file in self.files.values()}
        for place, found in suspected.items():
            self.suspects |= {label: pack(path, room=0) for label, path in found.items()}
            if any(path not in known and not self.is_log(label) for label, path in found.items()):
                self.unclear = self.words[place]
        self.suspects = {label: file for label, file in self.suspects.items() if not self.is_log(label)}
        if self.declared.files is not None:
            self.unclear = None


def command_files(words: Sequence[str], declared: Declared) -> BotFiles:
    """The program counts too, unless it is an interpreter. Then the bot's code must be its first argument."""
    bot, program = BotFiles(tuple(words), declared), Path(words[0]).name
    is_interpreter = bool(_INTERPRETER.fullmatch(program))
    if is_interpreter and len(words) == 1:
        raise InputError(
            f'cmd:{words[0]} names no bot; put quotes around the whole command, as in "cmd:{words[0]} my_bot"'
        )
    if not is_interpreter and program != words[0]:
        bot.add_path(0)
    elif not is_interpreter:
        bot.in_order += bot.add({program: _absolute(find_program(program) or program)}, is_installed=True)
    suspected = {}
    for place, (previous, word) in enumerate(pairwise(words), 1):
        is_module = previous == "-m" or (previous == HOST and not word.endswith(".py"))
        if not ((is_module and bot.add_module(word)) or bot.add_path(place)):
            suspected[place] = _suspects(word, _CODE)
            bot.in_order += suspected[place]
    first = next((place for place in range(1, len(words)) if not words[place].startswith("-")), None)
    if (is_interpreter or program in _LAUNCHERS) and (first is None or first in suspected):
        bot.unclear = words[first or -1]
    bot.settle(suspected)
    return bot


def setting_files(values: Sequence[str], declared: Declared) -> BotFiles:
    bot, suspected = BotFiles(tuple(values), declared), {}
    for place, value in enumerate(values):
        is_number = not re.search(r"[^\d.+\- ]", value)
        if not (is_number or bot.add_path(place) or bot.add_module(value.rpartition(":")[0], True)):
            suspected[place] = _suspects(value, ())
            bot.in_order += suspected[place]
    bot.settle(suspected)
    return bot


def _suspects(word: str, suffixes: Iterable[str]) -> Found:
    """The files whose names are somewhere in a word. They are a reason to ask, and never to be relied on."""
    pieces = [piece[2:] if piece[0] == "-" else piece for piece in re.findall(r"[\w./\\~-]+", word)]
    stems = [stem for piece in pieces for stem in (piece.replace(".", "/"), piece.partition(".")[0]) if stem]
    names = [*pieces, *(stem + suffix for stem in stems for suffix in suffixes)]
    return {label: path for name in names for label, path in (_files_at(name) or {}).items()}


def _files_at(name: str) -> Found | None:
    """A file with what it imports, or a folder's files. None for a folder that holds much else."""
    if is_file(name) and os.access(name, os.R_OK) and not name.startswith(("/dev/", "/proc/")):
        script, *imported = script_files(Path(name).resolve())
        beside = {str(Path(name).parent / path.relative_to(script.parent)): path for path in imported}
        return {name: _absolute(name), **beside}
    if not os.path.isdir(name) or Path.cwd().is_relative_to(Path(name).resolve()):  # noqa: PTH112
        return None
    paths = list(islice(_walk(name), MOST_IN_A_FOLDER + 1))
    if len(paths) > MOST_IN_A_FOLDER:
        return None
    return {str(path): _absolute(path) for path in paths if is_file(path) and path.stat().st_size}


def _walk(folder: str) -> Iterator[Path]:
    for place, folders, names in os.walk(folder):
        if _NO_PART_OF_A_BOT.intersection(names):
            names, folders[:] = [], []
        folders[:] = sorted(name for name in folders if not _LITTER.fullmatch(name))
        yield from (Path(place, name) for name in sorted(names) if not _LITTER.fullmatch(name))


def _absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (without `..`, and with links left as they are)
