"""Agents in a match, with their time and their faults."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from time import perf_counter, sleep
from typing import TypeVar

import numpy as np

from fantan.agents.baselines import RandomAgent
from fantan.agents.driver import Answer, Driver, IllegalAnswers, Way
from fantan.agents.faults import error_text, position_text
from fantan.agents.outside.command import CommandAgent
from fantan.agents.outside.process import BotFault
from fantan.arena.entrants.bundles import SetupError
from fantan.engine.cards import Action
from fantan.engine.game import mover_view
from fantan.engine.rules import Rules
from fantan.engine.state import State, States
from fantan.support.arrays import Integers
from fantan.support.errors import IllegalMove

T = TypeVar("T")

_LONGEST_CAUSE = 300
_FIRST_PAUSE, _LONGEST_PAUSE = 0.5, 60.0  # seconds before a failed call is made again
_LOADED: set[type] = set()  # the built-in agents that have moved in this process


@dataclass
class Conduct:
    """How an agent behaved, in all its seats together."""

    decisions: int = 0
    seconds: float = 0.0
    crashes: int = 0  # the faults that call for a restart
    faults: Counter[str] = field(default_factory=Counter)  # moves that were made for it, by kind
    first_fault: str | None = None  # the cause, and on further lines the position
    last_output: str = ""  # the end of a program's standard error, when it last exited

    @property
    def is_mostly_random(self) -> bool:
        return 2 * self.faults.total() > self.decisions

    def is_out_of_restarts(self, way: Way, restarts: int) -> bool:
        """A failed service says nothing of how its model plays, so no random move may stand in for it."""
        return self.crashes > (0 if way is Way.VIEWS else restarts)

    def add(self, later: "Conduct") -> None:
        self.decisions += later.decisions
        self.seconds += later.seconds
        self.crashes += later.crashes
        self.faults.update(later.faults)
        self.first_fault = self.first_fault or later.first_fault


class OutOfRestarts(Exception):
    """Ends a block, whose games can no longer count."""


@dataclass
class Referee:
    """Keeps count of one agent's faults."""

    rules: Rules
    name: str
    restarts: int
    strict: bool
    name_game: Callable[[int], str]
    conduct: Conduct

    def note(self, kind: str, cause: str, state: State, game: int, moves: int = 1) -> None:
        self.conduct.faults[kind] += moves
        if self.conduct.first_fault is None:
            cause = " ".join(cause.split())[:_LONGEST_CAUSE]
            position = position_text(mover_view(self.rules, state))
            self.conduct.first_fault = f"{cause}\n{self.name_game(game)}, {position}"
        if self.strict:
            raise strict_stop(self.name, self.conduct)


def strict_stop(name: str, conduct: Conduct) -> BotFault:
    fault = str(conduct.first_fault).replace("\n", "\n  ")
    return BotFault(f"stopped at the first fault, by {name}: {fault}", next(iter(conduct.faults)))


class Player:
    """An agent in a match. It is timed, and each move that a user's agent fails to make is made at random."""

    def __init__(self, driver: Driver, referee: Referee) -> None:
        self.driver, self._referee = driver, referee
        self._is_ours = driver.is_built_in and not getattr(driver.ready(), "runs_users_code", False)

    def choose(self, states: States, keys: Integers, games: Integers) -> Integers:
        """A legal action for each concealed state. `games` tells which game each is from."""
        referee = self._referee
        if self._is_ours:  # a built-in agent's fault is ours, and ends the run
            if (maker := type(self.driver.ready())) in _LOADED:
                return self._timed(self.driver.moves, states, keys)
            _LOADED.add(maker)  # this call loads its kernels, which is no part of a move's time
            return self.driver.moves(referee.rules, states, keys)
        if referee.conduct.is_out_of_restarts(self.driver.way, referee.restarts):
            raise OutOfRestarts
        try:
            self.driver.ready()  # starting it is no part of a move's time
            if self.driver.way is not Way.VIEWS:
                return self._timed(self.driver.moves, states, keys)
            answers = self._answers(states, keys)
        except (Exception, SystemExit) as error:
            return self._in_place_of(error, states, keys, games)
        return self._checked(answers, states, keys, games)

    def move(self, state: State, key: int, game: int) -> Action:
        """The same for an agent that gets views, without the arrays, which would take most of the time."""
        referee, conduct = self._referee, self._referee.conduct
        if conduct.is_out_of_restarts(Way.VIEW, referee.restarts):
            raise OutOfRestarts
        try:
            agent = self.driver.ready()
            ask = agent.move_in if isinstance(agent, CommandAgent) else self.driver.move_in
            conduct.decisions += 1
            start = perf_counter()
            try:
                return ask(referee.rules, state)
            finally:
                conduct.seconds += perf_counter() - start
        except (Exception, SystemExit) as error:
            return int(self._in_place_of(error, state[None], np.array([key]), np.array([game]))[0])

    def _in_place_of(self, error: BaseException, states: States, keys: Integers, games: Integers) -> Integers:
        if isinstance(error, SetupError):
            raise error
        if isinstance(error, IllegalAnswers):
            rows = error.rows
            error.actions[rows] = self._at_random(
                "illegal", str(error), states[rows], keys[rows], games[rows]
            )
            return error.actions
        if isinstance(error, IllegalMove):
            return self._at_random("illegal", str(error), states, keys, games)
        self._referee.conduct.crashes += 1
        self._referee.conduct.last_output = error.last_output if isinstance(error, BotFault) else ""
        self.close()
        return self._at_random(*_describe(error), states, keys, games)

    def _answers(self, states: States, keys: Integers) -> list[Answer]:
        """A model's. Calls that fail are made again, once for each restart, after ever longer pauses."""
        answers, pause = self._timed(self.driver.answers, states, keys), _FIRST_PAUSE
        for _ in range(0 if self._referee.strict else self._referee.restarts):
            failed = [row for row, answer in enumerate(answers) if isinstance(answer, BotFault)]
            if not failed:
                break
            sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
            again = self.driver.answers(self._referee.rules, states[failed], keys[failed])
            for row, answer in zip(failed, again, strict=True):
                answers[row] = answer
        return answers

    def _checked(self, answers: list[Answer], states: States, keys: Integers, games: Integers) -> Integers:
        """An unclear reply costs its own move alone."""
        self._referee.conduct.crashes += any(isinstance(answer, BotFault) for answer in answers)
        actions = np.empty(len(answers), np.int64)
        for row, answer in enumerate(answers):
            if isinstance(answer, Exception):
                kind, one = answer.kind if isinstance(answer, BotFault) else "illegal", slice(row, row + 1)
                actions[one] = self._at_random(kind, str(answer), states[one], keys[one], games[one])
            else:
                actions[row] = answer
        return actions

    def _timed(self, ask: Callable[[Rules, States, Integers], T], states: States, keys: Integers) -> T:
        conduct, start = self._referee.conduct, perf_counter()
        try:
            return ask(self._referee.rules, states, keys)
        finally:
            conduct.seconds += perf_counter() - start
            conduct.decisions += len(states)

    def _at_random(self, kind: str, cause: str, states: States, keys: Integers, games: Integers) -> Integers:
        self._referee.note(kind, cause, states[0], int(games[0]), len(states))
        return RandomAgent(0).act_states(self._referee.rules, states, keys)

    def close(self) -> None:
        if isinstance(agent := self.driver.release(), CommandAgent):
            agent.close()


def _describe(error: BaseException) -> tuple[str, str]:
    if isinstance(error, BotFault):
        return error.kind, str(error)
    return "exit" if isinstance(error, SystemExit) else "error", f"raised {error_text(error)}"
