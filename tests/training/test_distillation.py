import numpy as np
import pytest

import fantan
from fantan.agents.champion_v1 import champion_network
from fantan.training.distillation import distil
from tests.training.common import tiny


@pytest.mark.slow
def test_the_student_comes_to_choose_as_its_teacher():
    teacher, config = champion_network(), tiny(width=16)
    turn = fantan.make_batch("no_queens", num_envs=500, seed=1).reset()
    wanted, untaught, taught = (
        network.logits(turn.observation, turn.action_mask).argmax(axis=1)
        for network in (teacher, distil(teacher, config, 0), distil(teacher, config, 40_000))
    )
    assert np.mean(taught == wanted) > np.mean(untaught == wanted) + 0.15
