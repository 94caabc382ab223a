"""The engine agrees with the naive referee: in random games, and in every state of a row."""

from itertools import product

import numpy as np
import pytest

import fantan
from fantan import Rules
from tests.common import RULE_SETS, V1_RULE_SETS, random_rules, rules_id
from tests.engine.refereed import positions, side_by_side
from tests.referee import ALL_CARDS, RANKS, SUITS, Referee, number


def assert_same_position(game, referee):
    assert game.current_player == referee.turn
    assert game.legal_actions() == sorted(map(number, referee.legal()))
    assert game.scores == referee.scores
    assert game.winners == referee.winners
    assert game.is_over == bool(referee.winners)


def assert_same_knowledge(view, referee):
    seen = referee.history_seen_by(view.seat)
    assert (view.round, view.round_index, view.sheet) == (referee.round, referee.round_index, referee.sheet)
    assert (view.dealer, view.current_player) == (referee.dealer, referee.turn)
    assert view.hand == tuple(sorted(map(number, referee.hands[view.seat])))
    assert view.legal_actions == tuple(
        sorted(map(number, referee.legal())) if view.seat == referee.turn else ()
    )
    assert view.history == tuple((seat, number(move)) for seat, move in seen)
    assert view.move_kinds == tuple(referee.kinds)
    assert view.gifts == tuple((seen[at][0], to, number(seen[at][1])) for at, to in referee.gifts.items())
    assert (view.asking, view.is_extra_turn) == (referee.asking, referee.has_extra_turn)
    for suit, row in zip(SUITS, view.rows, strict=True):
        laid = referee.rows[suit]
        in_order = laid if referee.kind == "free_fan_tan" else sorted(laid, key=referee.ranks().index)
        assert row == tuple(number(rank + suit) for rank in in_order)
    for lacks, hand in zip(view.lacks, referee.hands, strict=True):
        assert not set(lacks) & set(map(number, hand))
    assert view.trick == tuple((seat, number(card)) for seat, card in referee.trick)
    assert view.draws == tuple(map(number, referee.draws[view.seat]))
    assert view.hand_sizes == tuple(map(len, referee.hands))
    assert view.stock_size == len(referee.stock)
    assert view.scores == tuple(referee.scores)


def check_game(rules, seed):
    for step, (game, referee) in enumerate(positions(rules, seed)):
        assert_same_position(game, referee)
        if step % 7 == seed % 7 or game.is_over:
            assert_same_knowledge(game.view(step // 7 % rules.players), referee)


@pytest.mark.parametrize("rules", RULE_SETS + V1_RULE_SETS, ids=rules_id)
@pytest.mark.slow
def test_random_games_agree(rules):
    for seed in range(8):
        check_game(rules, seed)


@pytest.mark.parametrize("batch", range(4))
@pytest.mark.slow
def test_random_rules_agree(batch):
    rng = np.random.default_rng(batch)
    for seed in range(100):
        check_game(random_rules(rng), seed)


@pytest.mark.parametrize("name", fantan.GAMES)
def test_the_defaults_are_the_referees_own(name):
    game = fantan.new_game(name, seed=3)
    referee = Referee(name, 2 if name == "domino_fan_tan" else 4)
    for _ in side_by_side(game, referee, np.random.default_rng(3)):
        assert_same_position(game, referee)


@pytest.mark.parametrize("rules", RULE_SETS + V1_RULE_SETS, ids=rules_id)
def test_games_from_the_referees_own_deals_agree(rules):
    rng = np.random.default_rng(5)
    dealing, deals = Referee(**rules), []
    for index in range(len(dealing.order)):
        dealing.round_index = index
        pile = rng.permutation(dealing.deck()).tolist()
        deals.append(dealing.deal_out(pile, (1 + len(deals)) % rules.players))
    game, referee = fantan.new_game(**rules, deals=deals, seed=0), Referee(**rules)
    for _ in side_by_side(game, referee, rng):
        assert_same_position(game, referee)
    for given, played in zip(deals, game.record()["rounds"], strict=False):
        assert list(map(set, given["hands"])) == list(map(set, played["hands"]))
        assert (given["dealer"], given["stock"]) == (played["dealer"], played["stock"])


def test_a_tie_on_the_twentieth_sheet_is_shared():
    rules = Rules("femkamp", 3, order=["no_clubs"], points={"club": 0}, tie="replay")
    for game, referee in positions(rules, 0):
        assert_same_position(game, referee)
    assert [entry["sheet"] for entry in game.record()["rounds"]] == list(range(20))
    assert game.winners == [0, 1, 2]


def check_row(rules, cards):
    """Lay these cards in turn, and return what is open then."""
    referee = Referee(**rules)
    # Dealt in this order, each card is in the hand of the seat whose turn it will be.
    deal = referee.deal_out([*cards, *(card for card in referee.deck() if card not in cards)], 0)
    game = fantan.new_game(**rules, deals=[deal])
    referee.begin(deal)
    for count, card in enumerate(cards, 1):
        game.apply(card)
        referee.move(card)
        assert_same_position(game, referee)
        laid_open = np.flatnonzero(game.view(0).observation()[fantan.OBSERVATION["open"]]).tolist()
        assert laid_open == [number(c) for c in referee.dealt if c not in cards[:count] and referee.fits(c)]
    return [ALL_CARDS[card] for card in laid_open]


@pytest.mark.parametrize("suit", SUITS)
def test_every_state_of_a_row_from_the_seven(suit):
    for low, high in product(range(7), range(6, 13)):
        ranks = RANKS[6 : high + 1] + RANKS[low:6][::-1]
        laid_open = check_row(Rules("sjuan", 2), [rank + suit for rank in ranks])
        ends = [RANKS[rank] + suit for rank in (low - 1, high + 1) if 0 <= rank <= 12]
        assert set(laid_open) == {*ends, *("7" + other for other in SUITS if other != suit)}


@pytest.mark.parametrize("base", ["shared", "per_suit", "one_row"])
@pytest.mark.parametrize(("players", "equal_hands"), [(2, False), (3, True), (7, True), (8, True)])
@pytest.mark.slow
def test_every_state_of_a_free_row(base, players, equal_hands):
    rules = Rules("free_fan_tan", players, base=base, equal_hands=equal_hands)
    for suit in SUITS:
        row = [card for card in Referee(**rules).deck() if card[1] == suit]
        for start in range(len(row)):
            check_row(rules, (row + row)[start : start + len(row)])
