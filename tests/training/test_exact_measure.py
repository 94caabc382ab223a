"""Exact NashConv as the measure of a run and of an experiment."""

import json

import pytest

import fantan
from fantan.arena.exploitability import nash_conv
from fantan.training.logs import read_log
from tests.common import run_cli
from tests.training.common import TINY, tiny, tiny_file

pytestmark = pytest.mark.slow

GAME = "exact_domino_small"


def test_a_run_keeps_its_least_exploitable_mixture(tmp_path):
    flags = ("--game", GAME, "--measure", "nash_conv", "--out", tmp_path / "run")
    assert run_cli("train", tiny_file(tmp_path, evaluations=4), *flags).status == 0
    curve = read_log(tmp_path / "run")["nash_conv"]
    assert len(set(curve)) == 4
    assert fantan.load_agent(tmp_path / "run").temperature == 1
    assert nash_conv(tmp_path / "run", GAME).nash_conv == pytest.approx(min(curve), abs=1e-5)


def test_a_full_deck_is_refused_before_any_training(tmp_path):
    with pytest.raises(fantan.InputError, match="measure cannot be nash_conv"):
        fantan.train(tiny(measure="nash_conv"), tmp_path / "run")
    assert not (tmp_path / "run").exists()


def test_an_experiment_compares_nash_conv_beside_cfr_s(tmp_path):
    methods = {"ppo": {}, "psro": {"algorithm": "psro", "generations": 2, "meta_deals": 4}}
    config = TINY | {"game": GAME, "measure": "nash_conv", "seeds": [1, 2], "deals": 4, "methods": methods}
    assert "Discounted CFR reaches" in " ".join(str(fantan.experiment(config, tmp_path)).split())
    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["measure"], result["higher_is_better"]) == ("nash_conv", False)
    for method in result["methods"]:
        run = next(tmp_path.glob(f"runs/*/{method['method']}-2"))
        assert method["nash_convs"][1] == pytest.approx(nash_conv(run, GAME).nash_conv, abs=1e-5)
        assert 0 < result["games"][0]["cfr"] < method["nash_conv"] / 10
    with pytest.raises(fantan.InputError, match="all methods share measure"):
        fantan.experiment(config | {"methods": {"one": {"measure": "margin"}}}, tmp_path / "other")
