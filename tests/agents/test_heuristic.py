"""`heuristic` plays legally under any rules, beats `random` in every variant, and never changes its play."""

import hashlib

import numpy as np
import pytest

import fantan
from fantan import Rules
from tests.common import RULE_SETS, random_v0_rules, rules_id
from tests.engine.refereed import MANY_RULE_SETS
from tests.referee import ALL_CARDS, Referee


def test_it_plays_legally_and_passes_only_when_it_must():
    rng, agent = np.random.default_rng(0), fantan.load_agent("heuristic")
    for seed in range(300):
        rules = random_v0_rules(rng)
        game, referee = fantan.new_game(**rules, seed=seed), Referee(**rules)
        while not game.is_over:
            if referee.needs_deal:
                referee.begin(game.record()["rounds"][-1])
            legal = referee.legal()
            move = [*ALL_CARDS, "pass"][agent.act(game.view(referee.turn))]
            assert move in legal, rules
            assert move != "pass" or legal == ["pass"], rules
            if rng.random() < 0.5:  # also the positions that its own play never leads to
                move = legal[rng.integers(len(legal))]
            referee.move(move)
            game.apply(move)


# Eight seats that share nine cards have next to no choice.
WITH_CHOICES = [rules for rules in RULE_SETS if rules != Rules("sjuan", 8, suits=3, ranks=3)]


@pytest.mark.parametrize("rules", WITH_CHOICES, ids=rules_id)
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
