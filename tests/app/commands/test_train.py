import os
import shutil

import pytest
from PIL import Image

from fantan.configs.reading import load_rules
from fantan.training.checkpoint import read_checkpoint, write_checkpoint
from fantan.training.logs import read_log
from tests.common import FIXTURES, run_cli
from tests.training.common import tiny_file


@pytest.mark.slow
def test_train_then_enter_the_run_in_a_tournament_and_plot_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    flags = ("--game", "sjuan", "--players", 3, "--rule", "scoring=pot")
    for number in (1, 2):
        result = run_cli("train", tiny_file(tmp_path), *flags, "--seed", number)
        assert (result.status, result.out) == (
            0,
            f"runs/sjuan-{number}/policy.safetensors\n".replace("/", os.sep),
        )
        assert "100%" in result.err
    config = read_checkpoint(tmp_path / "runs/sjuan-2").config
    assert (config.players, config.rules["scoring"], config.seed, config.width) == (3, "pot", 2, 16)
    assert "sjuan-1" in run_cli("tournament", "runs/sjuan-1", "random", *flags, "--deals", 10).out
    assert run_cli("plot", "runs/sjuan-1", "runs/sjuan-2", "--by", "minutes").status == 0
    assert len(Image.open("curves.png").getcolors(100_000)) > 100


def test_a_run_for_the_win_shows_its_win_rate_beside_the_even_share(tmp_path):
    flags = ("--game", "sevens", "--players", 6, "--reward", "win", "--out", tmp_path / "run")
    *progress, end = run_cli("train", tiny_file(tmp_path), *flags).err.splitlines()
    assert read_checkpoint(tmp_path / "run").config.reward == "win"
    win_rates = read_log(tmp_path / "run")["win_rate"]
    assert f"{win_rates[-1]:.1%}" in progress[-1] and f"{max(win_rates):.1%}" in end
    assert "16.7%" in progress[-1] and "16.7%" in end


@pytest.mark.parametrize("steps", [200, 256])
def test_a_run_that_passes_its_budget_says_why(tmp_path, steps):
    said = run_cli("train", tiny_file(tmp_path, steps=steps), "--out", tmp_path / "run").err
    assert ("whole update" in said) == (steps < 256)


@pytest.mark.parametrize("game", ["ristiseiska", "hearts", "tiny_fan_tan", "ours.toml"])
@pytest.mark.parametrize("line", ['game = "{}"', 'mix = [{{ game = "{}" }}]'])
def test_a_config_that_names_a_preset_or_a_rules_file_trains_by_its_rules(tmp_path, monkeypatch, game, line):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours.toml").write_text("game = 'sjuan'\nplayers = 6\nrules.scoring = 'pot'")
    file = tiny_file(tmp_path, steps=256, evaluations=1)
    file.write_text(file.read_text().replace("game = 'no_queens'", line.format(game)))
    assert run_cli("train", file, "--out", "run").status == 0
    assert [kind.rules for kind in read_checkpoint(tmp_path / "run").config.kinds()] == [load_rules(game)]


