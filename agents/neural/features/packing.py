"""From a plain observation to the packed one that the features read. The tables write that directly."""

from fantan.agents.neural.features.instructions import cards_with
from fantan.agents.neural.features.planes import AT
from fantan.engine.cards import CARDS, FULL_DECK, PASS, CardSet
from fantan.engine.compile.jit import inner
from fantan.engine.compile.simd import put_word
from fantan.engine.encoding.layout import OBSERVATION, OBSERVATION_V1
from fantan.engine.options import MAX_PLAYERS
from fantan.support.arrays import Bytes

_HAND, _OPEN, _TABLE, _TRICK, _PENALTY, _SEATS, _NUMBERS, _GIFTS, _V1_NUMBERS = OBSERVATION_V1.starts(
    "hand open table trick penalty seats hand_sizes gifts round_points"
)
_V0_SIZE = OBSERVATION.size


@inner
def pack(observation: Bytes, out: Bytes) -> None:
    """`card_points` is always 1, since the features of v0 ask only whether a card costs anything."""
    put_word(out, AT.hand, cards_with(observation, _HAND, 1))
    put_word(out, AT.open, cards_with(observation, _OPEN, 1))
    put_word(out, AT.table, _marked(observation, _TABLE))
    put_word(out, AT.played, cards_with(observation, _TABLE, 1))
    put_word(out, AT.trick, _marked(observation, _TRICK))
    put_word(out, AT.winning, cards_with(observation, _TRICK, 1))
    put_word(out, AT.penalty_cards, _marked(observation, _PENALTY))
    for seat in range(MAX_PLAYERS):
        put_word(out, AT.seats + 8 * seat, _marked(observation, _SEATS + CARDS * seat))
    _copy(observation[_NUMBERS:_V0_SIZE], out[AT.hand_sizes :])
    out[AT.card_points] = 1
    if len(observation) > _V0_SIZE:
        put_word(out, AT.gifts, _marked(observation, _GIFTS))
        _copy(observation[_PENALTY:_SEATS], out[AT.penalty :])
        _copy(observation[_V1_NUMBERS:], out[AT.round_points :])


@inner
def legal_actions(mask: Bytes) -> CardSet:
    return _marked(mask, 0) | int(mask[PASS] != 0) << PASS


@inner
def _marked(row: Bytes, at: int) -> CardSet:
    return cards_with(row, at, 0) ^ FULL_DECK


@inner
def _copy(numbers: Bytes, out: Bytes) -> None:
    for place in range(len(numbers)):
        out[place] = numbers[place]
