"""A user's changes to a run: loading the code that a config names, and noting what exactly that was."""

import hashlib
import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.outside.classes import load_named
from fantan.agents.versions import Versions
from fantan.arena.entrants.entrant import Entrant, enter, enter_code
from fantan.arena.entrants.fingerprints import Fingerprint, change_since, stored_form
from fantan.support.errors import InputError
from fantan.support.paths import keeping_working_folder
from fantan.training.config import BUILT_IN_NETWORKS, CODE_SETTINGS, TrainConfig
from fantan.training.object_state import object_state


def loaded(config: TrainConfig, setting: str) -> Any:
    """The object that a setting is, or names."""
    given = getattr(config, setting)
    with keeping_working_folder():
        return load_named(given, setting) if isinstance(given, str) else given


def hook(config: TrainConfig, setting: str) -> Callable[[Any], Any] | None:
    """The `loss`, `shaping` or `callback` as something to call. Of a class, that is an instance."""
    found = loaded(config, setting)
    with blamed(setting):
        return found() if isinstance(found, type) else found  # type: ignore[no-any-return]


@contextmanager
def blamed(setting: str) -> Iterator[None]:
    """Say which of the user's changes failed, and at which of its lines."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        libraries = ("fantan", "torch", "numpy", "contextlib")
        places = [
            f" at {frame.f_code.co_filename}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] not in libraries
        ]
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        raise InputError(f"the {setting} failed{''.join(places[-1:])} with {cause}") from error


def named_parts(config: TrainConfig) -> dict[str, Any]:
    """All that could be edited between two sittings of a run."""
    parts = {setting: getattr(config, setting) for setting in CODE_SETTINGS}
    if config.network in BUILT_IN_NETWORKS:
        del parts["network"]
    parts |= config.named_agents()
    return {name: given for name, given in parts.items() if given is not None}


def entered_parts(config: TrainConfig, versions: Versions | None = None) -> dict[str, Entrant]:
    """The parts that are given by name. This loads each, so a wrong name is found before any work is done."""
    entrants = {}
    for setting, given in named_parts(config).items():
        if isinstance(given, str):
            with keeping_working_folder():
                if setting in CODE_SETTINGS:
                    loaded(config, setting)
                    entrants[setting] = enter_code(given)
                else:
                    entrants[setting] = enter(given, versions=versions)
    return entrants


def stored_parts(config: TrainConfig, entrants: Mapping[str, Entrant]) -> dict[str, Fingerprint]:
    """Each part as a checkpoint notes it, by setting. An object may have no source to tell it by."""
    parts: dict[str, Fingerprint] = {setting: stored_form(entrant) for setting, entrant in entrants.items()}
    for setting, given in named_parts(config).items():
        if not isinstance(given, str):
            parts[setting] = {"fingerprint": object_fingerprint(given)}
    return with_object_states(config, parts)


def with_object_states(config: TrainConfig, parts: Mapping[str, Fingerprint]) -> dict[str, Fingerprint]:
    """A run may change the very object that it is given, so it goes on with it as it first was or is now."""
    return dict(parts) | {
        setting: {**parts[setting], "states": [*parts[setting].get("states", ())[:1], state]}
        for setting, state in _object_states(config).items()
        if setting in parts
    }


def _object_states(config: TrainConfig) -> dict[str, str]:
    """A network is what its checkpoint says, and a callback may well hold a clock or a log."""
    return {
        setting: object_state(given, reads_outside=False, with_parameters=False)
        for setting, given in named_parts(config).items()
        if not isinstance(given, str) and setting not in ("network", "callback")
    }


def object_fingerprint(given: Any) -> str | None:
    """A policy's weights, or else the source of a function or class, if Python still has it."""
    if isinstance(given, PolicyAgent):
        return _digest(*(array.tobytes() for _, array in sorted(given.network.weights.items())))
    try:
        return _digest(inspect.getsource(given if hasattr(given, "__qualname__") else type(given)).encode())
    except (OSError, TypeError):
        return None


def change_in(
    config: TrainConfig, setting: str, stored: Fingerprint, entrants: Mapping[str, Entrant]
) -> str | None:
    """How the part in this setting differs from the stored one, if it does."""
    if setting in entrants:
        return change_since(stored, entrants[setting])
    if len({stored["fingerprint"], object_fingerprint(named_parts(config)[setting])} - {None}) == 2:
        return "its code or its weights are not as they were"
    if "states" in stored and _object_states(config).get(setting) not in stored["states"]:
        return "the values that it holds are not as they were"
    return None


def _digest(*parts: bytes) -> str:
    return "sha256:" + hashlib.sha256(b"".join(hashlib.sha256(part).digest() for part in parts)).hexdigest()
