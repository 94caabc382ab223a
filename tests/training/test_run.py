import errno
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest

import fantan
from fantan.agents.neural.policy import load_network
from fantan.support.errors import InputError
from fantan.training.checkpoint import CHECKPOINT_FILE, read_checkpoint, write_checkpoint
from fantan.training.logs import read_log
from fantan.training.run import train
from tests.common import FIXTURES
from tests.platforms import kill
from tests.training.common import interrupt_at, same_weights, tiny, tiny_file


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


@pytest.mark.slow
def test_a_short_run_of_self_play_really_learns(tmp_path):
    """In a contract. The one-file PPO's test learns a round of the observation v0."""
    no_kings, size = {"card_points": {"K": 4}}, {"tables": 128, "n_steps": 32, "batch_size": 512, "width": 32}
    config = tiny(game="tricks", rules=no_kings, steps=120_000, evaluations=1, **size)
    policy = train(config, tmp_path / "run")
    result = fantan.match(policy, "random", "tricks", deals=500, seed=5, **no_kings)
    assert result.margin_ci95[0] > 1.5, result  # untrained: 0


def test_a_config_may_be_a_dict(tmp_path):
    train(tiny().model_dump(exclude_unset=True), tmp_path / "run")
    assert read_checkpoint(tmp_path / "run").config.steps == tiny().steps
    with pytest.raises(InputError, match="stepz"):
        train({"stepz": 5}, tmp_path / "other")
    with pytest.raises(InputError, match="not a list"):
        train(["fan_tan"], tmp_path / "other")


def test_the_policy_kept_is_the_one_that_did_best(tmp_path):
    policy = train(tiny(steps=2048, evaluations=8), tmp_path)
    log = read_log(tmp_path)
    assert len(set(log["margin"])) > 1
    kept = log["steps"].index(load_network(policy)[1]["steps"])
    assert log["margin"][kept] == max(log["margin"])
    assert load_network(tmp_path / "last.safetensors")[1]["steps"] == 2048
    assert any((tmp_path / "tensorboard").iterdir())


def test_ctrl_c_saves_and_the_schedule_goes_on_from_there(tmp_path):
    config = tiny(steps=2048, past_play=0.5, pool_size=2)
    with pytest.raises(KeyboardInterrupt):
        train(config, tmp_path, watch=interrupt_at(768))
    stopped = read_checkpoint(tmp_path)
    assert (stopped.status.steps, stopped.status.snapshots) == (768, 3)
    assert any(name.startswith("optimizer.") for name in stopped.arrays)

    shares = []
    train(config, tmp_path, True, lambda share, status: shares.append(share))
    assert shares == [0.5, 0.625, 0.75, 0.875, 1]
    assert read_log(tmp_path)["steps"] == [1024, 2048]


@pytest.mark.slow
def test_a_killed_run_goes_on_from_its_checkpoint(tmp_path):
    folder, endless = tmp_path / "run", {"steps": 10**9, "checkpoint_seconds": 0}
    command = [sys.executable, "-m", "fantan", "train", tiny_file(tmp_path, **endless), "--out", folder]
    with subprocess.Popen(command, stderr=subprocess.DEVNULL) as process:
        try:
            deadline = time.monotonic() + 300
            while not (folder / CHECKPOINT_FILE).exists() or read_checkpoint(folder).status.steps < 1000:
                assert process.poll() is None and time.monotonic() < deadline
                time.sleep(0.05)
        finally:
            kill(process)
    stored = read_checkpoint(folder)
    assert fantan.load_agent(folder).network.kind == "suits-v1"

    (folder / ".checkpoint.safetensors.01234567.partial").write_bytes(b"cut off in mid-write")
    with pytest.raises(KeyboardInterrupt):
        train(stored.config, folder, True, interrupt_at(stored.status.steps + 1024))
    assert not list(folder.glob(".*.partial"))


