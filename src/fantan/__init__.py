"""Fan Tan and Femkamp for reinforcement learning: games, environments, agents and tournaments.

__init__.pyi lists the public names. Each is loaded on first use, so `import fantan` does not wait for numba.
"""

from typing import Any as _Any

import lazy_loader as _lazy_loader

from fantan.engine.display import Drawable as _Drawable
from fantan.envs.registration import register as _register
from fantan.support import extras as _extras
from fantan.support.version import VERSION as __version__

_NEED_TORCH = {
    *("train", "experiment", "make_vec_env", "save_policy", "agent_from_model", "agent_from_network"),
    *("torch_network", "Muon", "SuitActor", "SuitCritic", "masked_log_probs"),
}

_load, _, _NAMES = _lazy_loader.attach_stub(__name__, __file__)
__all__ = sorted(set(_NAMES) - _NEED_TORCH)  # `from fantan import *` must work without the train extra


def __getattr__(name: str) -> object:
    if name in _NEED_TORCH:
        _extras.require_extra("train", *_extras.TRAINING_MODULES)
    value = globals()[name] = _load(name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


def _table_svg(source: _Any) -> str:
    from fantan.render.svg import table_svg

    return table_svg(source)


_Drawable._draw = _table_svg
_register()
