"""An agent as it is entered: its name, its fingerprint, and all that any worker needs to build it."""

import copy
import hashlib
import json
import re
import shlex
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from os import PathLike, fspath
from pathlib import Path
from typing import Any, NamedTuple

from fantan.agents.baselines import HeuristicAgent, RandomAgent
from fantan.agents.coverage import Limit, limit_of, no_limit
from fantan.agents.driver import Way, way_to_ask
from fantan.agents.loading import (
    AgentLike,
    agent_from,
    built_in_name,
    command_in,
    full_name,
    is_instance,
    load_agent,
    load_with_settings,
    policy_keywords,
    policy_loader,
    policy_path,
    policy_searched,
)
from fantan.agents.names import (
    TEXT,
    in_effect,
    keywords_for,
    parted_text_settings,
    read_settings,
    split_settings,
    text_function_in,
)
from fantan.agents.outside.classes import files_read, load_member, own_settings, source_files
from fantan.agents.outside.command import (
    MOVE_TIME,
    START_TIME,
    Command,
    CommandAgent,
    find_program,
    read_command,
)
from fantan.agents.outside.declarations import Declared, read_declared
from fantan.agents.protocol import Agent
from fantan.agents.styles.agent import StyledAgent
from fantan.agents.versions import Versions, with_version
from fantan.arena.entrants.bot_files import BotFiles, command_files, setting_files
from fantan.arena.entrants.bundles import PackedFile, SetupError, pack, unpack
from fantan.arena.entrants.imports import module_files
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import fold
from fantan.support.paths import keeping_working_folder, starting_in, working_folder

# A module's code is read once, so its file counts as it was when a class of it was first entered. The class
# is kept so that its id is not used again; reloading the module makes new ones.
_MODULE_FILES: dict[int, tuple[object, tuple[PackedFile, ...]]] = {}


class TimeLimits(NamedTuple):
    """A program's seconds."""

    move: float
    start: float


_USUAL_LIMITS = TimeLimits(MOVE_TIME, START_TIME)


class Kind(Enum):
    """How an agent is asked for its moves, and with that about how fast it is."""

    BASELINE = "baseline"
    NETWORK = "network"
    SEARCH = "search"
    USER_BATCHES = "user's act_batch"
    USER_MOVES = "user's act"
    USER_TEXT = "user's text"


_USERS_KINDS = {Way.BATCH: Kind.USER_BATCHES, Way.VIEW: Kind.USER_MOVES, Way.VIEWS: Kind.USER_TEXT}


@dataclass(frozen=True, eq=False)
class Entrant:
    name: str
    kind: Kind
    fingerprint: str | None  # None for a Python object, and for a bot whose files are not known
    identity: object  # equal for two spellings of one agent
    _: KW_ONLY
    files: tuple[PackedFile, ...] = ()  # of a policy or a class
    named: BotFiles = field(default_factory=BotFiles)  # by its command or its settings
    recipe: str = ""  # a digest of all that makes it, but for the named files
    earlier_fingerprints: tuple[str, ...] = ()  # as earlier releases took them, to compare with stored ones
    home: Path | None = field(default_factory=working_folder)
    limit: Limit = no_limit
    outputs: tuple[Path, ...] = ()  # a text agent's transcript
    runs_users_code: bool = True

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that it is made of, which no output may replace."""
        return tuple(file.path for file in (*self.files, *self.named.watched.values()))

    @property
    def way(self) -> Way:
        return next((way for way, kind in _USERS_KINDS.items() if kind is self.kind), Way.STATES)

    @property
    def is_program(self) -> bool:
        return isinstance(self, _Program)

    def build(
        self, seed: int, limits: TimeLimits = _USUAL_LIMITS, is_remote: bool = False, is_first: bool = True
    ) -> Agent:
        """An instance for one seat. `is_first` is false for its other seats at the same table."""
        with starting_in(self._working_folder(is_remote)):
            return self._build(seed, limits, is_remote, is_first)

    def _build(self, seed: int, limits: TimeLimits, is_remote: bool, is_first: bool) -> Agent:
        raise NotImplementedError

    def loadable_name(self, is_remote: bool = False) -> str:
        """A name under which it loads as it was entered, here or on a cluster's worker."""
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
        for label, file in self.named.files.items():  # it may open these by their whole paths
            if label == str(file.path) and file.path not in rewritten and _is_another(file):
                raise SetupError(f"a worker has another {label}; remove it there, or make it the same")
        return words


def _is_another(file: PackedFile) -> bool:
    return file.path.exists() and not file.is_in_place


@dataclass(frozen=True, eq=False)
class _BuiltIn(Entrant):
    source: str  # with its version

    def _build(self, seed: int, limits: TimeLimits, is_remote: bool, is_first: bool) -> Agent:
        return load_agent(self.loadable_name(is_remote), seed)

    def loadable_name(self, is_remote: bool = False) -> str:
        if not self.files:
            return self.source
        name, _, typed = self.source.partition(":")  # a search, and the policy that it is built around
        settings = {fold(key): text for key, text in read_settings(typed, name).items()}
        settings["policy"] = str(self._unpacked()(self.files[0].path))
        return f"{name}:{','.join(f'{key}={text}' for key, text in settings.items())}"