def test_a_released_log_is_drawn_and_so_is_a_nash_conv(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    released = FIXTURES / "progress-1.csv"
    log = read_log(released)
    assert (log["steps"], log["margin"]) == ([65_536, 114_688], [-4.88, -3.44])
    (tmp_path / "exact.csv").write_text(released.read_text().replace("win_rate", "nash_conv"))
    for logs in ([released], [released, "exact.csv"]):
        assert run_cli("plot", *logs, "--out", "curves.svg").status == 0
        assert ("NashConv" in (tmp_path / "curves.svg").read_text()) == (len(logs) == 2)
    assert run_cli("plot", released, "--out", "curves.pdf").status == 0
    assert b"/Font" in (pdf := (tmp_path / "curves.pdf").read_bytes()) and b"/Type3" not in pdf


def test_a_budget_of_processor_time_replaces_the_files_and_can_grow(tmp_path):
    run_cli("train", tiny_file(tmp_path), "--cpu-minutes", 1e-6, "--out", tmp_path / "run")
    assert "a larger --cpu-minutes" in run_cli("train", "--out", tmp_path / "run", "--resume").err
    assert run_cli("train", "--out", tmp_path / "run", "--resume", "--cpu-minutes", 2e-6).status == 0
    assert read_checkpoint(tmp_path / "run").config.budget == ("cpu_minutes", 2e-6)


@pytest.mark.parametrize(
    ("key", "hint"), [("Gamma", "no discount"), ("lr", "'learning_rate'"), ("n_envs", "'tables'")]
)
def test_another_librarys_key_is_explained(tmp_path, key, hint):
    assert hint in run_cli("train", tiny_file(tmp_path, **{key: 1}), "--out", tmp_path / "run").err


def test_resume_needs_only_the_folder(tmp_path):
    run_cli("train", tiny_file(tmp_path), "--opponent", "random", "--out", tmp_path / "run")
    assert "a larger --steps goes on" in run_cli("train", "--out", tmp_path / "run", "--resume").err
    for flag, amount in (("--minutes", 2), ("--cpu-minutes", 2000), ("--steps", 1000)):
        refusal = run_cli("train", "--out", tmp_path / "run", "--resume", flag, amount).err
        assert "steps = 1024" in refusal and "--steps" in refusal
    assert run_cli("train", "--out", tmp_path / "run", "--resume", "--steps", 2048).status == 0
    assert read_checkpoint(tmp_path / "run").status.steps == 2048


@pytest.mark.parametrize(
    "setting", ["opponents", "evaluate_against", "network", "loss", "shaping", "callback"]
)
@pytest.mark.slow
def test_a_checkpoint_cannot_name_code_to_run(tmp_path, setting):
    folder, bot = tmp_path / "run", tmp_path / "bot.py"
    bot.write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    run_cli("train", tiny_file(tmp_path), "--opponent", "random", "--out", folder)
    stored, name = read_checkpoint(folder), f"{bot}:Bot"
    config = stored.config.model_copy(update={setting: [name] if setting == "opponents" else name})
    write_checkpoint(folder, stored._replace(config=config))
    result = run_cli("train", "--out", folder, "--resume")
    assert result.status == 2
    assert "runs code" in result.err
    assert not (tmp_path / "ran").exists()


def test_a_stored_policy_need_not_be_named_again_unless_it_names_a_class(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policy = tmp_path / ("p.safetensors" if os.name == "nt" else "C:p.safetensors")  # with a colon, anyway
    shutil.copy(FIXTURES / "policy-1-suits.safetensors", policy)
    run_cli("train", tiny_file(tmp_path, steps=256), "--opponent", f"{policy}:temperature=1", "--out", "run")
    assert run_cli("train", "--out", "run", "--resume", "--steps", 512).status == 0
    stored = read_checkpoint(tmp_path / "run")
    with_class = f"{policy}:temperature=1,network=my.py:Net"
    for name in (with_class, "my:Bot:temperature=1", " CMD:temperature=1", "champion:goal=my.py:Bot"):
        config = stored.config.model_copy(update={"opponents": [name]})
        write_checkpoint(tmp_path / "run", stored._replace(config=config))
        assert "runs code" in run_cli("train", "--out", "run", "--resume").err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "femkap"], "did you mean 'femkamp'"),
        (["train", "hearts"], "write --game hearts"),
        (["train", "no_queens"], "write --game no_queens"),
        (["train", FIXTURES / "experiment_v1/idea.toml"], "for `fantan experiment`"),
        (["plot", FIXTURES / "experiment_v1/out"], "progress.csv"),
        (["train", "--resume"], "needs --out"),
        (["train", "--minutes", "1", "--steps", "5"], "one budget"),
        (["train", "champion", "--game", "grand"], "mix"),
        (["train", "champion", "--game", "fan_tan"], "mix"),
        (["plot", "nowhere"], "there is no nowhere"),
        (["plot", "nowhere", "--out", "curves.doc"], ".png, .svg or .pdf"),
    ],
)
def test_bad_input(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run_cli(*arguments)
    assert result.status == 2
    assert message in result.err
    assert not any(tmp_path.iterdir())


def test_a_run_with_its_own_code_resumes_once_that_is_named_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my.py").write_text("def small(batch):\n    return batch.logits.square().mean()\n")
    flags = ("--algorithm", "dmc", "--loss", "my.py:small", "--keep-snapshots", "--out", "run")
    assert run_cli("train", tiny_file(tmp_path), *flags).status == 0
    again = ("train", "--out", "run", "--resume", "--steps", 2048)
    assert "again with --loss" in run_cli(*again).err
    assert run_cli(*again, "--loss", "my.py:small").status == 0
    assert (tmp_path / "run/snapshots/2048.safetensors").is_file()
