"""From an agent's name to the agent."""

import hashlib
import inspect
import re
from collections.abc import Callable
from importlib import import_module
from os import PathLike, fspath
from pathlib import Path, PureWindowsPath
from typing import Any, cast

from fantan.agents.names import Typed, keywords_for, read_settings, split_settings, text_function_in
from fantan.agents.outside.classes import checked_agent, instantiate, load_class
from fantan.agents.outside.command import command_agent
from fantan.agents.protocol import Agent
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose, fold, warn, with_known_keys

AgentLike = str | PathLike[str] | Agent | type | Callable[..., Any]

POLICY_FILE = "policy.safetensors"
_HOW_TO_NAME = 'name a class as bot.py:MyBot, or a program as "cmd:node bot.js"'

# Each versioned name, oldest first, and its class. The class's keywords other than `seed` are its
# settings; they arrive as text, and the class checks them.
BUILT_IN = {
    "random-v1": "baselines:RandomAgent",
    "heuristic-v1": "baselines:HeuristicAgent",
    "pimc-v1": "search.pimc:PimcAgent",
    "ismcts-v1": "search.ismcts:IsmctsAgent",
    "champion-v1": "champion_v1:Champion",
    "champion-v2": "champion_v2:ChampionV2",
    "champion_search-v1": "search.champion_search_v1:ChampionSearch",
    "champion_search-v2": "search.policy_search:ChampionSearchV2",
    "search-v1": "search.policy_search:PolicySearch",
    "perfect-v1": "solved.perfect:Perfect",
    "style-v1": "styles.agent:StyledAgent",
}
NEWEST = {name.rpartition("-")[0]: name for name in BUILT_IN}
# Those that a table offers unasked. Without a setting, `style` and `search` are only other agents again.
FOR_EVERY_GAME = [name for name in NEWEST if name not in ("perfect", "style", "search")]


def load_agent(name: str | PathLike[str], seed: int | None = None) -> Agent:
    """The agent that a name stands for.

    A name is tried as `cmd:PROGRAM`, as built in, as a policy file or run folder, then as `file.py:Class` or
    `module:Class`, where a function may stand for the class. Settings follow a further colon, as in
    `runs/first:temperature=1`. `text:file.py:function` is a function from a prompt to a reply.
    Naming a program, a class or a function runs its code.
    """
    if not isinstance(name, str | PathLike):
        raise InputError(f"an agent's name is text or a path, not {quoted(name)}")
    name = fspath(name).strip()
    if (command := command_in(name)) is not None:
        return command_agent(command, seed)
    if versioned := built_in_name(name):
        return cast(Agent, _built_in_class(versioned)(seed=seed, **_typed_settings(versioned, name)))
    head, typed = split_settings(name)
    return load_with_settings(head, typed, seed)


def load_with_settings(name: str, typed: Typed, seed: int | None) -> Agent:
    """The policy, class or function that a name without settings stands for."""
    if path := policy_path(name):
        return _stored_agent(path, typed, seed)
    if function := text_function_in(name):
        text_agents = import_module("fantan.agents.text.agent")  # by name, so no kernel depends on wording
        return cast(Agent, text_agents.load_text_agent(function, typed, seed))
    if re.fullmatch(r"(?i)text:.*\.py", name):
        raise InputError(f"name the function too, as in {name[:200]}:complete")
    source, colon, member = name.rpartition(":")
    if colon and not re.search(r"[=/\\]", member):
        if not source.endswith(".py") and (".py:" in source or re.search(r"[/\\]", source)):
            raise InputError(
                f"cannot read the agent {quoted(name, 200)}; write it as runs/first:temperature=1, "
                "bot.py:MyBot or bot.py:MyBot:depth=3"
            )
        return load_class(name, seed, typed)
    if Path(name).suffix or len(PureWindowsPath(name).parts) > 1:  # which knows both kinds of slash
        raise InputError(f"there is no policy file or run folder {quoted(name, 200)}; {_HOW_TO_NAME}")
    return load_agent(choose(source or name, [*NEWEST, *BUILT_IN], "agent"), seed)


