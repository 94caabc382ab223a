"""The styles play legally under any rules, differ from each other, and state their probabilities truly."""

import hashlib
from itertools import combinations

import numpy as np
import pytest

import fantan
from fantan import InputError, Rules
from fantan.agents.protocol import legal_masks
from fantan.agents.styles import names
from fantan.agents.styles.agent import KEPT_OUT, STYLES, TRAINING_STYLES, StyledAgent
from fantan.engine.view import known_state
from tests.common import RULE_SETS, V1_RULE_SETS, play_randomly, random_rules


def positions(rules, games=1):
    """Each choice of some random games, concealed for its mover."""
    rng, states = np.random.default_rng(0), []
    for seed in range(games):
        game = fantan.new_game(**rules, seed=seed)
        while not game.is_over:
            if len(game.legal_actions()) > 1 or not states:
                states.append(known_state(game.view(game.current_player)).copy())
            play_randomly(game, rng, 1)
    return np.array(states)


def moves(style, rules, states):
    return StyledAgent(name=style).act_states(rules, states, np.arange(len(states)))


def test_each_number_is_that_of_its_name():
    assert [getattr(names, style.upper()) for style in STYLES] == list(range(len(STYLES)))
    assert [StyledAgent(name=style).number for style in STYLES] == list(range(len(STYLES)))
    assert len(KEPT_OUT) == 4 and not set(KEPT_OUT) & set(TRAINING_STYLES)


def test_they_play_legally_under_any_rules_and_plain_is_heuristic():
    rng, heuristic = np.random.default_rng(0), fantan.load_agent("heuristic")
    for rules in (*RULE_SETS, *V1_RULE_SETS, *(random_rules(rng) for _ in range(60))):
        states = positions(rules)
        for style in STYLES:
            assert legal_masks(states)[np.arange(len(states)), moves(style, rules, states)].all(), rules
        assert (moves("plain", rules, states) == heuristic.act_states(rules, states, None)).all()


@pytest.mark.parametrize(("game", "least"), [("no_clubs", 0.1), ("grand", 0.05), ("fan_tan", 0.02)])
def test_no_two_play_alike(game, least):
    states = positions(Rules(game), 30)
    made = {style: moves(style, Rules(game), states) for style in STYLES}
    assert [pair for pair in combinations(STYLES, 2) if (made[pair[0]] != made[pair[1]]).mean() < least] == []


@pytest.mark.parametrize("style", ["careless", "random", "voider"])
def test_the_stated_probabilities_are_those_of_its_moves(style):
    rules, draws = Rules("no_queens"), 20_000
    state = positions(rules)[:1]
    shares = np.bincount(moves(style, rules, state.repeat(draws, axis=0)), minlength=53) / draws
    assert StyledAgent(name=style).policy_states(rules, state)[0] == pytest.approx(shares, abs=0.01)


@pytest.mark.parametrize("style", ["reckoner", "sharp", "counter"])
def test_some_beat_heuristic(style):
    assert fantan.match(f"style:name={style}", "heuristic", "femkamp", deals=150, seed=0).margin_ci95[0] > 0


def test_their_play_never_changes():
    digest = hashlib.sha256()
    for rules in (Rules("femkamp"), Rules("free_fan_tan"), *V1_RULE_SETS):
        states = positions(rules)
        for style in STYLES:
            digest.update(moves(style, rules, states).astype(np.uint8).tobytes())
    assert digest.hexdigest()[:16] == "67a5a7cb924f4305"


def test_its_name():
    assert fantan.load_agent("style-v1:name=Cautious").number == names.CAUTIOUS
    with pytest.raises(InputError, match="unknown style 'sharpe'; did you mean 'sharp'"):
        fantan.load_agent("style:name=sharpe")
