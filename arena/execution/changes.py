"""The names that training still imports."""

from pathlib import Path

from fantan.arena.entrants.entrant import Entrant
from fantan.arena.entrants.fingerprints import Fingerprint, change_since, stored_form
from fantan.arena.plan import Plan

Begun, as_begun, MOVE_THE_LOG = Fingerprint, stored_form, ""


def changed_files(begun: Fingerprint, entrant: Entrant) -> list[str] | None:
    return None if change_since(begun, entrant) else []


class Watch:
    def __init__(self, plan: Plan, is_remote: bool) -> None: ...

    def check_resumed(self, folder: Path, agents: list[Fingerprint]) -> None: ...
