"""The code and data that a command's words, or an agent's settings, name in any way."""

import os
import re
import shlex
import shutil
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from fantan.agents.outside.command import HOST, find_program
from fantan.arena.entrants.bundles import PackedFile, digest_of, is_in_place, pack, unpack
from fantan.arena.entrants.imports import installed_roots, is_file, local_roots, module_files, script_files
from fantan.support.errors import InputError
from fantan.support.parsing import warn

MOST_IN_A_FOLDER = 2_000
LONG_AGO = 1_000_000_000  # a time that every file system can store

# Programs that run a bot and are no part of it. Each worker has its own.
_INTERPRETER = re.compile(
    r"(py|python|pypy|node|deno|bun|ruby|perl|php|lua|julia|Rscript|java|sh|bash|env)[\d.]*(\.exe)?", re.I
)
_LAUNCHER = re.compile(r"env|sh|bash|zsh|timeout|nice|nohup|stdbuf|taskset")  # they run a further program
# Where a path may stand in a word, the longest readings first.
_PLACES = [
    re.compile(pattern, re.DOTALL)
    for pattern in (
        r"^(.+)$",
        r"^[^=]*=(.+)$",
        r"^(.+):\w+$",
        r"^-\w(.+)$",
        r"'([^']+)'",
        r'"([^"]+)"',
        r"""((?:\b[A-Za-z]:\\)?[^\s=,;:@'"()<>|&\[\]{}]+)""",
    )
]
_ENTRY_POINTS = ("__main__.py", "index.js", "package.json")
_OTHER_CODE = (".js", ".mjs", ".class")  # as in `node bot` and `java Bot`
# A file that the bot has yet to write: `bot.log` is nothing in the module `bot`.
_UNWRITTEN = re.compile(r".*\.(log|txt|out|err|jsonl?|[ct]sv|db|sqlite3?|pkl|np[yz]|pid|tmp)", re.I)
_NOT_THE_BOT = re.compile(r"\..*|__pycache__|node_modules|Thumbs\.db|desktop\.ini", re.DOTALL)
_REPORTS = (".json", ".jsonl", ".csv", ".html")


class Part(NamedTuple):
    """One file of a bot."""

    label: str  # its path as the user would write it
    path: Path
    digest: str


class Mention(NamedTuple):
    word: int
    start: int
    end: int
    root: Path | None  # the file or folder that stands there; None for a module or a program's bare name
    parts: tuple[Part, ...]
    carried: tuple[PackedFile, ...] = ()  # a file, and what it imports from beside it


@dataclass(frozen=True)
class Arguments:
    words: tuple[str, ...] = ()
    mentions: tuple[Mention, ...] = ()

    @property
    def parts(self) -> list[Part]:
        return [part for mention in self.mentions for part in mention.parts]

    @property
    def digests(self) -> dict[str, str]:
        return {part.label: part.digest for part in self.parts}

    @property
    def in_folders(self) -> set[str]:
        """The labels of the files that are named only by their folder."""
        return {part.label for it in self.mentions if it.root and not it.carried for part in it.parts}

    @property
    def inputs(self) -> list[Path]:
        """A report in a folder that is named is taken for an earlier output."""
        loose = self.in_folders
        return [it.path for it in self.parts if not (it.label in loose and it.path.suffix in _REPORTS)]

    @property
    def whole_files(self) -> dict[int, PackedFile]:
        """The words that are a file's path, by their places."""
        return {it.word: it.carried[0] for it in self.mentions if it.carried and self._is_whole(it)}

    def words_at(self, is_remote: bool) -> tuple[str, ...]:
        """On another machine, they name copies of the files that it lacks."""
        moved = []
        for mention in self.mentions if is_remote else ():
            files = mention.carried
            if files and all(map(is_in_place, files)):
                moved.append((mention, files[0].path))
            elif files and (self._is_whole(mention) or files[0].content is not None):
                moved.append((mention, unpack(files)))
        return self._with_paths(moved)

    def emptied(self, labels: Collection[str], folder: Path) -> tuple["Arguments", dict[str, Path]]:
        """Arguments that name empty stand-ins for these files, made in `folder`, and those by label."""
        moved, stand_ins = [], {}
        for number, mention in enumerate(self.mentions):
            root = mention.root
            parts = mention.parts[:1] if mention.carried else mention.parts
            if root is None or not any(part.label in labels for part in parts):
                continue
            moved.append((mention, folder / str(number) / root.name))
            for part in parts:
                copy = folder / str(number) / part.path.relative_to(root.parent)
                copy.parent.mkdir(parents=True, exist_ok=True)
                if part.label in labels:
                    copy.touch()
                    os.utime(copy, (LONG_AGO, LONG_AGO))  # so that any writing shows
                    stand_ins[part.label] = copy
                elif is_file(part.path):
                    shutil.copy(part.path, copy)
        return replace(self, words=self._with_paths(moved)), stand_ins

    def _is_whole(self, mention: Mention) -> bool:
        return mention.end - mention.start == len(self.words[mention.word])

    def _with_paths(self, moved: list[tuple[Mention, Path]]) -> tuple[str, ...]:
        words = list(self.words)
        for mention, path in sorted(moved, key=lambda pair: -pair[0].start):
            before, after = words[mention.word][: mention.start], words[mention.word][mention.end :]
            is_for_a_shell = " " in before + after and not before.endswith(("'", '"'))
            words[mention.word] = before + (shlex.quote(str(path)) if is_for_a_shell else str(path)) + after
        return tuple(words)


