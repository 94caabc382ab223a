"""Learning from the observation v1, which the rules may need or the user ask for."""

import csv
import shutil

import numpy as np
import pytest
import torch
from sb3_contrib import MaskablePPO
from torch import nn

import fantan
from fantan.agents.neural.policy import PolicyAgent, load_network
from fantan.engine import state as s
from fantan.training.checkpoint import CHECKPOINT_FILE, read_checkpoint
from fantan.training.config import load_training_config
from fantan.training.distillation import distil
from fantan.training.self_play.seating import reward_units
from tests.common import FAMILY_FEMKAMP, FIXTURES, HEARTS, RISTISEISKA, run_cli
from tests.training.common import TINY, same_weights, tiny, tiny_file, weights_of

V1_POLICY = FIXTURES / "policy-1-suits-v2.safetensors"
ONE_UPDATE = {"steps": 256, "evaluations": 1, "evaluation_deals": 2}
MIX = [{"game": "no_queens"}, {"game": "hearts"}, {"game": "ristiseiska", "players": 6}]


def assert_plays_old_and_new_games(agent):
    for rules in (RISTISEISKA, fantan.Rules("no_clubs")):
        assert fantan.match(agent, "random", rules, deals=2, strict=True).faults == 0


def test_the_layout_is_the_oldest_that_shows_every_game(tmp_path):
    configs = tiny(), tiny(layout="v1"), tiny(game="hearts"), tiny(game=None, mix=MIX)
    assert [config.observation_layout.size for config in configs] == [755, 960, 960, 960]
    with pytest.raises(fantan.InputError, match=r"tiny.toml, line 10: .*v0 cannot show stuck=ask"):
        load_training_config(tiny_file(tmp_path, game="ristiseiska", layout="v0"))


def test_a_run_that_asked_for_v1_resumes_in_it_and_in_no_other(tmp_path):
    command = ("train", tiny_file(tmp_path, **ONE_UPDATE), "--out", tmp_path / "run")
    assert run_cli(*command, "--layout", "v1").status == 0
    assert "layout was 'v1'" in run_cli(*command, "--resume").err
    assert run_cli("train", "--out", tmp_path / "run", "--resume", "--steps", 512).status == 0
    assert fantan.load_agent(tmp_path / "run").network.kind == "suits-v2"
    assert_plays_old_and_new_games(tmp_path / "run")


@pytest.mark.parametrize(
    "changes",
    [
        {"algorithm": "mmd", "past_play": 0.5, "pool_size": 1, "reward": "win"},
        {"algorithm": "dmc", "opponents": ["heuristic"]},
        {"algorithm": "nfsp", "reservoir_size": 50, "replay_size": 500},
        {"algorithm": "psro", "generations": 2, "meta_solver": "uniform"},
    ],
    ids=lambda changes: changes["algorithm"],
)
@pytest.mark.slow
def test_every_method_trains_on_a_mix_of_old_and_new_games(changes, tmp_path):
    policy = fantan.train(tiny(game=None, mix=MIX, **ONE_UPDATE | {"steps": 512}, **changes), tmp_path)
    assert_plays_old_and_new_games(policy)


class Subclass(fantan.SuitActor):
    """It knows of no layout, and no graph can hold it."""

    def __init__(self, width):
        super().__init__(width)

    def forward(self, features):
        return super().forward(features) * (2 if features.min() < -100 else 1)


class Sized(nn.Linear):
    def __init__(self, layout, feature_sizes):
        super().__init__(layout.size + feature_sizes.total, 53)

    def forward(self, observation, features):
        return super().forward(torch.cat([observation, features], 1) / 8)


@pytest.mark.filterwarnings("ignore:a policy file cannot hold")
@pytest.mark.parametrize(("network", "kind"), [(Subclass, "module-v1"), (Sized, "graph-v1")])
@pytest.mark.slow
def test_a_users_network_is_built_for_the_layout(network, kind, tmp_path):
    def shaping(step):
        assert step.observation.shape == step.next_observation.shape == (16, 960)
        return step.seats

    policy = fantan.train(tiny(game="hearts", network=network, shaping=shaping, **ONE_UPDATE), tmp_path)
    assert load_network(policy)[0].kind == kind
    assert_plays_old_and_new_games(PolicyAgent.load(policy, network=network if network is Subclass else None))


