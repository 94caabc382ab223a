"""How the command ends, and what it prints where the terminal is poor or gone."""

import contextlib
import ctypes
import errno
import os
import signal
import subprocess
import sys
import warnings

import pytest

import fantan
from fantan.app.commands import games
from fantan.app.main import COMMANDS, expand_wildcards
from fantan.support.errors import Incomplete
from fantan.support.extras import MissingExtra
from tests.common import FIXTURES, run_cli

FANTAN = [sys.executable, "-m", "fantan"]
REPLAY = ["replay", FIXTURES / "records_format_1.jsonl"]


def run_games_as(monkeypatch, body):
    def command():
        body()

    monkeypatch.setattr(games, "games", command)
    return run_cli("games")


@pytest.mark.parametrize("flag", ["--help", "-h"])
def test_help_lists_every_command(flag):
    status, out, _ = run_cli(flag)
    assert status == 0
    assert [line.split()[0] for line in out.partition("Commands:\n")[2].splitlines()] == list(COMMANDS)


def test_the_version_and_a_misspelt_command():
    assert run_cli("--version") == (0, f"fantan {fantan.__version__}\n", "")
    status, out, err = run_cli("mach")
    assert (status, out) == (2, "") and "'match'" in err


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (fantan.InputError("no \x1b[2J such\ncard"), 2, "fantan: no \\x1b[2J such\ncard\n"),
        (MissingExtra("this needs torch"), 2, "fantan: this needs torch\n"),
        (OSError(errno.ENOSPC, "No space left", "a.json"), 2, "fantan: a.json: No space left\n"),
        (Incomplete("one run failed"), 3, "fantan: one run failed\n"),
        (KeyboardInterrupt(), 130, ""),
    ],
    ids=["input", "extra", "disk", "incomplete", "ctrl-c"],
)
def test_a_command_that_cannot_go_on_ends_without_a_traceback(error, status, message, monkeypatch):
    def fail():
        raise error

    assert run_games_as(monkeypatch, fail) == (status, "", message)


def test_sigterm_lets_a_command_save_and_has_its_own_status(monkeypatch):
    def work():
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            print("saved")
            raise

    assert run_games_as(monkeypatch, work) == (143, "saved\n", "")


def ctrl_c(*_):
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "deaf_spot",
    [ctypes.CFUNCTYPE(None)(ctrl_c), type("Garbage", (), {"__del__": ctrl_c})],
    ids=["callback", "finaliser"],
)
def test_ctrl_c_stops_a_command_even_where_python_drops_exceptions(deaf_spot, monkeypatch):
    def go_on():
        print("went on")

    def compile_and_go_on():
        deaf_spot()
        go_on()

    assert run_games_as(monkeypatch, compile_and_go_on) == (130, "", "")
    assert sys.getprofile() is None


def test_wildcards_are_expanded_where_the_shell_does_not(tmp_path):
    folder = tmp_path / "runs [old]"
    for name in ("b", "a"):
        (folder / name).mkdir(parents=True)
    kept = ["?", "cmd:bot *", str(tmp_path / "*.jsonl")]
    assert expand_wildcards([str(folder / "*"), *kept]) == [str(folder / "a"), str(folder / "b"), *kept]


def test_a_warning_is_one_plain_line(monkeypatch):
    result = run_games_as(monkeypatch, lambda: warnings.warn("these rules are new to it", stacklevel=1))
    assert result == (0, "", "fantan: these rules are new to it\n")


@pytest.mark.slow
@pytest.mark.parametrize("words", [["--help"], ["games"], REPLAY], ids=lambda words: words[0])
def test_output_into_a_closed_pipe_ends_quietly(words):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        result = subprocess.run([*FANTAN, *words], stdout=pipe, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1
    assert [line for line in result.stderr.splitlines() if "compiling" not in line] == []


@pytest.mark.skipif(os.name != "posix", reason="needs a shell that can close a stream")
def test_no_standard_output_at_all():
    result = subprocess.run(["sh", "-c", '"$@" >&-', "sh", *FANTAN, "games"], capture_output=True)
    assert (result.returncode, result.stderr) == (0, b"")


def on_a_terminal(words, **variables):
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    plain = {name: value for name, value in os.environ.items() if "COLOR" not in name}
    process = subprocess.Popen([*FANTAN, *words], stdout=theirs, env=plain | {"TERM": "xterm"} | variables)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as screen, contextlib.suppress(OSError):  # the other end closed
        while part := screen.read(65_536):
            shown += part
    assert process.wait() == 0
    return shown


@pytest.mark.slow
def test_a_terminal_gets_colour_and_symbols_only_if_it_has_them():
    rich = on_a_terminal(REPLAY, PYTHONIOENCODING="utf-8")
    assert b"\x1b[31m" in rich and "♥".encode() in rich
    for words in (REPLAY, ["games"]):
        poor = on_a_terminal(words, PYTHONIOENCODING="ascii", NO_COLOR="1", TERM="dumb")
        assert poor.isascii() and b"\x1b" not in poor and b"7H" in poor