def _stored_agent(path: Path, typed: Typed, seed: int | None) -> Agent:
    from fantan.agents.neural.tensor_file import holds
    from fantan.agents.solved.solution import KIND, SolutionAgent, load_solution

    if holds(path, KIND):
        if typed:
            raise InputError(f"{path} is a solution, which has no settings: it always plays its mixture")
        return SolutionAgent(load_solution(path), seed)
    try:
        return cast(Agent, policy_loader()(path, seed=seed, **policy_keywords(typed)))
    except InputError as error:
        if holds(path, "policy"):
            raise
        raise InputError(f"{error}. If it is a bot's code, {_HOW_TO_NAME}") from None


def policy_loader() -> Callable[..., Any]:
    from fantan.agents.neural.policy import PolicyAgent  # only now, since its kernels take a while to load

    return PolicyAgent.load


def policy_keywords(typed: Typed) -> dict[str, Any]:
    return keywords_for(policy_loader(), typed, "a policy", skip=1)


def agent_from(given: AgentLike, seed: int | None) -> Agent:
    """The agent for a name, a class or a function, or the object itself."""
    if isinstance(given, str | PathLike):
        return load_agent(given, seed)
    if callable(getattr(given, "act", None)):
        return cast(Agent, instantiate(given, seed) if isinstance(given, type) else given)
    if callable(given) and not isinstance(given, type) and _has_signature(given):
        return checked_agent(instantiate(given, seed), quoted(given))
    raise InputError(
        f"{quoted(given)} is no agent: give a name, a function of the view, or an object with act(self, view)"
    )


def _has_signature(function: Callable[..., Any]) -> bool:
    try:
        return inspect.signature(function) is not None
    except ValueError:  # as with much compiled code
        return False


def is_instance(given: AgentLike) -> bool:
    """Whether it is the caller's own object, which may hold memories, and no recipe for an agent."""
    return not (isinstance(given, str | PathLike | type) or inspect.isfunction(given))


def command_in(name: str) -> str | None:
    """What follows `cmd:`, if the name begins so."""
    return name[4:] if name[:4].lower() == "cmd:" else None


def built_in_name(name: str) -> str | None:
    """The versioned name of the built-in agent that this names, settings aside."""
    spellings = {fold(short): full for short, full in (NEWEST | {full: full for full in BUILT_IN}).items()}
    head = name.partition(":")[0]
    if (versioned := spellings.get(fold(head))) and Path(head, POLICY_FILE).is_file():
        warn(f"{head} is the built-in agent; for the run in the folder of that name, write ./{head}")
    return versioned


def policy_path(name: str) -> Path | None:
    """The policy file that this names, if it is a path that exists."""
    path = Path(name).expanduser()
    try:
        if not name or not path.exists():
            return None
    except OSError:  # too long to be a path
        return None
    if path.suffix == ".py":
        raise InputError(f"name the class or function in {name} too, as in {name}:MyBot")
    return path / POLICY_FILE if path.is_dir() else path


def full_name(name: str) -> str:
    """A built-in agent's versioned name with every setting, so that two spellings of one agent are equal."""
    versioned = built_in_name(name)
    assert versioned
    settings = _default_settings(versioned) | _typed_settings(versioned, name)
    if searched := policy_searched(name):
        settings["policy"] = f"sha256:{hashlib.sha256(searched.read_bytes()).hexdigest()}"
    elif "policy" in settings:
        settings["policy"] = built_in_name(settings["policy"])
    shown = [f"{key}={str(value).lower()}" for key, value in sorted(settings.items()) if value is not None]
    return f"{versioned}:{','.join(shown)}" if shown else versioned


def policy_searched(name: str) -> Path | None:
    """The policy file that a name such as `search:policy=runs/family` reads."""
    versioned = built_in_name(name)
    policy = versioned and _typed_settings(versioned, name).get("policy")
    return policy_path(policy) if policy and not built_in_name(policy) else None


def _built_in_class(versioned: str) -> Any:
    module, _, class_name = BUILT_IN[versioned].partition(":")
    return getattr(import_module(f"fantan.agents.{module}"), class_name)


def _default_settings(versioned: str) -> dict[str, Any]:
    parameters = inspect.signature(_built_in_class(versioned)).parameters
    return {name: parameter.default for name, parameter in parameters.items() if name != "seed"}


def _typed_settings(versioned: str, name: str) -> dict[str, str]:
    known = _default_settings(versioned)
    typed = read_settings(name.partition(":")[2], versioned) if known else {}
    if not known and name.partition(":")[2].strip(", "):
        raise InputError(f"{versioned} has no settings")
    return with_known_keys(typed, known, f"setting of {versioned}")
