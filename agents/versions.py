"""Which version of a built-in agent a plain name stands for: the newest, but in a stored run its own."""

from collections.abc import Iterable, Mapping
from os import PathLike, fspath
from typing import TypeVar

from fantan.agents.loading import BUILT_IN, NEWEST, built_in_name
from fantan.support.parsing import fold, warn

T = TypeVar("T")

Versions = Mapping[str, str]  # versioned names, by plain name


def plain_name(agent: object) -> str | None:
    """The built-in agent that this names, if it does so without a version."""
    typed = _typed(agent)
    plain = _without_version(built_in_name(typed) or "")
    return plain if plain and fold(typed.partition(":")[0]) == fold(plain) else None


def begun_versions(places: Iterable[tuple[object, str | None]]) -> Versions:
    """From a stored run's agents, each with the fingerprint that the run has in its place.

    A run that has none is older than any second version. In one run a plain name has one meaning, so what
    is added to it later gets the same. The fingerprint of another agent is left for the run to refuse.
    """
    versions: dict[str, str] = {}
    for agent, fingerprint in places:
        if plain := plain_name(agent):
            known = [name for name in BUILT_IN if _without_version(name) == plain]
            begun = known[0] if fingerprint is None else str(fingerprint).partition(":")[0]
            if begun in known:
                versions.setdefault(plain, begun)
    return versions


def with_version(agent: T, versions: Versions | None = None) -> T | str:
    """A plain name spelt with its version, and its settings, so that it means the same in any process."""
    if (plain := plain_name(agent)) is None:
        return agent
    return (versions or {}).get(plain, NEWEST[plain]) + "".join(_typed(agent).partition(":")[1:])


def name_to_show(name: str, versions: Versions) -> str:
    """As it was typed, unless that would now name another agent than the run has."""
    return name if with_version(name, versions) == with_version(name) else with_version(name, versions)


def warn_of_older(agents: Iterable[object], versions: Versions) -> None:
    """Once for each of the plain names that has moved on since the run began."""
    for plain in dict.fromkeys(filter(None, map(plain_name, agents))):
        if versions.get(plain, NEWEST[plain]) != NEWEST[plain]:
            warn(
                f"{plain} goes on as {versions[plain]}, with which this run began; "
                f"in a new run it is {NEWEST[plain]}"
            )


def _typed(agent: object) -> str:
    return str(fspath(agent)).strip() if isinstance(agent, str | PathLike) else ""


def _without_version(versioned: str) -> str:
    return versioned.rpartition("-")[0]
