"""`init`: a run that starts from a policy."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import fantan
from fantan.agents.neural.inputs import by_action
from fantan.agents.neural.layouts import rows_in
from fantan.agents.neural.policy import PolicyAgent, load_network, softmax
from fantan.agents.neural.specialists import Specialists, family_of
from fantan.agents.neural.tensor_file import read_tensor_file, write_tensor_file
from fantan.training.checkpoint import read_checkpoint
from fantan.training.network import FlatActor
from tests.common import FIXTURES
from tests.training.common import same_weights, tiny, weights_of

MLP = FIXTURES / "policy-1-mlp.safetensors"
SPECIALISTS = FIXTURES / "policy-2-specialists.safetensors"
KINGS = {"game": "tricks", "card_points": {"K": 4}}
POLICIES = ["champion-v1"]
POLICIES += [FIXTURES / f"policy-1-{kind}.safetensors" for kind in ("suits", "mlp")]
POLICIES += [FIXTURES / "policy-2-graph.safetensors"]


class OwnActor(fantan.SuitActor):
    pass


@pytest.mark.parametrize("policy", POLICIES, ids=lambda policy: getattr(policy, "stem", policy))
@pytest.mark.slow
def test_the_actor_is_the_policy_until_the_critic_has_warmed_up(tmp_path, policy):
    seen = []
    config = tiny(init=policy, width=None, game="sjuan", players=3, opponents=["random"], steps=2048)
    config.callback = lambda update: seen.append(update.agent().network.weights) if update.steps < 1000 else 0
    fantan.train(config, tmp_path)
    start = fantan.load_agent(policy).network.weights
    assert [same_weights(weights, start) for weights in seen] == [True, True, False]
    assert {name: it.shape for name, it in weights_of(tmp_path).items()} == {
        n: it.shape for n, it in start.items()
    }


def test_a_run_from_plain_layers_resumes_with_its_stored_config(tmp_path):
    fantan.train(tiny(init=MLP, width=None, steps=256), tmp_path)
    fantan.train(read_checkpoint(tmp_path).config.model_copy(update={"steps": 512}), tmp_path, resume=True)
    assert read_checkpoint(tmp_path).status.steps == 512


def test_a_policy_of_another_layout_is_refused(tmp_path):
    header, arrays = read_tensor_file(MLP, "policy", 2)
    write_tensor_file(tmp_path / "other", "policy", 1, header | {"observation": "other-v9"}, arrays)
    with pytest.raises(fantan.InputError, match="observation 'other-v9'"):
        fantan.train(tiny(init=tmp_path / "other", width=None), tmp_path / "run")


def test_a_run_resumes_after_its_init_has_moved_or_is_gone(tmp_path):
    first = fantan.train(tiny(width=24, blocks=2, reward="win"), tmp_path / "first")
    fantan.train(tiny(init=first, width=None), tmp_path / "second")
    first = shutil.move(first, tmp_path / "moved.safetensors")
    with pytest.raises(fantan.InputError, match="init was"):
        fantan.train(tiny(init="champion-v1", width=None), tmp_path / "second", resume=True)
    fantan.train(tiny(init=first, width=None), tmp_path / "second", resume=True)
    first.unlink()
    policy = fantan.train(tiny(init=first, width=None, steps=2048), tmp_path / "second", resume=True)
    config = read_checkpoint(tmp_path / "second").config
    assert (config.width, config.blocks) == (24, 2)
    assert PolicyAgent.load(policy).network.settings == {"sees_scores": True}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"init": "champion-v1", "width": 64}, "width = 128.*width = 64"),
        ({"init": "champion-v1", "width": 128, "blocks": 1}, "blocks = 2.*blocks = 1"),
        ({"init": "champion-v1", "width": None, "network": "flat"}, "'suits'.*'flat'"),
        ({"init": "champion-v1", "width": None, "network": FlatActor}, "SuitActor"),
        ({"init": MLP}, "MlpPolicy.*width = 16"),
        ({"init": MLP, "width": None, "network": "suits"}, "MlpPolicy.*'suits'"),
        ({"init": SPECIALISTS, "width": None, "game": "femkamp", "network": OwnActor}, "for each family"),
        ({"init": "heuristic"}, "is no policy"),
        ({"init": "runs/nowhere"}, "there is no policy file"),
        ({"init": FIXTURES / "policy-2-module.safetensors", "width": None}, "--network"),
    ],
)
def test_an_init_that_does_not_fit_is_refused(tmp_path, changes, message):
    with pytest.raises(fantan.InputError, match=message):
        fantan.train(tiny(**changes), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(("game", "family"), [("no_queens", 0), ("hearts", 1), ("ristiseiska", 2)])
def test_of_specialists_the_one_that_fits_is_taken(tmp_path, game, family):
    seen = []
    config = tiny(init=SPECIALISTS, width=None, game=game, steps=512)
    config.callback = lambda update: seen.append(update.agent().network.weights)
    fantan.train(config, tmp_path)
    assert same_weights(seen[0], load_network(SPECIALISTS)[0].members[family].weights)


@pytest.mark.parametrize("game", ["no_queens", "hearts", "femkamp"])
@pytest.mark.slow
def test_a_run_from_the_champion_begins_with_its_play_and_resumes(tmp_path, game):
    config = tiny(init="champion", width=None, game=game, steps=256, evaluations=1, evaluation_deals=2)
    policy = fantan.train(config, tmp_path)  # its one update is the critic's alone
    assert fantan.match(policy, "champion", game, deals=3, seed=0).margin == 0
    fantan.train(config.model_copy(update={"steps": 512}), tmp_path, resume=True)
    assert read_checkpoint(tmp_path).status.steps == 512


@pytest.mark.parametrize(
    "changes", [{"past_seats": 0.3}, {"algorithm": "psro", "meta_solver": "uniform"}], ids=str
)
@pytest.mark.slow
def test_each_specialist_learns_its_own_rounds(tmp_path, changes):
    rules = {"order": ["no_queens", "fan_tan"]}
    config = tiny(init=SPECIALISTS, width=None, game="femkamp", rules=rules, **changes)
    fantan.train(config, tmp_path)
    trained = load_network(tmp_path / "last.safetensors")[0]
    after = (trained.members[-1] if "algorithm" in changes else trained).members
    before = load_network(SPECIALISTS)[0].members
    assert [same_weights(a.weights, b.weights) for a, b in zip(after, before, strict=True)] == [
        False,
        True,
        False,
    ]


@pytest.mark.parametrize(("reward", "goal"), [("win", "margin"), ("margin", "win")])
@pytest.mark.slow
def test_a_policy_of_both_goals_starts_from_its_play_for_the_runs_reward(tmp_path, reward, goal):
    """In a game with rounds of all three families."""
    stored = load_network(SPECIALISTS)[0]
    both = Specialists(stored.weights, {"both_goals": True, "sees_scores": goal == "win"})
    seen, family = [], Path(__file__).parents[2] / "examples/family.toml"
    config = tiny(init=PolicyAgent(both), width=None, game=str(family), reward=reward, evaluation_deals=2)
    config.callback = lambda update: seen.append(update.agent().network)
    fantan.train(config, tmp_path)
    assert same_weights(seen[0].weights, both.weights) and not same_weights(seen[-1].weights, both.weights)
    assert seen[0].settings == {"sees_scores": reward == "win"}


def test_specialists_in_torch_give_the_stored_logits():
    rules = {"order": ["no_queens", "kings", "fan_tan"], "contracts": {"kings": KINGS}}
    tables = fantan.make_self_play("femkamp", tables=8, observation=True, **rules)
    seen, module, stored = tables.reset(), fantan.torch_network(SPECIALISTS), load_network(SPECIALISTS)[0]
    families = set()
    for _ in range(100):
        by_slot = module(torch.tensor(seen.features), torch.tensor(seen.observation)).detach().numpy()
        by_card = np.take_along_axis(stored.state_logits(tables.states), seen.cards, axis=1)
        assert by_slot[seen.mask == 1] == pytest.approx(by_card[seen.mask == 1], abs=1e-3)
        families |= set(family_of(seen.observation))
        seen = tables.step(seen.mask.argmax(axis=1))[0]
    assert families == {0, 1, 2}


@pytest.mark.parametrize(("policy", "layout"), [(SPECIALISTS, "v0"), ("champion-v1", "v1")])
def test_a_loss_gets_the_log_probs_of_a_policy_of_the_other_layout(tmp_path, policy, layout):
    module, stored = fantan.torch_network(policy), fantan.load_agent(policy).network

    def loss(batch):
        mask, cards = batch.mask.numpy(), batch.cards.numpy()
        masks = by_action(mask, mask, cards).astype(np.int8)
        observations = rows_in(stored.layout, batch.observation.numpy().copy(), for_features=True)
        wanted = np.take_along_axis(softmax(stored.logits(observations, masks)), cards, axis=1) * mask
        assert batch.log_probs_of(module).exp().numpy() == pytest.approx(wanted, abs=1e-4)
        return 0 * batch.logits.sum()

    fantan.train(tiny(loss=loss, layout=layout, steps=256, evaluations=1), tmp_path)
