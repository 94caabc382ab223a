import ast
import re
import runpy
from pathlib import Path

import numpy as np
import pytest
import torch

import fantan
from fantan.training.experiment.config import read_design
from fantan.training.logs import read_log
from tests.training.common import TINY

pytestmark = pytest.mark.slow

FOLDER = Path(__file__).parents[2] / "examples/training"
SHORT = ["kl_term", "shaped_reward", "fine_tune", "history_transformer"]


@pytest.mark.parametrize("name", [*SHORT, "belief", "one_file_ppo"])
def test_an_example_uses_public_names_only_and_is_short(name):
    text = (FOLDER / f"{name}.py").read_text("utf-8")
    assert "from fantan" not in text.replace("From fantan", "")
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Attribute):
            assert not node.attr.startswith("_") or node.attr == "__init__"
            if getattr(node.value, "id", "") == "fantan":
                assert hasattr(fantan, node.attr)
    without_layers = re.sub(r"    def __init__.*?\n\n", "", text, flags=re.DOTALL)
    lines = [line for line in without_layers.splitlines()[1:] if line.strip()]
    assert len(lines) <= (15 if name in SHORT else 150)


@pytest.mark.parametrize("name", SHORT)
def test_a_short_example_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small = {key: value for key, value in TINY.items() if key not in ("game", "width")}
    small |= {"minutes": None, "steps": 512, "evaluations": 1}
    train, match = fantan.train, fantan.match
    monkeypatch.setattr(fantan, "train", lambda config, out: train(config.model_copy(update=small), out))
    monkeypatch.setattr(fantan, "match", lambda *given, **more: match(*given, **more | {"deals": 4}))
    runpy.run_path(str(FOLDER / f"{name}.py"), run_name="__main__")
    (run,) = (tmp_path / "runs").iterdir()
    assert read_log(run)["steps"] == [512]
    assert ("extra_loss" in read_log(run)) == (name == "kl_term")
    if name == "history_transformer":
        check_that_it_reads_the_history(fantan.load_agent(f"{run}:temperature=1"))


def check_that_it_reads_the_history(agent):
    """Also in a game whose rounds are longer than any that it has met."""
    game = fantan.new_game("fan_tan", 8, seed=1, free_passes=10)
    for _ in range(60):
        game.apply(game.legal_actions()[-1])  # a pass, while it may
    while len(game.legal_actions()) < 2:
        game.apply(game.legal_actions()[0])
    view = game.view(game.current_player)
    seen, mask = view.observation()[None], np.isin(np.arange(53), view.legal_actions)[None].astype(np.int8)
    latest = view.ordered_history()[None, len(view.history) - 52 : len(view.history)]
    logits = agent.network.logits(seen, mask, latest)[0]
    assert np.exp(logits) / np.exp(logits).sum() == pytest.approx(agent.policy(view), abs=1e-6)
    assert (agent.network.logits(seen, mask, latest[:, ::-1])[0] != logits).any()
    assert agent.act_batch(seen, mask, view.ordered_history()[None])[0] in view.legal_actions
    with pytest.raises(fantan.InputError, match="pass history too"):
        agent.act_batch(seen, mask)


def test_the_belief_example_has_a_control_and_learns_to_guess(tmp_path):
    manual = (FOLDER.parents[1] / "docs/experiments.md").read_text("utf-8")
    assert (FOLDER / "belief.toml").read_text("utf-8").partition("\n")[2] in manual
    last = {setup.method: setup.config for setup in read_design(FOLDER / "belief.toml").setups}
    assert dict(last["belief"]) | {"loss": None} == dict(last["control"])
    fantan.train(last["belief"].model_copy(update=TINY | {"steps": 4096}), tmp_path)
    assert read_log(tmp_path)["guessed_right"][-1] > 0.2  # untrained, one seat in seven


def test_the_one_file_ppo_learns(tmp_path, monkeypatch):
    example, policy, threads = (
        runpy.run_path(str(FOLDER / "one_file_ppo.py")),
        tmp_path / "p",
        torch.get_num_threads(),
    )
    ticks = iter(range(10**9))  # a clock by which 30 updates take a minute
    monkeypatch.setitem(
        example["main"].__globals__, "time", type("Clock", (), {"process_time": lambda: 2 * next(ticks)})
    )
    example["main"](["--tables", "128", "--batch-size", "512", "--width", "32", "--out", str(policy)])
    torch.set_num_threads(threads)
    assert fantan.match(policy, "random", "no_queens", deals=300, seed=5).margin_ci95[0] > 1.5  # untrained: 0
