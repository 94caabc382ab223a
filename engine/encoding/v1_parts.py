"""Writing what the observation v1 has beyond v0: gifts, and the description of the round in play."""

from collections.abc import Sequence

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import CARDS, Seat
from fantan.engine.compile.bits import count, lowest, suit_number
from fantan.engine.compile.jit import inlined, inner
from fantan.engine.compile.simd import put_signed_cards, put_word
from fantan.engine.description import TrickRound
from fantan.engine.encoding.layout import OBSERVATION_V1
from fantan.engine.moves import is_trick_round
from fantan.engine.options import CHOICES
from fantan.engine.rules import Rules, described
from fantan.engine.seats import all_seats, left_of
from fantan.engine.state import State, has
from fantan.engine.tricks import may_sweep, trick_number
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

# Points are written a word of eight bytes at a time. A plane's last word overlaps the one before it.
_PLANE_WORDS, _TRICK_WORDS = 7, 3
_LAST_IN_PLANE = CARDS - 8
_UNEVEN_WORDS = _PLANE_WORDS + 2 * _TRICK_WORDS
_EACH_BYTE = 0x0101010101010101


def _packed(points: Sequence[int], words: int) -> list[int]:
    padded = np.pad(np.clip(points, -127, 127), (0, 8 * words - len(points)))
    return padded.astype(np.int8).view(np.int64).tolist()  # type: ignore[no-any-return]


def _packed_plane(points: Sequence[int]) -> list[int]:
    return _packed([*points[: 8 * (_PLANE_WORDS - 1)], *points[_LAST_IN_PLANE:]], _PLANE_WORDS)


def uneven_points(round: TrickRound) -> list[int]:
    """A contract's points as the observation has them. A state keeps these words just before CARD_EXTRAS."""
    return _packed_plane(round.card_points) + _packed(round.trick_points, 2 * _TRICK_WORDS)


_PIPS = np.array(
    [
        _packed_plane(described(Rules("sjuan", scoring="pips", ace=ace), "sjuan").card_points)
        for ace in CHOICES["ace"]
    ]
)


@inner
def encode_v1_parts(state: State, seat: Seat, out: Bytes) -> None:
    for byte in range(_END - 8, _GIFTS, -8):
        put_word(out, byte, 0)
    put_signed_cards(out, _GIFTS, state[s.EXCHANGED + seat] & ~state[s.TABLE], state[s.HAND + seat])
    points = sweepers = 0
    for place in all_seats(state):
        points |= (_clipped(state[s.SCORE + seat] - state[s.SCORE_BEFORE + seat]) & 255) << 8 * place
        sweepers |= may_sweep(state, seat) << 8 * place
        seat = left_of(state, seat)
    put_word(out, _ROUND_POINTS, points)
    put_word(out, _MAY_SWEEP, sweepers)
    if is_trick_round(state):
        _encode_contract(state, out)
    else:
        _encode_rows(state, out)
    out[_KIND + (state[s.KIND] & 3)] = out[_PHASE + (state[s.PHASE] & 3)] = 1


@inlined
def _clipped(points: int) -> int:
    return max(-127, min(127, points))


@inlined
def _low_bytes(number: int) -> int:
    """A mask of that many bytes, up to all eight."""
    half = 4 * max(0, min(8, number))  # a shift by 64 is undefined
    return ~(-1 << half << half)


@inlined
def _byte_masks(bits: int) -> int:
    """A full byte for each of the eight lowest bits that is set."""
    spread = ((bits & 127) * 0x0002040810204081 | (bits & 128) << 49) & _EACH_BYTE
    return (spread << 8) - spread


@inlined
def _encode_contract(state: State, out: Bytes) -> None:
    """The words of `trick_points` run over into the next parts, with zeros, so they come first."""
    if has(state, s.UNEVEN_POINTS):
        first, taken = state[s.CARD_EXTRAS] - _UNEVEN_WORDS & 0xFFFF, trick_number(state) & 31
        for word in range(_PLANE_WORDS):
            put_word(out, _PENALTY + min(8 * word, _LAST_IN_PLANE), state[first + word])
        first, gone = first + _PLANE_WORDS + (taken >> 3), taken & 7
        for word in range(_TRICK_WORDS):
            near, far = state[first + word] >> 8 * gone, state[first + word + 1] << 56 - 8 * gone << 8
            put_word(out, _TRICK_POINTS + 8 * word, near & _low_bytes(8 - gone) | far)
    elif state[s.TRICK_POINTS]:
        left = count(state[s.DECK] & ~state[s.TABLE] | state[s.TRICK]) // state[s.PLAYERS]
        each = (_clipped(state[s.TRICK_POINTS]) & 255) * _EACH_BYTE
        for word in range(_TRICK_WORDS):
            put_word(out, _TRICK_POINTS + 8 * word, each & _low_bytes(left - 8 * word))
    if state[s.TRUMPS]:
        out[_TRUMP + suit_number(lowest(state[s.TRUMPS]))] = 1
    if state[s.NO_LEAD]:
        out[_NO_LEAD + suit_number(lowest(state[s.NO_LEAD]))] = 1
    out[_MUST_TRUMP], out[_UNTIL_BROKEN] = has(state, s.MUST_TRUMP), has(state, s.UNTIL_BROKEN)
    out[_SWEEP + has(state, s.OTHERS_PAY)] = has(state, s.SWEEP)


@inlined
def _encode_rows(state: State, out: Bytes) -> None:
    out[_SCORING + state[s.SCORING]] = 1
    out[_BASE + state[s.BASE]] = state[s.KIND] == s.UPWARD_ROWS
    out[_ASK], out[_EXTRA_TURN] = has(state, s.ASK), has(state, s.EXTRA_TURN)
    out[_SIX_FIRST], out[_ACE_HIGH] = has(state, s.SIX_FIRST), has(state, s.ACE_HIGH)
    out[_FREE_PASSES], out[_PER_PASS] = state[s.FREE_PASSES], state[s.PER_PASS]
    out[_PER_CARD_LEFT] = state[s.PER_CARD_LEFT]
    if state[s.SCORING] == s.PIPS:
        for word in range(_PLANE_WORDS):
            card = min(8 * word, _LAST_IN_PLANE)
            pips = _PIPS[int(has(state, s.ACE_HIGH)), word]
            put_word(out, _PENALTY + card, pips & _byte_masks(state[s.DECK] >> card))
