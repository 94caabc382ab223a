"""A method's config, with its agents and its code packed for a worker."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial

import cloudpickle

from fantan.agents.versions import Versions
from fantan.arena.entrants.entrant import Entrant
from fantan.configs.reading import check_config
from fantan.support.errors import InputError
from fantan.support.paths import keeping_working_folder
from fantan.training.catalogue import ALGORITHMS
from fantan.training.config import MACHINE_SETTINGS, TrainConfig, shown
from fantan.training.experiment.design import Setup
from fantan.training.object_state import object_state
from fantan.training.parts import ObjectPart, Values, enter_part, join_parts, object_fingerprint, split_parts


@dataclass(frozen=True)
class PackedObject(ObjectPart):
    copy: Callable[[], object]


@dataclass(frozen=True)
class PackedConfig:
    values: Values  # the plain settings that were given, and those whose defaults vary
    parts: dict[str, Entrant | PackedObject]
    settings: Values  # all else that a run's result depends on, but for its seed

    @property
    def entrants(self) -> list[Entrant]:
        return [part for part in self.parts.values() if isinstance(part, Entrant)]

    def config(self, seed: int, is_remote: bool) -> TrainConfig:
        """The config of one run, with names that hold on this machine and objects that no other run has."""
        parts = {
            label: part.loadable_name(is_remote) if isinstance(part, Entrant) else part.copy()
            for label, part in self.parts.items()
        }
        return check_config(join_parts(self.values, parts) | {"seed": seed}, TrainConfig)


Methods = Sequence[tuple[Setup, PackedConfig]]  # each in each game


def pack_methods(setups: Sequence[Setup], versions: Versions, must_travel: bool) -> Methods:
    """Load all that the methods name, or raise with the line at fault."""
    entered = cache(partial(enter_part, versions=versions))

    def pack(setup: Setup) -> PackedConfig:
        config, parts = setup.config, dict[str, Entrant | PackedObject]()
        for label, given in split_parts(dict(config))[1].items():
            with setup.origin.blaming("opponents" if label.startswith("opponent ") else label):
                is_named = isinstance(given, str)
                parts[label] = entered(label, given) if is_named else _pack_object(label, given, must_travel)
        settings = split_parts(config.identity())[0] | config.model_dump(include=set(MACHINE_SETTINGS))
        del settings["seed"]
        resolved = config.model_dump(include=ALGORITHMS[config.algorithm].varying_settings)
        return PackedConfig(split_parts(setup.values)[0] | resolved, parts, settings)

    with keeping_working_folder():
        return [(setup, pack(setup)) for setup in setups]


def _pack_object(label: str, given: object, must_travel: bool) -> PackedObject:
    try:
        if must_travel:  # it is not unpacked here, where that would replace the methods of a script's class
            make = partial(cloudpickle.loads, cloudpickle.dumps(given))
        else:
            make = partial(copy.deepcopy, copy.deepcopy(given))
    except Exception as error:
        raise InputError(
            f"each run needs a copy of {shown(given)} ({error}); name it as my.py:NAME"
        ) from error
    state = object_state(given, reads_outside=label != "callback")
    return PackedObject(object_fingerprint(given) or shown(given), state, make)
