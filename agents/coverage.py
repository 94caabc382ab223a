"""Which rules an agent can play by. Most can play by all, but a policy cannot play what it cannot see."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from fantan.engine.encoding.layout import OBSERVATION, Layout, beyond_v0
from fantan.engine.rules import Rules
from fantan.support.errors import InputError

# Why some rules cannot be played, in words that follow the agent's name; None if they can.
# It is a module's function, so that it can travel to a worker without its agent.
Limit = Callable[[Rules], str | None]


class Limited(ABC):
    """An agent that refuses some rules."""

    @property
    @abstractmethod
    def limit(self) -> Limit: ...


def covers(agent: object, rules: Rules) -> bool:
    """Whether this loaded agent can play by these rules at all. It may still play them badly."""
    return limit_of(agent)(rules) is None


def require_cover(agent: object, rules: Rules, name: str | None = None) -> None:
    require_within(limit_of(agent), rules, name or "this agent")


def require_within(limit: Limit, rules: Rules, name: str) -> None:
    if cause := limit(rules):
        raise InputError(f"{name} {cause}")


def limit_of(agent: object) -> Limit:
    return agent.limit if isinstance(agent, Limited) else no_limit


def limit_of_reading(layout: Layout) -> Limit:
    return _only_v0 if layout is OBSERVATION else no_limit


def no_limit(rules: Rules) -> None:
    return None


def _only_v0(rules: Rules) -> str | None:
    if unseen := beyond_v0(rules):
        return (
            f"reads the observation v0, which cannot show {unseen}; "
            "use pimc, or a policy that was trained for these rules"
        )
    return None
