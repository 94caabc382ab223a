"""An exported file under onnxruntime in Node."""

from base64 import b64decode, b64encode

import numpy as np
import pytest

import fantan
from fantan.engine.cards import ACTIONS

pytestmark = pytest.mark.slow


def as_text(rows):
    return b64encode(rows.tobytes()).decode()


@pytest.mark.filterwarnings("ignore:champion-v1 was not trained for")
@pytest.mark.parametrize("name", ["champion:temperature=1", "champion-v1"])
def test_the_probabilities_are_the_agents_over_every_preset_alone_and_among_1000(node, exported, name):
    from fantan.training.onnx.check import every_preset, positions_for

    agent = fantan.load_agent(name)
    views, observations, masks = positions_for(agent, every_preset())
    order = np.random.default_rng(31).permutation(len(views))
    one_of_each_game = {views[row].rules: [row] for row in order}
    batches = [order[:1000], *one_of_each_game.values()]
    asked = [[as_text(observations[rows]), as_text(masks[rows])] for rows in batches]
    answers = b"".join(map(b64decode, node("probabilities", str(exported(name)), asked)))
    found, rows = np.frombuffer(answers, np.float32).reshape(-1, ACTIONS), np.concatenate(batches)
    np.testing.assert_allclose(found, [agent.policy(views[row]) for row in rows], rtol=0, atol=1e-4)
    assert not found[masks[rows] == 0].any()
