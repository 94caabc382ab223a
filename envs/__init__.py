"""PettingZoo, Gymnasium, batch and OpenSpiel adapters over the engine."""

from fantan.envs.game_modules import GameModule, install_game_modules

_GAME_MODULES = install_game_modules()


def __getattr__(name: str) -> GameModule:
    """`fan_tan_v0`, `hearts_v1` and so on."""
    if name not in _GAME_MODULES:
        raise AttributeError(f"module 'fantan.envs' has no attribute {name!r}")
    return _GAME_MODULES[name]


def __dir__() -> list[str]:
    return [*globals(), *_GAME_MODULES]
