"""OpenSpiel's trick games, as an outside referee of following suit and of who takes a trick."""

import numpy as np
import pytest

import fantan
from tests.referee import ACE_HIGH, ALL_CARDS

pyspiel = pytest.importorskip("pyspiel")

BRIDGE_PASS, ONE_NO_TRUMP = 52, 59
NO_PASSING = 0


def theirs(card, suits):
    rank, suit = ALL_CARDS[card]
    return 4 * ACE_HIGH.index(rank) + suits.index(suit)


@pytest.mark.parametrize("name", ["no_tricks", "no_clubs", "no_queens", "grand"])
def test_whole_rounds_agree_with_bridge_at_no_trump(name):
    bridge = pyspiel.load_game("bridge(use_double_dummy_result=false)")
    rng = np.random.default_rng(0)
    for seed in range(40):
        game = fantan.new_game(name, 4, seed=seed)
        dealer = game.view(0).dealer  # sits North and declares, so that the left of the dealer leads
        hands = [game.view((dealer + place) % 4).hand for place in range(4)]
        state = bridge.new_initial_state()
        deal = [theirs(card, "CDHS") for cards in zip(*hands, strict=True) for card in cards]
        for action in [*deal, ONE_NO_TRUMP, *[BRIDGE_PASS] * 3]:
            state.apply_action_with_legality_check(action)
        while not game.is_over:
            legal = game.legal_actions()
            # The hands are disjoint, so the same legal cards also mean the same seat.
            assert sorted(theirs(card, "CDHS") for card in legal) == state.legal_actions()
            card = legal[rng.integers(len(legal))]
            game.apply(card)
            state.apply_action_with_legality_check(theirs(card, "CDHS"))
        assert state.is_terminal()
        if name in ("no_tricks", "grand"):
            tricks = abs(game.scores[dealer] + game.scores[(dealer + 2) % 4])
            assert state.returns()[0] == (90 + 30 * (tricks - 7) if tricks >= 7 else -50 * (7 - tricks))


def oh_hell_taker(players, trick):
    """Who takes this trick, counted from its leader, with a suit that is not in it as trump."""
    trump = next(suit for suit in "CDSH" if all(ALL_CARDS[card][1] != suit for card in trick))
    cards = [theirs(card, "CDSH") for card in trick]
    state = pyspiel.load_game(f"oh_hell(players={players},num_tricks_fixed=1)").new_initial_state()
    for action in (1, players - 1, *cards, "CDSH".index(trump)):  # tricks, dealer, hands, trump
        state.apply_action_with_legality_check(action)
    for _ in range(players):  # each bids no tricks, which only the taker misses
        state.apply_action_with_legality_check(52)
    for card in cards:
        state.apply_action_with_legality_check(card)
    return int(np.argmin(state.returns()))


@pytest.mark.parametrize("players", [3, 4, 5])
def test_single_tricks_agree_with_oh_hell(players):
    rng = np.random.default_rng(players)
    judged = 0
    for seed in range(25):
        game = fantan.new_game("no_tricks", players, seed=seed)
        while not game.is_over:
            leader, before, trick = game.current_player, game.scores, []
            for _ in range(players):
                trick.append(int(rng.choice(game.legal_actions())))
                game.apply(trick[-1])
            if len({card // 13 for card in trick}) < 4:
                before[(leader + oh_hell_taker(players, trick)) % players] += 1
                assert game.scores == before
                judged += 1
    assert judged > 200


def test_hearts_agrees_move_by_move_and_in_its_sweeps():
    hearts = pyspiel.load_game("hearts(pass_cards=false,no_pts_on_first_trick=false,qs_breaks_hearts=false)")
    rng, sweeps = np.random.default_rng(0), 0
    for number in range(100):
        # In every other game seat 0 gets most of the high cards, which makes sweeps common.
        pile = np.argsort(rng.random(52) - number % 2 * ((np.arange(52) - 1) % 13) / 10).reshape(4, 13)
        hands = [pile[0], *rng.permutation(pile[1:].ravel()).reshape(3, 13)]
        game = fantan.new_game(**fantan.load_rules("hearts"), deals=[{"dealer": 0, "hands": hands}])
        state = hearts.new_initial_state()
        for action in [
            NO_PASSING,
            *(theirs(card, "CDHS") for cards in zip(*hands, strict=True) for card in cards),
        ]:
            state.apply_action_with_legality_check(action)
        while not game.is_over:
            legal = sorted(game.legal_actions(), key=lambda card: theirs(card, "CDHS"))
            assert [theirs(card, "CDHS") for card in legal] == state.legal_actions()
            assert game.current_player == state.current_player()
            card = legal[rng.integers(len(legal))]
            game.apply(card)
            state.apply_action_with_legality_check(theirs(card, "CDHS"))
        assert state.returns() == [26 - points for points in game.scores]
        sweeps += sum(game.scores) == 78
    assert 5 < sweeps < 50