def test_a_checkpoint_without_its_games_in_progress_goes_on_with_new_deals(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-2-mmd.safetensors", tmp_path / CHECKPOINT_FILE)
    stored = read_checkpoint(tmp_path)
    train(stored.config, tmp_path, resume=True)  # nothing is left to do, so it deals and saves
    assert (read_checkpoint(tmp_path).arrays["games_dealt"] > stored.arrays["games_dealt"]).all()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_before_the_first_evaluation_leaves_the_latest_policy(tmp_path, number):
    with pytest.raises(KeyboardInterrupt):
        train(tiny(steps=10**6), tmp_path, watch=interrupt_at(768, number))
    stored = read_checkpoint(tmp_path)
    assert (stored.status.steps, stored.status.log) == (768, [])
    for file in ("policy.safetensors", "last.safetensors"):
        network, about = load_network(tmp_path / file)
        assert about["steps"] == 768
        assert (network.weights["cards.weight"] == stored.arrays["weights.actor.cards.weight"]).all()


def test_a_full_disk_leaves_the_last_checkpoint_whole(tmp_path, monkeypatch):
    train(tiny(), tmp_path)
    before = contents(tmp_path)

    def no_space(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises((OSError, InputError), match="No space"):
        train(tiny(steps=4096), tmp_path, resume=True)
    assert contents(tmp_path) == before


def test_a_folder_in_use_is_refused(tmp_path):
    def try_another(share, status):
        with pytest.raises(InputError, match="another run is using"):
            train(tiny(), tmp_path / "run", resume=True)

    train(tiny_file(tmp_path), tmp_path / "run", watch=try_another)
    assert read_checkpoint(tmp_path / "run").status.steps == 1024


@pytest.mark.slow
def test_the_pool_goes_on_changing_in_a_run_that_is_made_longer(tmp_path):
    train(tiny(steps=20 * 256, past_play=0.5), tmp_path)
    assert read_checkpoint(tmp_path).status.snapshots == 20
    train(tiny(steps=25 * 256, past_play=0.5), tmp_path, resume=True)
    assert read_checkpoint(tmp_path).status.snapshots == 24


def test_no_move_is_made_at_random_for_the_field_of_the_evaluations(tmp_path):
    class OnceFaulty:
        def act(self, view):
            return next(faults, view.legal_actions[0])

    faults = iter(["no move"])
    with pytest.raises((InputError, fantan.BotFault), match="no move"):
        train(tiny(evaluate_against=OnceFaulty, steps=256), tmp_path)
    assert not (tmp_path / "progress.csv").exists()


def test_an_opponent_that_raises_is_named(tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def act(self, view):\n        return 1 / 0\n")
    with pytest.raises(InputError, match=r"Bot\.act raised ZeroDivisionError"):
        train(tiny(opponents=[f"{tmp_path}/bot.py:Bot"]), tmp_path / "run")


def test_refusals_harm_nothing(tmp_path):
    train(tiny(), tmp_path)
    before = contents(tmp_path)
    with pytest.raises(InputError, match="already holds"):
        train(tiny(), tmp_path)
    with pytest.raises(InputError, match="width was 16"):
        train(tiny(width=32), tmp_path, resume=True)
    with pytest.raises(InputError, match="has steps = 1024"):
        train(tiny(steps=512), tmp_path, resume=True)
    with pytest.raises(InputError, match="no folder"):
        train(tiny(), tmp_path / "elsewhere", resume=True)
    with pytest.raises(InputError, match="'heuristic'"):
        train(tiny(opponents=["heuristik"]), tmp_path / "elsewhere")
    with pytest.raises(InputError, match="device 'abacus'"):
        train(tiny(device="abacus"), tmp_path / "elsewhere")
    assert contents(tmp_path) == before
    assert not (tmp_path / "elsewhere").exists()


@pytest.mark.parametrize("damage", ["cut off", "no optimiser", "not finite", "an illegal move"])
def test_a_damaged_checkpoint_is_refused_and_left_alone(tmp_path, damage):
    train(tiny(), tmp_path)
    path, stored = tmp_path / CHECKPOINT_FILE, read_checkpoint(tmp_path)
    if damage == "cut off":
        path.write_bytes(path.read_bytes()[:-100])
    else:
        arrays = {name: array for name, array in stored.arrays.items() if not name.startswith("optimizer")}
        if damage == "not finite":
            arrays = stored.arrays | {"weights.actor.passing.bias": np.array([np.nan], np.float32)}
        if damage == "an illegal move":
            arrays = stored.arrays | {"worker_0_of_1.tables.moves": np.full((16, 52), 52, np.int8)}
        write_checkpoint(tmp_path, stored._replace(arrays=arrays))
    before = contents(tmp_path)
    with pytest.raises(InputError, match="is damaged"):
        train(tiny(), tmp_path, resume=True)
    assert contents(tmp_path) == before


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-1.safetensors", tmp_path / CHECKPOINT_FILE)
    stored = read_checkpoint(tmp_path)
    assert (stored.status.steps, stored.config.game, stored.config.pool_size) == (1024, "no_queens", 1)
    train(stored.config.model_copy(update={"steps": 2048}), tmp_path, resume=True)
    assert read_log(tmp_path)["steps"] == [512, 1024, 2048]


@pytest.mark.slow
def test_a_checkpoint_of_format_2_resumes_without_the_file_that_it_started_from(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-2.safetensors", tmp_path / CHECKPOINT_FILE)
    stored = read_checkpoint(tmp_path)
    assert (stored.status.steps, stored.config.algorithm, stored.config.init) == (512, "psro", "first")
    train(stored.config.model_copy(update={"steps": 1024}), tmp_path, resume=True)
    assert read_log(tmp_path)["steps"] == [256, 512, 1024]


def test_a_checkpoint_of_format_3_resumes_with_its_games_in_progress(tmp_path):
    shutil.copy(FIXTURES / "checkpoint-3.safetensors", tmp_path / CHECKPOINT_FILE)
    stored = read_checkpoint(tmp_path)
    with pytest.raises(ZeroDivisionError):  # after it has saved what it rebuilt
        train(stored.config, tmp_path, True, lambda *_: 1 / 0)
    assert same_weights(read_checkpoint(tmp_path).arrays, stored.arrays)
    train(stored.config, tmp_path, resume=True)
    assert read_log(tmp_path)["steps"] == [256, 512]


@pytest.mark.parametrize(("algorithm", "own_part"), [("mmd", "magnet."), ("nfsp", "response.")])
def test_a_stored_checkpoint_with_an_algorithms_own_arrays_resumes(tmp_path, algorithm, own_part):
    """That of `mmd` also has a pool, and a critic with blocks."""
    shutil.copy(FIXTURES / f"checkpoint-2-{algorithm}.safetensors", tmp_path / CHECKPOINT_FILE)
    stored = read_checkpoint(tmp_path)
    assert any(name.startswith(own_part) for name in stored.arrays)
    train(stored.config.model_copy(update={"steps": 512}), tmp_path, resume=True)
    assert read_log(tmp_path)["steps"] == [256, 512]
    assert read_checkpoint(tmp_path).arrays.keys() >= stored.arrays.keys()


@pytest.mark.parametrize("size", [3, 50])
@pytest.mark.slow
def test_the_pool_holds_only_trained_policies(tmp_path, size):
    train(tiny(past_play=0.5, pool_size=size, tables=64, steps=2048), tmp_path)
    arrays = read_checkpoint(tmp_path).arrays
    assert all(arrays[f"pool.{place}.table_in.weight"].any() for place in range(size))  # it starts as 0


def test_what_a_kill_or_a_file_manager_left_does_not_make_a_folder_used(tmp_path):
    for name in (".DS_Store", ".checkpoint.safetensors.01234567.partial"):
        (tmp_path / name).touch()
    train(tiny(), tmp_path)
    assert not list(tmp_path.glob("*.partial"))


def test_a_log_that_cannot_be_replaced_does_not_end_the_run(tmp_path, monkeypatch):
    replace = os.replace

    def open_in_excel(source, target):
        if str(target).endswith(".csv"):
            raise PermissionError(errno.EACCES, "Permission denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", open_in_excel)
    with pytest.warns(RuntimeWarning, match="progress.csv"):
        train(tiny(), tmp_path)
    assert len(read_checkpoint(tmp_path).status.log) == 2


def test_a_bot_that_changes_the_working_folder_moves_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    away = tmp_path / "away"
    away.mkdir()
    code = f"import os\ndef act(view):\n    os.chdir({str(away)!r})\n    return view.legal_actions[0]\n"
    (tmp_path / "bot.py").write_text(code)
    assert train(tiny(opponents=["bot.py:act"], steps=512), "run").is_file()
    assert read_log(tmp_path / "run")["steps"] == [256, 512]
    assert not any(away.iterdir())


def test_snapshots_are_kept_and_play(tmp_path):
    train(tiny(keep_snapshots=True), tmp_path)
    first, last = (tmp_path / f"snapshots/{steps}.safetensors" for steps in (512, 1024))
    assert last.read_bytes() == (tmp_path / "last.safetensors").read_bytes() != first.read_bytes()
    assert fantan.match(first, last, "no_queens", deals=2).faults == 0


def test_a_torch_that_cannot_tell_its_processors_capabilities_trains(tmp_path, monkeypatch):
    monkeypatch.delattr("torch.cpu.get_capabilities", raising=False)
    assert train(tiny(steps=256), tmp_path).is_file()
