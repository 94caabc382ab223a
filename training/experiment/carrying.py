"""The agents and the code that a config names: checked, fingerprinted, and packed for a worker."""

import copy
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import cloudpickle

from fantan.agents.loading import built_in_name, policy_path
from fantan.agents.outside.classes import load_named
from fantan.agents.versions import Versions
from fantan.arena.entrants.entrant import Entrant, enter, enter_code
from fantan.configs.reading import check_config
from fantan.support.errors import InputError
from fantan.support.paths import keeping_working_folder
from fantan.training.changes import object_fingerprint
from fantan.training.config import (
    AGENT_SETTINGS,
    BUILT_IN_NETWORKS,
    CODE_SETTINGS,
    MACHINE_SETTINGS,
    TrainConfig,
    shown,
)
from fantan.training.experiment.config import Setup, Values
from fantan.training.object_state import object_state

# A method's *parts* are the agents and the code that these settings give.
_PART_SETTINGS = (*AGENT_SETTINGS, *CODE_SETTINGS)

Entered = dict[tuple[str, str], Entrant]  # by setting and name


@dataclass(frozen=True)
class PackedObject:
    copy: Callable[[], object]
    fingerprint: str  # of its source
    state: str  # of the values that it holds


Part = Entrant | PackedObject


@dataclass(frozen=True)
class PackedConfig:
    values: Values  # with a `Part` in the place of each agent and each piece of code
    settings: Values  # all else that a run's result depends on, but for its seed

    @property
    def parts(self) -> dict[str, Part]:
        return parts_in(self.values)

    def config(self, seed: int, is_remote: bool) -> TrainConfig:
        """The config of one run, with names that hold on this machine and objects that no other run has."""

        def unpacked(setting: str, part: Part) -> object:
            return part.loadable_name(is_remote) if isinstance(part, Entrant) else part.copy()

        return check_config(_with_parts_replaced(self.values, unpacked) | {"seed": seed}, TrainConfig)


def pack_config(setup: Setup, entered: Entered, versions: Versions, must_travel: bool) -> PackedConfig:
    """Load all that a method names, or raise with the line at fault. `entered` is shared by the methods."""

    def packed(setting: str, given: Any) -> Part:
        with setup.origin.blaming(setting):
            if not isinstance(given, str):
                return _pack_object(setting, given, must_travel)
            if (setting, given) not in entered:
                entered[setting, given] = _enter(setting, given, versions)
        return entered[setting, given]

    config = setup.config
    values = setup.values | {key: getattr(config, key) for key in _PART_SETTINGS if key in setup.values}
    settings = without_parts(config.identity()) | {key: getattr(config, key) for key in MACHINE_SETTINGS}
    del settings["seed"]
    return PackedConfig(_with_parts_replaced(values, packed), settings)


def parts_in(values: Mapping[str, Any]) -> dict[str, Any]:
    """By labels such as "loss" and "opponent 2"."""
    parts = {key: values[key] for key in _PART_SETTINGS if _is_part(key, values.get(key))}
    return {f"opponent {number}": it for number, it in enumerate(parts.pop("opponents", []), 1)} | parts


def without_parts(values: Mapping[str, Any]) -> Values:
    return {key: value for key, value in values.items() if not _is_part(key, value)}


def _is_part(setting: str, given: object) -> bool:
    is_built_in = setting == "network" and given in BUILT_IN_NETWORKS
    return setting in _PART_SETTINGS and given is not None and not is_built_in


def _with_parts_replaced(values: Values, replace: Callable[[str, Any], Any]) -> Values:
    return values | {
        key: [replace(key, it) for it in given] if key == "opponents" else replace(key, given)
        for key, given in values.items()
        if _is_part(key, given)
    }


def _enter(setting: str, name: str, versions: Versions) -> Entrant:
    if setting in CODE_SETTINGS:
        with keeping_working_folder():
            load_named(name, setting)
        return enter_code(name)
    if setting == "init" and not built_in_name(name) and policy_path(name):
        return enter_code(name)  # its weights are enough, though it could not play without its class
    return enter(name, versions=versions)


def _pack_object(setting: str, given: object, must_travel: bool) -> PackedObject:
    try:
        # Plain pickle would send a function of a script or a notebook by its name alone.
        make = (
            partial(cloudpickle.loads, cloudpickle.dumps(given))
            if must_travel
            else partial(copy.deepcopy, given)
        )
        make()
    except Exception as error:
        raise InputError(
            f"each run needs a copy of {shown(given)} ({error}); name it as my.py:NAME"
        ) from error
    state = object_state(given, reads_outside=setting != "callback")
    return PackedObject(make, object_fingerprint(given) or shown(given), state)
