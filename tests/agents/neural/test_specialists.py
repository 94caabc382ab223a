import numpy as np
import pytest

import fantan
from fantan import Rules
from fantan.agents.neural.network import SuitNetworkV2
from fantan.agents.neural.policy import PolicyAgent, load_network
from fantan.agents.neural.specialists import FAMILIES, Specialists
from fantan.support.errors import InputError
from tests.common import FIXTURES, HEARTS, RISTISEISKA

GAMES = {
    "femkamp": [Rules("no_queens"), Rules("grand", 3), Rules("no_tricks", points={"trick": -2})],
    "contracts": [HEARTS, Rules("no_clubs", points={"club": -1})],
    "rows": [RISTISEISKA, Rules("fan_tan", 2), Rules("free_fan_tan"), Rules("domino_fan_tan")],
}


@pytest.fixture
def members():
    base, rng = load_network(FIXTURES / "policy-1-suits-v2.safetensors")[0], np.random.default_rng(0)
    shaken = ({k: v * rng.random(v.shape, np.float32) for k, v in base.weights.items()} for _ in FAMILIES)
    return {family: SuitNetworkV2(next(shaken), base.settings) for family in FAMILIES}


def test_each_round_goes_to_its_specialist_also_among_others(members):
    seen, wanted = [], []
    for family, games in GAMES.items():
        for rules in games:
            turn = fantan.make_batch(num_envs=5, seed=0, layout="v1", **rules).reset()
            seen.append((turn.observation, turn.action_mask))
            wanted.append(members[family].logits(*seen[-1]))
            assert (Specialists.of(members).logits(*seen[-1]) == wanted[-1]).all()
    together = Specialists.of(members).logits(*map(np.vstack, zip(*seen, strict=True)))
    assert together == pytest.approx(np.vstack(wanted), abs=1e-4)


def test_they_are_saved_as_one_policy(members, tmp_path):
    agent = PolicyAgent(Specialists.of(members))
    again = fantan.load_agent(agent.save(tmp_path / "all.safetensors"))
    assert fantan.match(again, agent, "femkamp", deals=3).margin == 0


def test_a_missing_or_further_specialist_is_refused(members):
    whole = Specialists.of(members)
    with pytest.raises(InputError, match="'suit_in' is missing"):
        whole.with_weights({name: array for name, array in whole.weights.items() if "rows" not in name})
    with pytest.raises(InputError, match="belong to no layer"):
        whole.with_weights(whole.weights | {"poker.suit_in.weight": np.zeros((2, 2), np.float32)})


@pytest.mark.parametrize(
    ("game", "goal", "margin"),
    [("no_queens", "margin", -6.6667), ("hearts", "margin", -6.1333), ("hearts", "win", -7.1333)],
)
def test_stored_specialists_play_as_they_did(game, goal, margin):
    stored = f"{FIXTURES / 'policy-2-specialists.safetensors'}:goal={goal}"
    assert fantan.match(stored, "heuristic-v1", game, deals=5, seed=1).margin == pytest.approx(
        margin, abs=1e-4
    )
