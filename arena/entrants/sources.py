"""All that any worker needs to build an agent as it was entered: a class for each form that it may have."""

import copy
import shlex
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from fantan.agents.hosting.agent import HostedAgent
from fantan.agents.loading import agent_from, load_agent, load_with_settings
from fantan.agents.names import Typed, read_settings
from fantan.agents.outside.command import MOVE_TIME, START_TIME, CommandAgent
from fantan.agents.outside.command_line import find_program
from fantan.agents.outside.importing import load_member, source_files
from fantan.agents.protocol import Agent
from fantan.arena.entrants.bot_files import BotFiles
from fantan.arena.entrants.bundles import PackedFile, SetupError, pack, unpack
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import fold
from fantan.support.paths import starting_in, working_folder

# A module's code is read once, so its file counts as it was when a class of it was first entered. The class
# is kept so that its id is not used again; reloading the module makes new ones.
_MODULE_FILES: dict[int, tuple[object, tuple[PackedFile, ...]]] = {}


class Conditions(NamedTuple):
    is_remote: bool = False  # on a cluster's worker
    is_first: bool = True  # false for an agent's other seats at the same table
    move_time: float = MOVE_TIME
    start_time: float = START_TIME


@dataclass(frozen=True, eq=False)
class Source(ABC):
    _: KW_ONLY
    files: tuple[PackedFile, ...] = ()  # of a policy or a class
    named: BotFiles = field(default_factory=BotFiles)  # by its command or its settings
    home: Path | None = field(default_factory=working_folder)

    def build(self, seed: int, conditions: Conditions) -> Agent:
        """An instance for one seat."""
        with starting_in(self._working_folder(conditions.is_remote)):
            return self._build(seed, conditions)

    @abstractmethod
    def _build(self, seed: int, conditions: Conditions) -> Agent: ...

    def loadable_name(self, is_remote: bool) -> str:
        raise NotImplementedError

    def _unpacked(self) -> Callable[[Path], Path]:
        return unpack([*self.files, *self.named.carried])

    def _working_folder(self, is_remote: bool) -> Path | None:
        """On a cluster it is the one in which the bot's relative paths lead to its own files."""
        if not is_remote or self.home is None:
            return self.home
        if not self.named.carried:
            return None
        if (folder := self._unpacked()(self.home)) != self.home:
            folder.mkdir(parents=True, exist_ok=True)
        return folder if folder.is_dir() else None

    def _words(self, is_remote: bool) -> list[str]:
        """Its command, or its settings' values. On a cluster, they name the files that were carried."""
        words = list(self.named.words)
        if not is_remote:
            return words
        found_at, rewritten = self._unpacked(), {named.path for named in self.named.paths.values()}
        for place, (before, path, after) in self.named.paths.items():
            words[place] = f"{before}{found_at(path)}{after}"
        for label, file in self.named.files.items():
            is_opened_in_place = label == str(file.path) and file.path not in rewritten
            if is_opened_in_place and file.path.exists() and not file.is_in_place:
                raise SetupError(f"a worker has another {label}; remove it there, or make it the same")
        return words


@dataclass(frozen=True, eq=False)
class BuiltIn(Source):
    name: str  # with its version

    def _build(self, seed: int, conditions: Conditions) -> Agent:
        return load_agent(self.loadable_name(conditions.is_remote), seed)

    def loadable_name(self, is_remote: bool) -> str:
        if not self.files:
            return self.name
        search, _, typed = self.name.partition(":")
        settings = {fold(key): text for key, text in read_settings(typed, search).items()}
        return _with_settings(search, settings | {"policy": str(self._unpacked()(self.files[0].path))})


