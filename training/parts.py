"""A config's *parts* are its agents and its code. Stored work notes each, and refuses a change in it."""

import hashlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel

from fantan.agents.loading import built_in_name, policy_path
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.own_code import load_code
from fantan.agents.versions import Versions
from fantan.arena.entrants.entrant import Entrant, enter, enter_code
from fantan.arena.entrants.fingerprints import change_since, stored_form
from fantan.support.paths import keeping_working_folder
from fantan.training.config import BUILT_IN_NETWORKS, CODE_SETTINGS, TrainConfig

Values = dict[str, Any]


@dataclass(frozen=True)
class ObjectPart:
    """One that is given as a Python object. One that is given by name is an `Entrant`."""

    fingerprint: str | None  # as `object_fingerprint` gives it
    state: str | None  # as `object_state` gives it


class _StoredKeys(BaseModel, extra="allow"):
    fingerprint: str | None
    recipe: str = ""
    files: dict[str, str] = {}
    states: list[str | None] = []  # any of which an object may have


StoredPart = Annotated[Values, AfterValidator(lambda it: _StoredKeys(**it).model_dump(exclude_unset=True))]


def split_parts(values: Mapping[str, Any]) -> tuple[Values, Values]:
    """The plain settings, and the parts by labels such as "loss" and "opponent 2"."""
    plain = dict(values)
    parts = {f"opponent {number}": it for number, it in enumerate(plain.pop("opponents", ()), 1)}
    for key in ("evaluate_against", "init", *CODE_SETTINGS):
        if plain.get(key) is not None and not (key == "network" and plain[key] in BUILT_IN_NETWORKS):
            parts[key] = plain.pop(key)
    return plain, parts


def join_parts(plain: Values, parts: Values) -> Values:
    """The reverse of `split_parts`."""
    others = {label: it for label, it in parts.items() if not label.startswith("opponent ")}
    return plain | others | {"opponents": [it for label, it in parts.items() if label not in others]}


def parts_in_use(config: TrainConfig) -> Values:
    """Those that a run needs each time it is resumed. Its checkpoint has the network of `init`."""
    return split_parts(dict(config) | {"init": None, "evaluate_against": config.yardstick})[1]


def enter_part(label: str, name: str, versions: Versions | None = None) -> Entrant:
    """This loads it, so a wrong name is found before any work is done."""
    with keeping_working_folder():
        if label in CODE_SETTINGS:
            load_code(name, label)
    # Of a policy to start from, the weights are enough, though it may need its class to play.
    is_weights = label == "init" and not built_in_name(name) and policy_path(name)
    return enter_code(name) if label in CODE_SETTINGS or is_weights else enter(name, versions=versions)


def stored_part(part: Entrant | ObjectPart) -> StoredPart:
    if isinstance(part, Entrant):
        return stored_form(part)
    return {"fingerprint": part.fingerprint, "states": [part.state]}


def change_in(stored: StoredPart, part: Entrant | ObjectPart) -> str | None:
    """How the part differs from the stored one, if it does."""
    if isinstance(part, Entrant):
        return change_since(stored, part)
    if stored["fingerprint"] and part.fingerprint and stored["fingerprint"] != part.fingerprint:
        return "its code or its weights are not as they were"
    if part.state not in stored.get("states", [part.state]):  # earlier releases noted none
        return "its attributes, or the variables that it reads, are not as they were"
    return None


def object_fingerprint(given: Any) -> str | None:
    """Of a policy's weights, or else of the source of a function or class, if Python still has it."""
    if isinstance(given, PolicyAgent):
        return _digest(*(array.tobytes() for _, array in sorted(given.network.weights.items())))
    try:
        return _digest(inspect.getsource(given if hasattr(given, "__qualname__") else type(given)).encode())
    except (OSError, TypeError):
        return None


def _digest(*parts: bytes) -> str:
    return "sha256:" + hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
