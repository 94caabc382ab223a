"""Every command reads its numbers as people type them."""

import re
from typing import Annotated

import pytest
import typer

from fantan.app.main import COMMANDS
from fantan.app.number_flags import accept_typed_numbers
from tests.common import run_cli


def read(*words):
    got = []

    def command(
        deals: Annotated[int, typer.Option("--deals")] = 7,
        move_time: Annotated[float | None, typer.Option()] = None,
        seed: Annotated[list[int] | None, typer.Option()] = None,
    ):
        got.extend([deals, move_time, seed])

    app = typer.Typer()
    accept_typed_numbers(command)
    app.command()(command)
    app(list(words), standalone_mode=False)
    return got


def test_flags_arrive_as_numbers():
    assert read() == [7, None, None]
    assert read("--deals=10 000", "--move-time=1,5", "--seed=1_000", "--seed=2.0") == [10_000, 1.5, [1000, 2]]
    assert read("--deals=1e6", "--seed=2.5E3", "--seed=1,25e+2") == [1_000_000, None, [2500, 125]]
    for typed in ("1.25e1", "1e-3", "1e999", "1,5"):
        with pytest.raises(typer.BadParameter, match="whole number"):
            read(f"--deals={typed}")
    with pytest.warns(UserWarning, match="move-time: 1.500 is read as 1.5"):
        assert read("--move-time=1.500")[1] == 1.5


@pytest.mark.parametrize("command", COMMANDS)
def test_no_flag_of_any_command_guesses_what_a_comma_means(command):
    usage, _, rest = run_cli(command, "--help").out.partition("\n\n")
    needed = ["x" for word in usage.partition("[OPTIONS]")[2].split() if word[0] != "["]
    needed += [
        f"{flag}=1" for flag in re.findall(r"^  (--[\w-]+)(?:(?!\n  -).)*\[required\]", rest, re.M | re.S)
    ]
    for flag in re.findall(r"^  (--[\w-]+) (?:<int>|<float>|N|S) ", rest, re.MULTILINE):
        result = run_cli(command, *needed, flag, "1,500")
        assert result.status == 2 and flag in result.err and "1500" in result.err
