"""Sweeps: reading them, choosing on the tuning seeds, and resuming."""

import csv
import json
import shutil
from statistics import fmean

import numpy as np
import pytest

import fantan
from fantan.training.checkpoint import read_checkpoint
from fantan.training.experiment.config import read_design
from fantan.training.experiment.job import Failure, Job, RunResult
from tests.arena.common import refusal
from tests.common import run_cli
from tests.training.experiment.common import SHARED, experiment_file, place_of, stored

pytestmark = pytest.mark.usefixtures("no_pictures")

CODE = """
def pull(batch, weight=0.1, power=2):
    batch.log["weight"] = weight
    assert weight < 100
    return weight * batch.logits.pow(power).mean()
def count(update):
    update.log["counted"] = update.steps
"""
SWEPT = """tuning_seeds = [101, 102]
[methods.ppo]
[methods.mine]
loss = "my.py:pull:power=4"
callback = "my.py:count"
sweep = { learning_rate = [0.02], "loss.weight" = [0.5, 50] }
"""


def swept_file(folder, rest=SWEPT):
    (folder / "my.py").write_text(CODE)
    return experiment_file(folder, rest)


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def swept(tmp_path_factory):
    """The folder of a finished experiment with a sweep, and its JSON."""
    home = tmp_path_factory.mktemp("swept")
    result = run_cli("experiment", swept_file(home), "--out", home / "out")
    assert result.status == 0, result.err
    return home / "out", json.loads((home / "out/result.json").read_text())


@pytest.fixture
def made_up(monkeypatch):
    """Runs that take no time. A test gives the figure of each, or None for a failure."""

    def use(figure):
        def run(job, watch=None):
            made.append((job.packed.settings["blocks"], job.seed))
            job.folder.mkdir(parents=True, exist_ok=True)
            if (value := figure(job.packed.settings["blocks"], job)) is None:
                return Failure("it diverged")
            measures = {"margin": value, "nash_conv": value}
            log = [{"steps": 512, "minutes": 1, "cpu_minutes": 1, **measures}]
            return RunResult(measures=measures, resumed=False, log=log)

        made = []
        monkeypatch.setattr(Job, "run", run)
        monkeypatch.setattr(Job, "trial", lambda job: None)
        monkeypatch.setattr("fantan.training.experiment.summaries.solved_nash_conv", lambda game: 0.0)
        return made

    return use


def over_blocks(*blocks, **changes):
    return SHARED | {"seeds": [1, 2], "tuning_seeds": [101], "sweep": {"blocks": blocks}} | changes


@pytest.mark.parametrize(
    ("key", "own", "other"),
    [
        ("loss.weight", {"loss": "my.py:pull:weight=3"}, {"loss": "my.py:pull:power=3"}),
        ("rules.free_passes", {"rules": {"free_passes": 3}}, {"rules": {}}),
    ],
)
def test_a_shared_sweep_leaves_a_methods_own_rule_or_setting(key, own, other):
    methods = {"own": own, "other": other}
    design = read_design({"seeds": [1, 2], "tuning_seeds": [3], "sweep": {key: [1, 2]}, "methods": methods})
    assert [(it.method, it.swept) for it in design.setups] == [
        ("own", {}),
        ("other", {key: 1}),
        ("other", {key: 2}),
    ]


@pytest.mark.filterwarnings("ignore:.*loss.weight is not used")
def test_a_shared_sweep_is_for_each_method_that_does_not_set_its_key(tmp_path):
    rest = """tuning_seeds = [9]
sweep = { Learning-Rate = ["0,5", 2e-2] }
[methods.fixed]
learning_rate = 0.1
[methods.more]
loss = "my.py:pull:Weight=3,power=4"
sweep = { learning_rate = [0.25], loss.weight = [1, 0.5], "rules.free_passes" = [2] }
[methods.plain]
"""
    fixed, one, half, *plain = read_design(experiment_file(tmp_path, rest, game="sjuan")).setups
    assert not fixed.swept and [it.config.learning_rate for it in plain] == [0.5, 0.02]
    assert (one.config.loss, half.config.loss) == tuple(f"my.py:pull:power=4,weight={it}" for it in (1, 0.5))
    assert half.config.rules == {"free_passes": 2} and half.game is fixed.game
    assert (
        half.name == "more: learning_rate=0.25, loss.weight=0.5, rules.free_passes=2"
    )  # stored runs go by it


