"""The rules of a round of rows: what is open, passing, drawing, giving and going out."""

from fantan.engine import state as s
from fantan.engine.cards import ACES, KINGS, PASS, PASS_BIT, SEVENS, Card, CardSet, Seat
from fantan.engine.compile.bits import count, either, lowest, rank_of, seldom, suit_of, usually, whole_suits
from fantan.engine.compile.jit import inlined, inner, keep_small
from fantan.engine.log import DECLINED, GAVE, PASSED, log_move, move_at
from fantan.engine.seats import all_seats, left_of, right_of
from fantan.engine.state import State, has

_TWOS, _SIXES, _EIGHTS = (ACES << rank - 1 for rank in (2, 6, 8))


@inlined
def legal_in_rows(state: State, seat: Seat, hand: CardSet) -> CardSet:
    legal = hand & state[s.OPEN]
    if usually((state[s.PHASE] == s.PLAYING) & (state[s.FREE_PASSES] == 0)):
        return either(legal, legal, PASS_BIT)
    if state[s.PHASE] == s.GIVING:
        return int(hand & ~withheld(state))
    may_pass = (legal == 0) | (state[s.PHASE] == s.ON_EXTRA_TURN) | may_pass_freely(state, seat)
    return int(legal | either(may_pass, PASS_BIT, 0))


@inner
def may_pass_freely(state: State, seat: Seat) -> bool:
    """Whether this seat could pass now although it can play. Such a pass tells nothing of its hand."""
    if usually(state[s.FREE_PASSES] == 0):
        return False
    must_open = (state[s.OPENING] != 0) & (state[s.TABLE] == 0)
    return bool((state[s.PASSES + seat] < state[s.FREE_PASSES]) & (not must_open))


@inlined
def add_to_row(state: State, seat: Seat, card: Card) -> Seat:
    """Returns the seat that moves next."""
    if seldom(state[s.PHASE] != s.PLAYING):
        state[s.PHASE] = s.PLAYING
    if seldom(state[s.SIZE + seat] == 0) and _go_out(state, seat):
        return s.NOBODY
    if seldom(state[s.KIND] == s.UPWARD_ROWS):
        return _add_upward(state, seat, card)
    state[s.OPEN] = open_in_rows(state, state[s.TABLE])
    if seldom(has(state, s.EXTRA_TURN)) and row_ends(state) >> card & 1 and state[s.SIZE + seat]:
        state[s.PHASE] = s.ON_EXTRA_TURN
        return seat
    return next_in_play(state, seat)


@inlined
def next_in_play(state: State, seat: Seat) -> Seat:
    seat = left_of(state, seat)
    while seldom(has(state, s.PLAY_ON)) and state[s.SIZE + seat] == 0:
        seat = left_of(state, seat)
    return seat


@inlined
def open_in_rows(state: State, table: CardSet) -> CardSet:
    """What is open in this round's rows from the sevens, once `table` has been laid."""
    if usually(not has(state, s.ACE_HIGH | s.SIX_FIRST)):
        return open_from_sevens(table, state[s.DECK])
    if has(state, s.ACE_HIGH):
        cards = open_from_sevens(table & ~ACES, state[s.DECK] & ~ACES)
        cards |= (table & KINGS) >> 12 & state[s.DECK] & ~table
    else:
        cards = open_from_sevens(table, state[s.DECK])
    if has(state, s.SIX_FIRST):  # the 8 waits for the 6, and the 5 for the 8
        cards &= ~((~table & _SIXES) << 2 | (~table & _EIGHTS) >> 3)
    return cards


@inner
def open_from_sevens(table: CardSet, deck: CardSet) -> CardSet:
    """The sevens and both ends of each row. Only kings are ever taken out, so no row has a gap."""
    return (SEVENS | (table & ~KINGS) << 1 | (table & ~ACES) >> 1) & deck & ~table


@inner
def row_ends(state: State) -> CardSet:
    """The last card of each side of a whole row."""
    return ACES | (_TWOS if has(state, s.ACE_HIGH) else KINGS)


@inlined
def _add_upward(state: State, seat: Seat, card: Card) -> Seat:
    table, deck = state[s.TABLE], state[s.DECK]
    if state[s.BASE] == s.SHARED and count(table) == 1:
        state[s.BASE_CARDS] = _or_next_up(ACES << rank_of(card), deck)
    state[s.OPEN] = _or_next_up(next_up(table), deck) & ~table
    if not (state[s.BASE] == s.ONE_ROW and state[s.OPEN]):
        state[s.OPEN] |= state[s.BASE_CARDS] & ~whole_suits(table)
    completed_row = suit_of(card) & deck & ~table == 0
    return seat if state[s.BASE] == s.ONE_ROW and completed_row else left_of(state, seat)


@inner
def next_up(cards: CardSet) -> CardSet:
    """Each card's successor in its suit, the ace following the king."""
    return (cards & ~KINGS) << 1 | (cards & KINGS) >> 12


