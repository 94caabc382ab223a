"""From an agent's name to the agent."""

import hashlib
import inspect
import sys
from importlib import import_module, util
from os import PathLike, fspath
from pathlib import Path
from types import ModuleType
from typing import Any, cast

from fantan.agents.protocol import Agent
from fantan.engine.errors import InputError, quoted
from fantan.engine.names import choose, fold

POLICY_FILE = "policy.safetensors"

# Each versioned name, oldest first, and its class. The class's keywords other than `seed` are its
# settings; they arrive as text, and the class checks them.
BUILT_IN = {
    "random-v1": "baselines:RandomAgent",
    "heuristic-v1": "baselines:HeuristicAgent",
    "pimc-v1": "pimc:PimcAgent",
    "ismcts-v1": "ismcts:IsmctsAgent",
    "champion-v1": "champion:Champion",
    "champion_search-v1": "champion_search:ChampionSearch",
}
NEWEST = {name.rpartition("-")[0]: name for name in BUILT_IN}


def load_agent(name: str | PathLike[str], seed: int | None = None) -> Agent:
    """The agent that a name stands for: a built-in one, a policy file or run folder, or `file.py:Class`.

    Naming a class runs its code.
    """
    name = fspath(name).strip()
    if versioned := built_in_name(name):
        return _load_built_in(versioned, name.partition(":")[2], seed)
    if path := policy_path(name):
        from fantan.agents.policy import PolicyAgent

        return PolicyAgent.load(path, seed=seed)
    if ":" in name:
        return _load_class(name, seed)
    if Path(name).suffix or len(Path(name).parts) > 1:
        raise InputError(
            f"there is no policy file or run folder {quoted(name, 200)}; name a class as bot.py:MyBot"
        )
    return load_agent(choose(name, [*NEWEST, *BUILT_IN], "agent"), seed)


def built_in_name(name: str) -> str | None:
    """The versioned name of the built-in agent that this names, settings aside."""
    spellings = {fold(short): full for short, full in (NEWEST | {full: full for full in BUILT_IN}).items()}
    return spellings.get(fold(name.partition(":")[0]))


def policy_path(name: str) -> Path | None:
    """The policy file that this names, if it is a path that exists."""
    path = Path(name).expanduser()
    try:
        if not name or not path.exists():
            return None
    except OSError:  # too long to be a path
        return None
    if path.suffix == ".py":
        raise InputError(f"name the class in {name} too, as in {name}:MyBot")
    return path / POLICY_FILE if path.is_dir() else path


def _load_built_in(name: str, typed: str, seed: int | None) -> Agent:
    module, _, class_name = BUILT_IN[name].partition(":")
    agent_class = getattr(import_module(f"fantan.agents.{module}"), class_name)
    known = [setting for setting in inspect.signature(agent_class).parameters if setting != "seed"]
    settings: dict[str, str] = {}
    for part in filter(str.strip, typed.split(",")):
        key, equals, value = part.partition("=")
        if not known:
            raise InputError(f"{name} has no settings")
        setting = choose(key, known, f"setting of {name}")
        if not equals or setting in settings:
            raise InputError(f"give {setting} once, as in {name}:{setting}=VALUE")
        settings[setting] = value.strip()
    return cast(Agent, agent_class(seed=seed, **settings))


def _load_class(name: str, seed: int | None) -> Agent:
    source, _, class_name = name.rpartition(":")
    try:
        module = _import_file(Path(source).expanduser()) if source.endswith(".py") else import_module(source)
        agent_class = getattr(module, class_name)
        arguments: dict[str, Any] = (
            {"seed": seed} if "seed" in inspect.signature(agent_class).parameters else {}
        )
        agent = agent_class(**arguments)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"cannot load the agent {quoted(name, 200)}: {type(error).__name__}: {error}"
        ) from error
    if not callable(getattr(agent, "act", None)):
        raise InputError(f"{name} is no agent: give it a method act(self, view) that returns an action")
    return cast(Agent, agent)


def _import_file(path: Path) -> ModuleType:
    """Import a file once for each content, under a name that can shadow no other module."""
    name = "fantan_bot_" + hashlib.sha256(bytes(path.resolve()) + path.read_bytes()).hexdigest()[:16]
    if name not in sys.modules:
        spec = util.spec_from_file_location(name, path)
        assert spec and spec.loader
        sys.modules[name] = module = util.module_from_spec(spec)
        try:
            exec(compile(path.read_bytes(), path, "exec"), module.__dict__)  # a .pyc can miss a quick edit
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]
