"""The three rewards. A step pays each seat the change in its total."""

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inlined, inner, keep_apart, kernel
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.seats import all_seats
from fantan.engine.state import State, States
from fantan.support.arrays import Flags, Floats, Floats32

REWARDS = ("points", "margin", "win")
POINTS, MARGIN, WIN = range(3)


@inlined
def total_reward(state: State, seat: Seat, reward: int) -> float:
    """What the seat's rewards add up to so far."""
    if reward == POINTS:
        return float(-state[s.SCORE + seat])
    if reward == WIN:
        return 1 / count(state[s.WINNERS]) if state[s.WINNERS] >> seat & 1 else 0.0
    total = 0
    for other in range(MAX_PLAYERS):  # an absent seat has 0
        total += state[s.SCORE + other]
    return _margin(state[s.SCORE + seat], total, state[s.PLAYERS])


@inlined
def _margin(score: int, total: int, players: int) -> float:
    """The other seats' mean score less this one, where all the scores add up to `total`."""
    return float((total - players * score) / (players - 1))


@inner
def write_total_rewards(state: State, reward: int, out: Floats) -> None:
    for seat in all_seats(state):
        out[seat] = total_reward(state, seat, reward)


@inner
def pay_tables(
    reward: int, terminated: Flags, scores: NDArray[np.int32], paid: NDArray[np.int32], rewards: Floats32
) -> None:
    """A batch's rewards, from its scores alone. `paid` has the scores at the last payment.

    Those three hold one table's seats after another's. The winners of a game that ended are paid already.
    """
    keep_apart()
    players = len(scores) // len(terminated)
    if reward == POINTS:
        for place in range(len(scores)):  # one vectorised loop for every seat at every table
            rewards[place], paid[place] = np.int32(paid[place] - scores[place]), scores[place]
    else:
        _pay_by_table(reward, terminated, scores, paid, rewards)
    for table in range(len(terminated)):
        if terminated[table]:
            for seat in range(min(players, MAX_PLAYERS)):
                paid[table * players + seat] = 0  # so points from skipped turns come with the first step


@inlined
def _pay_by_table(
    reward: int, terminated: Flags, scores: NDArray[np.int32], paid: NDArray[np.int32], rewards: Floats32
) -> None:
    players = min(len(scores) // len(terminated), MAX_PLAYERS)
    for table in range(len(terminated)):
        places = range(np.uint64(table * players), np.uint64((table + 1) * players))
        if reward == WIN and terminated[table]:
            continue
        total = paid_total = 0
        for place in places:
            total, paid_total = total + scores[place], paid_total + paid[place]
        for place in places:
            rewards[place] = 0
            if reward == MARGIN and (total != paid_total or scores[place] != paid[place]):
                before = _margin(paid[place], paid_total, players)
                rewards[place], paid[place] = _margin(scores[place], total, players) - before, scores[place]


def table_rewards(state: State, reward: int, seats: int) -> list[float]:
    """Each seat's total at one table."""
    totals = np.empty(seats)
    write_table_rewards(state, reward, totals)
    return totals.tolist()


@kernel
def write_table_rewards(state: State, reward: int, out: Floats) -> None:
    write_total_rewards(state, reward, out)


def total_rewards(states: States, reward: int, seats: int) -> Floats:
    """By table and seat. Columns beyond a table's players are 0."""
    totals = np.zeros((len(states), seats))
    _total_rewards(states, reward, totals)
    return totals


@kernel
def _total_rewards(states: States, reward: int, out: Floats) -> None:
    for table in range(len(states)):
        write_total_rewards(states[table], reward, out[table])
