"""The features as ONNX operators are the compiled ones, byte for byte."""

import numpy as np
import pytest

import fantan
from fantan.agents.neural.features.sets import network_inputs
from fantan.configs.random_games import random_contract, random_row_game
from fantan.engine.encoding.layout import beyond_v0
from fantan.training.onnx.check import ask, session_for
from fantan.training.onnx.features import suits_v1, suits_v2
from fantan.training.onnx.tensor import Trace
from tests.common import RULE_SETS, V1_RULE_SETS, random_rules

# Cards left cost twentieths of a pass, so some sums fall on half an eighth, and their rounding shows.
HALF_EIGHTHS = [fantan.Rules("fan_tan", players, points={"pass": 20}) for players in range(3, 9)]


def positions(layout):
    rng = np.random.default_rng(0)
    families = (random_rules, random_contract, random_row_game)
    drawn = [draw(rng) for draw in families for _ in range(20)]
    for rules in (*RULE_SETS, *V1_RULE_SETS, *HALF_EIGHTHS, *drawn):
        if layout == "v1" or not beyond_v0(rules):
            batch = fantan.make_batch(num_envs=1, seed=0, layout=layout, **rules)
            turns = [batch.reset(), *(batch.step(batch.random_actions()) for _ in range(300))][::5]
            yield rules, *(np.vstack(arrays) for arrays in zip(*(turn[:2] for turn in turns), strict=True))


@pytest.mark.slow
@pytest.mark.parametrize(("layout", "arrays"), [("v0", suits_v1), ("v1", suits_v2)], ids=["v0", "v1"])
def test_the_exported_features_are_the_compiled_ones(layout, arrays):
    games = list(positions(layout))
    trace = Trace()
    names = zip(("observation", "action_mask"), games[0][1:], strict=True)
    inputs = [trace.input(name, example[:2].astype(np.float32)) for name, example in names]
    blind, seeing = (arrays.network_inputs(*inputs, sees_scores) for sees_scores in (False, True))
    session = session_for(trace.model(blind=blind.features, **seeing._asdict()).SerializeToString())
    for rules, *seen in games:
        wanted = network_inputs(*seen, False).features, *network_inputs(*seen, True)
        for found, compiled in zip(ask(session, *seen), wanted, strict=True):
            assert np.unique((found != compiled).nonzero()[1]).tolist() == [], rules
