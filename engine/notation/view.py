"""The view of a player at a real table, from their hand and the moves that they saw."""

from typing import Any, NamedTuple

import numpy as np

from fantan.engine import state as s
from fantan.engine.cards import FULL_DECK, PASS_BIT, CardSet, Seat, card_name, card_set, names_in
from fantan.engine.deals import hand_sizes, lay_deal
from fantan.engine.game import View, deal_game, end_round, live_state, position_of
from fantan.engine.history import log_of
from fantan.engine.notation.reasons import YOU, gift_due, seat_name
from fantan.engine.notation.seen_round import SeenRound
from fantan.engine.options import ALIASES
from fantan.engine.rules import Rules, described, has_gifts, round_rules
from fantan.engine.typed_cards import TypedMove, listed, read_cards, read_moves
from fantan.support.errors import InputError
from fantan.support.parsing import choose, whole_number
from fantan.support.text import blaming

_LARGEST_SCORE = 30_000


class _Seating(NamedTuple):
    dealer: Seat
    first: Seat


class _Fault(NamedTuple):
    moves_made: int
    reason: str
    move: TypedMove | None = None  # the next move, if that is what is impossible
    mover: Seat = s.NOBODY
    is_borne_out: bool = True  # whether the player had made a move of their own under this seating


def view_from_moves(
    game: str,
    hand: object,
    moves: object = (),
    *,
    players: int | None = None,
    round: str | int | None = None,
    dealer: Seat | None = None,
    first: Seat | None = None,
    scores: object = None,
    **options: Any,
) -> View:
    """The view of the player whose turn it is after `moves`. That player is seat 0.

    `hand` is their cards as dealt or as held now, and `moves` everyone's in this round, as text or lists.
    A gift is a move too: the card if they gave or got it, and otherwise `hidden`.
    `round` says which round of a Femkamp this is, by its name or its number from 1. Who moved `first` is
    worked out if not given, and the `dealer` too unless it decides who got the extra cards. An impossible
    history raises a ValueError that names its first impossible move.

    The view is of that round as a game of its own. With `scores`, each seat's total before the round, it is
    of the whole game.
    """
    rules = Rules(game, players, **options)
    indexes = _round_indexes(rules, round)
    one_round = round_rules(rules, rules.rounds[indexes[0]])
    view = _view_of_round(one_round, read_hand(hand), read_moves(moves), dealer, first)
    if scores is None:
        return view
    if len(indexes) > 1:
        numbers = " or ".join(str(index + 1) for index in indexes)
        raise InputError(f"that round comes more than once, so with scores give its number: {numbers}")
    return _in_whole_game(view, rules, indexes[0], _read_scores(scores, rules.players))


def _view_of_round(
    rules: Rules, cards: CardSet, played: list[TypedMove], dealer: Seat | None, first: Seat | None
) -> View:
    if strangers := cards & ~rules.deck(rules.game):
        raise InputError(f"the hand holds {' '.join(names_in(strangers))}, not in this round's deck")
    if not has_gifts(rules):
        cards &= ~card_set(move.drawn for move in played if move.drawn is not None)
    seatings = _seatings(rules, dealer, first)
    due = [seating for seating in seatings if _mover_after(rules, seating, played) == YOU]
    # A whole hand shows which moves were the player's, so even seatings that end on another's turn are tried.
    is_as_dealt = cards.bit_count() >= min(hand_sizes(rules, rules.game, YOU))
    faults = []
    views: dict[Seat, View] = {}  # by who moved first
    for seating in due + [other for other in seatings if other not in due and (is_as_dealt or not due)]:
        if views and seating not in due:
            break
        outcome = _follow(rules, seating, cards, played)
        if isinstance(outcome, View):
            views[seating.first] = outcome
        elif seating in due or not due or outcome.is_borne_out:
            faults.append(outcome)
    if len(views) > 1:  # with uneven hands, who is out or has one card left depends on who began
        raise InputError(f"{' or '.join(map(seat_name, views))} may have moved first; say who (--first)")
    if views:
        return views.popitem()[1]
    raise InputError(_explain(faults, is_first_likeliest=bool(due)))


def read_hand(typed: object) -> CardSet:
    with blaming("in the hand"):
        cards = read_cards(typed)
    for card in cards:
        if cards.count(card) > 1:
            raise InputError(f"{card_name(card)} is in the hand twice")
    return card_set(cards)


def _read_scores(typed: object, players: int) -> list[int]:
    scores = listed(typed, "scores")
    if len(scores) != players:
        raise InputError(f"scores must have a total for each of the {players} seats, yours first")
    return [whole_number(score, "a score", -_LARGEST_SCORE, _LARGEST_SCORE) for score in scores]


def _in_whole_game(view: View, rules: Rules, round_index: int, scores: list[int]) -> View:
    """Play the round again in its place. Any deal that agrees with the view gives the same view."""
    played = position_of(view.sample(np.random.default_rng(0)))
    game = deal_game(rules, 0)
    state = live_state(game)
    state[s.ROUND_INDEX], state[s.SCORE : s.SCORE + rules.players] = round_index - 1, scores
    end_round(game)
    lay_deal(state, played.first_deal)
    for _, action in played.history:
        game.apply(action)
    return game.view(YOU)


