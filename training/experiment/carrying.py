"""The agents and the code that a config names: checked, fingerprinted, and packed for a worker."""

import copy
from collections.abc import Callable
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
from fantan.support.paths import staying
from fantan.training.changes import object_fingerprint
from fantan.training.config import BUILT_IN_NETWORKS, CODE_SETTINGS, TrainConfig, shown
from fantan.training.experiment.config import Setup, Values
from fantan.training.versions import AGENT_SETTINGS

_REFERRING = (*AGENT_SETTINGS, *CODE_SETTINGS)

Entered = dict[tuple[str, str], Entrant]  # by setting and name


@dataclass(frozen=True)
class PackedConfig:
    values: Values  # with an entrant for each name of an agent or code, and a maker of copies for each object
    identity: Values  # the config's, with fingerprints for agents and code
    objects: tuple[str, ...]  # the settings that are given as Python objects

    def config(self, seed: int, is_remote: bool) -> TrainConfig:
        """The config of one run, with names that hold on this machine and objects that no other run has."""

        def here(setting: str, given: Any) -> Any:
            return given.loadable_name(is_remote) if isinstance(given, Entrant) else given()

        return check_config(self.values | _replaced(self.values, here) | {"seed": seed}, TrainConfig)


def pack_config(setup: Setup, entered: Entered, versions: Versions, must_travel: bool) -> PackedConfig:
    """Load all that a method names, or raise with the line at fault. `entered` is shared by the methods."""
    objects = []

    def packed(setting: str, given: Any) -> Entrant | Callable[[], object]:
        with setup.origin.blaming(setting):
            if not isinstance(given, str):
                objects.append(setting)
                return _copier(given, must_travel)
            if (setting, given) not in entered:
                entered[setting, given] = _enter(setting, given, versions)
        return entered[setting, given]

    def fingerprint(setting: str, given: Any) -> str | None:
        if isinstance(given, str):
            return entered[setting, given].fingerprint
        return object_fingerprint(given) or shown(given)

    referring = {key: getattr(setup.config, key) for key in _REFERRING if key in setup.values}
    values = setup.values | _replaced(referring, packed)
    identity = setup.config.identity() | _replaced(referring, fingerprint)
    del identity["seed"]
    return PackedConfig(values, identity, tuple(objects))


def _enter(setting: str, name: str, versions: Versions) -> Entrant:
    if setting in CODE_SETTINGS:
        with staying():
            load_named(name, setting)
        return enter_code(name)
    if setting == "init" and not built_in_name(name) and policy_path(name):
        return enter_code(name)  # its weights are enough, though it could not play without its class
    return enter(name, versions=versions)


def _copier(given: object, must_travel: bool) -> Callable[[], object]:
    """Plain pickle would send a function of a script or a notebook by its name alone."""
    try:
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
    return make


def _replaced(values: Values, replace: Callable[[str, Any], Any]) -> Values:
    """The settings that stand for agents or code, with each of those replaced."""

    def visit(setting: str, given: Any) -> Any:
        if isinstance(given, list):
            return [visit(setting, item) for item in given]
        is_plain = given is None or (setting == "network" and given in BUILT_IN_NETWORKS)
        return given if is_plain else replace(setting, given)

    return {setting: visit(setting, values[setting]) for setting in _REFERRING if setting in values}
