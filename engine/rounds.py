"""The rules between rounds: dealing, the order of rounds, ties and winners."""

import numpy as np
from numpy.typing import NDArray

from fantan.engine import state as s
from fantan.engine.cards import CARDS, NO_ACTION, SEVENS, Action, Seat
from fantan.engine.compile.bits import count, lowest
from fantan.engine.compile.jit import inlined, inner, keep_apart, keep_scalar
from fantan.engine.log import log_words
from fantan.engine.moves import give_turn, is_trick_round, play_to_choice
from fantan.engine.options import MAX_SHEETS
from fantan.engine.rng import Key, below, derive
from fantan.engine.seats import all_seats, left_of
from fantan.engine.state import State, has
from fantan.engine.tricks import open_to_lead


@inner
def start_game(state: State, key: Key) -> None:
    """Begin the game that `key` stands for, in a row that holds its rules."""
    keep_scalar()
    state[s.KEY] = key
    state[s.DEALER] = below(derive(key, 0), state[s.PLAYERS])
    state[s.ROUND_INDEX] = state[s.SHEET] = state[s.WINNERS] = 0
    for seat in all_seats(state):
        state[s.SCORE + seat] = 0
    start_round(state)


@inlined
def play_on(state: State, action: Action, always_asked: int) -> None:
    """`play_to_choice`, going on through the ends of rounds."""
    while play_to_deal(state, action, always_asked):
        action = NO_ACTION


@inlined
def play_to_deal(state: State, action: Action, always_asked: int) -> bool:
    """`play_to_choice`, and then `finish_round` if it is due. Returns whether a new round was dealt."""
    play_to_choice(state, action, always_asked)
    if state[s.MOVER] != s.NOBODY or state[s.WINNERS]:
        return False
    finish_round(state)
    return not state[s.WINNERS]


@inner
def finish_round(state: State) -> None:
    """After a round's last move: deal the next round, or name the winners."""
    keep_scalar()
    if state[s.ROUND_INDEX] + 1 < state[s.ROUND_COUNT]:
        state[s.ROUND_INDEX] += 1
    else:
        winners = _winners(state)
        if not (state[s.REPLAY_TIES] and count(winners) > 1 and state[s.SHEET] + 1 < MAX_SHEETS):
            state[s.WINNERS] = winners
            return
        state[s.SHEET] += 1
        state[s.ROUND_INDEX] = 0
        for seat in all_seats(state):
            state[s.SCORE + seat] = 0
    state[s.DEALER] = left_of(state, state[s.DEALER])
    start_round(state)


@inlined
def _winners(state: State) -> int:
    ranked_by = s.SCORE if state[s.IS_FEMKAMP] or is_trick_round(state) or has(state, s.PLAY_ON) else s.SIZE
    least = state[ranked_by]
    for seat in all_seats(state):
        least = min(least, state[ranked_by + seat])
    winners = 0
    for seat in all_seats(state):
        if state[ranked_by + seat] == least:
            winners |= 1 << seat
    return winners


@inner
def start_round(state: State) -> None:
    """Deal round ROUND_INDEX from the game's key, with DEALER as its dealer."""
    keep_scalar()
    _clear_table(state)
    _deal(state, derive(state[s.KEY], 1 + state[s.SHEET] * state[s.ROUND_COUNT] + state[s.ROUND_INDEX]))
    open_round(state)


@inlined
def _clear_table(state: State) -> None:
    for word in range(s.DESCRIPTION, s.DESCRIPTION_END):
        state[word] = 0
    entry = state[state[s.ORDER] + state[s.ROUND_INDEX]]
    while state[entry]:
        state[state[entry] & 255] = state[entry] >> 8
        entry += 1
    for word in range(log_words(state[s.MOVES])):
        state[s.LOG + word] = 0
    state[s.BASE_CARDS] = state[s.DECK]
    state[s.TABLE] = state[s.TRICK] = state[s.BEST_CARD] = state[s.BEST_SEAT] = state[s.SWEEPERS] = 0
    state[s.MOVES], state[s.PHASE] = 0, s.PLAYING
    for seat in all_seats(state):
        state[s.HAND + seat] = state[s.PLAYED + seat] = state[s.PASSES + seat] = state[s.EXCHANGED + seat] = 0
        state[s.SCORE_BEFORE + seat] = state[s.SCORE + seat]


@inlined
def _deal(state: State, key: Key) -> None:
    """Shuffle the deck in the stock's place, and deal from its top, starting at the dealer's left."""
    pile = state[s.STOCK : s.KEY].view(np.uint8)
    cards = state[s.DECK]
    size = count(cards)
    _draw_places(pile, key)
    for place in range(size):
        other = pile[place]
        pile[place] = pile[other]
        pile[other] = lowest(cards)
        cards &= cards - 1
    stock = size - state[s.PLAYERS] * state[s.HAND_SIZE] if state[s.HAND_SIZE] else 0
    seat: Seat = state[s.DEALER]
    for top in range(size - 1, size - 1 - state[s.PLAYERS], -1):
        hand, place = 0, top
        while place >= stock:
            hand += 1 << int(pile[place & 63])  # a sum and the mask each spare an instruction
            place -= state[s.PLAYERS]
        seat = left_of(state, seat)
        state[s.HAND + seat] = hand
    state[s.STOCK_SIZE] = stock


@inner
def _draw_places(pile: NDArray[np.uint8], key: Key) -> None:
    """Where each card in turn goes into the pile. Alone, and of a fixed length, this loop is vectorised."""
    keep_apart()
    for place in range(CARDS):
        pile[place] = below(derive(key, place), place + 1)


@inner
def open_round(state: State) -> None:
    """With the hands dealt and no card played: find what is open and who moves first."""
    keep_scalar()
    first = left_of(state, state[s.DEALER])
    opening = state[s.OPENING]
    for seat in all_seats(state):
        hand = state[s.HAND + seat]
        state[s.SIZE + seat] = count(hand)
        state[s.LACKS + seat] = opening & ~hand  # who moves first shows who holds it
        if hand & opening:
            first = seat
    if opening:
        state[s.OPEN] = opening
    elif is_trick_round(state):
        state[s.OPEN] = open_to_lead(state)
    else:
        state[s.OPEN] = state[s.DECK] & SEVENS if state[s.KIND] == s.SEVENS_ROWS else state[s.DECK]
    give_turn(state, first)
