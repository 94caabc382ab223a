"""Experiments from start to finish: judging, stopping, failing, and workers."""

import shutil
import signal
import subprocess
import tomllib
from concurrent.futures import wait
from contextlib import chdir
from statistics import fmean

import pytest

import fantan
from fantan.engine.rng import stream_key
from fantan.training.experiment import api
from fantan.training.experiment.carrying import pack_methods
from fantan.training.experiment.config import read_design
from fantan.training.experiment.results import REPORTS
from tests.arena.common import FANTAN, address_in, class_file, random_policy, refusal, wait_until
from tests.common import run_cli
from tests.platforms import kill
from tests.training.common import same_weights, weights_of
from tests.training.experiment.common import SHARED, TWO_METHODS, experiment_file, place_of, stored

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_pictures")]

# Once its first run has a checkpoint, it does what the file `order` says.
OBEDIENT = """
import os, pathlib, time
HOME = pathlib.Path({home!r})
class Bot:
    def act(self, view):
        if (HOME / "order").exists() and any(HOME.glob("out/runs/*/other-1/checkpoint*")):
            exec((HOME / "order").read_text())
        return view.legal_actions[0]
"""

OWN_CODE = """
import torch
class Net(torch.nn.Linear):
    def __init__(self):
        super().__init__(53, 53)
    def forward(self, mask):
        return super().forward(mask.float())
class Narrow(Net):
    def forward(self, mask):
        return super().forward(mask)[:, :52]
class Branching(Net):
    def forward(self, mask):
        return super().forward(mask) if mask.sum() > 0 else None
class Souring:
    calls = 0
    def __call__(self, batch):
        self.calls += 1
        return batch.log_probs.clamp(-1, 1).mean() * (float("nan") if self.calls > 2 else 0)
"""


def with_obedient_bot(folder, order):
    bot = class_file(folder, OBEDIENT.format(home=str(folder)))
    (folder / "order").write_text(order)
    return experiment_file(folder, f"[methods.ppo]\n[methods.other]\nopponents = [{bot!r}]\n")


def test_each_margin_is_a_match_on_deals_of_its_own(first):
    out, found = first
    assert (found["format"], [each["method"] for each in found["methods"]]) == (1, ["ppo", "slow"])
    deal_seeds = found["games"][0]["deal_seeds"]
    assert len({*deal_seeds, 1, 2, *(stream_key(seed, "evaluation") % 2**63 for seed in (1, 2))}) == 6
    for each in found["methods"]:
        runs = [out / "runs" / "no_queens" / f"{each['method']}-{seed}" for seed in each["seeds"]]
        margins = [
            fantan.match(run, "heuristic", "no_queens", deals=6, seed=seed).margin
            for run, seed in zip(runs, deal_seeds, strict=True)
        ]
        reach = 12.7062 * abs(margins[0] - margins[1]) / 2
        assert (each["seeds"], each["margins"], each["margin"]) == (
            [1, 2],
            margins,
            pytest.approx(fmean(margins)),
        )
        assert each["margin_ci95"] == pytest.approx(
            [fmean(margins) - reach, fmean(margins) + reach], abs=1e-3
        )


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("opponents = ['heuristc']", "'heuristic'"),
        ("network = 'mine.py:Nett'", "'Net'"),
        ("network = 'mine.py:Narrow'", "shape"),
        ("init = 'champion-v1'", "width"),
    ],
)
def test_a_fault_in_the_last_method_is_found_before_any_run(tmp_path, line, cause):
    (tmp_path / "mine.py").write_text(OWN_CODE)
    path = experiment_file(tmp_path, TWO_METHODS + line, steps=10**12)
    message = refusal("experiment", path, "--out", tmp_path / "out")
    assert f"{place_of(path, line)}method 'slow': " in message and cause in message
    assert not (tmp_path / "out").exists()


def test_a_method_may_not_bear_the_name_of_an_algorithm_that_it_does_not_train(tmp_path):
    path = experiment_file(tmp_path, "[methods.MMD]")
    assert 'algorithm = "mmd"' in refusal("experiment", path, "--out", tmp_path / "out")


