"""A run with a budget in steps depends on its config alone."""

import random

import numpy as np
import pytest
import torch

import fantan
from fantan.training.checkpoint import read_checkpoint
from tests.common import FAMILY_FEMKAMP
from tests.training.common import interrupt_at, same_weights, tiny, weights_of

pytestmark = pytest.mark.slow

# ruff: noqa: NPY002

FAMILY = {"game": "femkamp", "rules": FAMILY_FEMKAMP.options, "evaluation_deals": 2}
RIVALS = {"self_play": 0.4, "past_play": 0.2, "pool_size": 2, "opponents": ["random", "style:name=careless"]}


def freeze_once(update):
    if update.steps == 256:
        update.network.suit_mix.requires_grad_(False)


RUNS = {
    "ppo with rivals": RIVALS
    | {"past_seats": 0.3, "update_share": 0.5, "critic_blocks": 1, "critic_width": 16},
    "ppo for the win, in later rounds": FAMILY | {"reward": "win", "tables": 2, "n_steps": 128},
    "ppo with gifts": {"game": "ristiseiska", "callback": freeze_once},
    "ppo with a stock": {"game": "domino_fan_tan"},
    "mmd": {"algorithm": "mmd", "magnet": "refreshed", "magnet_refreshes": 2},
    "rnad": {"algorithm": "rnad", "magnet_refreshes": 2, "optimizer": "adam", "critic_sees": "view"},
    "maskable_ppo": RIVALS | {"algorithm": "maskable_ppo", "n_epochs": 1},
    "dmc": {"algorithm": "dmc"},
    "nfsp": {"algorithm": "nfsp", "reservoir_size": 50, "replay_size": 300, "anticipatory": 0.5},
    "psro": {"algorithm": "psro", "generations": 3, "meta_deals": 4},
}


@pytest.mark.parametrize("name", RUNS)
def test_a_resumed_run_ends_as_the_unbroken_one(tmp_path, name):
    config = tiny(**RUNS[name], steps=1280, evaluations=1)
    fantan.train(config, tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        fantan.train(config, tmp_path / "resumed", watch=interrupt_at(768))
    fantan.train(config, tmp_path / "resumed", resume=True)
    unbroken, resumed = (read_checkpoint(tmp_path / it) for it in ("unbroken", "resumed"))
    assert same_weights(resumed.arrays, unbroken.arrays)
    assert resumed.status.best == unbroken.status.best


def draws():
    return random.random(), np.random.random(), torch.rand(()).item()


def seed_all(seed):
    random.seed(seed), np.random.seed(seed), torch.manual_seed(seed)


def test_a_run_neither_changes_nor_depends_on_the_global_generators(tmp_path):
    def noisy(batch):
        return sum(draws()) * batch.logits.square().mean()

    for name, process_seed, seed in (("first", 1, 1), ("again", 2, 1), ("other", 1, 2)):
        seed_all(process_seed)
        wanted = draws()
        seed_all(process_seed)
        with torch.set_grad_enabled(name != "again"):
            fantan.train(tiny(loss=noisy, seed=seed, steps=512, evaluations=1), tmp_path / name)
        assert draws() == wanted
    assert same_weights(weights_of(tmp_path / "first"), weights_of(tmp_path / "again"))
    assert not same_weights(weights_of(tmp_path / "first"), weights_of(tmp_path / "other"))
