"""Fan Tan and Femkamp for reinforcement learning: games, environments, agents and tournaments."""

from importlib import import_module
from typing import TYPE_CHECKING

from fantan.envs.registration import register as _register

__version__ = "0.1.0"

_register()

if TYPE_CHECKING:
    from fantan.agents.loading import load_agent as load_agent
    from fantan.agents.protocol import Agent as Agent
    from fantan.arena.api import match as match
    from fantan.arena.api import tournament as tournament
    from fantan.engine.cards import PASS as PASS
    from fantan.engine.cards import card_name as card_name
    from fantan.engine.cards import parse_card as parse_card
    from fantan.engine.errors import IllegalMove as IllegalMove
    from fantan.engine.full_state import FULL_STATE as FULL_STATE
    from fantan.engine.game import Game as Game
    from fantan.engine.game import new_game as new_game
    from fantan.engine.observation_layout import OBSERVATION as OBSERVATION
    from fantan.engine.rules import GAMES as GAMES
    from fantan.engine.rules import Rules as Rules
    from fantan.engine.view import View as View
    from fantan.envs.aec import make as make
    from fantan.envs.batch import make_batch as make_batch
    from fantan.envs.images import render_image as render_image
    from fantan.envs.rendering import render_text as render_text
    from fantan.training.vec_env import make_vec_env as make_vec_env

# Loaded on first use, so that `import fantan` and `fantan --help` do not wait for numba.
_HOMES = {
    "Agent": "agents.protocol",
    "FULL_STATE": "engine.full_state",
    "GAMES": "engine.rules",
    "Game": "engine.game",
    "IllegalMove": "engine.errors",
    "OBSERVATION": "engine.observation_layout",
    "PASS": "engine.cards",
    "Rules": "engine.rules",
    "View": "engine.view",
    "card_name": "engine.cards",
    "load_agent": "agents.loading",
    "make": "envs.aec",
    "make_batch": "envs.batch",
    "make_vec_env": "training.vec_env",
    "match": "arena.api",
    "new_game": "engine.game",
    "parse_card": "engine.cards",
    "render_image": "envs.images",
    "render_text": "envs.rendering",
    "tournament": "arena.api",
}

if not TYPE_CHECKING:
    # `from fantan import *` must work without the train extra.
    __all__ = sorted(name for name, home in _HOMES.items() if not home.startswith("training."))

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'fantan' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(f"fantan.{_HOMES[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
