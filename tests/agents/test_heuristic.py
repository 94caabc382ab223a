"""`heuristic` plays legally under any rules, beats `random` in every variant, and never changes its play."""

import hashlib

import numpy as np
import pytest

import fantan
from fantan import Rules
from fantan.engine.notation.view import view_from_moves
from tests.agents.hidden_cards import check_through_views
from tests.common import RISTISEISKA, RULE_SETS, V1_RULE_SETS, play_randomly, random_rules, rules_id
from tests.engine.refereed import MANY_RULE_SETS, deal_with
from tests.referee import ALL_CARDS, Referee


@pytest.mark.slow
def test_it_plays_legally_and_takes_no_free_pass():
    rng, agent = np.random.default_rng(0), fantan.load_agent("heuristic")
    for seed in range(200):
        rules = random_rules(rng)
        game, referee = fantan.new_game(**rules, seed=seed), Referee(**rules)
        while not game.is_over:
            if referee.needs_deal:
                referee.begin(game.record()["rounds"][-1])
            legal = referee.legal()
            view = game.view(referee.turn)
            move = [*ALL_CARDS, "pass"][agent.act(view)]
            assert move in legal, rules
            assert move != "pass" or legal == ["pass"] or view.is_extra_turn, rules
            if rng.random() < 0.5:  # also the positions that its own play never leads to
                move = legal[rng.integers(len(legal))]
            referee.move(move)
            game.apply(move)


@pytest.mark.parametrize("rules", V1_RULE_SETS, ids=rules_id)
def test_it_plays_the_same_whatever_is_hidden(rules):
    rng, game = np.random.default_rng(1), fantan.new_game(**rules, seed=1)
    while not game.is_over:
        game.apply(check_through_views("heuristic", game, rng))
        play_randomly(game, rng, int(rng.integers(12 * len(rules.rounds))))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("no_tricks", {"trick_points": 1}),
        ("no_clubs", {"card_points": {"C": 1}}),
        ("no_queens", {"card_points": {"QC": 4, "QD": 4, "QH": 4, "QS": 4}}),
        ("grand", {"trick_points": -1}),
    ],
)
def test_a_contract_that_equals_a_built_in_round_is_played_like_it(name, options):
    agent = fantan.load_agent("heuristic")
    for players in (3, 4, 5):
        game, contract = (
            fantan.new_game(name, players, seed=1),
            fantan.new_game("tricks", players, seed=1, **options),
        )
        while not game.is_over:
            move = agent.act(game.view(game.current_player))
            assert agent.act(contract.view(contract.current_player)) == move
            game.apply(move)
            contract.apply(move)


HAND = "3C 9C AC 4D JD KD 2H 8H AH 3S 5S QS KS"
NO_DIAMONDS = "3C 4C 9C JC AC 2H 5H 8H AH 3S 5S QS KS"


@pytest.mark.parametrize(
    ("options", "hand", "trick", "wanted"),
    [
        ({"card_points": {"S": 1, "QS": 12}}, HAND, "7S 8S AS", "QS"),  # the dearest, not the highest
        ({"card_points": {"H": 1, "QS": 13}}, NO_DIAMONDS, "7D 8D 2D", "QS"),
        ({"card_points": {"H": 1, "JD": -10}}, HAND, "7D 8D 2D", "JD"),  # a prize is taken home
        ({"card_points": {"H": 1, "JD": -10}}, HAND, "7D AD 2D", "4D KD"),  # and not given away
        ({"trick_points_at": {"1": 5}}, HAND, "7H 9H 3H", "2H 8H"),
        ({"trick_points_at": {"-1": 5}}, HAND, "7H 9H 3H", "AH"),
        ({"trick_points": -1, "trump": "S"}, NO_DIAMONDS, "7D 4S 2D", "5S"),  # the cheapest overtrump
        ({"trick_points": 1, "trump": "S"}, HAND, "7H 4S 3H", "AH"),  # safe under the trump
        ({"card_points": {"AH": 9}, "sweep": "others"}, HAND, "7H 9H 3H", "AH"),  # a sweep of one card
    ],
)
def test_it_reads_the_contract(options, hand, trick, wanted):
    view = view_from_moves("tricks", hand, trick, dealer=0, **options)
    assert fantan.card_name(fantan.load_agent("heuristic").act(view)) in wanted.split()


