"""Entering an agent: checking it, and noting its name, its fingerprint and how to build it again."""

import hashlib
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from os import PathLike, fspath
from pathlib import Path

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
    policy_keywords,
    policy_loader,
    policy_path,
    policy_searched,
)
from fantan.agents.names import (
    TEXT,
    Typed,
    in_effect,
    keywords_for,
    parted_text_settings,
    split_settings,
    text_function_in,
)
from fantan.agents.outside.classes import own_settings
from fantan.agents.outside.command_line import Command, Declared, read_command, read_declared
from fantan.agents.outside.importing import files_read, load_member, source_files
from fantan.agents.styles.agent import StyledAgent
from fantan.agents.versions import Versions, with_version
from fantan.arena.entrants.bot_files import BotFiles
from fantan.arena.entrants.bundles import PackedFile, pack
from fantan.arena.entrants.finding import module_files
from fantan.arena.entrants.sources import (
    BuiltIn,
    Given,
    Hosted,
    InFiles,
    InModule,
    Program,
    Source,
    files_as_imported,
)
from fantan.support.paths import keeping_working_folder, starting_in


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
    source: Source
    fingerprint: str | None  # None for a Python object, and for a bot whose files are not known
    identity: object  # equal for two spellings of one agent
    recipe: str = ""  # a digest of all that makes it, but for the named files
    earlier_fingerprints: tuple[str, ...] = ()  # as earlier releases took them, to compare with stored ones
    kind: Kind = Kind.USER_MOVES
    limit: Limit = no_limit
    outputs: tuple[Path, ...] = ()  # a text agent's transcript
    runs_users_code: bool = True

    @property
    def inputs(self) -> tuple[Path, ...]:
        """The files that it is made of, which no output may replace."""
        return tuple(file.path for file in (*self.source.files, *self.source.named.watched.values()))

    @property
    def way(self) -> Way:
        return next((way for way, kind in _USERS_KINDS.items() if kind is self.kind), Way.STATES)

    @property
    def is_program(self) -> bool:
        return isinstance(self.source, Program)

    @property
    def has_own_process(self) -> bool:
        return isinstance(self.source, Program | Hosted)

    def loadable_name(self, is_remote: bool = False) -> str:
        """A name under which it loads as it was entered, here or on a cluster's worker."""
        return self.source.loadable_name(is_remote)


def enter(agent: AgentLike | Entrant, name: str | None = None, versions: Versions | None = None) -> Entrant:
    """Check an agent by loading it, and note what it is made of. `versions` are those of a resumed run."""
    if isinstance(agent, Entrant):
        return replace(agent, name=name) if name else agent
    if not isinstance(agent, str | PathLike):
        instance = _loaded(agent)
        name = name or getattr(agent, "__name__", None) or type(agent).__name__
        source = Given(agent, is_instance(agent) and way_to_ask(instance) is not Way.STATES)
        return _as_loaded(Entrant(name, source, None, id(agent)), instance)
    as_typed = fspath(agent).strip()
    typed = with_version(as_typed, versions)
    if (text := command_in(typed)) is not None:
        command = read_command(text)
        return enter_program(name or typed.removesuffix(text) + command.shown, command)
    instance = _loaded(typed)
    entrant = _enter_built_in(typed) if built_in_name(typed) else enter_code(typed)
    if name or typed != as_typed:  # a resumed run may have spelt it out
        entrant = replace(entrant, name=name or as_typed)
    return _as_loaded(entrant, instance)


def enter_code(typed: str) -> Entrant:
    """Note what a policy, `my.py:NAME` or `my.module:NAME` is made of, once loaded. It need be no agent."""
    head, settings = split_settings(typed)
    if function := text_function_in(head):
        neutral, settings = parted_text_settings(settings)
        return _enter_member(typed, function, settings, neutral, TEXT)
    if path := policy_path(head):
        return _enter_policy(typed, path.resolve(), settings)
    return _enter_member(typed, head, settings, {}, "")


def inputs_of(*agents: AgentLike) -> list[Path]:
    """The files that these agents are made of. This loads them."""
    return [path for agent in agents for path in enter(agent).inputs]


def _loaded(agent: AgentLike) -> object:
    with keeping_working_folder():
        return agent_from(agent, 0)


