"""Users' Python classes and functions, named as `my_bot.py:MyBot` or `my.module:choose`."""

import inspect
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

from fantan.agents.faults import error_text
from fantan.agents.names import Typed, keywords_for
from fantan.agents.outside.command_line import KEYS
from fantan.agents.outside.importing import import_source, member_of, noting_reads_of
from fantan.agents.protocol import Agent
from fantan.engine.game import View
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose


class LoadError(InputError):
    """Its `__cause__` is what a user's code raised, or what is wrong with it."""


class FunctionAgent:
    """A function from a view to an action. If it takes `seed`, it gets a new one for each move."""

    def __init__(self, function: Callable[..., Any], seed: int | None, settings: Mapping[str, Any]) -> None:
        self.function, self.settings = function, dict(settings)
        self._takes_seed = "seed" in inspect.signature(function).parameters
        self.reset(seed)

    def reset(self, seed: int | None = None) -> None:
        if self._takes_seed:
            self._seeds = random.Random(None if seed is None else int(seed))

    def act(self, view: View) -> Any:
        if self._takes_seed:
            return self.function(view, seed=self._seeds.getrandbits(31), **self.settings)
        return self.function(view, **self.settings)


def load_class(name: str, seed: int | None, typed: Typed | None = None) -> Agent:
    """The agent that a class builds, or that a function builds or is."""
    with _loading("agent", name):
        source, _, member = name.rpartition(":")
        module = import_source(source)
        maker = member_of(module, source, member)
        settings = own_settings(maker, typed or {})
        with noting_reads_of(module, member, settings):
            agent = instantiate(maker, seed, keywords_for(maker, settings, member))
    return checked_agent(agent, name)


def own_settings(maker: Any, typed: Typed) -> Typed:
    """Without `files` and `logs`, which are declarations unless the class or function takes them itself."""
    if not any(key in typed for key in KEYS):
        return typed
    parameters = inspect.signature(maker).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    return {key: text for key, text in typed.items() if key not in KEYS or key in parameters or takes_any}


def checked_agent(agent: object, name: str) -> Agent:
    if not callable(getattr(agent, "act", None)):
        raise InputError(
            f"{name} is no agent: give it a method act(self, view) that returns an action, "
            "or make it a function of the view"
        )
    return cast(Agent, agent)


def instantiate(maker: Any, seed: int | None, settings: Mapping[str, Any] | None = None) -> Any:
    """A class is built with its settings, and with `seed=` if it takes that.

    So is a function that needs nothing more. One that does is the agent, and that argument is the view.
    """
    settings = dict(settings or {})
    signature = inspect.signature(maker)
    keywords = settings | {"seed": seed} if "seed" in signature.parameters else settings
    if isinstance(maker, type) or _accepts(signature, keywords):
        return maker(**keywords)
    try:
        signature.bind("view", **keywords)
    except TypeError as error:
        raise InputError(f"a function that plays takes the view, and then only settings ({error})") from None
    return FunctionAgent(maker, seed, settings)


def _accepts(signature: inspect.Signature, keywords: Mapping[str, Any]) -> bool:
    try:
        signature.bind(**keywords)
    except TypeError:
        return False
    return True


def load_named(name: str, what: str) -> Any:
    """Whatever `my.py:name` or `my.module:name` stands for. This runs the file."""
    source, _, member = name.rpartition(":")
    with _loading(what, name):
        if not source or not member.isidentifier():
            raise InputError("name a file and a class or function in it, as in my.py:NAME")
        known = {key: value for key, value in vars(import_source(source)).items() if callable(value)}
        return known[choose(member, known, f"name in {source}")]


@contextmanager
def _loading(what: str, name: str) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        cause = str(error) if isinstance(error, InputError) else error_text(error)
        raise LoadError(f"cannot load the {what} {quoted(name, 200)}: {cause}") from error