@pytest.mark.parametrize(
    ("sweep", "cause"),
    [
        ("[0.1]", "must list values"),
        ("{ learning_rat = [0.1] }", "did you mean 'learning_rate'"),
        ("{ learning_rate = 0.1 }", "learning_rate needs a list"),
        ("{ learning_rate = [] }", "learning_rate needs a list"),
        ("{ learning_rate = [0.1, 7] }", "learning_rate=7: learning_rate"),
        ("{ learning_rate = [0.1, 1e-1] }", "learning_rate = 0.1 twice"),
        ("{ algorithm = ['mmd', 'pop'] }", "unknown algorithm 'pop'"),
        ("{ seed = [1, 2] }", "all methods share seeds"),
        ("{ evaluate_against = ['random'] }", "all methods share evaluate_against"),
        ("{ 'width.x' = [1] }", "unknown key 'width.x'"),
        ("{ 'network.size' = [1] }", "network.size is a setting of your own network"),
        ("{ 'loss.weight' = [1, [2]] }", "loss.weight takes numbers"),
        ("{ 'loss.weight' = [1, nan] }", "loss.weight takes numbers"),
        ("{ 'loss.wieght' = [1] }", "did you mean 'weight'"),
        ("{ 'loss.weight' = [1, 'much'] }", "weight of the loss pull must be a number"),
        pytest.param(
            "{ 'loss.weight' = [1, 200] }", "loss.weight=200: the loss failed", marks=pytest.mark.slow
        ),
    ],
)
def test_a_fault_in_any_combination_is_named_before_any_run(tmp_path, sweep, cause):
    path = swept_file(tmp_path, f"tuning_seeds = [9]\n[methods.a]\nloss = 'my.py:pull'\nsweep = {sweep}")
    message = refusal("experiment", path, "--out", tmp_path / "out")
    assert f"{place_of(path, 'sweep =')}method 'a'" in message and cause in message
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"tuning_seeds": []}, "add tuning_seeds"),
        ({"tuning_seeds": [3, 2]}, "seed 2 is in both"),
        ({"tuning_seeds": [3, 3]}, "seed 3 is given twice"),
        ({"sweep": dict.fromkeys(("steps", "tables", "width"), np.arange(1, 1001))}, "may have 10,000 runs"),
        ({"sweep": {"steps": range(1, 10**12)}}, "1 to 1,000 values"),
        ({"methods": {"a": {}, "a: blocks=1": {}}}, "rename"),
    ],
)
def test_wrong_seeds_sizes_and_names_are_refused(changes, cause):
    with pytest.raises(fantan.InputError, match=cause):
        read_design(over_blocks(1, 2, **changes))


@pytest.mark.parametrize(("measure", "best"), [("margin", 2), ("nash_conv", 3)])
def test_the_tuning_seeds_alone_choose_and_give_no_figure(tmp_path, made_up, measure, best):
    made = made_up(lambda blocks, job: {1: 5, 2: 9, 3: 4}[blocks] if job.seed > 100 else job.seed - blocks)
    (found,) = fantan.experiment(over_blocks(1, 2, 3, measure=measure), tmp_path).to_dict()["methods"]
    assert made == [(1, 101), (2, 101), (3, 101), (best, 1), (best, 2)]
    assert found["chosen"] == {"blocks": best} and found[f"{measure}s"] == [1 - best, 2 - best]
    assert found["tried"] == [
        {"settings": {"blocks": at}, measure: it} for at, it in ((1, 5), (2, 9), (3, 4))
    ]


def test_over_several_games_the_choice_counts_in_their_units(tmp_path, made_up):
    points = {"no_queens": {1: 2, 2: 0}, "femkamp": {1: 0, 2: 3}}  # which swings several times as far
    made_up(lambda blocks, job: points[job.game.name][blocks])
    config = {key: it for key, it in over_blocks(2, 1, games=list(points)).items() if key != "game"}
    (method,) = fantan.experiment(config, tmp_path).methods
    assert method.chosen == {"blocks": 1} and [it.value for it in method.tried] == [1.5, 1]


