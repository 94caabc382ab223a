"""Reading what follows `cmd:`."""

import json
import sys
from pathlib import Path

import numpy as np
import pytest

import fantan
from fantan.agents.outside.command import view_message
from fantan.agents.outside.command_line import command_words, split_words
from fantan.arena.entrants.entrant import enter
from tests.arena.common import ROOT, python_command
from tests.common import RISTISEISKA, play_randomly
from tests.platforms import IS_WINDOWS


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (r"py C:\bots\new.py .\w.txt", ["py", r"C:\bots\new.py", r".\w.txt"]),
        (
            r'"C:\Program Files\bot.exe" --in="C:\my runs\" #1',
            [r"C:\Program Files\bot.exe", "--in=C:\\my runs\\", "#1"],
        ),
        (
            r"""bot '\\host\my share' "O'Brien" '{"a": 1}' '' """,
            ["bot", r"\\host\my share", "O'Brien", '{"a": 1}', ""],
        ),
    ],
)
def test_on_windows_a_backslash_belongs_to_a_path(command, words):
    assert split_words(command, is_windows=True) == words


def test_elsewhere_a_backslash_escapes():
    assert split_words(r'./my\ bot "a\"b" #1', is_windows=False) == ["./my bot", 'a"b', "#1"]


def test_a_program_gets_each_word_as_it_was_typed(tmp_path):
    words = ["two words", 'a "quote"', "C:\\folder name\\", "", "%PATH% $HOME & *", "♥ø"]
    bot = tmp_path / "bøt one.py"
    noting = f"import json, sys; open({str(tmp_path / 'words')!a}, 'w').write(json.dumps(sys.argv[1:]))\n"
    bot.write_text(noting + (ROOT / "examples/bot.py").read_text())
    agent = fantan.load_agent(python_command(bot, *words))
    agent.reset(0)
    agent.close()
    assert json.loads((tmp_path / "words").read_text()) == words


@pytest.mark.skipif(not IS_WINDOWS, reason="only Windows adds an ending to a program's name")
@pytest.mark.parametrize("typed", ["bot", r".\bot", "./bot", "bot.cmd"])
def test_a_batch_file_plays_and_is_fingerprinted_by_any_of_its_names(typed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHON", sys.executable)
    monkeypatch.setenv("BOT", str(ROOT / "examples/bot.py"))
    Path("bot.cmd").write_text('@"%PYTHON%" "%BOT%"\n')
    assert Path(command_words(typed)[0]).samefile("bot.cmd")
    assert fantan.match(f"cmd:{typed}", "random", deals=1, strict=True, start_time=120).faults == 0
    before = enter(f"cmd:{typed}").fingerprint
    Path("bot.cmd").write_text("@echo another bot\n")
    assert enter(f"cmd:{typed}").fingerprint != before


def test_a_message_shows_a_gift_to_its_two_seats_alone():
    game, rng = fantan.new_game(**RISTISEISKA, seed=1), np.random.default_rng(1)
    while game.view(0).asking is None:
        play_randomly(game, rng, 1)
    giver, asked = game.current_player, json.loads(json.dumps(view_message(game.view(0))))
    assert (asked["asking"], asked["layout"]) == ((giver + 1) % 4, "fantan-observation-v1")
    assert asked["rows"][0][-3:] == ["6C", "7C", "8C"]
    assert "9C" in asked["lacks"][asked["asking"]]
    twin, (card, other, *_) = game.clone(), game.legal_actions()
    game.apply(card)
    twin.apply(other)
    for seat in range(4):
        message, knows = view_message(game.view(seat), True), seat in (giver, asked["asking"])
        name = fantan.card_name(card) if knows else "hidden"
        assert (message["history"][-1], message["move_kinds"][-1]) == ([giver, name], "give")
        assert message["gifts"] == [[giver, asked["asking"], name]]
        assert (message != view_message(twin.view(seat), True)) == knows
