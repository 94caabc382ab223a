import numpy as np
import pytest

import fantan
from fantan.agents.champion_v2 import WEIGHTS
from fantan.agents.neural.policy import PolicyAgent, load_network
from fantan.agents.neural.specialists import FAMILIES, Specialists
from fantan.agents.styles.names import KEPT_OUT
from fantan.configs.presets import preset_files
from fantan.configs.random_games import random_contract
from tests.agents.hidden_cards import check_as_an_opponent, check_through_views
from tests.common import FAMILY_FEMKAMP, RULE_SETS, V1_RULE_SETS, play_randomly, rules_id


def test_no_search_and_no_kept_out_style_took_part():
    configs = [run["config"] for run in load_network(WEIGHTS)[1].values()]
    met = {agent for it in configs for agent in (*it["opponents"], it["evaluate_against"])}
    assert len(configs) == 2 * len(FAMILIES)
    for agent in met - {"champion-v2"}:
        assert agent.startswith("style:name=") and agent.partition("=")[2] not in KEPT_OUT


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rules", [*RULE_SETS, *V1_RULE_SETS, *map(fantan.load_rules, preset_files("rules"))], ids=rules_id
)
def test_it_plays_legally_under_any_rules_whatever_is_hidden(rules):
    rng, game = np.random.default_rng(1), fantan.new_game(seed=2, **rules)
    for goal in ("margin", "win"):
        if not play_randomly(game, rng, 5).is_over:
            check_through_views(f"champion-v2:goal={goal}", game, rng)


@pytest.mark.parametrize("rules", RULE_SETS[::6], ids=rules_id)
def test_it_plays_the_same_as_an_opponent_whatever_is_hidden(rules):
    check_as_an_opponent("champion-v2", rules, seed=2)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("rules", "deals"),
    [
        (fantan.Rules("femkamp"), 40),
        (fantan.Rules("fan_tan", 2), 100),
        (fantan.load_rules("hearts"), 100),
        (fantan.load_rules("ristiseiska"), 300),
    ],
)
def test_it_beats_heuristic(rules, deals):
    assert fantan.match("champion-v2", "heuristic", rules, deals=deals, seed=11).margin_ci95[0] > 0


@pytest.mark.slow
def test_it_beats_heuristic_on_average_in_contracts_that_it_never_met():
    rng = np.random.default_rng(7)
    results = [
        fantan.match("champion-v2", "heuristic", random_contract(rng), deals=100, seed=at) for at in range(5)
    ]
    reaches = [result.margin - result.margin_ci95[0] for result in results]
    assert sum(result.margin for result in results) > np.linalg.norm(reaches)


@pytest.mark.parametrize(
    ("order", "is_last"),
    [("grand", True), ("no_clubs,grand", True), ("no_clubs,grand", False), ("grand,fan_tan", True)],
)
def test_it_looks_at_the_totals_only_for_the_win_and_only_in_the_last_round(order, is_last):
    rng, game = np.random.default_rng(1), fantan.new_game("femkamp", order=order, seed=1)
    play_randomly(game, rng, 52 * order.count(",") * is_last)
    view = game.view(game.current_player)
    seen, mask = view.observation(layout="v1")[None], np.isin(np.arange(53), view.legal_actions)[None]
    behind = seen.copy()
    behind[0, fantan.OBSERVATION_V1["scores"].start] += 9
    for goal in ("margin", "win"):
        network = fantan.load_agent(f"champion-v2:goal={goal}").network
        first, second = (network.logits(rows, mask.astype(np.int8)) for rows in (seen, behind))
        assert np.array_equal(first, second) != (is_last and goal == "win")


@pytest.mark.slow
def test_a_run_for_the_win_of_a_long_game_starts_from_the_play_for_margin():
    from fantan.training.start import starting_network

    rules = FAMILY_FEMKAMP
    config = fantan.TrainConfig(game=rules.game, rules=rules.options, init="champion-v2", reward="win")
    start = starting_network(config)
    shown_all = PolicyAgent(Specialists(start.weights, {"sees_scores": True}))
    assert start.goal == "win"
    assert fantan.match(shown_all, "champion-v2", rules, deals=10, seed=1).margin_ci95 == pytest.approx(
        (0, 0)
    )