@pytest.mark.parametrize(
    ("options", "hearts", "wanted"),
    [
        ({"extra_turn": True}, "6H 8H AH 2C", "6H"),
        ({"ace": "high"}, "6H 8H AH 2C", "8H"),
        ({}, "6H 8H 2H QH", "6H"),
        ({"scoring": "pips"}, "6H 8H 2H QH", "8H"),
    ],
)
def test_it_builds_towards_its_own_cards_and_the_dearest_first(options, hearts, wanted):
    view = view_from_moves("fan_tan", f"{hearts} 3C 4C 5C 2D 3D 4D 2S 3S 4S", "7H", **options)
    assert fantan.card_name(fantan.load_agent("heuristic").act(view)) == wanted


def test_it_gives_away_the_card_that_it_would_wait_longest_to_lay():
    rules = Rules("fan_tan", 2, suits=2, ranks=7, stuck="ask")
    game = fantan.new_game(**rules, deals=[deal_with(rules, 1, "7H 6H 8H 5H 7S 8S 4S")])
    game.apply("7H")
    game.apply("pass")
    assert fantan.card_name(fantan.load_agent("heuristic").act(game.view(0))) == "4S"


def test_it_declines_some_extra_turns_but_none_that_takes_it_out():
    agent, taken = fantan.load_agent("heuristic"), []
    for seed in range(40):
        game = fantan.new_game(**RISTISEISKA, seed=seed)
        while not game.is_over:
            view = game.view(game.current_player)
            game.apply(move := agent.act(view))
            if view.is_extra_turn and len(view.legal_actions) > 1:
                taken.append(move != fantan.PASS)
                assert len(view.hand) > 1 or game.is_over
    assert set(taken) == {True, False}


# Eight seats that share nine cards have next to no choice.
WITH_CHOICES = [rules for rules in RULE_SETS + V1_RULE_SETS if rules != Rules("sjuan", 8, suits=3, ranks=3)]


@pytest.mark.parametrize("rules", WITH_CHOICES, ids=rules_id)
@pytest.mark.slow
def test_it_beats_random(rules):
    low, _ = fantan.match("heuristic", "random", rules, deals=1000, seed=1).margin_ci95
    assert low > 0


@pytest.mark.parametrize(
    ("name", "kind"), [("no_tricks", "trick"), ("no_clubs", "club"), ("no_queens", "queen")]
)
def test_it_goes_for_what_a_house_rule_makes_worth_taking(name, kind):
    low, _ = fantan.match(
        "heuristic", "random", Rules(name, points={kind: -2}), deals=300, seed=1
    ).margin_ci95
    assert low > 0


def test_version_1_never_changes_its_play():
    """Published margins are measured against these very moves."""
    agent, moves = fantan.load_agent("heuristic-v1"), bytearray()
    for game_name in fantan.GAMES:
        for options in (
            [{"base": "per_suit"}, {"base": "one_row"}, {}] if game_name == "free_fan_tan" else [{}]
        ):
            for seed in range(10):
                game = fantan.new_game(game_name, seed=seed, **options)
                while not game.is_over:
                    moves.append(agent.act(game.view(game.current_player)))
                    game.apply(moves[-1])
    assert hashlib.sha256(moves).hexdigest()[:16] == "bbf57c111bb80345"


def test_any_rules_can_be_matched_recorded_and_replayed(tmp_path):
    path = tmp_path / "games.jsonl"
    for rules in MANY_RULE_SETS[len(RULE_SETS) :: 2]:
        result = fantan.match("heuristic", "random", rules, deals=2, seed=1, records=path)
        own = []
        for record in fantan.read_records(path):
            *_, end = fantan.replay_record(record)
            assert end.rules == rules
            own.append(end.scores[record["agents"].index("heuristic")])
        assert (len(own), np.mean(own)) == (2 * rules.players, pytest.approx(result.mean_score))
