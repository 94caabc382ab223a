"""Each game's id in Gymnasium and PettingZoo.

`import fantan` must be quick, so it imports neither library: each is told of the games as soon as
something else has imported it.

Both take a higher version for a replacement, which `-v1` is not. So `-v0` must not be called out of date, and
an id without a version must go on meaning `-v0`, whose observations stored models read.
"""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

from fantan.engine.options import GAMES
from fantan.envs.game_modules import VERSIONS


def _tell_gymnasium(gymnasium: ModuleType) -> None:
    for game, version in VERSIONS:
        if (name := f"fantan/{game}-{version}") in gymnasium.registry:
            continue
        gymnasium.register(
            name,
            entry_point="fantan.envs.one_seat.env:SeatEnv",
            vector_entry_point="fantan.envs.one_seat.vector:SeatVectorEnv",
            kwargs={"game": game, "layout": version},
            order_enforce=False,  # a wrapper would hide action_masks(), and the checks are built in
            disable_env_checker=True,
        )
        if version != "v0" and game in GAMES:
            gymnasium.registry[name].name += f"-{version}"  # it compares the versions that share a name


def _tell_pettingzoo(pettingzoo: ModuleType) -> None:
    if not hasattr(pettingzoo, "aec_registry"):  # older releases have no registry
        return
    modules = {f"fantan/{game}-{version}": f"{game}_{version}" for game, version in VERSIONS}
    modules |= {f"fantan/{game}": f"{game}_v0" for game in GAMES}
    for name, module in modules.items():
        if name not in pettingzoo.aec_registry:
            pettingzoo.register("aec", name, f"fantan.envs.{module}:env")


_LIBRARIES: dict[str, Callable[[ModuleType], None]] = {
    "gymnasium": _tell_gymnasium,
    "pettingzoo": _tell_pettingzoo,
}


class _RegisterAfterImport:
    """Finds the two libraries as the other finders would, and registers the games once they have loaded."""

    @classmethod
    def find_spec(
        cls, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _LIBRARIES:
            return None
        later = [one for one in sys.meta_path[sys.meta_path.index(cls) + 1 :] if hasattr(one, "find_spec")]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        if spec is None or spec.loader is None:
            return spec
        load = spec.loader.exec_module

        def load_and_register(module: ModuleType) -> None:
            load(module)
            if module.__name__ == name:  # a loader may serve other modules too
                _LIBRARIES[name](module)

        spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec


def register() -> None:
    for name, tell in _LIBRARIES.items():
        if sys.modules.get(name):
            tell(sys.modules[name])
    if not all(map(sys.modules.get, _LIBRARIES)) and _RegisterAfterImport not in sys.meta_path:
        sys.meta_path.insert(0, _RegisterAfterImport)
