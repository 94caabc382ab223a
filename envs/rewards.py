"""The three rewards. A step pays each seat the change in its total."""

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inlined, inner, kernel
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.seats import all_seats
from fantan.engine.state import State, States
from fantan.support.arrays import Floats

REWARDS = ("points", "margin", "win")
POINTS, MARGIN, WIN = range(3)


@inlined
def total_reward(state: State, seat: Seat, reward: int) -> float:
    """What the seat's rewards add up to so far."""
    if reward == POINTS:
        return float(-state[s.SCORE + seat])
    if reward == WIN:
        return 1 / count(state[s.WINNERS]) if state[s.WINNERS] >> seat & 1 else 0.0
    players = state[s.PLAYERS]
    total = 0
    for other in range(MAX_PLAYERS):  # an absent seat has 0
        total += state[s.SCORE + other]
    return float((total - players * state[s.SCORE + seat]) / (players - 1))


@inner
def write_total_rewards(state: State, reward: int, out: Floats) -> None:
    for seat in all_seats(state):
        out[seat] = total_reward(state, seat, reward)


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