@dataclass(frozen=True, eq=False)
class _WithSettings(Entrant):
    source: str
    settings: tuple[str, ...]  # their names; `named.words` has their values
    prefix: str = ""
    asking: tuple[tuple[str, str], ...] = ()  # further settings, which change no move

    def _build(self, seed: int, limits: TimeLimits, is_remote: bool, is_first: bool) -> Agent:
        try:
            return load_with_settings(self.prefix + self._head(is_remote), self._typed(is_remote), seed)
        except InputError as error:
            if is_remote:  # it loaded where it was entered, so the worker lacks something
                raise SetupError(f"on a worker: {error}") from None
            raise

    def loadable_name(self, is_remote: bool = False) -> str:
        settings = ",".join(f"{key}={value}" for key, value in self._typed(is_remote).items())
        return self.prefix + self._head(is_remote) + f":{settings}" * bool(settings)

    def _typed(self, is_remote: bool) -> dict[str, str]:
        return dict(zip(self.settings, self._words(is_remote), strict=True)) | dict(self.asking)

    def _head(self, is_remote: bool) -> str:
        raise NotImplementedError


class _InModule(_WithSettings):
    """A class in a module that every worker has installed."""

    def _head(self, is_remote: bool) -> str:
        try:
            files = _module_file(self.source)
        except (Exception, SystemExit) as error:
            raise SetupError(f"a worker cannot load {quoted(self.source, 200)}: {error!r}") from error
        if files != self.files:
            remedy = "install the same one there" if is_remote else "it was edited after it was imported"
            raise SetupError(f"a worker has another version of {self.source}; {remedy}")
        return self.source

    def _unpacked(self) -> Callable[[Path], Path]:
        return unpack(self.named.carried)


class _InFiles(_WithSettings):
    """A policy file or a class in a file. It plays as it was when entered, whatever happens to the file.

    Its `source` is what follows the file in its name.
    """

    def _head(self, is_remote: bool) -> str:
        path = self.files[0].path
        is_in_place = not is_remote and all(file.is_in_place for file in self.files)
        return f"{path if is_in_place else self._unpacked()(path)}{self.source}"


class _Program(Entrant):
    def _build(self, seed: int, limits: TimeLimits, is_remote: bool, is_first: bool) -> Agent:
        return CommandAgent(self._command(is_remote), seed, *limits)

    def loadable_name(self, is_remote: bool = False) -> str:
        declared = {key: ";".join(it) for key, it in vars(self.named.declared).items() if it is not None}
        if (folder := self._working_folder(is_remote)) not in (None, working_folder()):
            declared["folder"] = str(folder)
        first = [f"{key}={shlex.quote(text)}" for key, text in declared.items() if text or key == "files"]
        return "cmd:" + " ".join([*first, shlex.join(self._command(is_remote))])

    def _command(self, is_remote: bool) -> list[str]:
        words = self._words(is_remote)
        if is_remote and find_program(words[0]) is None:
            raise SetupError(f"a worker has no program {quoted(words[0], 200)}; install it there")
        return words


@dataclass(frozen=True, eq=False)
class _Given(Entrant):
    """A Python object, class or function from the caller."""

    agent: Any

    def _build(self, seed: int, limits: TimeLimits, is_remote: bool, is_first: bool) -> Agent:
        if is_first or self.way is Way.STATES or not is_instance(self.agent):
            return agent_from(self.agent, seed)
        try:
            return agent_from(copy.deepcopy(self.agent), seed)
        except Exception as error:
            raise SetupError(
                f"each seat needs its own {self.name}, which cannot be copied ({error}); pass its class"
            ) from error


def enter(agent: AgentLike | Entrant, name: str | None = None, versions: Versions | None = None) -> Entrant:
    """Check an agent by loading it, and note what it is made of. `versions` are those of a resumed run."""
    if isinstance(agent, Entrant):
        return replace(agent, name=name) if name else agent
    if not isinstance(agent, str | PathLike):
        with keeping_working_folder():
            instance = agent_from(agent, 0)
        shown = getattr(agent, "__name__", None) or type(agent).__name__
        return _as_loaded(_Given(name or shown, _kind(instance), None, id(agent), agent), instance)
    as_typed = fspath(agent).strip()
    typed = with_version(as_typed, versions)
    if (command := command_in(typed)) is not None:
        return _enter_program(read_command(command), name, typed[: -len(command)])
    with keeping_working_folder():
        instance = load_agent(typed, 0)
    if built_in_name(typed):
        files = (pack(policy.resolve()),) if (policy := policy_searched(typed)) else ()
        built_in = _BuiltIn(
            name or as_typed, _kind(instance), full_name(typed), full_name(typed), typed, files=files
        )
        return _as_loaded(built_in, instance)
    name = name or (as_typed if typed != as_typed else None)  # a resumed run may have spelt it out
    return _as_loaded(enter_code(typed, name, _kind(instance)), instance)