def _explain(faults: list[_Fault], is_first_likeliest: bool) -> str:
    """Report the seating that explains the most moves. If several do, the message names no seat."""
    most = max(fault.moves_made for fault in faults)
    latest = [fault for fault in faults if fault.moves_made == most]
    is_known = len(latest) == 1 or (is_first_likeliest and latest[0] is faults[0])
    fault = latest[0] if is_known else min(latest, key=lambda fault: fault.mover == YOU)
    if fault.move is None:
        return fault.reason
    by = f" by {seat_name(fault.mover)}" if is_known and fault.mover != s.NOBODY else ""
    return f"move {most + 1} ({fault.move}{by}) is impossible: {fault.reason}"


def _round_indexes(rules: Rules, round: str | int | None) -> list[int]:
    """The places in the order that this name or number may stand for."""
    if isinstance(round, int):
        return [whole_number(round, "the round's number", 1, len(rules.rounds)) - 1]
    names = tuple(dict.fromkeys(rules.rounds))
    if round is None and len(names) > 1:
        raise InputError(f"say which round of the {rules.game} this is (--round): {', '.join(names)}")
    aliases = ALIASES | {"sjuan": "fan_tan"}
    name = names[0] if round is None else choose(round, names, f"round of this {rules.game}", aliases)
    return [index for index, other in enumerate(rules.rounds) if other == name]


def _seatings(rules: Rules, dealer: object, first: object) -> list[_Seating]:
    """Who may have dealt and moved first, given what the player said."""
    seats = range(rules.players)
    dealers, firsts = (
        seats if seat is None else [whole_number(seat, f"{name} (you are seat 0)", 0, seats[-1])]
        for name, seat in (("dealer", dealer), ("first", first))
    )
    if not described(rules, rules.game).opening:
        seatings = [_Seating(d, f) for d in dealers for f in firsts if f == (d + 1) % rules.players]
        if not seatings:
            raise InputError(f"in {rules.game} the dealer's left moves first; give just dealer or first")
        return seatings
    if dealer is None and len(set(hand_sizes(rules, rules.game, YOU))) > 1:
        raise InputError(
            f"some of {rules.players} players get an extra card, so say who dealt (--dealer): "
            "0 is you, 1 the player after you, and so on"
        )
    return [_Seating(dealers[-1], seat) for seat in firsts]


def _mover_after(rules: Rules, seating: _Seating, moves: list[TypedMove]) -> Seat:
    seen = SeenRound(rules, *seating, hand=0)
    return seen.mover if all(seen.follow_turn(move) for move in moves) else s.NOBODY


def _before_gifts(rules: Rules, seating: _Seating, cards: CardSet, moves: list[TypedMove]) -> CardSet:
    """The hand as dealt, whether `cards` is that or the hand now. Empty if a wrong move hides it."""
    seen = SeenRound(rules, *seating, hand=0)
    is_followed = all(seen.follow_turn(move) for move in moves)
    hand = cards
    for move in reversed(log_of(seen.state)):
        if move.seat == YOU:
            hand |= 1 << move.action & FULL_DECK
        elif move.receiver == YOU:
            hand &= ~(1 << move.action)
    dealt = hand_sizes(rules, rules.game, seating.dealer)[YOU]
    if not is_followed:
        return cards if hand == cards and hand.bit_count() == dealt else 0
    return cards if cards.bit_count() == dealt != hand.bit_count() else hand


def _follow(rules: Rules, seating: _Seating, cards: CardSet, moves: list[TypedMove]) -> View | _Fault:
    """The view after these moves with this seating, or the first thing that rules it out."""
    dealt, given = hand_sizes(rules, rules.game, seating.dealer)[YOU], cards.bit_count()
    if has_gifts(rules):
        cards = _before_gifts(rules, seating, cards, moves)
    if "hand_size" in rules and given < dealt:  # the stock leaves no room for unlisted cards
        yours = moves[seating.first :: 2]
        drawn = card_set(move.drawn for move in yours if move.drawn is not None)
        cards |= card_set(move.action for move in yours) & ~drawn & ~PASS_BIT & rules.deck(rules.game)
    if cards.bit_count() > dealt or ("hand_size" in rules and cards.bit_count() < dealt):
        return _Fault(-1, f"you were dealt {dealt} cards, but the hand you gave comes to {cards.bit_count()}")
    seen = SeenRound(rules, *seating, hand=cards)
    if not seen.is_possible():
        return _Fault(
            -1, f"the holder of {rules['opening']} moves first, and that is not {seat_name(seating.first)}"
        )
    have_you_moved = False
    for number, move in enumerate(moves):
        mover = seen.mover
        have_you_moved |= mover == YOU and move.drawn is not None  # only one's own draws are typed
        if reason := seen.follow(move):
            return _Fault(number, reason, move, mover, have_you_moved)
        have_you_moved |= mover == YOU
    if seen.mover == s.NOBODY:
        return _Fault(len(moves), "the round is over after these moves")
    if not seen.hand and not seen.unlisted:
        return _Fault(len(moves), "you have no cards left after these moves")
    if seen.mover != YOU and seen.is_gift_due:
        return _Fault(len(moves), f"the moves end with a pass: {gift_due(seen.state)}")
    if seen.mover != YOU:
        return _Fault(len(moves), "it is not your turn after these moves; is one missing?")
    if seen.unlisted:
        held = seen.hand.bit_count() + seen.unlisted
        return _Fault(
            len(moves),
            f"the hand has {given} cards; give the {dealt} that you were dealt"
            + (f", or the {held} that you hold now" if held != dealt else ""),
        )
    return View(rules, seen.state, YOU)
