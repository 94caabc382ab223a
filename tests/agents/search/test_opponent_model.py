"""Reading the others' moves, and the search that attacks a known agent, where some moves are hidden."""

import numpy as np
import pytest

import fantan
from fantan.agents.driver import driver_for
from fantan.agents.search.attacker import Attacker
from fantan.agents.search.models import model_of
from fantan.agents.search.opponent_model import log_likelihoods
from fantan.engine.game import live_state
from tests.agents.hidden_cards import twin_of
from tests.common import FAMILY_FEMKAMP, HEARTS, RISTISEISKA, play_randomly, rules_id


def test_each_world_is_replayed_with_its_own_gifts():
    rng, heuristic = np.random.default_rng(0), fantan.load_agent("heuristic")
    game = fantan.new_game(**RISTISEISKA, seed=1)
    while sum(action == fantan.HIDDEN for _, action in game.view(0).history) < 2:
        game.apply(heuristic.act(game.view(game.current_player)))
    worlds = [game, *(game.view(0).sample(rng) for _ in range(4))]
    assert len({str(world.record()["rounds"][0]["moves"]) for world in worlds}) > 2

    wanted = np.zeros((len(worlds), 4))
    for row, world in zip(wanted, worlds, strict=True):
        entry = world.record()["rounds"][0]
        replay = fantan.new_game(**RISTISEISKA, deals=[{key: entry[key] for key in ("dealer", "hands")}])
        for move in entry["moves"]:
            view = replay.view(replay.current_player)
            row[view.seat] += np.log(
                0.96 * (heuristic.act(view) == fantan.parse_card(move)) + 0.04 / len(view.legal_actions)
            )
            replay.apply(move)
    model = model_of(driver_for(heuristic), RISTISEISKA, 1)
    found = log_likelihoods([model], np.array([live_state(world) for world in worlds]), 0)[0].T
    assert found[:, 1:4] == pytest.approx(wanted[:, 1:])
    assert found.sum(axis=1).argmax() == 0  # the true world


@pytest.mark.parametrize("rules", [HEARTS, RISTISEISKA, FAMILY_FEMKAMP], ids=rules_id)
def test_the_attacker_plays_the_same_whatever_is_hidden(rules):
    rng, game = np.random.default_rng(1), fantan.new_game(**rules, seed=1)
    while not game.is_over:
        seat = game.current_player
        move = Attacker("heuristic", 200, seed=3).act(game.view(seat))
        assert Attacker("heuristic", 200, seed=3).act(twin_of(game, rng).view(seat)) == move
        game.apply(move)
        play_randomly(game, rng, int(rng.integers(8 * len(rules.rounds))))


def test_the_attacker_refuses_a_target_that_cannot_see_the_game():
    game = fantan.new_game(**HEARTS, seed=1)
    with pytest.raises(ValueError, match="v0"):
        Attacker("champion-v1", 200).act(game.view(game.current_player))
