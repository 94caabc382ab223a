"""An observation with its planes as sets of cards, a bit for each card. unpacking.py has the way back.

Every set is a word of eight bytes, the lowest first, and card c is its bit c. Users may have stored these
rows, so both layouts are frozen.
"""

from fantan.engine import state as s
from fantan.engine.cards import CARDS, FULL_DECK, Seat
from fantan.engine.compile.bits import usually
from fantan.engine.compile.jit import inlined
from fantan.engine.compile.simd import put_cards, put_four_words, put_word, put_zeros
from fantan.engine.encoding.layout import OBSERVATION, OBSERVATION_V1, Layout, Part
from fantan.engine.encoding.observation import USUAL_SEATS, encode_numbers, known_by_place, known_of
from fantan.engine.encoding.v1_parts import encode_uneven_penalty, encode_v1_numbers, unplayed_gifts
from fantan.engine.options import MAX_PLAYERS
from fantan.engine.seats import place_of
from fantan.engine.state import State
from fantan.support.arrays import Bytes


def _sets(name: str, meaning: str, sets: int = 1) -> Part:
    return Part(name, 8 * sets, -128, 127, meaning)


def _parts_from(layout: Layout, first: str) -> tuple[Part, ...]:
    return layout.fields[list(layout).index(first) :]


PACKED = Layout(
    "fantan-packed-v0",
    _sets("hand", "the cards that are 1 in that plane"),
    _sets("open", "the same"),
    _sets("table", "the cards that are not 0 in that plane"),
    _sets("played", "those of them that are 1, there and in `seats`"),
    _sets("trick", "the cards that are not 0 in that plane"),
    _sets("winning", "the one of them that is 1"),
    _sets("penalty_cards", "the cards that cost `card_points`"),
    _sets("seats", "for each seat, the cards that are not 0 in its plane", MAX_PLAYERS),
    *_parts_from(OBSERVATION, "hand_sizes"),
    Part("card_points", 1, -20, 20, "what each of `penalty_cards` costs"),
)
PACKED_V1 = Layout(
    "fantan-packed-v1",
    *PACKED.fields,
    _sets("gifts", "the cards that are not 0 in that plane; they are 1 if they are in `hand`"),
    Part("penalty", CARDS, -127, 127, "the plane as it is, since each card may cost something else"),
    *_parts_from(OBSERVATION_V1, "round_points"),
)
_HAND, _OPEN, _TABLE, _PLAYED, _TRICK, _WINNING, _PENALTY_CARDS, _SEATS, _NUMBERS, _CARD_POINTS = (
    PACKED.starts("hand open table played trick winning penalty_cards seats hand_sizes card_points")
)
_GIFTS, _PENALTY, _V1_NUMBERS = PACKED_V1.starts("gifts penalty round_points")


def packed_layout(layout: Layout) -> Layout:
    return PACKED if layout.size == OBSERVATION.size else PACKED_V1


@inlined
def encode_packed_v0(state: State, rules: State, players: int, seat: Seat, mover: Seat, out: Bytes) -> None:
    """`encode_v0`, packed."""
    table, deck, trick = state[s.TABLE], state[s.DECK], state[s.TRICK]
    put_word(out, _HAND, state[s.HAND + seat])
    put_word(out, _OPEN, state[s.OPEN])
    put_word(out, _TABLE, deck & ~table ^ FULL_DECK)
    put_word(out, _PLAYED, table)
    put_word(out, _TRICK, trick)
    put_word(out, _WINNING, trick & 1 << state[s.BEST_CARD])
    put_word(out, _PENALTY_CARDS, state[s.PENALTY_CARDS])
    if usually(players <= USUAL_SEATS):
        put_four_words(out, _SEATS, known_by_place(state, players, seat, deck & ~table))
        put_zeros(out, _SEATS + 8 * USUAL_SEATS, 8 * (MAX_PLAYERS - USUAL_SEATS))
    else:
        for other in range(MAX_PLAYERS):
            put_word(out, _SEATS + 8 * place_of(players, seat, other), known_of(state, other, deck & ~table))
    encode_numbers(state, rules, players, seat, mover, out, _NUMBERS)
    out[_CARD_POINTS] = state[s.CARD_POINTS]


@inlined
def extend_packed_to_v1(state: State, rules: State, players: int, seat: Seat, out: Bytes) -> None:
    put_word(out, _GIFTS, unplayed_gifts(state, seat))
    put_cards(out, _PENALTY, state[s.PENALTY_CARDS], state[s.CARD_POINTS])
    encode_uneven_penalty(state, rules, out, _PENALTY)
    encode_v1_numbers(state, rules, players, seat, out, _V1_NUMBERS)