def _as_loaded(entrant: Entrant, instance: object) -> Entrant:
    return replace(
        entrant,
        limit=limit_of(instance),
        outputs=getattr(instance, "outputs", ()) if entrant.way is Way.VIEWS else (),
        runs_users_code=entrant.way is not Way.STATES or getattr(instance, "runs_users_code", False),
    )


def enter_code(typed: str, name: str | None = None, kind: Kind = Kind.USER_MOVES) -> Entrant:
    """Note what a policy, `my.py:NAME` or `my.module:NAME` is made of, once loaded. It need be no agent."""
    head, settings = split_settings(typed)
    prefix, asking = "", dict[str, str]()
    if function := text_function_in(head):
        own, settings = parted_text_settings(settings)
        head, prefix, asking = function, TEXT, dict(own)
    source, _, member = head.rpartition(":")
    form: type[_WithSettings] = _InFiles
    files: tuple[PackedFile, ...]
    if path := policy_path(head):
        files, source, member = (pack(path.resolve()),), "", ""
        named = setting_files(list(settings.values()), Declared())
        changes = in_effect(policy_loader(), policy_keywords(settings))
        recipe = _digest([files[0].digest, *changes]) if changes else f"sha256:{files[0].digest}"
    else:
        with keeping_working_folder():
            maker = load_member(head)
        declared = {key: settings[key] for key in settings if key not in own_settings(maker, settings)}
        settings, asking = own_settings(maker, settings), asking | declared
        typed = re.sub(r"([:,](files|logs)=[^,]*)+$", "", typed) if declared else typed
        named = setting_files(list(settings.values()), read_declared(declared))
        changes = in_effect(maker, keywords_for(maker, settings, member))
        code, read = source_files(head), files_read(head, settings)
        with keeping_working_folder():
            files = tuple(map(pack, code)) if source.endswith(".py") else _module_file(head)
        named.add_unnamed({_label(file): file for file in read})
        if source.endswith(".py"):
            source = f":{member}"
        else:
            imported = {label: file for label, file in module_files(source).items() if file not in code}
            named.add_unnamed(imported, is_installed=True)
            form, source = _InModule, head
        recipe = _digest([prefix + member, *(file.digest for file in files), *changes])

    def with_files(digests: list[str]) -> str:
        return _digest([recipe, *digests]) if digests else recipe

    return form(
        name or typed,
        kind,
        None if named.unclear else with_files(list(named.digests.values())),
        (files[0].path if files else source, prefix + member, *changes),
        source,
        tuple(settings),
        prefix,
        tuple(asking.items()),
        files=files,
        named=named,
        recipe=recipe,
        earlier_fingerprints=(with_files(named.digests_by_word),),
    )


def _label(file: Path) -> str:
    return str(file.relative_to(Path.cwd()) if file.is_relative_to(Path.cwd()) else file)


def _module_file(name: str) -> tuple[PackedFile, ...]:
    member = load_member(name)
    if id(member) not in _MODULE_FILES:
        _MODULE_FILES[id(member)] = member, tuple(map(pack, source_files(name)))
    return _MODULE_FILES[id(member)][1]


def inputs_of(*agents: AgentLike) -> list[Path]:
    """The files that these agents are made of. This loads them."""
    return [path for agent in agents for path in enter(agent).inputs]


def _enter_program(command: Command, name: str | None, prefix: str) -> Entrant:
    """The bot is its words, with the content in the place of each that is a file, and its other files."""
    with starting_in(command.folder):
        named = command_files(command.words, command.declared)
    whole = {
        at: named.files[word]
        for at, word in enumerate(command.words)
        if at in named.paths and word in named.files
    }
    of_words = _digest([whole[at].digest if at in whole else word for at, word in enumerate(command.words)])

    def with_files(digests: list[str]) -> str:
        return (
            _digest([of_words, *digests]) if set(digests) - {it.digest for it in whole.values()} else of_words
        )

    return _Program(
        name or prefix + command.shown,
        Kind.USER_MOVES,
        None if named.unclear else with_files(list(named.digests.values())),
        (
            command.folder,
            *(whole[at].path.resolve() if at in whole else it for at, it in enumerate(command.words)),
        ),
        named=named,
        recipe=_digest(command.words),
        earlier_fingerprints=(of_words, with_files(named.digests_by_word)),
        home=command.folder,
    )


def _digest(parts: list[str]) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _kind(agent: object) -> Kind:
    if (way := way_to_ask(agent)) is not Way.STATES:
        return _USERS_KINDS[way]
    if isinstance(agent, RandomAgent | HeuristicAgent | StyledAgent):
        return Kind.BASELINE
    return Kind.NETWORK if hasattr(agent, "act_batch") else Kind.SEARCH
