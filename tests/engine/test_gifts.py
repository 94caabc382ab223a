"""Sjuan with asking: every game ends, and a record of it replays."""

import numpy as np
import pytest

import fantan
from fantan import Rules
from fantan.engine.history import MOST_MOVES
from fantan.engine.rules import most_moves
from tests.common import V1_RULE_SETS, play_randomly, rules_id
from tests.engine.refereed import deal_with


def stall(game, rng):
    """Give an open card whenever that is allowed, decline every extra turn, and open as little as one can."""
    legal, view = game.legal_actions(), game.view(game.current_player)
    if view.asking is None:
        return fantan.PASS if fantan.PASS in legal else max(legal, key=lambda card: abs(card % 13 - 6))
    is_open = view.observation()[fantan.OBSERVATION["open"]]
    return rng.choice([card for card in legal if is_open[card]] or legal)


@pytest.mark.parametrize("players", range(2, 9))
def test_a_game_ends_though_every_giver_tries_to_prevent_it(players):
    rng = np.random.default_rng(players)
    for seed, scoring in enumerate(["first_out", "places"] * 3):
        rules = Rules(
            "sjuan", players, stuck="ask", scoring=scoring, extra_turn=seed > 1, row_order="six_first"
        )
        game, passes = fantan.new_game(**rules, seed=seed), 0
        while not game.is_over:
            game.apply(stall(game, rng))
            kind = game.view(0).move_kinds[-1]
            passes = 0 if kind == "play" else passes + (kind == "pass")
            assert passes <= players  # on this the room in the log rests
        assert len(game.view(0).history) <= most_moves(rules) <= MOST_MOVES


def test_an_open_card_may_not_be_passed_straight_on_and_a_third_seat_sees_no_gift():
    rules = Rules("sjuan", 3, stuck="ask", suits=1, ranks=9, opening="7H")
    game = fantan.new_game(**rules, deals=[deal_with(rules, 2, "7H 6H 8H", "3H 4H 5H", "9H TH JH")])
    for move in ("7H", "pass", "6H", "pass"):
        game.apply(move)
    assert (game.current_player, game.view(0).asking) == (1, 2)
    with pytest.raises(fantan.IllegalMove, match="seat 1 may not give 6H; legal: 3H 4H 5H"):
        game.apply("6H")
    game.apply("3H")
    seen = [" ".join(fantan.card_name(action) for _, action in game.view(seat).history) for seat in range(3)]
    assert seen == ["7H pass 6H pass hidden", "7H pass 6H pass 3H", "7H pass hidden pass 3H"]
    assert game.view(0).ordered_history()[:6, 2].tolist() == [-1, -1, 31, -1, fantan.HIDDEN, -1]


@pytest.mark.parametrize("rules", V1_RULE_SETS, ids=rules_id)
def test_a_record_holds_the_first_hands_and_replays(rules):
    for seed in range(3):
        game = fantan.new_game(**rules, seed=seed)
        dealt = game.record()["rounds"][0]["hands"]
        record = play_randomly(game, np.random.default_rng(seed)).record()
        assert record["rounds"][0]["hands"] == dealt
        *_, last = fantan.replay_record(record)
        assert last.record() == record