class Fixed(nn.Linear):
    def __init__(self):
        super().__init__(755, 53)

    def forward(self, observation):
        return super().forward(observation.float())


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"init": "champion-v1", "width": None},
            "init 'champion-v1' reads the observation v0, which cannot show a",
        ),
        ({"init": "champion-v1", "width": None, "game": "grand", "layout": "v1"}, "has layout = 'v0', not"),
        ({"init": V1_POLICY, "width": None, "game": "grand", "layout": "v0"}, "has layout = 'v1', not"),
        ({"opponents": ["random", "champion-v1"]}, "champion-v1 reads the observation v0"),
        ({"evaluate_against": "champion-v1"}, "champion-v1 reads the observation v0"),
        ({"network": fantan.SuitActor(16)}, "for the observation v0 takes 448 features, not 800"),
        ({"network": Fixed}, "this run has the observation v1, with 960 numbers and 800 features"),
    ],
)
def test_what_needs_another_layout_is_refused_before_any_work(changes, message, tmp_path):
    with pytest.raises(fantan.InputError, match=message):
        fantan.train(tiny(**{"game": "hearts"} | changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_a_policy_of_v1_goes_on_learning_in_an_old_game_and_can_be_distilled(tmp_path):
    start = load_network(V1_POLICY)[0]
    fantan.train(tiny(init=V1_POLICY, width=None, **ONE_UPDATE), tmp_path)
    assert same_weights(weights_of(tmp_path), start.weights)  # as the critic is still warming up
    assert distil(start, tiny(layout="v1"), 1024).kind == "suits-v2"


def test_a_checkpoint_in_v1_resumes(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-2-layout-v1.safetensors", tmp_path / CHECKPOINT_FILE)
    fantan.train(read_checkpoint(tmp_path).config.model_copy(update={"steps": 512}), tmp_path, resume=True)
    assert read_checkpoint(tmp_path).status.steps == 512


@pytest.mark.slow
def test_an_experiment_trains_in_a_layout_that_shows_the_game_in_which_it_judges(tmp_path, monkeypatch):
    monkeypatch.setattr("fantan.training.experiment.results.picture", lambda summary, kind: b"")
    design = TINY | ONE_UPDATE | {"game": "hearts", "seeds": [1, 2], "deals": 2}
    fantan.experiment(design | {"methods": {"old": {"game": "no_queens"}}}, tmp_path)
    rows = list(csv.DictReader((tmp_path / "runs.csv").read_text("utf-8-sig").splitlines()))
    assert [row["steps"] for row in rows] == ["256", "256"]
    with pytest.raises(fantan.InputError, match="v0 cannot show a contract"):
        fantan.experiment(
            design | {"methods": {"old": {"game": "grand", "layout": "v0"}}}, tmp_path / "other"
        )


@pytest.mark.parametrize("activation", [nn.Tanh, nn.GELU])
def test_a_users_model_of_v1_plays_its_own_moves_in_any_game(activation, tmp_path):
    shape = {"net_arch": [8], "activation_fn": activation}
    env = fantan.make_vec_env("ristiseiska", 4, seed=0)
    model = MaskablePPO("MlpPolicy", env, n_steps=8, batch_size=32, n_epochs=1, seed=0, policy_kwargs=shape)
    agents = [fantan.agent_from_model(model.learn(32))]
    if activation is nn.Tanh:
        agents.append(fantan.load_agent(fantan.save_policy(model, tmp_path / "mine.safetensors")))
    batch = fantan.make_batch("no_queens", num_envs=20, seed=1, layout="v1")
    turn = batch.reset()
    wanted = model.predict(turn.observation, deterministic=True, action_masks=turn.action_mask)[0].tolist()
    for agent in agents:
        assert [agent.act(batch.view(table)) for table in range(20)] == wanted
        with pytest.raises(fantan.InputError, match='ask for them with layout="v1"'):
            agent.act_batch(turn.observation[:, :755], turn.action_mask)
    assert_plays_old_and_new_games(agents[0])


@pytest.mark.parametrize(("game", "players"), [("hearts", 4), ("ristiseiska", 3), ("ristiseiska", 8)])
def test_the_critic_sees_where_every_other_card_lies(game, players):
    tables = fantan.make_self_play(game, players, tables=8)
    seen = tables.reset()
    for _ in range(20):
        seen, _ = tables.step(seen.mask.argmax(axis=1))
    places = [[1], [2], [3, 4, 5, 6], [7]] if players == 8 else [[seat] for seat in range(1, players)]
    held = seen.hidden.reshape(8, 4, 4, 16)[..., :13].transpose(0, 2, 1, 3).reshape(8, 4, 52)
    for state, by_place, cards in zip(tables.states, held, seen.cards, strict=True):
        for slots, seats in zip(by_place, places, strict=False):
            hands = sum(int(state[s.HAND + (state[s.MOVER] + seat) % players]) for seat in seats)
            assert sum(1 << int(card) for card in cards[:52][slots > 0]) == hands


def test_each_contract_is_paid_in_its_own_unit():
    units = reward_units(FAMILY_FEMKAMP, "margin")
    assert units[1] == pytest.approx(reward_units(fantan.Rules("no_queens"), "margin")[0], rel=0.1)
    assert len(set(units[:5])) == 5
    doubled = fantan.Rules(**dict(HEARTS, card_points={"H": 2, "QS": 26}))
    assert reward_units(doubled, "margin")[0] == pytest.approx(2 * reward_units(HEARTS, "margin")[0])
    assert np.isfinite(reward_units(RISTISEISKA, "margin")).all()
