"""The players in the other seats of a one-seat environment."""

from copy import deepcopy
from functools import partial

import numpy as np

from fantan.agents.baselines import HeuristicAgent
from fantan.agents.coverage import require_cover
from fantan.agents.driver import Driver, Way, dismiss, driver_for
from fantan.agents.loading import AgentLike, agent_from, is_instance
from fantan.agents.protocol import Agent
from fantan.engine.rng import Key, subkey
from fantan.engine.rules import Rules
from fantan.engine.state import States, empty_states
from fantan.envs.tables.one_seat import prepare_turns
from fantan.support.arrays import Integers
from fantan.support.errors import IllegalMove, InputError

Field = AgentLike | list[AgentLike] | tuple[AgentLike, ...]


class Opponents:
    """One opponent for all the other seats, or a list with one for each, from the learner's left."""

    def __init__(self, rules: Rules, field: Field) -> None:
        self._rules = rules
        if isinstance(field, list | tuple) and len(field) != rules.players - 1:
            raise InputError(f"give one opponent, or a list of {rules.players - 1}, not of {len(field)}")
        self._given = list(field) if isinstance(field, list | tuple) else [field]
        agents = [agent_from(one, 0) for one in self._given]
        for given, agent in zip(self._given, agents, strict=True):
            require_cover(agent, rules, given if isinstance(given, str) else "an opponent")
        self._shared = list(map(driver_for, agents))
        self.are_heuristic = all(  # a subclass may play otherwise
            type(agent) is HeuristicAgent and driver.is_built_in
            for agent, driver in zip(agents, self._shared, strict=True)
        )
        # An agent that gets views may remember them, so each table and place has its own, and a game's key.
        self._seated: dict[tuple[int, int], Driver] = {}
        self._games: dict[tuple[int, int], Key] = {}

    def reseed(self, key: Key) -> None:
        """For a new seed. An agent that plays all tables at once is reset here, and not for each game."""
        self._games.clear()
        for index, driver in enumerate(self._shared):
            if driver.way is Way.BATCH:
                driver.begin(_seed(key, -1 - index))
                driver.ready()

    def act(self, states: States, seats: Integers, keys: Integers, tables: Integers) -> Integers:
        """A legal action for the mover at each of `tables`. The other arrays have a row for every table."""
        known = empty_states(len(tables), states)
        turn_keys, places = np.empty(len(tables), np.int64), np.empty(len(tables), np.int64)
        prepare_turns(states, seats, keys, tables, known, turn_keys, places)
        try:
            if len(self._shared) == 1:
                return self._ask(0, keys, known, turn_keys, places, tables)
            actions = np.empty(len(tables), np.int64)
            for place in np.unique(places).tolist():
                own = places == place
                actions[own] = self._ask(place, keys, known[own], turn_keys[own], places[own], tables[own])
            return actions
        except IllegalMove as error:
            raise IllegalMove(f"an opponent's move: {error}") from None

    def _ask(
        self, index: int, keys: Integers, known: States, turns: Integers, places: Integers, tables: Integers
    ) -> Integers:
        if self._shared[index].way is not Way.VIEW:
            return self._shared[index].moves(self._rules, known, turns)
        actions = np.empty(len(known), np.int64)
        for row, (table, place) in enumerate(zip(tables.tolist(), places.tolist(), strict=True)):
            if (table, place) not in self._seated:
                self._seated[table, place] = Driver(partial(_own_copy, self._given[index]), Way.VIEW)
            driver, key = self._seated[table, place], keys.item(table)
            if self._games.get((table, place)) != key:
                self._games[table, place] = key
                driver.begin(_seed(key, -2 - place))
            actions[row] = driver.move_in(self._rules, known[row])
        return actions

    def close(self) -> None:
        """Close the agents that were made here, such as outside programs. A given object is the caller's."""
        loaded = [
            driver for driver, one in zip(self._shared, self._given, strict=True) if not is_instance(one)
        ]
        for driver in (*loaded, *self._seated.values()):
            dismiss(driver.release())


def _own_copy(given: AgentLike, seed: int) -> Agent:
    return agent_from(deepcopy(given), 0)


def _seed(key: Key, index: int) -> int:
    return subkey(key, index) & (1 << 31) - 1  # small enough for any generator
