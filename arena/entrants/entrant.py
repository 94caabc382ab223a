"""An agent as it is entered: its name, its fingerprint, and all that any worker needs to build it."""

import copy
import hashlib
import json
import pickle
import shlex
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import Enum
from os import PathLike, fspath
from pathlib import Path
from typing import Any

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
)
from fantan.agents.names import (
    TEXT,
    in_effect,
    keywords_for,
    parted_text_settings,
    split_settings,
    text_function_in,
)
from fantan.agents.outside.classes import load_member, source_files
from fantan.agents.outside.command import CommandAgent, command_words, find_program
from fantan.agents.protocol import Agent
from fantan.agents.styles.agent import StyledAgent
from fantan.agents.versions import Versions, with_version
from fantan.arena.entrants.bundles import CannotSeat, PackedFile, is_in_place, pack, unpack
from fantan.arena.entrants.mentions import Arguments, command_arguments, setting_arguments
from fantan.support.errors import InputError, quoted
from fantan.support.paths import starting_in, staying, working_folder

# A module's code is read once, so its file counts as it was when a class of it was first entered. The class
# is kept so that its id is not used again; reloading the module makes new ones.
_MODULE_FILES: dict[int, tuple[object, tuple[PackedFile, ...]]] = {}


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
    fingerprint: str | None  # None for a Python object, whose play nothing here can vouch for
    identity: object  # equal for two spellings of one agent
    _: KW_ONLY
    files: tuple[PackedFile, ...] = ()  # of a policy or a class
    arguments: Arguments = field(default_factory=Arguments)  # a command's words, or the settings' values
    recipe: str = ""  # a digest of all that makes it, but for the files that its arguments name
    first_fingerprint: str | None = None  # as the first release took it, which stored no recipe
    home: Path | None = field(default_factory=working_folder)
    limit: Limit = no_limit
    outputs: tuple[Path, ...] = ()  # a text agent's transcript

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that it is made of, which no output may replace."""
        return (*(file.path for file in self.files), *self.arguments.inputs)

    @property
    def way(self) -> Way:
        return next((way for way, kind in _USERS_KINDS.items() if kind is self.kind), Way.STATES)

    @property
    def is_timed(self) -> bool:
        return isinstance(self, _Program)

    def build(self, seed: int, venue: "Venue", is_first: bool = True) -> Agent:
        """An instance for one seat. `is_first` is false for its other seats at the same table."""
        with starting_in(None if venue.is_remote else self.home):
            return self._build(seed, venue, is_first)

    def _build(self, seed: int, venue: "Venue", is_first: bool) -> Agent:
        raise NotImplementedError

    def name_at(self, venue: "Venue") -> str:
        """A name under which it loads there as it was entered."""
        raise NotImplementedError


@dataclass(frozen=True)
class Venue:
    """Where and under what limits an agent is built."""

    move_time: float
    start_time: float
    is_remote: bool = False


@dataclass(frozen=True, eq=False)
class _BuiltIn(Entrant):
    source: str  # with its version

    def _build(self, seed: int, venue: Venue, is_first: bool) -> Agent:
        return load_agent(self.source, seed)

    def name_at(self, venue: Venue) -> str:
        return self.source


@dataclass(frozen=True, eq=False)
class _WithSettings(Entrant):
    source: str
    settings: tuple[str, ...]  # their names; `arguments` has their values
    prefix: str = ""
    asking: tuple[tuple[str, str], ...] = ()  # further settings, which change no move

    def _build(self, seed: int, venue: Venue, is_first: bool) -> Agent:
        try:
            return load_with_settings(self.prefix + self._head(venue), self._typed(venue), seed)
        except InputError as error:
            if venue.is_remote:  # it loaded where it was entered, so the worker lacks something
                raise CannotSeat(f"on a worker: {error}") from None
            raise

    def name_at(self, venue: Venue) -> str:
        settings = ",".join(f"{key}={value}" for key, value in self._typed(venue).items())
        return self.prefix + self._head(venue) + f":{settings}" * bool(settings)

    def _typed(self, venue: Venue) -> dict[str, str]:
        return dict(zip(self.settings, self.arguments.words_at(venue.is_remote), strict=True)) | dict(
            self.asking
        )

    def _head(self, venue: Venue) -> str:
        raise NotImplementedError


class _InModule(_WithSettings):
    """A class in a module that every worker has installed."""

    def _head(self, venue: Venue) -> str:
        try:
            files = _module_files(self.source)
        except (Exception, SystemExit) as error:
            raise CannotSeat(f"a worker cannot load {quoted(self.source, 200)}: {error!r}") from error
        if files != self.files:
            remedy = (
                "install the same one there" if venue.is_remote else "it was edited after it was imported"
            )
            raise CannotSeat(f"a worker has another version of {self.source}; {remedy}")
        return self.source


class _InFiles(_WithSettings):
    """A policy file or a class in a file. It plays as it was when entered, whatever happens to the file.

    Its `source` is what follows the file in its name.
    """

    def _head(self, venue: Venue) -> str:
        path = self.files[0].path if all(map(is_in_place, self.files)) else unpack(self.files)
        return f"{path}{self.source}"


class _Program(Entrant):
    def _build(self, seed: int, venue: Venue, is_first: bool) -> Agent:
        return CommandAgent(self._words(venue), seed, venue.move_time, venue.start_time)

    def name_at(self, venue: Venue) -> str:
        words = self._words(venue)
        return self.name if words == list(self.arguments.words) else f"cmd:{shlex.join(words)}"

    def _words(self, venue: Venue) -> list[str]:
        words = list(self.arguments.words_at(venue.is_remote))
        if venue.is_remote and find_program(words[0]) is None:
            raise CannotSeat(f"a worker has no program {quoted(words[0], 200)}; install it there")
        return words


@dataclass(frozen=True, eq=False)
class _Given(Entrant):
    """A Python object, class or function from the caller."""

    agent: Any

    def _build(self, seed: int, venue: Venue, is_first: bool) -> Agent:
        if is_first or self.way is Way.STATES or not is_instance(self.agent):
            return agent_from(self.agent, seed)
        try:
            return agent_from(copy.deepcopy(self.agent), seed)
        except Exception as error:
            raise CannotSeat(
                f"each seat needs its own {self.name}, which cannot be copied ({error}); pass its class"
            ) from error


def enter(agent: AgentLike, name: str | None = None, versions: Versions | None = None) -> Entrant:
    """Check an agent by loading it, and note what it is made of. `versions` are those of a resumed run."""
    if not isinstance(agent, str | PathLike):
        with staying():
            instance = agent_from(agent, 0)
        shown = getattr(agent, "__name__", None) or type(agent).__name__
        given = _Given(name or shown, _kind(instance), None, id(agent), agent, limit=limit_of(instance))
        return replace(given, outputs=_outputs(instance))
    typed = fspath(agent).strip()
    name, typed = name or typed, with_version(typed, versions)
    if (command := command_in(typed)) is not None:
        return _enter_program(name, command_words(command))
    with staying():
        instance = load_agent(typed, 0)
    kind, limit = _kind(instance), limit_of(instance)
    if built_in_name(typed):
        return _BuiltIn(name, kind, full_name(typed), full_name(typed), typed, limit=limit)
    return replace(enter_code(typed, name, kind), limit=limit, outputs=_outputs(instance))


def enter_code(typed: str, name: str | None = None, kind: Kind = Kind.USER_MOVES) -> Entrant:
    """Note what a policy, `my.py:NAME` or `my.module:NAME` is made of, once loaded. It need be no agent."""
    head, settings = split_settings(typed)
    prefix, asking = "", tuple[tuple[str, str], ...]()
    if function := text_function_in(head):
        own, settings = parted_text_settings(settings)
        head, prefix, asking = function, TEXT, tuple(own.items())
    arguments = setting_arguments(list(settings.values()))
    source, _, member = head.rpartition(":")
    form: type[_WithSettings] = _InFiles
    files: tuple[PackedFile, ...]
    if path := policy_path(head):
        files, source, member = (pack(path),), "", ""
        changes = in_effect(policy_loader(), policy_keywords(settings))
        recipe = _digest([files[0].digest, *changes]) if changes else f"sha256:{files[0].digest}"
    else:
        with staying():
            maker = load_member(head)
        changes = in_effect(maker, keywords_for(maker, settings, member))
        with staying():
            if source.endswith(".py"):
                files, source = tuple(map(pack, source_files(head))), f":{member}"
            else:
                form, files, source = _InModule, _module_files(head), head
        recipe = _digest([prefix + member, *(file.digest for file in files), *changes])
    digests = arguments.digests.values()
    fingerprint = _digest([recipe, *digests]) if digests else recipe
    identity = (files[0].path if files else source, prefix + member, *changes)
    details: dict[str, Any] = {"files": files, "arguments": arguments, "recipe": recipe}
    return form(
        name or typed, kind, fingerprint, identity, source, tuple(settings), prefix, asking, **details
    )


def _module_files(name: str) -> tuple[PackedFile, ...]:
    member = load_member(name)
    if id(member) not in _MODULE_FILES:
        _MODULE_FILES[id(member)] = member, tuple(map(pack, source_files(name)))
    return _MODULE_FILES[id(member)][1]


def inputs_of(*agents: AgentLike) -> list[Path]:
    """The files that these agents are made of. This loads them."""
    return [path for agent in agents for path in enter(agent).inputs]


def require_portable(entrants: Sequence[Entrant]) -> None:
    for entrant in entrants:
        try:
            pickle.dumps(entrant)
        except Exception as error:
            raise InputError(
                f"{entrant.name} cannot be sent to workers ({error}); name it as my_bot.py:MyBot"
            ) from error


def _enter_program(name: str, typed: list[str]) -> Entrant:
    """The bot is its words, and the files that they name."""
    arguments = command_arguments(typed)
    whole = arguments.whole_files
    first = _digest([whole[at].digest if at in whole else word for at, word in enumerate(typed)])
    known = {file.digest for file in whole.values()}
    more = [digest for digest in arguments.digests.values() if digest not in known]
    return _Program(
        name,
        Kind.USER_MOVES,
        _digest([first, *arguments.digests.values()]) if more else first,
        tuple(whole[at].path if at in whole else word for at, word in enumerate(typed)),
        arguments=arguments,
        recipe=_digest(typed),
        first_fingerprint=first,
    )


def _digest(parts: list[str]) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def _outputs(agent: object) -> tuple[Path, ...]:
    return getattr(agent, "outputs", ()) if way_to_ask(agent) is Way.VIEWS else ()


def _kind(agent: object) -> Kind:
    if (way := way_to_ask(agent)) is not Way.STATES:
        return _USERS_KINDS[way]
    if isinstance(agent, RandomAgent | HeuristicAgent | StyledAgent):
        return Kind.BASELINE
    return Kind.NETWORK if hasattr(agent, "act_batch") else Kind.SEARCH
