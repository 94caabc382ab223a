"""One fingerprint stands for one bot: what a run stores of an entrant, and how it notices a change."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fantan.arena.entrants.bundles import SetupError, digest_of
from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.sources import PackedProgram
from fantan.support.errors import InputError, quoted
from fantan.support.paths import starting_in

Fingerprint = Mapping[str, Any]  # as `stored_form` gives it; it may also hold the key "fingerprint" alone


def stored_form(entrant: Entrant) -> dict[str, Any]:
    """Plain JSON values, for a run that begins. Raises if a change in this entrant could go unnoticed."""
    require_known_files(entrant)
    if entrant.fingerprint is None:
        raise InputError(
            f"a change in the object {entrant.name} could not be noticed, so its games cannot be stored; "
            "name it as a policy file or as my_bot.py:MyBot"
        )
    stored: dict[str, Any] = {"name": entrant.name, "fingerprint": entrant.fingerprint}
    if entrant.recipe:
        stored |= {"recipe": entrant.recipe, "files": entrant.source.named.digests, "lists_all": True}
    return stored


def require_known_files(entrant: Entrant) -> None:
    if word := entrant.source.named.unclear:
        raise InputError(
            f"cannot tell which files {quoted(word, 100)} stands for in {quoted(entrant.name, 200)}; declare "
            f"all the files and folders that it reads, as in {_declaring(entrant, 'files', 'FILE;FOLDER')}"
        )


def change_since(stored: Fingerprint, entrant: Entrant) -> str | None:
    """What sets the entrant apart from the stored one, with a remedy. None if it is the same."""
    if stored["fingerprint"] == entrant.fingerprint:
        return None
    if "recipe" not in stored:
        is_same = stored["fingerprint"] in entrant.earlier_fingerprints
        return None if is_same else "its fingerprint is not as it was"
    if stored["recipe"] != entrant.recipe:
        return "it was edited, or its settings are not as they were"
    with starting_in(entrant.source.home):
        return _changed_file(stored["files"], stored.get("lists_all", False), entrant)


def _changed_file(stored: Mapping[str, str], lists_all: bool, entrant: Entrant) -> str | None:
    """Earlier releases listed all that a bot's words may stand for, and nothing else."""
    named = entrant.source.named
    known = named.mentioned | named.files
    for label, digest in stored.items():
        if label in known:
            found = [known[label].digest]
        else:
            found = list(filter(None, (digest_of(Path(root, label)) for root in ("", *sys.path))))
        if found[:1] != [digest] and not named.is_log(label):
            return (
                f"{label} is {'not as it was' if found else 'gone'}; put it back{_if_a_log(entrant, label)}"
            )
    for label, digest in named.digests.items():
        if (lists_all or label in named.mentioned) and label not in stored and digest not in stored.values():
            return f"{label} was no part of it when the run began; move it away{_if_a_log(entrant, label)}"
    return None


def require_unchanged(entrant: Entrant, is_remote: bool = False) -> None:
    """Raise if a file has been edited since it was entered. What plays from copies cannot change."""
    has_copies = is_remote or isinstance(entrant.source, PackedProgram)
    for label, file in entrant.source.named.watched.items():
        if not (has_copies and file.content is not None) and not file.is_in_place:
            raise SetupError(
                f"{label} was changed in mid-run, and is part of {quoted(entrant.name, 200)}; "
                f"put it back or start again{_if_a_log(entrant, label)}"
            )


def _if_a_log(entrant: Entrant, label: str) -> str:
    return f", or if the bot only writes to it, declare that with {_declaring(entrant, 'logs', label)}"


def _declaring(entrant: Entrant, key: str, paths: str) -> str:
    return f'"cmd:{key}={paths} PROGRAM ..."' if entrant.is_program else f'the setting "{key}={paths}"'
