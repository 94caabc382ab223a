import numpy as np
import pytest

from fantan.agents.champion_v2 import WEIGHTS
from fantan.agents.neural.network import SuitNetworkV2
from fantan.agents.neural.policy import load_network, save_network
from fantan.agents.neural.specialists import FAMILIES
from fantan.support.errors import InputError
from fantan.training.assembly import assemble
from tests.common import FIXTURES


def test_the_champions_specialists_assemble_into_the_champion(tmp_path):
    (champion, about), runs = load_network(WEIGHTS), [tmp_path / family for family in FAMILIES]
    for run, member in zip(runs, champion.members, strict=True):
        run.mkdir()
        alone = SuitNetworkV2(member.weights, {"sees_scores": False, "both_goals": True})
        save_network(alone, run / "policy.safetensors", about[run.name])
    assemble(list(map(str, runs)), tmp_path / "joined.safetensors")
    joined, joined_about = load_network(tmp_path / "joined.safetensors")
    assert (joined.settings, joined_about) == (champion.settings, about)
    assert all(np.array_equal(joined.weights[name], array) for name, array in champion.weights.items())


def test_a_policy_of_another_layout_is_refused(tmp_path):
    runs = [str(FIXTURES / f"policy-1-{name}.safetensors") for name in ("suits-v2", "suits", "suits-v2")]
    with pytest.raises(InputError, match="suits-v2 policy"):
        assemble(runs, tmp_path / "joined.safetensors")
    assert not any(tmp_path.iterdir())
