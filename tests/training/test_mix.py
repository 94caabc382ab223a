import numpy as np
import pytest

import fantan
from fantan.configs.reading import check_config
from fantan.support.errors import InputError
from fantan.training.config import TrainConfig
from fantan.training.evaluation import evaluate, merit
from fantan.training.self_play.tables import SelfPlayTables
from tests.common import FIXTURES
from tests.training.common import tiny

MIX = [
    {"game": "sevens", "player_counts": [2, 8], "weight": 3},
    {"random": "contracts", "reward": "win"},
    {"random": "rows"},
    {"game": "femkamp", "reward": "win", "round": 5},
]


def test_player_counts_share_the_weight():
    kinds = tiny(game=None, mix=MIX).kinds()[:2]
    assert [(it.rules, it.weight) for it in kinds] == [
        (fantan.Rules("sjuan", players, opening="7D"), 1.5) for players in (2, 8)
    ]


def test_a_stored_config_gives_the_same_tables_again():
    config = tiny(game=None, mix=MIX)
    for stored in (config.identity(), config.model_dump(mode="json")):
        assert check_config(stored, TrainConfig).kinds() == config.kinds()


def test_each_random_table_has_rules_of_its_own_whatever_the_workers():
    config = tiny(game=None, mix=[{"random": "contracts"}], tables=40)
    whole, part = SelfPlayTables(config), SelfPlayTables(config, worker=1, workers=2)
    assert whole.observation_layout is fantan.OBSERVATION_V1
    assert len(np.unique(whole.states, axis=0)) > 35
    assert (part.states == whole.states[1::2]).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"mix": [{"random": "rows", "game": "sjuan"}]}, "random draws its own games"),
        ({"mix": [{"random": "cards"}]}, "unknown random 'cards'"),
        ({"mix": [{"random": "rows"}], "layout": "v0"}, "v0 cannot show every game that random draws"),
        ({"mix": [{"game": "grand", "player_counts": [3, 6]}]}, "players in grand must be"),
        ({"mix": [{"game": "sjuan", "player_counts": [3, 4]}] * 51}, "at most 100 kinds"),
        ({"mix": [{"game": "femkamp", "round": 2}]}, "round needs reward"),
        ({"mix": [{"game": "grand", "reward": "win", "round": 1}]}, "several rounds"),
        ({"mix": [{"game": "femkamp", "reward": "win", "round": 6}]}, "only 5 rounds"),
        ({"mix": MIX[-1:], "algorithm": "rollout"}, "cannot go with round"),
    ],
)
def test_a_wrong_mix_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        check_config(settings, TrainConfig)


@pytest.mark.slow
def test_a_policy_that_learned_both_rewards_plays_for_either(tmp_path):
    mix = [{"game": "femkamp"}, {"game": "femkamp", "reward": "win"}]
    file = fantan.train(tiny(game=None, mix=mix, layout="v1", steps=4096, evaluation_deals=2), tmp_path / "a")
    batch = fantan.make_batch("femkamp", 20, seed=0)
    batch.reset()
    for _ in range(70):
        batch.step(batch.random_actions())

    def chances(name):
        agent = fantan.load_agent(f"{file}:temperature=1{name}")
        return np.array([agent.policy(batch.view(table)) for table in range(20)])

    assert (chances("") == chances(",goal=margin")).all() and (chances("") != chances(",goal=win")).any()
    with pytest.raises(InputError, match="unknown goal 'fun'"):
        chances(",goal=fun")


def test_the_same_deals_twice_do_not_narrow_the_interval():
    agent, kind = fantan.load_agent("heuristic"), {"game": "no_queens"}
    once, twice = (
        evaluate(agent, "random", tiny(game=None, mix=[kind] * count, evaluation_deals=30))
        for count in (1, 2)
    )
    assert once["margin_low"] < once["margin"] < once["margin_high"]
    assert {name: twice[name] for name in once} == pytest.approx(once)


def test_a_mix_that_plays_only_to_win_keeps_the_policy_that_wins_most():
    row, winning = {"margin": 1.0, "win_rate": 0.3}, {"game": "sjuan", "reward": "win"}
    assert merit(row, tiny(game=None, mix=[winning])) == 0.3
    assert merit(row, tiny(game=None, mix=[winning, {"game": "sjuan"}])) == 1


def test_a_policy_of_one_reward_refuses_the_other():
    with pytest.raises(InputError, match="has not learned goal=win"):
        fantan.load_agent(f"{FIXTURES / 'policy-1-suits.safetensors'}:goal=win")
