import shutil

import numpy as np
import pytest

import fantan
from fantan.training.algorithms.memories import Replay, Reservoir
from fantan.training.checkpoint import CHECKPOINT_FILE, read_checkpoint
from fantan.training.logs import read_log
from tests.common import FIXTURES
from tests.training.common import tiny, weights_of

METHODS = {
    "mmd": {"magnet": "refreshed"},
    "rnad": {"magnet_refreshes": 2},
    "maskable_ppo": {"n_epochs": 1},
    "dmc": {},
    "nfsp": {"reservoir_size": 50},
    "psro": {"generations": 1, "meta_deals": 2},
}


@pytest.mark.parametrize("algorithm", METHODS)
def test_a_method_yields_an_agent_that_mixes_if_it_should(algorithm, tmp_path):
    fantan.train(tiny(algorithm=algorithm, steps=512, evaluations=1, **METHODS[algorithm]), tmp_path)
    game = fantan.new_game("no_queens", seed=1)
    chances = fantan.load_agent(tmp_path).policy(game.view(game.current_player))
    assert chances.sum() == pytest.approx(1)
    assert np.count_nonzero(chances) == (1 if algorithm in ("dmc", "maskable_ppo") else 13)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", METHODS)
def test_a_method_learns(algorithm, tmp_path):
    """On a tiny deck, where a second is enough."""
    rules = {"suits": 1, "ranks": 7, "free_passes": 4, "scoring": "points"}
    more = {
        "nfsp": {"anticipatory": 0.3},
        "psro": {"generations": 2, "meta_deals": 100},
        "maskable_ppo": {"n_epochs": 2, "learning_rate": 0.01},
    }.get(algorithm, {})
    size = {"tables": 64, "batch_size": 256, "steps": 16_000, "evaluations": 1}
    config = tiny(algorithm=algorithm, game="sjuan", players=2, rules=rules, **size, **more)
    result = fantan.match(fantan.train(config, tmp_path), "random", "sjuan", 2, deals=500, seed=5, **rules)
    assert result.margin_ci95[0] > 0.15  # untrained, a mixed policy is `random`


@pytest.mark.slow
def test_a_strong_uniform_magnet_holds_the_policy_where_a_refreshed_one_lets_it_go(tmp_path):
    entropies = {}
    for magnet, more in (("uniform", {}), ("refreshed", {"magnet_refreshes": 40})):
        config = tiny(algorithm="mmd", magnet=magnet, magnet_coef=1, steps=40 * 256, evaluations=10, **more)
        fantan.train(config, tmp_path / magnet)
        entropies[magnet] = -np.mean(read_log(tmp_path / magnet)["entropy_loss"][-5:])
    assert entropies["uniform"] > entropies["refreshed"] + 0.03


@pytest.mark.parametrize("algorithm", ["dmc", "nfsp"])
@pytest.mark.slow
def test_episodes_may_be_longer_than_rollouts(algorithm, tmp_path):
    fantan.train(tiny(algorithm=algorithm, game="femkamp", reward="win", steps=16 * 256), tmp_path)
    assert weights_of(tmp_path)["table_in.weight"].any()  # it starts as 0


@pytest.mark.slow
def test_a_stored_run_keeps_the_defaults_that_it_began_with(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-2-nfsp.safetensors", tmp_path / CHECKPOINT_FILE)
    given = dict(read_checkpoint(tmp_path).config) | {"steps": 512}
    del given["epsilon"], given["final_epsilon"]
    with pytest.raises(fantan.InputError, match="final_epsilon"):
        fantan.train(given | {"final_epsilon": 0.001}, tmp_path, resume=True)
    fantan.train(given, tmp_path, resume=True)
    resumed = read_checkpoint(tmp_path)
    assert (resumed.status.steps, resumed.config.epsilon_at(0), resumed.config.epsilon_at(1)) == (
        512,
        0.05,
        0.05,
    )


def test_a_memory_is_stored_small_and_damage_to_it_is_found():
    replay, again = Replay(500, np.dtype(int)), Replay(500, np.dtype(int))
    replay.add(np.arange(400) % 7)
    arrays = replay.to_arrays()
    again.load_arrays(arrays)
    assert again.held.tolist() == replay.held.tolist() and arrays["moves"].nbytes < replay.held.nbytes / 10
    for damage in ({"moves": arrays["moves"][:20]}, {"moves": ~arrays["moves"]}, {"offered": np.array(399)}):
        with pytest.raises(ValueError):
            again.load_arrays(arrays | damage)


def test_the_replay_holds_the_latest_and_the_reservoir_an_even_sample():
    replay, reservoir = Replay(500, np.dtype(int)), Reservoir(500, np.dtype(int))
    for part in np.arange(10_000).reshape(25, -1):
        replay.add(part)
        reservoir.add(part)
    assert sorted(replay.held) == list(range(9500, 10_000))
    assert np.bincount(reservoir.held // 2500) == pytest.approx([125] * 4, abs=35)


@pytest.mark.slow
def test_a_checkpoint_of_format_4_resumes_with_its_memories(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-4-nfsp.safetensors", tmp_path / CHECKPOINT_FILE)
    stored = read_checkpoint(tmp_path)
    fantan.train(stored.config.model_copy(update={"steps": 192}), tmp_path, resume=True)
    assert read_log(tmp_path)["steps"] == [128, 192]
    assert read_checkpoint(tmp_path).arrays["offered"] > stored.arrays["offered"] > 0