def test_a_failed_run_loses_no_other_and_its_method_can_be_mended(tmp_path):
    (tmp_path / "mine.py").write_text(OWN_CODE)
    path, out = (
        experiment_file(tmp_path, "[methods.mine]\nloss = 'mine.py:Souring'\n[methods.ppo]"),
        tmp_path / "out",
    )
    result = run_cli("experiment", path, "--out", out)
    assert result.status == 3 and "2 runs failed" in result.err and "nan" in result.err.lower()
    assert "Left out, since a run failed: mine" in result.out
    assert "Traceback" in (out / "runs/no_queens/mine-1.error.txt").read_text()
    before = stored(out)
    assert before.keys() == {"ppo-1", "ppo-2"}

    (tmp_path / "mine.py").write_text(OWN_CODE.replace('float("nan")', "0"))
    assert fantan.experiment(path, out, resume=True).left_out == []
    assert before.items() < stored(out).items() and not any(out.glob("runs/*/*.error.txt"))
    (tmp_path / "mine.py").write_text(OWN_CODE.replace('float("nan")', "1"))
    assert "loss has changed" in refusal("experiment", path, "--out", out, "--resume")


def test_a_report_that_cannot_be_written_gives_status_3_and_leaves_no_old_one(first, tmp_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    out, copy = shutil.copytree(first[0], tmp_path / "out"), tmp_path / "copy.tex"
    command = ("experiment", experiment_file(tmp_path), "--out", out, "--resume", "--latex", copy)
    assert run_cli(*command, "--json", out / "result.json").status == 0
    monkeypatch.setitem(REPORTS, "result.json", full_disk)
    monkeypatch.setattr(api.ExperimentResults, "save_latex", full_disk)
    result = run_cli(*command)
    assert result.status == 3 and "No space left" in result.err and "slow" in result.out
    assert not (out / "result.json").exists() and not copy.exists() and (out / "report.html").exists()


def test_no_old_report_stays_when_every_method_has_a_failed_run(first, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_CODE)
    out = shutil.copytree(first[0], tmp_path / "out")
    path = experiment_file(tmp_path, "[methods.mine]\nloss = 'mine.py:Souring'")
    assert run_cli("experiment", path, "--out", out, "--resume").status == 3
    assert not any((out / name).exists() for name in REPORTS) and len(stored(out)) == 4


def test_packing_a_scripts_object_for_workers_leaves_its_class_as_it_was():
    script = {"__name__": "__main__"}
    exec("WEIGHT = 1\nclass Loss:\n    def __call__(self, batch):\n        return WEIGHT", script)
    design = read_design(SHARED | {"seeds": [1, 2], "loss": script["Loss"]()})
    pack_methods(design.setups, {}, must_travel=True)
    script["WEIGHT"] = 2
    assert script["Loss"]()(None) == 2


# At the update that the file `stop at` names, it signals its own process.
STOPPER = """
import pathlib, signal
def stop(update):
    order = pathlib.Path(__file__).with_name("stop at")
    if order.exists():
        steps, number = map(int, order.read_text().split())
        if update.steps == steps:
            signal.raise_signal(number)
class Bot:
    def act(self, view):
        return view.legal_actions[0]
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_stopped_experiment_in_a_renamed_folder_gives_the_unbroken_ones_figures(tmp_path, number):
    home, moved = tmp_path / "home", tmp_path / "moved"
    home.mkdir()
    (home / "mine.py").write_text(STOPPER)
    random_policy(home / "rival.safetensors")
    rest = "callback = 'mine.py:stop'\nopponents = ['mine.py:Bot', 'rival.safetensors']\nself_play = 0.5"
    path = experiment_file(home, rest, steps=1024)
    with chdir(home):
        whole = fantan.experiment(path, tmp_path / "whole")
        (home / "stop at").write_text(f"768 {number.value}")
        assert run_cli("experiment", path, "--out", home / "out").status == 128 + number
    (home / "stop at").unlink()
    home.rename(moved)
    with chdir(moved):
        parts = fantan.experiment(moved / path.name, moved / "out", resume=True)
    assert [run.resumed for run in parts.runs["no_queens", "default"]] == [True, False]
    assert parts.methods[0].values == whole.methods[0].values
    assert parts.games[0].curves == whole.games[0].curves
    runs = (out / "runs/no_queens/default-1" for out in (moved / "out", tmp_path / "whole"))
    assert same_weights(*map(weights_of, runs))


@pytest.mark.filterwarnings("ignore:a policy file cannot hold", "ignore:.*the same settings")
def test_each_run_gets_its_own_copy_of_an_object_even_if_no_file_can_hold_it(tmp_path):
    space = {}
    exec(OWN_CODE, space)
    methods = {name: {"network": network} for network in [space["Branching"]()] for name in "ab"}
    results = fantan.experiment(SHARED | {"seeds": [1, 2], "methods": methods}, tmp_path / "out")
    assert results.methods[0].values == results.methods[1].values
    with pytest.raises(fantan.InputError, match="needs the class"):
        fantan.load_agent(tmp_path / "out/runs/no_queens/a-1")


def test_after_kill_9_workers_go_on_and_give_what_one_process_gives(first, tmp_path):
    path, out = with_obedient_bot(tmp_path, "(HOME / 'stalled').touch(); time.sleep(300)"), tmp_path / "out"
    with subprocess.Popen([*FANTAN, "experiment", path, "--out", out]) as process:
        try:
            wait_until(lambda: (tmp_path / "stalled").exists() or process.poll() is not None)
        finally:
            kill(process)
    before = stored(out)
    assert before.keys() == {"ppo-1"}
    (tmp_path / "order").unlink()
    config = tomllib.loads(path.read_text())
    config["methods"]["added"] = {"callback": lambda run: None}  # which plain pickle cannot send
    results = fantan.experiment(config, out, resume=True, workers=2)
    assert results.methods[2].values == results.methods[0].values
    assert before.items() < stored(out).items()
    assert [run.resumed for run in results.runs["no_queens", "other"]] == [True, False]
    assert list(results.methods[0].values) == first[1]["methods"][0]["margins"]


STALLING = """
import pathlib, time
def stall(update):
    while update.steps == 512 and pathlib.Path({home!r}, "stall").exists():
        time.sleep(0.1)
"""


def test_a_cluster_needs_none_of_the_callers_files_and_a_stopped_run_goes_on(
    start_dask, tmp_path, monkeypatch
):
    cluster = pytest.importorskip("fantan.arena.execution.cluster")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 120)
    start_dask("scheduler", "--port", 0, "--scheduler-file", tmp_path / "scheduler.json")
    address = address_in(tmp_path / "scheduler.json")
    start_dask("worker", address, "--nthreads", 2, "--no-nanny")
    home = tmp_path / "home"
    bot = class_file(
        home, "from choice import PLACE\nclass Bot:\n    act = lambda _, view: view.legal_actions[PLACE]"
    )
    (home / "choice.py").write_text("PLACE = -1")
    field = random_policy(home / "field.safetensors")
    steady = OWN_CODE.replace('float("nan") if self.calls > 2 else 0', "1")
    (home / "mine.py").write_text(steady + STALLING.format(home=str(tmp_path)))
    method = f"[methods.mine]\nopponents = [{bot!r}]\nnetwork = 'mine.py:Net'\nloss = 'mine.py:Souring'"
    path = experiment_file(home, method + "\ncallback = 'mine.py:stall'", evaluate_against=str(field))
    local = fantan.experiment(path, tmp_path / "local")

    def interrupt_once_fetched(future_set, *arguments):
        if any(tmp_path.glob("remote/runs/*/*/checkpoint*")):
            raise KeyboardInterrupt
        return wait(future_set, *arguments)

    (tmp_path / "stall").touch()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("fantan.training.experiment.remote.FETCH_SECONDS", 0)
        patch.setattr("fantan.training.experiment.schedule.wait", interrupt_once_fetched)
        fantan.experiment(path, tmp_path / "remote", scheduler=address)
    (tmp_path / "stall").unlink()

    def remove_the_files(line):
        shutil.rmtree(home, ignore_errors=True)

    remote = fantan.experiment(path, tmp_path / "remote", True, scheduler=address, log=remove_the_files)
    assert remote.methods[0].values == local.methods[0].values
    assert sorted(run.resumed for run in remote.runs["no_queens", "mine"]) == [False, True]
    run = tmp_path / "remote/runs/no_queens/mine-2"
    assert fantan.load_agent(run) and (run / "progress.csv").exists()
