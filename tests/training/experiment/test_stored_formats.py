"""Experiments that earlier releases stored, and damaged ones."""

import json
import shutil

import pytest

import fantan
from fantan.training.checkpoint import read_checkpoint
from fantan.training.experiment import api
from tests.arena.common import refusal
from tests.common import FIXTURES
from tests.damage import each_part_replaced
from tests.training.experiment.common import experiment_file

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_pictures")]


@pytest.mark.parametrize(
    ("name", "margins"),
    [
        ("experiment_v1", [[-3.111, -6.444], [-2.667, -7.111]]),
        ("experiment_v2", [[-4.444, -7.111], [-4.222, -7.111]]),
    ],
)
def test_a_stored_experiment_opens_without_its_runs_folders(tmp_path, name, margins):
    home = shutil.copytree(FIXTURES / name, tmp_path / "home")
    results = fantan.experiment(home / "idea.toml", home / "out", resume=True)
    assert [each.values for each in results.methods] == [pytest.approx(each, abs=1e-3) for each in margins]
    assert not any(home.glob("out/runs/*/*/"))


def test_a_plan_of_format_1_takes_its_machine_settings_from_a_checkpoint(first, tmp_path):
    home = shutil.copytree(FIXTURES / "experiment_v1", tmp_path / "home")
    shutil.copytree(first[0] / "runs/no_queens/ppo-1", home / "out/runs/no_queens/ppo-1")
    changed = experiment_file(tmp_path, threads=2)
    assert "threads was 1" in refusal("experiment", changed, "--out", home / "out", "--resume")
    more = experiment_file(tmp_path, "[methods.ppo]", seeds=[1, 2, 3])
    assert len(fantan.experiment(more, home / "out", resume=True).methods[0].values) == 3
    assert fantan.experiment(home / "idea.toml", home / "out", resume=True).left_out == []


@pytest.mark.parametrize(
    ("fixture", "name", "stride"),
    [
        ("experiment_v1", "experiment-plan.json", 23),
        ("experiment_v2", "experiment-plan.json", 37),
        ("experiment_v2", "runs/no_queens/ppo-1.json", 5),
    ],
)
def test_a_damaged_file_is_read_or_refused(tmp_path, monkeypatch, fixture, name, stride):
    home = shutil.copytree(FIXTURES / fixture, tmp_path / "home")

    def save_reports(results, *_):
        json.dumps(results.to_dict(), allow_nan=False)

    monkeypatch.setattr(api, "save_reports", save_reports)
    monkeypatch.setattr("fantan.training.experiment.summaries.unit_of", lambda game: 1)
    path, refused = home / "out" / name, 0
    whole = json.loads(path.read_text())
    for damaged in list(each_part_replaced(whole))[::stride][:80]:
        path.write_text(json.dumps(damaged))
        try:
            fantan.experiment(home / "idea.toml", home / "out", resume=True)
        except fantan.InputError:
            refused += 1
    assert refused > 20
    path.write_text(json.dumps(whole | {"format": 99}))
    assert "upgrade fantan" in refusal("experiment", home / "idea.toml", "--out", home / "out", "--resume")


def test_a_method_keeps_the_defaults_that_it_began_with(tmp_path):
    home = shutil.copytree(FIXTURES / "experiment_v2", tmp_path / "home")
    plan = json.loads((path := home / "out/experiment-plan.json").read_text())
    plan["games"]["no_queens"]["slow"]["settings"]["algorithm"] = "nfsp"  # whose exploration has changed
    path.write_text(json.dumps(plan))
    rest = "[methods.slow]\nlearning_rate = 0.001\nalgorithm = 'nfsp'"
    fantan.experiment(experiment_file(tmp_path, rest, seeds=[1, 3]), home / "out", resume=True)
    added = read_checkpoint(home / "out/runs/no_queens/slow-3").config
    assert (added.epsilon, added.final_epsilon) == (0.05, None)
