"""Trying an agent in a few games, and saying what is wrong in words for its author."""

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path

from fantan.agents.loading import AgentLike, built_in_name, command_in
from fantan.agents.names import split_settings, text_function_in
from fantan.arena.entrants.entrant import Entrant, enter
from fantan.arena.entrants.entries import enter_entry
from fantan.arena.entrants.finding import is_file
from fantan.arena.entrants.folder import BOT_FILE, entries_in, is_packed_entry
from fantan.arena.entrants.games import own_rules
from fantan.arena.entrants.sources import Conditions, HostedMember
from fantan.arena.execution.stored_plan import StoredPlan
from fantan.arena.plan import MAX_AGENTS, Plan, Terms
from fantan.arena.play.blocks import Task, play_block
from fantan.arena.summaries import Check
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, printable, quoted
from fantan.support.parsing import warn
from fantan.support.paths import absolute_path

DEALS = 3
_SEED = 7_052_002  # an author sees the same games as the organiser, and none of the contest's
_LONGEST_CAUSE = 300


def checked_entries(
    entries: Mapping[str, Path], terms: Terms, stored: StoredPlan | None
) -> tuple[list[Entrant], list[Check]]:
    """Those that pass, and those that fail. One that a resumed run has seen as it is has passed already."""
    passed, failed = [], []
    for name, path in entries.items():
        entrant, check = _try(name, _entering(name, path, terms), terms, path, stored)
        if entrant:
            passed.append(entrant)
        else:
            failed.append(check)
            warn(f"{name} failed its check, and takes no part: {check.cause}")
    return passed, failed


def usual_rules(agents: Iterable[object], players: int | None) -> Rules | None:
    """Those of the policies that are named, as in a match. One that is damaged is left to fail its check."""
    readable = []
    for agent in agents:
        with suppress(InputError):
            readable += [agent] if own_rules([agent], players) else []
    return own_rules(readable, players)


def check_agents(agents: Iterable[AgentLike], terms: Terms) -> Iterator[Check]:
    """A folder stands for its entries. A name that stands for nothing is refused before any is tried."""
    found = [it for agent in agents for it in _to_try(agent, terms)]
    if len(found) > MAX_AGENTS:
        raise InputError(f"at most {MAX_AGENTS} agents are checked at once, not {len(found):,}")
    return (_try(name, entering, terms, path)[1] for name, entering, path in found)


def _to_try(agent: AgentLike, terms: Terms) -> Iterator[tuple[str, Callable[[], Entrant], Path | None]]:
    typed = fspath(agent).strip() if isinstance(agent, str | PathLike) else ""
    head, path = split_settings(typed)[0], absolute_path(typed)
    source, _, member = head.rpartition(":")
    is_own = bool(typed) and command_in(typed) is None and not built_in_name(typed)
    if is_own and os.path.exists(path):  # noqa: PTH110 (never raises)
        is_one = is_file(path) or is_packed_entry(path)
        for name, entry in ({printable(typed): path} if is_one else entries_in(typed)).items():
            yield name, _entering(name, entry, terms), entry
    elif is_own and typed.endswith(".py"):
        raise InputError(f"there is no file {quoted(typed, 200)}")
    elif is_own and member.isidentifier() and not text_function_in(head) and _may_be_code(source):
        hosted = Entrant(typed, HostedMember(source, typed[len(source) + 1 :]), None, typed)
        yield typed, lambda: hosted, None
    else:
        entrant = enter(agent)
        yield entrant.name, lambda: entrant, None


def _entering(name: str, path: Path, terms: Terms) -> Callable[[], Entrant]:
    limits = Conditions(move_time=terms.move_time, start_time=terms.start_time)
    return partial(enter_entry, name, path, terms.rules, limits)


def _may_be_code(source: str) -> bool:
    return is_file(absolute_path(source)) if source.endswith(".py") else bool(re.fullmatch(r"[\w.]+", source))


def _try(
    name: str,
    entering: Callable[[], Entrant],
    terms: Terms,
    path: Path | None,
    stored: StoredPlan | None = None,
) -> tuple[Entrant | None, Check]:
    try:
        entrant = entering()
        if stored is None or stored.index_of(entrant) is None:
            if fault := _first_fault(entrant, terms):
                return None, _failed(name, path, *fault)
            if path and is_file(path / BOT_FILE):
                _require_no_writing(path, entrant, entering())
    except (InputError, PermissionError) as error:
        return None, _failed(name, path, str(error))
    return entrant, Check(name, True)


def _first_fault(entrant: Entrant, terms: Terms) -> tuple[str, str] | None:
    """Its cause and position, in DEALS deals from every seat against `random`, under the time limits."""
    limits = Terms(terms.rules, DEALS, _SEED, move_time=terms.move_time, start_time=terms.start_time)
    plan = Plan(replace(limits, restarts=0), (entrant, enter("random-v1")), ((0, 1),))
    conduct = play_block(Task(plan.terms, 0, (0, 1), 0, DEALS), *plan.entrants).conduct[0]
    cause, _, position = (conduct.first_fault or "").partition("\n")
    if entrant.is_program and "timeout" in conduct.faults:
        cause += "; does it flush after each answer?"
    if output := conduct.last_output:
        cause, position = (
            _place_in(output, entrant) + cause,
            f"{position}\nits standard error ended with:\n{output}",
        )
    return (cause, position) if cause else None


def _place_in(output: str, entrant: Entrant) -> str:
    """The innermost of its own lines in a program's error. Python lists that last, and others first."""
    files = "|".join(re.escape(Path(file).name) for file in entrant.source.named.files)
    places = re.findall(rf'\b({files})", line (\d+)', output)[::-1] or re.findall(
        rf"\b({files}):(\d+)", output
    )
    return "{}, line {}: ".format(*places[0]) if files and places else ""


def _require_no_writing(folder: Path, *before_and_after: Entrant) -> None:
    """It would count as changed at every resumption."""
    before, after = (
        {(file.path.resolve(), file.digest) for file in (*it.source.files, *it.source.named.carried)}
        for it in before_and_after
    )
    for path, _ in sorted(before ^ after):
        file = Path(os.path.relpath(path, folder.resolve())).as_posix()
        raise InputError(f'it writes {file} in its own folder; add logs = ["{file}"] to its {BOT_FILE}')


def _failed(name: str, path: Path | None, cause: str, position: str = "") -> Check:
    """It names no folder of the organiser's, and the entry's own file only if that has several."""
    if path:
        folder = f"{path if os.path.isdir(path) else path.parent}{os.sep}"  # noqa: PTH112 (never raises)
        cause, position = (
            cause.replace(folder, "").removeprefix(f"{path.name}, "),
            position.replace(folder, ""),
        )
    cause = re.sub(r" at 0x[0-9a-fA-F]+", "", " ".join(cause.split()))  # an address differs at each run
    lines = "\n".join(map(printable, position.expandtabs().splitlines()))
    return Check(name, False, printable(cause)[:_LONGEST_CAUSE], lines or None)
