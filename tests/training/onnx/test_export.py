"""`fantan export-model`: the file is the same bot, or there is no file."""

import json
import shutil
import subprocess
import sys
from functools import cache

import numpy as np
import onnx
import pytest

import fantan
from fantan.agents.neural.mixture import Mixture
from fantan.agents.neural.network import FlatNetwork
from fantan.agents.neural.own_network import GraphNetwork
from fantan.agents.neural.policy import PolicyAgent
from fantan.configs.presets import preset_files
from fantan.training.onnx import check, networks
from fantan.training.onnx.check import ask, every_preset, positions_for, session_for
from tests.common import FAMILY_FEMKAMP, FIXTURES, run_cli

pytestmark = pytest.mark.slow


def stored(name):
    return FIXTURES / f"policy-{name}.safetensors"


def loaded(name):
    return fantan.load_agent(stored(name))


@cache
def positions(layout):
    agent = loaded("1-suits" if layout == "v0" else "1-suits-v2")
    return positions_for(agent, [*every_preset(), FAMILY_FEMKAMP])


@pytest.fixture
def unchecked(monkeypatch):
    """The test does the comparing, so the export need not."""
    monkeypatch.setattr(check, "check_model", lambda *arguments: None)
    monkeypatch.setattr(check, "positions_for", lambda agent, _: positions(agent.network.layout.version))


def assert_same_bot(file, agent):
    model = onnx.load(file)
    onnx.checker.check_model(model, full_check=True)
    assert {node.domain for node in model.graph.node} == {""}
    views, observations, masks = positions(agent.network.layout.version)
    rows = np.random.default_rng(0).permutation(len(views))[:1000]
    wanted = np.array([agent.policy(views[row]) for row in rows])
    session = session_for(file.read_bytes())
    (found,) = ask(session, observations[rows], masks[rows])
    alone = np.vstack([ask(session, observations[[row]], masks[[row]])[0] for row in rows[:20]])
    assert (found.dtype, found.shape) == (np.float32, (1000, 53))
    assert not found[masks[rows] == 0].any()
    assert abs(found - wanted).max() < 1e-4
    assert abs(alone - wanted[:20]).max() < 1e-4


def metadata(file):
    return {entry.key: entry.value for entry in onnx.load(file).metadata_props}


def test_the_check_plays_every_preset_at_every_table():
    played = {view.rules for view in positions("v1").views}
    assert played >= set(map(fantan.load_rules, (*fantan.GAMES, *preset_files("rules"))))
    assert {rules.players for rules in played if rules.game == "sjuan"} >= set(range(3, 9))


@pytest.mark.filterwarnings("ignore:champion-v1 was not trained")
@pytest.mark.parametrize(
    "name",
    [
        "champion:goal=win,temperature=1",
        "champion-v1:temperature=0.5",
        f"{stored('1-mlp')}:temperature=1",
        f"{stored('1-suits-v2')}:temperature=2",
        f"{stored('2-graph')}:temperature=1",
    ],
    ids=["specialists", "suits-v1", "flat", "suits-v2", "graph"],
)
def test_each_kind_of_network_is_the_same_bot(name, tmp_path, unchecked):
    assert_same_bot(fantan.export_model(name, tmp_path / "bot.onnx"), fantan.load_agent(name))


def test_the_champion_passes_the_check_and_describes_itself(tmp_path):
    file = tmp_path / "bot.onnx"
    assert run_cli("export-model", "champion", "--out", file).status == 0
    assert file.stat().st_size < 10_000_000
    told = metadata(file)
    assert (told["layout"], told["temperature"], told["goal"]) == ("v1", "0", "margin")
    assert list(map(fantan.parse_card, json.loads(told["actions"]))) == list(range(53))
    assert json.loads(told["parts"])["gifts"] == [755, 52]
    assert len(json.loads(told["trained_for"])) > 1
    shapes = {it.name: it.shape for it in session_for(file.read_bytes()).get_inputs()}
    assert shapes == {"observation": ["N", 960], "action_mask": ["N", 53]}


WITHOUT_TORCH_OR_TELEMETRY = """
import os, sys

def watch(event, arguments):
    if event == "import" and arguments[0].startswith("onnxruntime"):
        assert os.environ.get("ORT_DISABLE_TELEMETRY") == "1"

sys.addaudithook(watch)
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.modules["torch"] = None
import fantan
fantan.export_model("run", "bot.onnx")
"""


def test_a_run_exports_without_torch_or_telemetry_and_tells_its_rules(tmp_path):
    (tmp_path / "run").mkdir()
    shutil.copy(stored("1-suits"), tmp_path / "run/policy.safetensors")
    subprocess.run([sys.executable, "-c", WITHOUT_TORCH_OR_TELEMETRY], cwd=tmp_path, check=True, timeout=400)
    (game,) = json.loads(metadata(tmp_path / "bot.onnx")["trained_for"])
    assert fantan.Rules(game["game"], game["players"], **game["rules"]) == fantan.Rules("no_queens", 4)


