"""The features of `suits-v2`, from the packed observation v1. They know a round by its description alone.

Points count in a unit of the round's own, so a contract looks the same when all its points are doubled.
They are worked out with + - * / and square roots, which every processor rounds alike.
"""

import numpy as np

from fantan.agents.neural.features.instructions import word_at
from fantan.agents.neural.features.planes import AT, ONE, dealt
from fantan.agents.neural.features.v2_parts import ROW_SEATS, ROW_SUIT, TABLE, TOTALS, TRICK_SUIT, neighbour
from fantan.agents.neural.features.v2_rows import add_rows
from fantan.agents.neural.features.v2_tricks import add_tricks
from fantan.engine.cards import ACTIONS, CardSet
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inner
from fantan.engine.compile.simd import put_zeros
from fantan.engine.options import MAX_ROUNDS
from fantan.support.arrays import Bytes, Floats32

SUIT_FEATURES = TABLE_FEATURES = 160
assert max(TRICK_SUIT.end, ROW_SUIT.end) <= SUIT_FEATURES and TOTALS.end <= TABLE_FEATURES
SCORES = 4 * SUIT_FEATURES + TOTALS.plays_to_win
_LARGEST = 5


@inner
def fill(seen: Bytes, legal: CardSet, sees_scores: bool, numbers: Floats32, out: Bytes, cards: Bytes) -> None:
    """As `fill` of `suits-v1`. `numbers` is room for the features before they are rounded."""
    put_zeros(cards, 0, ACTIONS)
    for place in range(len(numbers)):
        numbers[place] = 0
    table = numbers[4 * SUIT_FEATURES :]
    _add_common(seen, table)
    if seen[AT.kind]:
        unit = add_tricks(seen, legal, numbers, SUIT_FEATURES, cards)
    else:
        unit = add_rows(seen, numbers, SUIT_FEATURES, cards)
    if sees_scores:
        _add_totals(seen, unit, table)
    _round(numbers, out)


@inner
def _round(numbers: Floats32, out: Bytes) -> None:
    largest = np.int32(_LARGEST * ONE)
    for place in range(len(numbers)):  # clipping the floats would keep it from being vectorised
        out[place] = max(
            np.int32(-largest), min(largest, np.int32(np.rint(numbers[place] * np.float32(ONE))))
        )


@inner
def _add_common(seen: Bytes, out: Floats32) -> None:
    for kind in range(3):
        out[TABLE.kind + kind] = seen[AT.kind + kind]
    out[TABLE.players + seen[AT.players] - 2] = 1
    out[TABLE.hand_size] = seen[AT.hand_sizes] / 8
    for few in range(3):
        out[TABLE.at_most + few] = seen[AT.hand_sizes] <= few + 2
    out[TABLE.progress] = 2 * count(word_at(seen, AT.played)) / max(1, count(dealt(seen)))


@inner
def _add_totals(seen: Bytes, unit: float, out: Floats32) -> None:
    """The score sheet, which matters only to a policy that plays to win the whole game."""
    players, own, best = seen[AT.players], seen[AT.scores], 127
    for seat in range(1, players):
        best = min(best, seen[AT.scores + seat])
        out[TOTALS.seats_ahead] += (seen[AT.scores + seat] < own) / 2
    for place in range(ROW_SEATS):
        seat = neighbour(place, players)
        if seat:
            out[TOTALS.lead + place] = (seen[AT.scores + seat] - own) / 8
            out[TOTALS.is_best_rival + place] = seen[AT.scores + seat] == best
    to_come = 0
    for place in range(max(0, seen[AT.round_index]) + 1, MAX_ROUNDS):
        if 1 <= seen[AT.order + place] <= 6:
            out[TOTALS.rounds_to_come + seen[AT.order + place] - 1] += 1
            to_come += 1
    lead = best - own
    out[TOTALS.plays_to_win] = 1
    out[TOTALS.best_lead] = lead / 2
    out[TOTALS.best_lead + 1] = lead / 24
    out[TOTALS.best_lead + 2] = lead / unit / 4
    out[TOTALS.lead_per_round] = lead / np.sqrt(1 + to_come) / 4
    out[TOTALS.unit] = np.sqrt(unit) / 2
    out[TOTALS.replays_ties] = seen[AT.replay_ties]
    out[TOTALS.is_last_round] = to_come == 0
