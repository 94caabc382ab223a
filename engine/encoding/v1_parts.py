"""Writing what the observation v1 has beyond v0: gifts, and the description of the round in play."""

from fantan.engine import state as s
from fantan.engine.cards import CARDS, FULL_DECK, Seat
from fantan.engine.compile.bits import count, lowest, suit_number
from fantan.engine.compile.jit import inner
from fantan.engine.compile.simd import put_signed_cards, put_word
from fantan.engine.encoding.layout import OBSERVATION_V1
from fantan.engine.moves import is_trick_round
from fantan.engine.rows import cost_of_leaving
from fantan.engine.seats import all_seats, left_of
from fantan.engine.state import State, has
from fantan.engine.tricks import may_sweep, trick_number, trick_points
from fantan.support.arrays import Bytes


def _starts(names: str) -> list[int]:
    return [OBSERVATION_V1[name].start for name in names.split()]


_PENALTY, _GIFTS, _ROUND_POINTS, _MAY_SWEEP, _TRICK_POINTS = _starts(
    "penalty gifts round_points may_sweep trick_points"
)
_KIND, _PHASE, _TRUMP, _NO_LEAD, _SCORING, _BASE = _starts(
    "kind phase trump no_lead round_scoring round_base"
)
_MUST_TRUMP, _UNTIL_BROKEN, _SWEEP, _ASK, _EXTRA_TURN = _starts(
    "must_trump until_broken sweep ask extra_turn"
)
_SIX_FIRST, _ACE_HIGH, _FREE_PASSES = _starts("six_first ace_high round_free_passes")
_PER_PASS, _PER_CARD_LEFT = _starts("per_pass per_card_left")
_END = OBSERVATION_V1.size


@inner
def encode_v1_parts(state: State, seat: Seat, out: Bytes) -> None:
    for byte in range(_END - 8, _GIFTS, -8):
        put_word(out, byte, 0)
    put_signed_cards(out, _GIFTS, state[s.EXCHANGED + seat] & ~state[s.TABLE], state[s.HAND + seat])
    for place in all_seats(state):
        out[_ROUND_POINTS + place] = _clipped(state[s.SCORE + seat] - state[s.SCORE_BEFORE + seat])
        out[_MAY_SWEEP + place] = may_sweep(state, seat)
        seat = left_of(state, seat)
    out[_KIND + state[s.KIND]] = out[_PHASE + state[s.PHASE]] = 1
    if is_trick_round(state):
        _encode_contract(state, out)
    else:
        _encode_rows(state, out)


@inner
def _clipped(points: int) -> int:
    return max(-127, min(127, points))


@inner
def _encode_contract(state: State, out: Bytes) -> None:
    group = state[s.CARD_EXTRAS]
    while group and state[group]:  # the other cards have their points from v0's part
        cards, points = state[group] & FULL_DECK, _clipped(state[s.CARD_POINTS] + (state[group] >> CARDS))
        while cards:
            out[_PENALTY + lowest(cards)] = points
            cards &= cards - 1
        group += 1
    if state[s.TRICK_POINTS] or (state[s.TRICK_EXTRAS] and state[state[s.TRICK_EXTRAS]]):
        taken = trick_number(state)
        for number in range(taken, count(state[s.DECK]) // state[s.PLAYERS]):
            out[_TRICK_POINTS + number - taken] = _clipped(trick_points(state, number))
    if state[s.TRUMPS]:
        out[_TRUMP + suit_number(lowest(state[s.TRUMPS]))] = 1
    if state[s.NO_LEAD]:
        out[_NO_LEAD + suit_number(lowest(state[s.NO_LEAD]))] = 1
    out[_MUST_TRUMP], out[_UNTIL_BROKEN] = has(state, s.MUST_TRUMP), has(state, s.UNTIL_BROKEN)
    out[_SWEEP + has(state, s.OTHERS_PAY)] = has(state, s.SWEEP)


@inner
def _encode_rows(state: State, out: Bytes) -> None:
    out[_SCORING + state[s.SCORING]] = 1
    out[_BASE + state[s.BASE]] = state[s.KIND] == s.UPWARD_ROWS
    out[_ASK], out[_EXTRA_TURN] = has(state, s.ASK), has(state, s.EXTRA_TURN)
    out[_SIX_FIRST], out[_ACE_HIGH] = has(state, s.SIX_FIRST), has(state, s.ACE_HIGH)
    out[_FREE_PASSES], out[_PER_PASS] = state[s.FREE_PASSES], state[s.PER_PASS]
    out[_PER_CARD_LEFT] = state[s.PER_CARD_LEFT]
    if state[s.SCORING] == s.PIPS:
        for rank in range(13):
            pips = cost_of_leaving(state, 1 << rank)
            for card in range(rank, CARDS, 13):
                out[_PENALTY + card] = pips * (state[s.DECK] >> card & 1)