def tied(lead):
    """Each action's logit is this much above that of the one before."""
    weights = {"actions.weight": np.zeros((53, 755), np.float32)}
    weights["actions.bias"] = np.arange(53, dtype=np.float32) * np.float32(lead)
    return PolicyAgent(FlatNetwork(weights, {"activation": "relu"}))


def tied_by_slot():
    network = loaded("1-suits").network
    return PolicyAgent(network.with_weights({name: 0 * array for name, array in network.weights.items()}))


@pytest.mark.parametrize("agent", [tied_by_slot, lambda: tied(3e-6)], ids=["exact", "near"])
def test_ties_are_settled_as_the_agent_does(agent, tmp_path, unchecked):
    assert_same_bot(fantan.export_model(agent(), tmp_path / "bot.onnx"), agent())


def test_a_mixture_of_one_policy_is_that_policy(tmp_path, unchecked):
    agent = PolicyAgent(Mixture.of(loaded("2-mixture").network.members, [0, 1, 0]), temperature=1)
    assert_same_bot(fantan.export_model(agent, tmp_path / "bot.onnx"), agent)


@pytest.mark.parametrize("kind", ["Dense", "Convolving", "Attending"])
def test_a_torch_network_of_ones_own_is_the_same_bot(kind, tmp_path, unchecked):
    import torch

    from tests.training import test_stored

    class Attending(torch.nn.TransformerEncoderLayer):
        def __init__(self):
            super().__init__(160, 2, 16, batch_first=True)

        def forward(self, features):
            return super().forward(features.reshape(len(features), 5, 160) / 8)[:, :, :13].flatten(1)[:, :53]

    torch.manual_seed(0)
    network, game = (Attending(), "hearts") if kind == "Attending" else (vars(test_stored)[kind](), "femkamp")
    tables = fantan.make_self_play(game, tables=8, observation=True)
    tables.reset()
    agent = fantan.agent_from_network(network, tables, temperature=1)
    assert_same_bot(fantan.export_model(agent, tmp_path / "bot.onnx"), agent)


@pytest.mark.parametrize(
    "agent", [lambda: tied(0), lambda: f"{stored('1-mlp')}:temperature=1"], ids=["0", "1"]
)
def test_a_file_that_plays_otherwise_is_not_written(agent, tmp_path, monkeypatch):
    monkeypatch.setattr(check, "positions_for", lambda *arguments: positions("v0"))
    monkeypatch.setattr(networks, "_finite", lambda logits: logits + np.arange(53, dtype=np.float32) / 10_000)
    with pytest.raises(fantan.InputError, match="differ from the agent's"):
        fantan.export_model(agent(), tmp_path / "bot.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("heuristic", "no trained network"),
        ("champion_search", "no trained network"),
        ("cmd:no-such-program", "no trained network"),
        (FIXTURES / "solution-1.safetensors", "no trained network"),
        (stored("2-mixture"), "mixture"),
        (stored("2-module"), "needs its own Python class"),
        ("runs/none", "no policy file"),
        ("champion:goal=glory", "goal"),
    ],
)
def test_what_cannot_be_exported_is_refused_with_the_cause(name, cause, tmp_path):
    status, _, error = run_cli("export-model", name, "--out", tmp_path / "bot.onnx")
    assert (status, list(tmp_path.iterdir())) == (2, [])
    assert cause in error


def test_a_subclass_is_not_exported_as_the_network_within_it(tmp_path):
    class Contrary(PolicyAgent):
        def act(self, view):
            return view.legal_actions[-1]

    with pytest.raises(fantan.InputError, match="own Python class"):
        fantan.export_model(Contrary(loaded("1-mlp").network), tmp_path / "bot.onnx")


def test_a_network_that_reads_the_history_is_refused(tmp_path):
    settings = {"inputs": ["history", "mask"], "size": {}, "history_rows": 4}
    network = GraphNetwork({}, settings | {"steps": [["alias", [{"input": "mask"}], {}, "float32"]]})
    with pytest.raises(fantan.InputError, match="history"):
        fantan.export_model(PolicyAgent(network), tmp_path / "bot.onnx")


def test_only_an_earlier_export_is_replaced(tmp_path, unchecked):
    policy, file = shutil.copy(stored("1-mlp"), tmp_path), tmp_path / "bot.onnx"
    assert "is an input" in run_cli("export-model", f"{policy}:temperature=1", "--out", policy).err
    fantan.export_model(policy, file)
    assert metadata(fantan.export_model(f"{policy}:temperature=1", file))["temperature"] == "1"
    file.write_text("mine")
    assert run_cli("export-model", policy, "--out", file).status == 2
    assert file.read_text() == "mine"


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert "the 'onnx' extra" in run_cli("export-model", "champion", "--out", tmp_path / "bot.onnx").err
