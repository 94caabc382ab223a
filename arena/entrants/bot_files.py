"""The files that a bot's command or settings name outright, and those that it declares."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from fantan.agents.names import Typed
from fantan.agents.outside.command import HOST
from fantan.agents.outside.command_line import Declared, find_program
from fantan.arena.entrants.bundles import LARGEST_CARRIED, PackedFile, pack
from fantan.arena.entrants.finding import MOST_IN_A_FOLDER, Found, absolute, files_at, module_files
from fantan.support.errors import InputError, quoted

# Programs that run a bot and are no part of it. Each worker has its own.
_INTERPRETER = re.compile(
    r"(py|python|pypy|node|deno|bun|ruby|perl|php|lua|julia|Rscript|java|sh|bash|env)[\d.]*(\.exe)?", re.I
)
_LAUNCHERS = ("env", "sh", "bash", "zsh", "timeout", "nice", "nohup", "stdbuf", "taskset")
_PATH_IN_A_WORD = ("(.+)", r"[\w.-]+=(.+)", r"(?:[\w.-]+=)?(.+\.py):\w+")  # w.txt, --weights=w.txt, my.py:Net
_CODE = (".py", ".js", ".mjs", ".class", "/__init__.py", "/__main__.py", "/index.js", "/package.json")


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
    unclear: str | None = None  # a word that may stand for files which are not known
    # All that its words may stand for, in their order. Release 0.2 took its fingerprints of these.
    mentioned: dict[str, PackedFile] = field(default_factory=dict)

    @property
    def digests(self) -> dict[str, str]:
        return {label: file.digest for label, file in self.files.items()}

    @property
    def carried(self) -> list[PackedFile]:
        return [file for label, file in self.files.items() if label not in self.installed]

    @property
    def watched(self) -> dict[str, PackedFile]:
        """Those that may not change during a run."""
        return self.mentioned | self.files if self.unclear else self.files

    def is_log(self, label: str) -> bool:
        return any(absolute(label).is_relative_to(absolute(log)) for log in self.declared.logs)

    def add_loaded(self, found: Found, is_installed: bool = False) -> None:
        """Files that only the bot's code names."""
        known = {file.path.resolve() for file in self.files.values()}
        self._add({label: path for label, path in found.items() if path.resolve() not in known}, is_installed)

    def _add(self, found: Found, is_installed: bool = False) -> dict[str, PackedFile]:
        labels = [label for label in found if not self.is_log(label)]
        room = 0 if is_installed else LARGEST_CARRIED - sum(len(it.content or b"") for it in self.carried)
        for label in labels:
            if label not in self.files:
                self.files[label] = file = pack(found[label], room)
                room -= len(file.content or b"")
        self.installed.update(labels if is_installed else ())
        return {label: self.files[label] for label in labels}

    def _add_path(self, place: int) -> bool:
        """Whether this word is a path, or a log's."""
        word = self.words[place]
        for found in filter(None, (re.fullmatch(pattern, word) for pattern in _PATH_IN_A_WORD)):
            text = os.path.expanduser(found[1])  # noqa: PTH111 (never raises)
            if self.is_log(text):
                return True
            if (files := files_at(text)) is not None:
                self.paths[place] = NamedPath(word[: found.start(1)], absolute(text), word[found.end(1) :])
                self.mentioned |= self._add(files)
                return True
            if os.path.isdir(text):  # noqa: PTH112 (never raises)
                self.unclear = word
        return False

    def _add_module(self, name: str, must_be_installed: bool = False) -> bool:
        files = module_files(name)
        is_local = all(path == absolute(label) for label, path in files.items())
        self.mentioned |= self._add(files, must_be_installed or not is_local)
        return bool(files) or name.partition(".")[0] == "fantan"

    def _mention(self, found: Found) -> set[Path]:
        """Note the files that a word may stand for. They are a reason to ask, and are never relied on."""
        inside = {label: pack(path, room=0) for label, path in found.items() if not self.is_log(label)}
        self.mentioned |= inside
        return {file.path for file in inside.values()}

    def _settle(self, inside: dict[int, set[Path]]) -> None:
        """Add what is declared, which also says that no other file counts."""
        if self.declared.files is None:
            known = {file.path for file in self.files.values()}
            self.unclear = next((self.words[at] for at in inside if inside[at] - known), self.unclear)
            return
        self.unclear = None
        for name in self.declared.files:
            if (files := files_at(name)) is None:
                raise InputError(
                    f"files= names {quoted(name, 200)}, which is no file, and no folder of the bot's own "
                    f"with at most {MOST_IN_A_FOLDER:,} files"
                )
            self._add(files)

    @classmethod
    def of_command(cls, words: Sequence[str], declared: Declared) -> "BotFiles":
        """The program counts too, unless it is an interpreter. Then its first argument must be the bot."""
        bot, program = cls(tuple(words), declared), Path(words[0]).name
        is_interpreter = bool(_INTERPRETER.fullmatch(program))
        if is_interpreter and len(words) == 1:
            raise InputError(
                f"cmd:{words[0]} names no bot; put quotes around the whole command, "
                f'as in "cmd:{words[0]} my_bot"'
            )
        if not is_interpreter and program != words[0]:
            bot._add_path(0)
        elif not is_interpreter:
            bot.mentioned |= bot._add(
                {program: absolute(find_program(program) or program)}, is_installed=True
            )
        inside = {}
        for place, (previous, word) in enumerate(pairwise(words), 1):
            is_module = previous == "-m" or (previous == HOST and not word.endswith(".py"))
            if not ((is_module and bot._add_module(word)) or bot._add_path(place)):
                names = _names_in(word)
                inside[place] = bot._mention(
                    _files_called(names) | _code_called(names, program in _LAUNCHERS)
                )
        first = next((place for place in range(1, len(words)) if not words[place].startswith("-")), None)
        if (is_interpreter or program in _LAUNCHERS) and (first is None or first in inside):
            bot.unclear = words[first or -1]
        bot._settle(inside)
        return bot

    @classmethod
    def of_settings(cls, settings: Typed, declared: Declared) -> "BotFiles":
        bot, inside = cls(tuple(settings.values()), declared), {}
        for place, value in enumerate(bot.words):
            is_number = not re.search(r"[^\d.+\- ]", value)
            if not (is_number or bot._add_path(place) or bot._add_module(value.rpartition(":")[0], True)):
                inside[place] = bot._mention(_files_called(_names_in(value)))
        bot._settle(inside)
        return bot


def _names_in(word: str) -> list[str]:
    """What stands between its quotes, and between its spaces and signs."""
    pieces = [*re.findall(r"""[^'"]+""", word), *re.findall(r"""[^\s=,;:@'"()<>|&\[\]{}]+""", word)]
    return [piece[2:] if piece[0] == "-" else piece for piece in pieces]


def _files_called(names: Iterable[str]) -> Found:
    return {label: path for name in names for label, path in (files_at(name) or {}).items()}


def _code_called(names: Sequence[str], is_launched: bool) -> Found:
    """As in `node bot`, `java my.Bot` or `timeout 5 bot`."""
    stems = [stem for name in names for stem in (name, name.replace(".", "/"), name.partition(".")[0])]
    found = _files_called(stem + ending for stem in stems if stem.strip("/") for ending in _CODE)
    for name in names if is_launched else ():
        if name.isidentifier() and not _INTERPRETER.fullmatch(name) and (program := find_program(name)):
            found[name] = absolute(program)
    return found
