"""The rules of a trick round: what is legal, who takes a trick and what it costs."""

from fantan.engine import state as s
from fantan.engine.cards import CARDS, Card, CardSet, Seat
from fantan.engine.compile.bits import beating, count, either, lowest, seldom, suit_of
from fantan.engine.compile.jit import inlined, inner, keep_small
from fantan.engine.seats import all_seats, as_seat, left_of
from fantan.engine.state import State, has


@inlined
def legal_in_trick(state: State, hand: CardSet) -> CardSet:
    """An open card; failing that a trump, where one must be played; failing that any."""
    legal = hand & state[s.OPEN]
    if seldom(has(state, s.MUST_TRUMP)):
        legal = either(legal, legal, hand & state[s.TRUMPS])
    return either(legal, legal, hand)


@inlined
def taking_from(state: State, card: Card) -> CardSet:
    """The cards that would take a trick which this card is winning."""
    return int(beating(card) | state[s.TRUMPS] & ~suit_of(card))


@inlined
def add_to_trick(state: State, seat: Seat, card: Card) -> Seat:
    """Returns the seat that moves next."""
    is_lead, wanted = state[s.TRICK] == 0, state[s.OPEN]
    is_best = is_lead | (taking_from(state, state[s.BEST_CARD]) >> card & 1)
    state[s.BEST_CARD] = either(is_best, card, state[s.BEST_CARD])
    taker = state[s.BEST_SEAT] = as_seat(either(is_best, seat, state[s.BEST_SEAT]))
    denied = wanted
    if seldom(has(state, s.MUST_TRUMP)):
        denied |= state[s.TRUMPS] & ~suit_of(card)
    state[s.LACKS + seat] |= either(wanted >> card & 1, 0, denied)
    trick, unplayed = state[s.TRICK] | 1 << card, state[s.DECK] & ~state[s.TABLE]
    if count(trick) < state[s.PLAYERS]:
        state[s.TRICK] = trick
        state[s.OPEN] = either(is_lead, suit_of(card), wanted) & unplayed
        return left_of(state, seat)
    state[s.SCORE + taker] += trick_cost(state, trick)
    state[s.TRICK] = 0
    state[s.OPEN] = open_to_lead(state)
    if has(state, s.SWEEP):
        _watch_for_sweep(state, taker, trick)
    return taker if unplayed else s.NOBODY


@inlined
def open_to_lead(state: State) -> CardSet:
    unplayed: CardSet = state[s.DECK] & ~state[s.TABLE]
    if has(state, s.BARRED_LEAD) and not (has(state, s.UNTIL_BROKEN) and state[s.TABLE] & state[s.NO_LEAD]):
        return int(unplayed & ~state[s.NO_LEAD])
    return unplayed


@inlined
def trick_cost(state: State, trick: CardSet) -> int:
    """The points for taking the present trick, if it holds these cards."""
    if has(state, s.UNEVEN_POINTS):
        return cards_cost(state, trick) + trick_points(state, trick_number(state))
    return int(state[s.TRICK_POINTS] + state[s.CARD_POINTS] * count(trick & state[s.PENALTY_CARDS]))


@inner
def cards_cost(state: State, cards: CardSet) -> int:
    usual = state[s.CARD_POINTS] * count(cards & state[s.PENALTY_CARDS])
    return int(usual + _extra_points(state, state[s.CARD_EXTRAS], cards))


@inner
def trick_points(state: State, number: int) -> int:
    """What a trick costs apart from its cards. The first has the number 0."""
    return int(state[s.TRICK_POINTS] + _extra_points(state, state[s.TRICK_EXTRAS], 1 << number))


@inner
def trick_number(state: State) -> int:
    """How many tricks have been taken. While a trick's last card is being added, that trick is not yet."""
    return int(count(state[s.TABLE] & ~state[s.TRICK]) // state[s.PLAYERS])


@inner
def _extra_points(state: State, group: int, members: int) -> int:
    total = 0
    while group and state[group]:
        total += (state[group] >> CARDS) * count(state[group] & members)
        group += 1
    return total


@inner
def may_sweep(state: State, seat: Seat) -> bool:
    return bool(possible_sweepers(state) >> seat & 1)


@inner
def possible_sweepers(state: State) -> int:
    """While a sweep counts, a bit for each seat from which no other has taken a card that it needs."""
    takers = state[s.SWEEPERS]
    seats = either(takers, takers, (1 << state[s.PLAYERS]) - 1)
    return either((state[s.SWEEP_CARDS] != 0) & (count(takers) < 2), seats, 0)


@inlined
def _watch_for_sweep(state: State, taker: Seat, trick: CardSet) -> None:
    state[s.SWEEPERS] |= either(trick & state[s.SWEEP_CARDS], 1 << taker, 0)
    if seldom(state[s.TABLE] == state[s.DECK]) and count(state[s.SWEEPERS]) == 1:
        _pay_sweep(state)


@inner
def _pay_sweep(state: State) -> None:
    keep_small()
    swept = cards_cost(state, state[s.SWEEP_CARDS])
    for seat in all_seats(state):
        if seat == lowest(state[s.SWEEPERS]):
            state[s.SCORE + seat] -= swept
        elif has(state, s.OTHERS_PAY):
            state[s.SCORE + seat] += swept
