"""Writing what the observation v1 has beyond v0: gifts, and the description of the round in play.

What a round's rules settle is worked out once, and a state keeps it in SHOWN: a bit for each flag from the
part `kind` on, and above those the byte of the state at which any uneven points begin.
"""

from collections.abc import Mapping, Sequence

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import CARDS, CardSet, Seat
from fantan.engine.compile.bits import count
from fantan.engine.compile.jit import inlined
from fantan.engine.compile.seat_rows import seat_changes
from fantan.engine.compile.simd import put_bytes, put_cards, put_word, put_zeros
from fantan.engine.description import Round, TrickRound
from fantan.engine.encoding.layout import OBSERVATION_V1
from fantan.engine.options import MOST_TRICKS
from fantan.engine.state import State, has
from fantan.engine.tricks import possible_sweepers
from fantan.support.arrays import Bytes

_FIRST = OBSERVATION_V1["round_points"].start
_MAY_SWEEP, _TRICK_POINTS, _KIND, _PHASE, _FREE_PASSES, _PER_PASS, _PER_CARD_LEFT = OBSERVATION_V1.starts(
    "may_sweep trick_points kind phase round_free_passes per_pass per_card_left", after=_FIRST
)
_END = OBSERVATION_V1.size - _FIRST
_SWITCHES = {
    "must_trump": s.MUST_TRUMP,
    "until_broken": s.UNTIL_BROKEN,
    "ask": s.ASK,
    "extra_turn": s.EXTRA_TURN,
    "six_first": s.SIX_FIRST,
    "ace_high": s.ACE_HIGH,
}
_FLAG_BITS = 32
_EACH_BYTE = 0x0101010101010101


def shown_round(words: list[int], values: Mapping[int, int], round: Round) -> int:
    """SHOWN for a round whose description has these values. Uneven points are added to a state's `words`."""
    switches, kind = values[s.SWITCHES], values[s.KIND]
    flags = {  # which of a part's bytes is 1, if any
        "kind": kind,
        "trump": _suit_in(values.get(s.TRUMPS, 0)),
        "no_lead": _suit_in(values.get(s.NO_LEAD, 0)),
        "round_scoring": values.get(s.SCORING),
        "round_base": values[s.BASE] if kind == s.UPWARD_ROWS else None,
        "sweep": int(switches & s.OTHERS_PAY != 0) if switches & s.SWEEP else None,
    }
    flags |= {name: 0 for name, switch in _SWITCHES.items() if switches & switch}
    first = OBSERVATION_V1["kind"].start
    shown = sum(1 << OBSERVATION_V1[name].start - first + at for name, at in flags.items() if at is not None)
    if switches & s.UNEVEN_POINTS or flags["round_scoring"] == s.PIPS:
        shown |= 8 * len(words) << _FLAG_BITS
        tricks = [*round.trick_points, *[0] * MOST_TRICKS] if isinstance(round, TrickRound) else []
        words += _as_words([*round.card_points, *tricks])
    return shown


def _suit_in(cards: CardSet) -> int | None:
    return (cards.bit_length() - 1) // 13 if cards else None


def _as_words(points: Sequence[int]) -> list[int]:
    padded = np.pad(np.clip(points, -127, 127), (0, -len(points) % 8))
    return padded.astype(np.int8).view(np.int64).tolist()  # type: ignore[no-any-return]


@inlined
def unplayed_gifts(state: State, seat: Seat) -> CardSet:
    """The part `gifts`: those of them that the seat holds it was given, and the others it gave."""
    return int(state[s.EXCHANGED + seat] & ~state[s.TABLE])


@inlined
def encode_uneven_penalty(state: State, rules: State, out: Bytes, at: int) -> None:
    """Write over the plane `penalty`, if the cards do not all cost the same."""
    points = state[s.SHOWN] >> _FLAG_BITS
    if points:
        put_bytes(out, at, CARDS, rules, points)


@inlined
def encode_v1_numbers(state: State, rules: State, players: int, seat: Seat, out: Bytes, at: int) -> None:
    """The parts that follow `gifts`. Some stores run over into the next part, so the order matters."""
    put_word(out, at, seat_changes(state, s.SCORE, s.SCORE_BEFORE, seat, players))
    sweepers = possible_sweepers(state)
    sweepers = (sweepers | sweepers << players) >> seat & (1 << players) - 1
    put_word(out, at + _MAY_SWEEP, sweepers * 0x0002040810204081 & _EACH_BYTE)  # seven bits, a byte for each
    shown, taken = state[s.SHOWN], count(state[s.TABLE] & ~state[s.TRICK])
    if has(state, s.UNEVEN_POINTS):
        first = (shown >> _FLAG_BITS) + CARDS + _share(taken, players)
        put_bytes(out, at + _TRICK_POINTS, MOST_TRICKS, rules, first)
    else:
        left = _share(count(state[s.DECK]) - taken, players)
        put_cards(out, at + _TRICK_POINTS, (1 << left) - 1, max(-127, min(127, state[s.TRICK_POINTS])))
    put_cards(out, at + _KIND, shown & (1 << _FLAG_BITS) - 1 | 1 << _PHASE - _KIND + state[s.PHASE], 1)
    out[at + _FREE_PASSES], out[at + _PER_PASS] = state[s.FREE_PASSES], state[s.PER_PASS]
    out[at + _PER_CARD_LEFT] = state[s.PER_CARD_LEFT]
    put_zeros(out, at + _KIND + CARDS, _END - _KIND - CARDS)


@inlined
def _share(cards: int, players: int) -> int:
    """`cards // players`. A division of narrow numbers with no sign is much the quickest."""
    return int(np.uint8(cards) // np.uint8(players))