def command_arguments(words: Sequence[str]) -> Arguments:
    """The program counts too, unless it is an interpreter."""
    if len(words) == 1 and _INTERPRETER.fullmatch(words[0]):
        raise InputError(
            f'cmd:{words[0]} names no bot; put quotes around the whole command, as in "cmd:{words[0]} my_bot"'
        )
    mentions = list(_program(0, words[0]))
    is_launched = bool(_LAUNCHER.fullmatch(Path(words[0]).name))
    previous = ""
    for number, word in enumerate(words[1:], 1):
        paths = list(_paths_in(number, word))
        mentions += paths
        for found in _PLACES[-1].finditer(word):
            piece = found[1]
            if piece.startswith("-m"):
                previous, piece = "-m", piece[2:] or piece
            if not _overlaps(found, [mention for mention in paths if mention.parts]):
                mentions += _module(number, piece, previous in ("-m", HOST))
                if is_launched and piece.isidentifier():
                    mentions += _program(number, piece)
            previous = piece
    return Arguments(tuple(words), tuple(mentions))


def setting_arguments(values: Sequence[str]) -> Arguments:
    mentions: list[Mention] = []
    for number, value in enumerate(values):
        if re.search(r"[^\d.+\- ]", value):  # no number
            source, colon, _ = value.rpartition(":")
            mentions += list(_paths_in(number, value)) or (_module(number, source, True) if colon else [])
    return Arguments(tuple(values), tuple(mentions))


def _program(number: int, word: str) -> Iterator[Mention]:
    found = find_program(word)
    if found and not _INTERPRETER.fullmatch(Path(word).name):
        if Path(word).name != word:
            yield _file(number, 0, len(word), word)
        else:
            yield Mention(number, 0, 0, None, _parts({word: Path(found).absolute()}))


def _paths_in(number: int, word: str) -> Iterator[Mention]:
    mentions: list[Mention] = []
    for found in (found for pattern in _PLACES for found in pattern.finditer(word)):
        text = os.path.expanduser(found[1])  # noqa: PTH111 (never raises)
        if _overlaps(found, mentions):
            continue
        if is_file(text) and os.access(text, os.R_OK) and not text.startswith(("/dev/", "/proc/")):
            mentions.append(_file(number, *found.span(1), text))
        elif os.path.isdir(text):  # noqa: PTH112 (never raises)
            files = {str(path): path.absolute() for path in _files_in(Path(text))}
            mentions.append(Mention(number, *found.span(1), Path(text).absolute(), _parts(files)))
    yield from mentions


def _overlaps(found: re.Match[str], mentions: list[Mention]) -> bool:
    return any(it.start < found.end(1) and found.start(1) < it.end for it in mentions)


def _file(number: int, start: int, end: int, text: str) -> Mention:
    path = Path(text).absolute()
    script, *imported = script_files(path.resolve())
    files = {str(Path(text).parent / it.relative_to(script.parent)): it for it in imported}
    carried = tuple(map(pack, (script, *imported)))
    return Mention(number, start, end, path, (Part(text, path, carried[0].digest), *_parts(files)), carried)


def _module(number: int, name: str, may_be_installed: bool) -> list[Mention]:
    if not re.fullmatch(r"[^\W\d][\w./-]{0,200}", name) or name.partition(".")[0] == "fantan":
        return []
    if _UNWRITTEN.fullmatch(name) and not may_be_installed:
        return []
    for root in [*local_roots(), *(installed_roots() if may_be_installed else ())]:
        others = (root / f"{name.replace('.', '/')}{suffix}" for suffix in _OTHER_CODE)
        if found := module_files(name, root) or list(filter(is_file, others)):
            return [Mention(number, 0, 0, None, _parts({str(it.relative_to(root)): it for it in found}))]
    return []


def _files_in(folder: Path) -> list[Path]:
    """The working folder holds much else, so there only the file that would be run counts."""
    if Path.cwd().is_relative_to(folder.resolve()):
        entry_points = filter(is_file, (folder / name for name in _ENTRY_POINTS))
        return [path for entry in entry_points for path in script_files(entry)]
    found: list[Path] = []
    seen = 0
    for place, folders, names in os.walk(folder):
        if "blocks.sqlite" in names or "pyvenv.cfg" in names:  # a match's own folder, or libraries
            names, folders[:] = [], []
        folders[:] = sorted(name for name in folders if not _NOT_THE_BOT.fullmatch(name))
        seen += len(names) + len(folders)
        if seen > MOST_IN_A_FOLDER:
            warn(f"{folder} holds over {MOST_IN_A_FOLDER:,} files, so a change in it will not be noticed")
            return []
        paths = (Path(place, name) for name in sorted(names) if not _NOT_THE_BOT.fullmatch(name))
        found += [path for path in paths if is_file(path) and path.stat().st_size]
    return found


def _parts(files: dict[str, Path]) -> tuple[Part, ...]:
    return tuple(Part(label, path, digest) for label, path in files.items() if (digest := digest_of(path)))
