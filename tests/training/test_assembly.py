import numpy as np
import pytest

from fantan.agents.champion_v2 import WEIGHTS
from fantan.agents.neural.policy import load_network, save_network
from fantan.support.errors import InputError
from fantan.training.assembly import PARTS, assemble
from tests.common import FIXTURES


def test_the_champions_specialists_assemble_into_the_champion(tmp_path):
    (champion, about), runs = load_network(WEIGHTS), [tmp_path / part for part in PARTS]
    for run, member in zip(runs, champion.for_goal("win").players, strict=True):
        run.mkdir()
        save_network(member, run / "policy.safetensors", about[run.name])
    assemble(list(map(str, runs)), tmp_path / "joined.safetensors")
    joined, joined_about = load_network(tmp_path / "joined.safetensors")
    assert (joined.settings, joined_about) == (champion.settings, about)
    assert all(np.array_equal(joined.weights[name], array) for name, array in champion.weights.items())


@pytest.mark.parametrize(("kind", "goal"), [("suits", "margin"), ("suits-v2", "win")])
def test_a_policy_of_another_layout_or_goal_is_refused(tmp_path, kind, goal):
    runs = [str(FIXTURES / f"policy-1-{kind}.safetensors")] * len(PARTS)
    with pytest.raises(InputError, match=f"suits-v2 policy .* {goal}"):
        assemble(runs, tmp_path / "joined.safetensors")
    assert not any(tmp_path.iterdir())