def _as_loaded(entrant: Entrant, instance: object) -> Entrant:
    if (way := way_to_ask(instance)) is not Way.STATES:
        kind = _USERS_KINDS[way]
    elif isinstance(instance, RandomAgent | HeuristicAgent | StyledAgent):
        kind = Kind.BASELINE
    else:
        kind = Kind.NETWORK if hasattr(instance, "act_batch") else Kind.SEARCH
    return replace(
        entrant,
        kind=kind,
        limit=limit_of(instance),
        outputs=getattr(instance, "outputs", ()) if way is Way.VIEWS else (),
        runs_users_code=way is not Way.STATES or getattr(instance, "runs_users_code", False),
    )


def _enter_built_in(name: str) -> Entrant:
    files = (pack(policy.resolve()),) if (policy := policy_searched(name)) else ()
    fingerprint = full_name(name)
    return Entrant(name, BuiltIn(name, files=files), fingerprint, fingerprint)


def _enter_policy(name: str, path: Path, settings: Typed) -> Entrant:
    file, changes = pack(path), in_effect(policy_loader(), policy_keywords(settings))
    source = InFiles("", tuple(settings), files=(file,), named=BotFiles.of_settings(settings, Declared()))
    recipe = digest([file.digest, *changes]) if changes else f"sha256:{file.digest}"
    return _with_named_files(name, source, (path, *changes), recipe)


def _enter_member(name: str, head: str, given: Typed, neutral: Typed, prefix: str) -> Entrant:
    """`head` is `my.py:NAME` or `my.module:NAME`."""
    module, _, member = head.rpartition(":")
    with keeping_working_folder():
        maker = load_member(head)
    settings = own_settings(maker, given)
    if declared := {key: text for key, text in given.items() if key not in settings}:
        name, neutral = re.sub(r"([:,](files|logs)=[^,]*)+$", "", name), {**neutral, **declared}
    named = BotFiles.of_settings(settings, read_declared(declared))
    named.add_loaded(files_read(head, settings))
    if module.endswith(".py"):
        files = tuple(map(pack, source_files(head)))
        source = InFiles(f":{member}", tuple(settings), prefix, neutral, files=files, named=named)
    else:
        with keeping_working_folder():
            files = files_as_imported(head)
        own = {file.path for file in files}
        imported = {label: path for label, path in module_files(module).items() if path not in own}
        named.add_loaded(imported, is_installed=True)
        source = InModule(head, tuple(settings), prefix, neutral, files=files, named=named)
    changes = in_effect(maker, keywords_for(maker, settings, member))
    recipe = digest([prefix + member, *(file.digest for file in files), *changes])
    return _with_named_files(
        name, source, (files[0].path if files else head, prefix + member, *changes), recipe
    )


def _with_named_files(name: str, source: Source, identity: object, recipe: str) -> Entrant:
    named = source.named
    fingerprint = None if named.unclear else _with_files(recipe, named.files)
    return Entrant(name, source, fingerprint, identity, recipe, (_with_files(recipe, named.mentioned),))


def enter_program(name: str, command: Command) -> Entrant:
    """The bot is its words, with the content in the place of each that is a file, and its other files."""
    with starting_in(command.folder):
        named = BotFiles.of_command(command.words, command.declared)
    words = command.words
    whole = {at: named.files[words[at]] for at in named.paths if words[at] in named.files}
    of_words = digest([whole[at].digest if at in whole else word for at, word in enumerate(words)])
    covered = [file.digest for file in whole.values()]
    return Entrant(
        name,
        Program(named=named, home=command.folder),
        None if named.unclear else _with_files(of_words, named.files, covered),
        (command.folder, *(whole[at].path.resolve() if at in whole else it for at, it in enumerate(words))),
        recipe=digest(words),
        earlier_fingerprints=(of_words, _with_files(of_words, named.mentioned, covered)),
    )


def _with_files(first: str, files: Mapping[str, PackedFile], covered: Collection[str] = ()) -> str:
    """`first` alone, if it covers all their digests already."""
    digests = [file.digest for file in files.values()]
    return digest([first, *digests]) if set(digests) - set(covered) else first


def digest(parts: list[str]) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(parts).encode()).hexdigest()
