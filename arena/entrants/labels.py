"""The names that a user gives to the entrants, in their order."""

from collections.abc import Sequence
from typing import Any

from fantan.agents.loading import AgentLike
from fantan.arena.entrants.entrant import Entrant
from fantan.support.errors import InputError, quoted

LONGEST_LABEL = 200

Entry = tuple[str | None, AgentLike | Entrant]  # the name to show, if not the agent's own


def labelled(entries: Sequence[Entry], label: object) -> list[Entry]:
    """The first entries under these labels. An empty label leaves its entry as it is."""
    labels: list[Any] = [] if label is None else list(label) if isinstance(label, list | tuple) else [label]
    if len(labels) > len(entries):
        raise InputError(f"there are {len(labels):,} labels for {len(entries)} agents")
    for name in labels:
        if name is not None and not (isinstance(name, str) and len(name) <= LONGEST_LABEL):
            raise InputError(f"a label is text of at most {LONGEST_LABEL} characters, not {quoted(name)}")
    labels += [None] * (len(entries) - len(labels))
    return [((new or "").strip() or old, agent) for new, (old, agent) in zip(labels, entries, strict=True)]


def require_clear_labels(entries: Sequence[Entry], entrants: Sequence[Entrant]) -> None:
    """A name that was chosen may stand for one agent alone."""
    for (name, _), entrant in zip(entries, entrants, strict=True):
        if name and any(other.name == name and other.identity != entrant.identity for other in entrants):
            raise InputError(f"{quoted(name, 200)} names two different agents; give each its own label")
