"""The agents that play the seats which do not learn."""

import copy
from collections.abc import Sequence

import numpy as np

from fantan.agents.coverage import require_cover
from fantan.agents.driver import Driver, dismiss, driver_for, seed_from
from fantan.agents.loading import AgentLike, agent_from, is_instance
from fantan.agents.neural.policy import PolicyAgent
from fantan.agents.protocol import Agent
from fantan.agents.styles.agent import StyledAgent
from fantan.agents.styles.names import NO_STYLE
from fantan.engine.beliefs.conceal import conceal_for_movers
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.rng import stream_key
from fantan.engine.state import States, empty_states, movers
from fantan.support.arrays import Integers
from fantan.support.paths import keeping_working_folder
from fantan.training.config import TrainConfig, shown
from fantan.training.self_play.seating import SELF, TablePlan


class Rivals:
    """It starts with the config's opponents. The pool adds its members, and `psro` seats its own."""

    def __init__(self, config: TrainConfig, plan: TablePlan) -> None:
        self.drivers: list[Driver] = []
        # By table and seat, a place in `drivers`, or SELF for a seat that learns.
        self.seated = np.array([[SELF] + [rival] * (MAX_PLAYERS - 1) for rival in plan.rivals])
        self._rules, self._games = plan.rules, plan.games
        self._loaded: list[Agent] = []
        try:
            styles = [self._add(given, config.seed) for given in config.opponents]
        except BaseException:
            self.close()
            raise
        self.styles = _by_table(styles, plan.rivals)

    def _add(self, given: AgentLike, seed: int) -> int:
        """Returns its style if the tables' kernel can play it, which saves a call for each turn and game."""
        with keeping_working_folder():
            agent = agent_from(given, seed_from(stream_key(seed, "opponents")))
        if not is_instance(given):
            self._loaded.append(agent)
        for rules in self._rules:
            require_cover(agent, rules, shown(given))
        self.drivers.append(driver := driver_for(agent, forgetful=True, blamed=True))
        return agent.number if type(agent) is StyledAgent and driver.is_built_in else NO_STYLE

    def unseated(self) -> "Rivals":
        """A copy under which every seat learns."""
        nobody = copy.copy(self)
        nobody.seated, nobody.styles = np.full_like(self.seated, SELF), None
        return nobody

    def at(self, tables: Integers) -> "Rivals":
        """A copy whose tables are these, in this order. A table may come many times."""
        other = copy.copy(self)
        other.seated, other._games = self.seated[tables], self._games[tables]
        other.styles = None if self.styles is None else self.styles[tables]
        return other

    def to_move(self, states: States, tables: Integers) -> Integers:
        """Those of these tables at which it is a rival's turn."""
        return np.asarray(tables[self.seated[tables, movers(states)[tables]] != SELF])

    def actions(self, states: States, tables: Integers, keys: Integers) -> Integers:
        """The move at each of `to_move`'s tables. A rival is asked once for each set of rules.

        A policy reads the rules in its observations, and so is asked once for them all.
        """
        known = empty_states(len(tables), states)
        conceal_for_movers(states, tables, known)
        actions = np.empty(len(tables), np.int64)
        rivals, games = self.seated[tables, movers(states)[tables]], self._games[tables]
        is_policy = np.array([it.is_built_in and isinstance(it.ready(), PolicyAgent) for it in self.drivers])
        groups = rivals * len(self._rules) + games * ~is_policy[rivals]
        for group, first in zip(*np.unique(groups, return_index=True), strict=True):
            driver, own = self.drivers[rivals[first]], groups == group
            actions[own] = driver.moves(self._rules[games[first]], known[own], keys[own])
        return actions

    def close(self) -> None:
        """End the opponents that were made here, such as outside programs."""
        while self._loaded:
            dismiss(self._loaded.pop())


def _by_table(styles: Sequence[int], rivals: Integers) -> Integers | None:
    """None if no table has a style, since the kernel is then compiled without them."""
    by_table = np.full(len(rivals), NO_STYLE)
    for rival, style in enumerate(styles):
        by_table[rivals == rival] = style
    return by_table if (by_table != NO_STYLE).any() else None
