"""`fan_tan_v0` and its like: the module for each game that PettingZoo's users expect, made from one class."""

import sys
from functools import cached_property, partialmethod
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from fantan.configs.presets import preset_files
from fantan.engine.options import GAMES, SPECS

# Each game or preset that has an id and a module, with the layout of its observation.
VERSIONS = (
    *((game, "v0") for game in GAMES),
    *((game, "v1") for game in (*SPECS, *preset_files("rules"))),
)


class GameModule(ModuleType):
    """Has `env()` and `raw_env`. They give the same, since the environment needs no wrappers."""

    def __init__(self, game: str, version: str) -> None:
        super().__init__(f"fantan.envs.{game}_{version}", f"The PettingZoo environment of {game}.")
        self.__spec__ = ModuleSpec(self.__name__, None)
        self.__all__ = ["env", "raw_env"]
        self._game, self._version = game, version

    def env(self, **keywords: Any) -> Any:
        return self.raw_env(**keywords)

    @cached_property
    def raw_env(self) -> Any:
        from fantan.envs.aec import TableEnv  # only now, since it needs numba

        start = partialmethod(TableEnv.__init__, self._game, layout=self._version)
        return type("raw_env", (TableEnv,), {"__init__": start, "__module__": self.__name__})

    def __reduce__(self) -> tuple[Any, ...]:
        return import_module, (self.__name__,)


def install_game_modules() -> dict[str, GameModule]:
    """Make the modules importable. Returns them by their last names."""
    modules = {f"{game}_{version}": GameModule(game, version) for game, version in VERSIONS}
    sys.modules.update({module.__name__: module for module in modules.values()})
    return modules