def test_a_wider_sweep_reuses_every_run_and_gives_what_a_fresh_one_would(tmp_path, made_up):
    def resumed(*blocks):
        made.clear()
        (method,) = fantan.experiment(over_blocks(*blocks), tmp_path, resume=True).methods
        return method.values, made

    made = made_up(lambda blocks, job: blocks + job.seed)
    assert resumed(2, 3)[0] == (4, 5)
    before = stored(tmp_path)
    assert resumed(1, 2, 3) == ((4, 5), [(1, 101)])
    assert resumed(2, 3, 4) == ((5, 6), [(4, 101), (4, 1), (4, 2)])
    folder = rows_of(tmp_path / "runs.csv")[0]["folder"]
    assert json.loads((tmp_path / f"{folder}.json").read_text())["measures"]["margin"] == 5
    assert resumed(3, 4) == ((5, 6), []) and resumed(3, 2) == ((4, 5), [])
    assert before.items() < stored(tmp_path).items()
    with pytest.raises(fantan.InputError, match="width was 16"):
        fantan.experiment(over_blocks(2, 3, width=32), tmp_path, resume=True)


@pytest.mark.filterwarnings("ignore:a run failed")
@pytest.mark.parametrize("failing", [{2}, {1, 2}])
def test_a_combination_with_a_failed_run_is_not_chosen_until_it_has_run(tmp_path, made_up, failing):
    made_up(lambda blocks, job: None if blocks in failing and job.seed == 102 else blocks)
    config = over_blocks(1, 2, tuning_seeds=[101, 102], methods={"swept": {}, "fixed": {"blocks": 5}})
    with pytest.raises(fantan.InputError, match="it diverged") as failure:
        fantan.experiment(config, tmp_path)
    results = failure.value.results
    if 1 in failing:
        assert results.left_out == ["swept"]
    else:
        assert [it.value for it in results.methods[0].tried] == [1, None] and "failed" in str(results)
    made_up(lambda blocks, job: blocks)
    assert fantan.experiment(config, tmp_path, resume=True).methods[0].values == (2, 2)


@pytest.mark.slow
def test_the_chosen_settings_are_trained_and_what_is_logged_is_reported(swept):
    out, found = swept
    plain, mine = found["methods"]
    assert "chosen" not in plain and plain["logged"] == {}
    assert mine["chosen"] == max(mine["tried"], key=lambda it: it["margin"])["settings"]
    weight = mine["chosen"]["loss.weight"]
    assert read_checkpoint(out / "runs/no_queens/mine-2").config.loss.endswith(f"power=4,weight={weight}")
    assert mine["logged"].keys() == {"weight", "counted", "extra_loss"}
    assert mine["logged"]["weight"]["mean"] == weight
    assert found["games"][0]["logged_curves"]["counted"][0]["mean"] == [256, 512]
    tuning = rows_of(out / "tuning.csv")
    assert [(row["seed"], row["weight"]) for row in tuning] == [
        (seed, it) for it in ("0.5", "50.0") for seed in ("101", "102")
    ]
    assert fmean(float(row["margin"]) for row in tuning[:2]) == pytest.approx(mine["tried"][0]["margin"])
    assert all((out / row["folder"] / "policy.safetensors").exists() for row in tuning)


@pytest.mark.slow
def test_workers_finish_a_stopped_sweep_of_objects_as_one_process_does(swept, tmp_path):
    def stop(line):
        if line.startswith("3 of"):
            raise KeyboardInterrupt

    code = {"__name__": "__main__"}
    exec(CODE, code)
    method = {"loss": code["pull"], "sweep": {"loss.weight": np.array([0.5, 50]), "loss.power": [4]}}
    config = SHARED | {"seeds": [1, 2], "tuning_seeds": [101, 102], "methods": {"mine": method}}
    with pytest.raises(KeyboardInterrupt):
        fantan.experiment(config, tmp_path, log=stop)
    before = stored(tmp_path)
    (found,), whole = fantan.experiment(config, tmp_path, True, workers=2).methods, swept[1]["methods"][1]
    assert [it.value for it in found.tried] == [it["margin"] for it in whole["tried"]]
    assert list(found.values) == whole["margins"]
    assert len(before) == 3 and before.items() < stored(tmp_path).items()


@pytest.mark.slow
def test_an_edit_to_swept_code_is_refused(swept, tmp_path):
    path, out = swept_file(tmp_path), shutil.copytree(swept[0], tmp_path / "out")
    assert fantan.experiment(path, out, resume=True).to_dict() == swept[1]
    (tmp_path / "my.py").write_text(CODE + "# edited")
    assert "has changed" in refusal("experiment", path, "--out", out, "--resume")