@inner
def _or_next_up(cards: CardSet, deck: CardSet) -> CardSet:
    return cards & deck | next_up(cards & ~deck)


@inlined
def pass_turn(state: State, seat: Seat) -> Seat:
    """Returns the seat that moves next."""
    if seldom(state[s.PHASE] == s.ON_EXTRA_TURN):
        log_move(state, seat, PASS, DECLINED, 0)
        state[s.PHASE] = s.PLAYING
        return next_in_play(state, seat)
    log_move(state, seat, PASS, PASSED, 0)
    if seldom(state[s.STOCK_SIZE]):
        state[s.STOCK_SIZE] -= 1
        state[s.HAND + seat] |= 1 << stock_card(state, state[s.STOCK_SIZE])
        state[s.SIZE + seat] += 1
        state[s.LACKS + seat] = 0  # the drawn card may be any of those it lacked
    elif not may_pass_freely(state, seat):
        state[s.LACKS + seat] |= state[s.OPEN]
    state[s.PASSES + seat] += 1
    state[s.SCORE + seat] += state[s.PER_PASS]
    return _ask(state, seat) if seldom(has(state, s.ASK)) else next_in_play(state, seat)


@inner
def stock_card(state: State, place: int) -> Card:
    """The card that lay `place` cards above the bottom of the stock. Drawn cards stay readable."""
    return int(state[s.STOCK + (place >> 3)] >> 8 * (place & 7) & 255)


@inner
def first_stock_size(state: State) -> int:
    return int(count(state[s.DECK]) - state[s.PLAYERS] * state[s.HAND_SIZE]) if state[s.HAND_SIZE] else 0


@inner
def _ask(state: State, passer: Seat) -> Seat:
    giver = right_of(state, passer)
    while state[s.SIZE + giver] == 0:
        giver = right_of(state, giver)
    if state[s.SIZE + giver] == 1:
        return next_in_play(state, passer)
    state[s.PHASE] = s.GIVING
    return giver


@inner
def withheld(state: State) -> CardSet:
    """The cards that the seat which is asked may not give: an open one that it has just been given.

    It had passed before that gift, so it holds no other open card.
    """
    moves = state[s.MOVES]
    return int(state[s.OPEN]) if moves > 1 and move_at(state, moves - 2)[2] == GAVE else 0


@inner
def asker(state: State) -> Seat:
    """The seat that is about to be given a card."""
    return move_at(state, state[s.MOVES] - 1)[0]


@inner
def give(state: State, giver: Seat, card: Card) -> Seat:
    """Returns the seat that moves next."""
    receiver = asker(state)
    state[s.LACKS + receiver] &= state[s.LACKS + giver] | withheld(state)  # it may get any other card
    log_move(state, giver, card, GAVE, receiver)
    state[s.HAND + giver] &= ~(1 << card)
    state[s.HAND + receiver] |= 1 << card
    state[s.SIZE + giver] -= 1
    state[s.SIZE + receiver] += 1
    state[s.EXCHANGED + giver] |= 1 << card
    state[s.EXCHANGED + receiver] |= 1 << card
    state[s.PHASE] = s.PLAYING
    return next_in_play(state, receiver)


@inner
def cost_of_leaving(state: State, cards: CardSet) -> int:
    """The points for being left with these cards."""
    if state[s.SCORING] != s.PIPS:
        return int(state[s.PER_CARD_LEFT] * count(cards))
    total = 13 * count(cards & ACES) * has(state, s.ACE_HIGH)
    while cards:
        total += rank_of(lowest(cards)) + 1
        cards &= cards - 1
    return total


@inlined
def _go_out(state: State, out: Seat) -> bool:
    """Score a seat's going out. Returns whether that ends the round."""
    if has(state, s.PLAY_ON):
        return _take_place(state, out)
    _score_the_end(state, out)
    return True


@inner
def _score_the_end(state: State, out: Seat) -> None:
    keep_small()
    for seat in all_seats(state):
        if state[s.SCORING] == s.POINTS:  # by the size, which is known also where the hand is not
            state[s.SCORE + seat] += state[s.PER_CARD_LEFT] * state[s.SIZE + seat]
        elif state[s.SCORING] == s.PIPS:
            state[s.SCORE + seat] += cost_of_leaving(state, state[s.HAND + seat])
        elif state[s.SCORING] == s.POT:
            state[s.SCORE + out] -= state[s.PASSES + seat]
        elif seat != out:
            state[s.SCORE + seat] += 1


@inner
def _take_place(state: State, out: Seat) -> bool:
    keep_small()
    still_in = 0
    for seat in all_seats(state):
        still_in += state[s.SIZE + seat] > 0
    state[s.SCORE + out] += state[s.PLAYERS] - still_in - 1
    if still_in == 1:
        state[s.SCORE + next_in_play(state, out)] += state[s.PLAYERS] - 1
    return still_in == 1
