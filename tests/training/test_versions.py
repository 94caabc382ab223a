"""A stored run or experiment keeps the version that a plain name had when it began."""

import json
import shutil

import pytest

import fantan
from fantan.agents.loading import NEWEST, full_name
from fantan.support.errors import InputError
from fantan.training import run
from fantan.training.checkpoint import CHECKPOINT_FILE, read_checkpoint
from tests.common import FIXTURES, run_cli
from tests.training.common import same_weights, tiny, tiny_file, weights_of
from tests.training.experiment.common import SHARED
from tests.versions import NEXT, going_on_as, move_champion, notice

pytestmark = pytest.mark.slow

TODAY = NEWEST["champion"]
WARM = "champion:temperature=1"


@pytest.fixture
def released(tmp_path, monkeypatch):
    """The first release stopped this run against `champion`, and noted no fingerprints."""
    move_champion(monkeypatch)
    (tmp_path / "run").mkdir()
    shutil.copy(FIXTURES / "checkpoint-1-champion.safetensors", tmp_path / "run" / CHECKPOINT_FILE)
    assert not read_checkpoint(tmp_path / "run").parts
    return tmp_path / "run"


@pytest.fixture
def handed_out(monkeypatch):
    """The config of each job, which is all that a worker knows of the agents."""
    configs, set_up = [], run.set_up
    monkeypatch.setattr(run, "set_up", lambda job, team: configs.append(job.config) or set_up(job, team))
    return configs


@pytest.mark.parametrize("source", ["checkpoint", "flag", "file"])
def test_a_released_run_goes_on_with_the_first_version(released, tmp_path, handed_out, source):
    again = {
        "checkpoint": [],
        "flag": ["--opponent", "champion"],
        "file": [tiny_file(tmp_path, width=8, opponents=["champion"])],
    }
    result = run_cli("train", *again[source], "--out", released, "--resume")
    assert (result.status, result.err.count(f"fantan: {notice('champion-v1')}\n")) == (0, 1), result.err
    assert [(it.opponents, it.yardstick) for it in handed_out] == [(["champion-v1"], "champion-v1")]
    stored = read_checkpoint(released)
    assert (stored.status.steps, stored.config.opponents) == (1024, ["champion"])
    assert {part["fingerprint"] for part in stored.parts.values()} == {"champion-v1:temperature=0.0"}


def test_a_version_that_is_spelt_out_is_a_changed_opponent(released):
    result = run_cli("train", "--opponent", NEXT, "--out", released, "--resume")
    assert result.status == 2
    assert f"was 'champion-v1' and is now '{NEXT}'" in result.err


def test_the_move_changes_nothing_in_a_run(tmp_path, monkeypatch):
    settings = {"opponents": ["random", WARM], "evaluate_against": "champion"}
    fantan.train(tiny(steps=512, **settings), tmp_path / "before")
    shutil.copytree(tmp_path / "before", tmp_path / "after")
    fantan.train(tiny(**settings), tmp_path / "before", resume=True)
    move_champion(monkeypatch)
    with going_on_as(TODAY):
        fantan.train(tiny(**settings), tmp_path / "after", resume=True)
    assert same_weights(weights_of(tmp_path / "before"), weights_of(tmp_path / "after"))
    before, after = (read_checkpoint(tmp_path / name).status.log[-1] for name in ("before", "after"))
    assert before["margin"] == after["margin"]


def test_a_run_that_began_after_the_move_keeps_the_new_version(tmp_path, monkeypatch, handed_out):
    move_champion(monkeypatch)
    fantan.train(tiny(steps=256, opponents=["champion"]), tmp_path)
    fantan.train(tiny(steps=512, opponents=["champion"]), tmp_path, resume=True)
    assert [config.opponents for config in handed_out] == [[NEXT], [NEXT]]


def test_a_run_knows_which_version_it_started_from(tmp_path, monkeypatch):
    fantan.train(tiny(steps=256, width=None, init="champion"), tmp_path)
    assert read_checkpoint(tmp_path).parts["init"]["fingerprint"] == full_name(TODAY)
    move_champion(monkeypatch)
    with pytest.raises(InputError, match=f"init was '{TODAY}'"):
        fantan.train(tiny(steps=256, width=None, init=NEXT), tmp_path, resume=True)
    with going_on_as(TODAY):
        fantan.train(tiny(steps=256, width=None, init="champion"), tmp_path, resume=True)


@pytest.mark.parametrize("setting", ["opponents", "evaluate_against", "init"])
def test_an_experiment_gives_its_version_to_runs_not_yet_begun(tmp_path, monkeypatch, handed_out, setting):
    def stop(line):
        if line.startswith("1 of"):
            raise KeyboardInterrupt

    def naming(name):
        return {setting: [name] if setting == "opponents" else name}

    design = {key: value for key, value in SHARED.items() if key != "width"}
    design |= {"steps": 256, "evaluations": 1, "seeds": [1, 2], "methods": {"first": naming("champion")}}
    design |= naming("champion") if setting == "evaluate_against" else {}
    with pytest.raises(KeyboardInterrupt):
        fantan.experiment(design, tmp_path, log=stop)
    move_champion(monkeypatch)
    handed_out.clear()
    monkeypatch.setattr("fantan.training.experiment.api.save_reports", lambda *_: None)  # which is slow
    design["methods"] |= {"added": naming("champion") | {"n_epochs": 2}}
    with going_on_as(TODAY):
        results = fantan.experiment(design, tmp_path, resume=True)
    assert len(list(tmp_path.glob("runs/*/*.json"))) == 4
    assert [getattr(it, setting) for it in handed_out] == [naming(TODAY)[setting]] * 5  # two are trials
    plan = json.loads((tmp_path / "experiment-plan.json").read_text())
    label = setting.replace("opponents", "opponent 1")
    assert plan["games"]["no_queens"]["added"]["parts"][label]["fingerprint"] == full_name(TODAY)
    assert setting != "evaluate_against" or results.to_dict()["field"] == TODAY

    design["methods"] = {"first": naming(NEXT)}
    design |= naming(NEXT) if setting == "evaluate_against" else {}
    with pytest.raises(InputError, match=r"has changed|another field"):
        fantan.experiment(design, tmp_path, resume=True)
