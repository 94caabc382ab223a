"""The training style `sharp`: a weighted sum of the facts, fitted against `heuristic` in Femkamp for four."""

import numpy as np

from fantan.agents.styles.facts import InRow, InTrick
from fantan.engine import state as s
from fantan.engine.cards import QUEENS
from fantan.engine.compile.jit import inner
from fantan.engine.state import State
from fantan.support.arrays import Floats

# A line for each term of `sharp_in_trick`, with its weight in each round that `classic_round` tells apart.
TRICK_WEIGHTS = np.array(
    [
        [-1.09, -0.24, -0.45, -0.44],  # 0, a lead: the share of the suit's unseen cards that are lower
        [-0.16, -1.92, -1.45, 1.42],  # 1, none is higher
        [-0.42, -0.09, -0.1, -0.32],  # 2, none is lower
        [-3.23, -3.22, -2.68, 3.84],  # 3, its suit's length
        [-0.39, 0.87, 1.12, -0.34],  # 4, its guards
        [1.15, 0.78, 0.21, -3.23],  # 5, the suit's unseen cards
        [0.0, -0.9, -2.1, 0.0],  # 6, it has points, and may stand
        [0.0, -2.03, -1.28, 0.0],  # 7, it may catch a card with points; also in following
        [0.0, -0.37, 1.73, 0.0],  # 8, a higher card has points
        [-1.54, -1.67, -1.13, 0.86],  # 9, nobody else has the suit
        [2.23, 3.04, 2.13, -2.41],  # 10, a discard: the share that are lower
        [-0.16, -0.15, -0.23, -0.4],  # 11, its guards
        [-1.98, -0.87, -1.73, 0.4],  # 12, its suit's length
        [0.0, 1.89, 2.2, 0.0],  # 13, it has points
        [0.0, -0.1, 1.12, 0.0],  # 14, it could catch a card with points
        [-2.09, -2.53, -1.24, 0.79],  # 15, nobody else has the suit
        [1.66, 1.68, 2.14, -0.46],  # 16, following under the best card: its height
        [0.0, 1.47, 1.36, 0.0],  # 17, it has points
        [-0.36, 1.3, 0.88, 1.83],  # 18, taking as the last to play
        [1.13, 1.09, 1.25, -0.35],  # 19, its height
        [-1.18, -2.81, -2.7, 0.47],  # 20, the trick's points; also before the last
        [0.1, 0.03, -0.07, -0.65],  # 21, going over the best card before the last
        [-1.0, 1.07, 1.06, -0.97],  # 22, the share that are lower
        [-0.25, -0.35, -0.57, 3.07],  # 23, none is higher
    ]
).T.copy()
ROW_WEIGHTS = np.array([3.09, 1.99, -1.64, 1.2, -1.28, -1.56, -0.7, 0.25])


@inner
def classic_round(state: State) -> int:
    """0 where tricks cost, 1 where clubs do, 2 where queens do, and 3 where any of them pays."""
    if state[s.TRICK_POINTS] + state[s.CARD_POINTS] < 0:
        return 3
    return 0 if state[s.PENALTY_CARDS] == 0 else 1 if state[s.PENALTY_CARDS] & ~QUEENS else 2


@inner
def sharp_in_trick(card: InTrick, weights: Floats) -> float:
    outside = card.lower + card.higher
    standing = card.lower / outside if card.higher else 1.0
    is_priced, may_catch = card.price != 0, card.price_below != 0
    if card.leads:
        merit = weights[0] * standing + weights[1] * (card.higher == 0) + weights[2] * (card.lower == 0)
        merit += weights[3] * card.length / 4 + weights[4] * card.guards / 2 + weights[5] * outside / 8
        merit += weights[6] * is_priced * standing + weights[7] * may_catch * standing
        return float(merit + weights[8] * (card.price_above != 0) + weights[9] * (outside == 0))
    if not card.follows:
        merit = weights[10] * standing + weights[11] * card.guards / 2 + weights[12] * card.length / 4
        return float(merit + weights[13] * is_priced + weights[14] * may_catch + weights[15] * (outside == 0))
    if not card.takes:
        return float(weights[16] * card.height / 13 + weights[17] * is_priced)
    if card.behind == 0:
        return float(weights[18] + weights[19] * card.height / 13 + weights[20] * min(abs(card.cost), 2))
    merit = weights[21] + weights[22] * standing + weights[20] * min(abs(card.cost), 2)
    return float(merit + weights[23] * (card.higher == 0) + weights[7] * may_catch * standing)


@inner
def sharp_in_row(card: InRow, weights: Floats) -> float:
    merit = weights[0] * card.own + weights[1] * card.gaps + weights[2] * card.freed
    merit += weights[3] * card.opens_own + weights[4] * card.opens_others + weights[5] * (card.gaps > 0)
    return float(merit + weights[6] * card.freed * (card.gaps == 0) + weights[7] * card.gaps * card.own / 2)
