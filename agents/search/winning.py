"""A seat's chance of winning the whole game, once a round's points are settled."""

from functools import lru_cache

import numpy as np

from fantan.engine import state as s
from fantan.engine.blank import blank_state
from fantan.engine.cards import Seat
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import bulk_kernel
from fantan.engine.playouts import random_games
from fantan.engine.rounds import finish_round
from fantan.engine.rules import Rules, round_rules
from fantan.engine.state import States
from fantan.support.arrays import Floats

_SAMPLED_ROUNDS = 500


def win_chances(rules: Rules, settled: States, seat: Seat) -> Floats:
    """Exact after the last round, where a tie is shared. Before that, the rounds to come count as luck."""
    to_come = rules.rounds[s.round_indexes(settled).item(0) + 1 :]
    if not to_come:
        shares = np.empty(len(settled))
        _share_the_win(settled, seat, shares)
        return shares
    # With logistic differences of this variance, the lowest total wins by these odds.
    scale = np.sqrt(3 * sum(_variance(round_rules(rules, name)) for name in to_come)) / np.pi
    totals = s.scores_of(settled, rules.players)
    odds = np.exp((totals.min(axis=1, keepdims=True) - totals) / max(scale, 0.1))
    return np.asarray(odds[:, seat] / odds.sum(axis=1))


@lru_cache(maxsize=1024)
def _variance(round: Rules) -> float:
    """Of the difference between two seats' points in random play."""
    scores = np.zeros((_SAMPLED_ROUNDS, round.players), np.int64)
    random_games(blank_state(round), 1, 2, scores)
    return float(2 * scores.var(axis=1, ddof=1).mean())


@bulk_kernel
def _share_the_win(settled: States, seat: Seat, shares: Floats) -> None:
    for row in range(len(settled)):
        state = settled[row]
        state[s.REPLAY_TIES] = 0
        finish_round(state)
        shares[row] = (state[s.WINNERS] >> seat & 1) / count(state[s.WINNERS])
