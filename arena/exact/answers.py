"""Asking an agent for its probabilities at each of a tree's decisions."""

import numpy as np

from fantan.agents.driver import Driver, Way, driver_for
from fantan.agents.protocol import Sight, certain_policies, legal_masks
from fantan.arena.exact.tree import DRAW_CHANCES
from fantan.engine.game import mover_view
from fantan.engine.rng import subkey
from fantan.engine.rules import Rules
from fantan.engine.state import States
from fantan.support.arrays import Floats
from fantan.support.errors import InputError

_FIRST_SEEDS = 1_000  # enough to catch an agent that varies one move in a hundred
_FIRST_STATES = 50


class NotAFunction(InputError):
    """The agent does not state its probabilities, and its move is not fixed by its view."""

    def __init__(self, fault: str) -> None:
        super().__init__(
            f"the agent {fault}, and has no policy(view) method to state its probabilities, "
            "so it has no exact NashConv"
        )


def sight_of(driver: Driver) -> Sight:
    """What the agent's probabilities can depend on, or its moves if it states none."""
    if stated := driver.stated_agent:
        return stated.sight
    if driver.has_policy or driver.way is not Way.BATCH:
        return Sight.VIEW
    return Sight.DRAWS if driver.wants_history else Sight.OBSERVATION


def members_of(driver: Driver) -> list[tuple[float, Driver]]:
    """The agents of which this one is a mixture, with their shares. They may see less than it does."""
    if stated := driver.stated_agent:
        return [(share, driver_for(member)) for share, member in stated.members()]
    return [(1.0, driver)]


class Answers:
    """Gathers an agent's answers into a policy."""

    def __init__(self, driver: Driver, rules: Rules) -> None:
        if driver.way is Way.STATES and not driver.has_policy:  # such a built-in agent samples
            raise NotAFunction("draws random numbers")
        self._driver, self._rules, self.sight = driver, rules, sight_of(driver)
        self._parts: list[Floats] = []

    def ask(self, states: States) -> None:
        if self._driver.has_policy:
            chances = self._driver.policies(self._rules, states)
        else:
            if not self._parts:
                first = states[:_FIRST_STATES]
                self._fixed_policies(first, _FIRST_SEEDS // len(first))
            chances = self._fixed_policies(states, 2)
        self._parts.append(chances[legal_masks(states)])

    def policy(self) -> Floats:
        return np.concatenate([DRAW_CHANCES, *self._parts])

    def _fixed_policies(self, states: States, passes: int) -> Floats:
        """The agent's move in each state, if it is the same under any seed and when asked twice in a row."""
        batches = np.split(states, len(states)) if self._driver.way is Way.VIEW else [states]
        moves = []
        for seed, batch in enumerate(batches * passes):
            self._driver.begin(seed)
            keys = np.full(len(batch), subkey(seed, 0))
            moves.append([self._driver.moves(self._rules, batch, keys).copy() for _ in range(2)])
        by_pass = np.hstack(moves).reshape(2 * passes, len(states))
        if (varies := (by_pass != by_pass[0]).any(axis=0)).any():
            raise NotAFunction(
                f"made two different moves from {mover_view(self._rules, states[varies][0])!r}"
            )
        return certain_policies(by_pass[0])
