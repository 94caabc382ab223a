"""A seat's chance of winning the whole game, from the totals so far."""

from functools import lru_cache

import numpy as np

from fantan.engine import state as s
from fantan.engine.blank import blank_state
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import bulk_kernel, inner
from fantan.engine.options import MAX_ROUNDS
from fantan.engine.playouts import random_games
from fantan.engine.rounds import finish_round
from fantan.engine.rules import Rules, round_rules
from fantan.engine.seats import all_seats
from fantan.engine.state import State, States
from fantan.support.arrays import Floats

_SAMPLED_ROUNDS = 500
_NO_LUCK = 0.1  # at which a lead of one point is all but sure


def win_chances(rules: Rules, settled: States, seat: Seat) -> Floats:
    """Exact after the last round, where a tie is shared. Before that, the rounds to come count as luck."""
    chances = np.empty(len(settled))
    _write_chances(settled, seat, luck_to_come(rules), chances)
    return chances


@lru_cache(maxsize=1024)
def luck_to_come(rules: Rules) -> Floats:
    """By the number of rounds that are over, the logistic scale of what the rest do to a lead."""
    variances = np.zeros(MAX_ROUNDS + 1)
    variances[: len(rules.rounds)] = [_variance(round_rules(rules, name)) for name in rules.rounds]
    scales: Floats = np.sqrt(3 * variances[::-1].cumsum()[::-1]) / np.pi
    return scales.clip(_NO_LUCK)


def _variance(round: Rules) -> float:
    """Of the difference between two seats' points in random play."""
    scores = np.zeros((_SAMPLED_ROUNDS, round.players), np.int64)
    random_games(blank_state(round), 1, 2, scores)
    return float(2 * scores.var(axis=1, ddof=1).mean())


@inner
def win_chance(state: State, seat: Seat, luck: float) -> float:
    """That of having the lowest total in the end, with so much luck to come."""
    odds_against = 0.0
    for other in all_seats(state):
        odds_against += np.exp((state[s.SCORE + seat] - state[s.SCORE + other]) / luck)
    return 1 / odds_against


@bulk_kernel
def _write_chances(settled: States, seat: Seat, luck: Floats, chances: Floats) -> None:
    for row in range(len(settled)):
        state = settled[row]
        if state[s.ROUND_INDEX] + 1 < state[s.ROUND_COUNT]:
            chances[row] = win_chance(state, seat, luck[state[s.ROUND_INDEX] + 1])
        else:
            state[s.REPLAY_TIES] = 0
            finish_round(state)
            chances[row] = (state[s.WINNERS] >> seat & 1) / count(state[s.WINNERS])