@dataclass(frozen=True, eq=False)
class InFiles(Source):
    """A policy file or a class in a file. It plays as it was when entered, whatever happens to the file."""

    member: str  # `:MyBot`, or nothing for a policy
    settings: tuple[str, ...]  # their names; `named.words` has their values
    prefix: str = ""
    neutral: Typed = field(default_factory=dict)  # further settings, which change no move

    def _build(self, seed: int, conditions: Conditions) -> Agent:
        is_remote = conditions.is_remote
        try:
            return load_with_settings(self.prefix + self._head(is_remote), self._typed(is_remote), seed)
        except InputError as error:
            if is_remote:  # it loaded where it was entered, so the worker lacks something
                raise SetupError(f"on a worker: {error}") from None
            raise

    def loadable_name(self, is_remote: bool) -> str:
        return _with_settings(self.prefix + self._head(is_remote), self._typed(is_remote))

    def _typed(self, is_remote: bool) -> dict[str, str]:
        return {**dict(zip(self.settings, self._words(is_remote), strict=True)), **self.neutral}

    def _head(self, is_remote: bool) -> str:
        path = self.files[0].path
        is_in_place = not is_remote and all(file.is_in_place for file in self.files)
        return f"{path if is_in_place else self._unpacked()(path)}{self.member}"


class InModule(InFiles):
    """A class in a module that every worker has installed. Its `member` is all of `my.module:MyBot`."""

    def _head(self, is_remote: bool) -> str:
        try:
            files = files_as_imported(self.member)
        except (Exception, SystemExit) as error:
            raise SetupError(f"a worker cannot load {quoted(self.member, 200)}: {error!r}") from error
        if files != self.files:
            remedy = "install the same one there" if is_remote else "it was edited after it was imported"
            raise SetupError(f"a worker has another version of {self.member}; {remedy}")
        return self.member

    def _unpacked(self) -> Callable[[Path], Path]:
        return unpack(self.named.carried)


class Hosted(InFiles):
    """A file with one bot in it. Each seat has a process of its own, which starts in the file's folder."""

    def _build(self, seed: int, conditions: Conditions) -> Agent:
        script = self._head(conditions.is_remote)
        return HostedAgent([script], seed, conditions.move_time, conditions.start_time, Path(script).parent)


@dataclass(frozen=True, eq=False)
class HostedMember(Source):
    """The same for a class or function that is named, with its settings. It runs here, and only here."""

    source: str
    member: str

    def _build(self, seed: int, conditions: Conditions) -> Agent:
        return HostedAgent([self.source, self.member], seed, conditions.move_time, conditions.start_time)


class Program(Source):
    def _build(self, seed: int, conditions: Conditions) -> Agent:
        words = self._words(conditions.is_remote)
        return CommandAgent(words, seed, conditions.move_time, conditions.start_time)

    def loadable_name(self, is_remote: bool) -> str:
        declared = {key: ";".join(it) for key, it in vars(self.named.declared).items() if it is not None}
        if (folder := self._working_folder(is_remote)) not in (None, working_folder()):
            declared["folder"] = str(folder)
        first = [f"{key}={shlex.quote(text)}" for key, text in declared.items() if text or key == "files"]
        return "cmd:" + " ".join([*first, shlex.join(self._words(is_remote))])

    def _words(self, is_remote: bool) -> list[str]:
        words = super()._words(is_remote)
        if is_remote and find_program(words[0]) is None:
            raise SetupError(f"a worker has no program {quoted(words[0], 200)}; install it there")
        return words


class PackedProgram(Program):
    """An entry's. As on a cluster, it runs among copies of its files once they have changed."""

    def build(self, seed: int, conditions: Conditions) -> Agent:
        return super().build(seed, conditions._replace(is_remote=True))


@dataclass(frozen=True, eq=False)
class Given(Source):
    """A Python object, class or function from the caller."""

    agent: Any
    needs_copies: bool  # an object that may remember its seat

    def _build(self, seed: int, conditions: Conditions) -> Agent:
        if conditions.is_first or not self.needs_copies:
            return agent_from(self.agent, seed)
        try:
            return agent_from(copy.deepcopy(self.agent), seed)
        except Exception as error:
            raise SetupError(
                f"each seat needs its own {type(self.agent).__name__}, which cannot be copied ({error}); "
                "pass its class"
            ) from error


def files_as_imported(name: str) -> tuple[PackedFile, ...]:
    """Those of `my.module:MyBot`."""
    member = load_member(name)
    if id(member) not in _MODULE_FILES:
        _MODULE_FILES[id(member)] = member, tuple(map(pack, source_files(name)))
    return _MODULE_FILES[id(member)][1]


def _with_settings(head: str, settings: Typed) -> str:
    return f"{head}:{','.join(f'{key}={text}' for key, text in settings.items())}" if settings else head
