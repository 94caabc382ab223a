import io
import os
import re
import shutil
import subprocess
import sys
import time
from itertools import cycle
from types import SimpleNamespace

import pytest

import fantan
from fantan.agents.coverage import limit_of, no_limit
from fantan.agents.loading import NEWEST
from fantan.app.table import terminal
from fantan.app.table.names import seat_names
from fantan.app.table.opponents import CHAMPION, named_opponents, roster
from fantan.engine.options import GAMES
from fantan.engine.records import read_records, replay_record
from tests.common import FIXTURES, run_cli
from tests.platforms import not_on_windows

EVERY_MOVE = "".join(f"{fantan.card_name(action).lower()}\n" for action in range(53))
ASKING = "--game", "ristiseiska", "--seed", 2


class First:
    def act(self, view):
        return view.legal_actions[0]


class Fails:
    error = RuntimeError

    def act(self, view):
        if len(view.history) > 8:
            raise self.error
        return view.legal_actions[0]


class Ponders:
    def act(self, view):
        deadline = time.monotonic() + 60
        while "Ponders is thinking" not in sys.stderr.getvalue():
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return view.legal_actions[0]


@pytest.fixture
def play(monkeypatch):
    def run(typed, *flags):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return run_cli("play", "heuristic", "--seed", 1, *flags)

    return run


@pytest.mark.slow
@pytest.mark.parametrize("game", [*GAMES, "hearts", "ristiseiska", "badam_satti"])
def test_every_game_can_be_played_to_its_end(play, game, tmp_path):
    result = play(EVERY_MOVE * 100, "--game", game, "--records", tmp_path / "mitt spill ø.jsonl")
    (record,) = read_records(tmp_path / "mitt spill ø.jsonl")
    *_, final = replay_record(record)
    assert result.status == 0
    assert final.is_over
    assert [int(line.split()[-1]) for line in result.out.splitlines()[-final.players :]] == final.scores
    assert result.out.count("Total") == len(record["rounds"])


def test_a_preset_keeps_its_name_at_the_table_and_in_the_replay(play, tmp_path):
    played = play("score\n", "--game", "hearts", "--records", tmp_path / "r").out
    assert (played.count("Hearts"), played.count("Tricks")) == (3, 0)
    assert "\nHearts\n" in run_cli("replay", tmp_path / "r").out


@pytest.mark.slow
def test_commands_and_slips_make_no_move_and_show_no_hidden_card(play, tmp_path):
    flags = "--game", "no_queens", "--records", tmp_path / "left.jsonl"
    result = play("hint\nscore\n\x1b[2J\npass\nhelp\nquit\n", *flags)
    (record,) = read_records(tmp_path / "left.jsonl")
    *_, game = replay_record(record)
    assert (result.status, game.current_player, len(game.view(0).hand)) == (0, 0, 13)
    for text in ("That is not a card.", "You may not pass.", "Total", "You left the game unfinished."):
        assert text in result.out
    assert "\x1b" not in result.out
    assert len(re.findall(r"(?m)^\w\w +\S+ \+/- ", result.out)) == len(game.legal_actions())
    table = "".join(line for line in result.out.splitlines(keepends=True) if "as in 7H" not in line)
    shown = set(map(fantan.parse_card, re.findall(r"\b[A2-9TJQK](?:[♣♦♥♠]|[CDHS]\b)", table)))
    assert shown == {*game.view(0).hand, *(card for _, card in game.view(0).history)}


def test_a_gift_is_told_to_its_two_seats_alone_and_an_extra_turn_can_be_declined(play, tmp_path):
    result = play(f"decline\n{EVERY_MOVE}".replace("\n", "\nd\n") * 100, *ASKING, "--records", tmp_path / "r")
    *_, game = replay_record(*read_records(tmp_path / "r"))
    names = ["You", *(f"heuristic {seat}" for seat in (1, 2, 3))]
    others = ["you", *names[1:]]
    gifts = [
        f"{names[giver]} gave {fantan.card_name(card).replace('hidden', 'a card')} to {others[to]}."
        for giver, to, card in game.view(0).gifts
    ]
    told = [line.lstrip("> ") for line in re.sub("(?s)╭.*?: [^\n]*\n", "", result.out).splitlines()]
    assert [line for line in told if " gave " in line][: len(gifts)] == gifts
    assert {(giver == 0, to == 0) for giver, to, _ in game.view(0).gifts} == {(0, 0), (0, 1), (1, 0)}
    assert "You declined the extra turn." in told and "You to give" in result.out


@pytest.mark.slow
def test_the_default_opponent_can_play_the_game_and_one_that_cannot_is_refused(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("rules\n"))
    result = run_cli("play", "--game", "hearts", "--seed", 1)
    assert result.status == 0 and "must lead it to the first trick" in " ".join(result.out.split())
    for flags in (["champion-v1"], ["--by", "champion-v1"]):
        refused = run_cli("play", *flags, "--game", "hearts")
        assert (refused.status, refused.out) == (2, "") and "observation v0" in refused.err


@pytest.mark.slow
def test_a_policy_brings_its_own_game(play):
    queens, solution = FIXTURES / "policy-1-suits.safetensors", FIXTURES / "solution-1.safetensors"
    for flags in ([queens], ["--by", queens]):
        assert "== No Queens ==" in play("", *flags).out
    assert "== Grand ==" in play("", queens, "--game", "grand").out
    assert "--game" in play("", queens, "--by", solution).err
    hand = "AC 2C 3C 4C 5C 6C 7C 8C 9C TC JC QC KC"
    assert run_cli("advise", "--hand", hand, "--by", queens, "--moves", "2H", "--worlds", 2).out.startswith(
        "No Queens"
    )


def test_the_agent_of_by_gives_the_hints(play):
    result = play("hint\n", "--by", f"{__name__}:First", "--game", "sjuan", "--rule", "ranks=3")
    assert "+/-" in result.out and "estimate, by First." in result.out


@pytest.mark.slow
def test_the_costliest_moves_are_offered_where_a_person_can_answer(monkeypatch, tmp_path):
    moves = cycle(EVERY_MOVE.split())
    monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=lambda: True))
    monkeypatch.setattr("builtins.input", lambda prompt: "y" if "costliest" in prompt else next(moves))
    flags = "--game", "tricks", "--rule", "card_points.K=9", "--rule", "ranks=7", "--seed", 3
    result = run_cli("play", "heuristic", *flags, "--by", "pimc", "--records", tmp_path / "r")
    worst = fantan.review(tmp_path / "r", "pimc", seat=0).worst[0]
    first, *others = re.findall("Move .*", result.out)
    assert first.startswith(f"Move {worst.move}: {worst.played} cost {worst.loss:.2f} (95% interval ")
    assert first.endswith(f"beside {worst.best}: a mistake.") and len(others) == 2
    assert "coach's estimate" in result.out


def test_enter_makes_only_a_forced_move(play):
    assert "You:" in play("\n" * 9, "--players", 2, "--rule", "suits=1", "--rule", "ranks=3").out
    assert "You:" not in play("\n" * 9, "--game", "free_fan_tan", "--rule", "base=per_suit").out


@pytest.mark.parametrize("typed", ["7h", " 7H ", "7♥", "♥7", "7♡", "7♥\ufe0f", "7h\r"])
def test_a_card_is_read_as_people_type_it(play, typed):
    seed = next(seed for seed in range(99) if fantan.new_game("fan_tan", seed=seed).current_player == 0)
    assert "You: 7H" in play(f"{typed}\n", "--seed", seed).out


def test_a_win_and_the_cards_taken_out_are_told(play):
    flags = "--players", 2, "--rule", "suits=1", "--rule", "ranks=3"
    endings = {play("\n" * 9, *flags, "--seed", seed).out.splitlines()[-5] for seed in range(6)}
    assert endings == {"You win!", "heuristic wins."}
    assert "Taken out: 2D 2H\n" in play("", "--game", "grand", "--players", 5).out


@pytest.mark.parametrize(("error", "status"), [(RuntimeError, 2), (KeyboardInterrupt, 130)])
def test_a_game_that_is_cut_off_is_saved(play, error, status, tmp_path, monkeypatch):
    monkeypatch.setattr(Fails, "error", error)
    assert play(EVERY_MOVE * 9, f"{__name__}:Fails", "--records", tmp_path / "cut.jsonl").status == status
    (record,) = read_records(tmp_path / "cut.jsonl")
    *_, game = replay_record(record)
    assert game.current_player == 2
    assert len(game.view(0).history) > 8


def test_a_built_in_agent_moves_for_a_failing_bot_whose_cards_are_shown_only_at_the_end(
    monkeypatch, tmp_path
):
    moves, remedies, seen = cycle(EVERY_MOVE.split()), iter(["", "t", "m", "a"]), []

    def answer(prompt):
        seen.append(sys.stdout.getvalue() + sys.stderr.getvalue())
        return next(remedies if "make this move" in prompt else moves)

    monkeypatch.setattr("builtins.input", answer)
    result = run_cli("play", f"{__name__}:Fails", "--game", "grand", "--records", tmp_path / "r")
    (record,) = read_records(tmp_path / "r")
    assert result.status == 0 and record["winners"] and next(remedies, None) is None
    assert record["agents"][1:] == [f"Fails + {NEWEST['champion']}"] * 3
    assert "hand: " not in seen[-1] and result.err.count("RuntimeError") == result.err.count("hand: ") == 1


def test_the_stand_in_can_play_by_any_rules():
    assert limit_of(CHAMPION.load(seed=0)) is no_limit


def test_a_slow_bot_is_named(play, monkeypatch):
    monkeypatch.setattr(terminal, "_LONG_THOUGHT", 0)
    assert "Ponders is thinking" in play(EVERY_MOVE * 2, f"{__name__}:Ponders", "--game", "grand").err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_game_is_added_to_those_in_the_file(play, tmp_path, encoding):
    path = tmp_path / "mine.jsonl"
    play(EVERY_MOVE * 30, "--records", path)
    (first,) = read_records(path)
    path.write_text(path.read_text().strip(), encoding)  # as an editor may save it
    for typed in ("quit\n", ""):
        assert play(typed, "--records", path).status == 0
    assert [record == first for record in read_records(path)] == [True, False, False]


@pytest.mark.slow
@not_on_windows("ends a process outright")
def test_a_game_is_added_when_the_process_is_told_to_end(tmp_path):
    path = shutil.copy(FIXTURES / "records_format_1.jsonl", tmp_path)
    before = list(read_records(path))
    command = [sys.executable, "-u", "-m", "fantan", "play", "random", "--records", path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        next(line for line in process.stdout if line.startswith(b"You to"))
        process.terminate()
        assert process.wait(120) == 143
    *kept, added = read_records(path)
    assert kept == before and added["agents"][0] == "person"


def test_bad_flags_are_refused_before_the_game(play, tmp_path):
    for flags, message in [
        (["--records", tmp_path / "missing" / "game.jsonl"], "cannot write"),
        (["--records", shutil.copy(FIXTURES / "family_rules.toml", tmp_path)], "no game record"),
        (["champoin"], "did you mean 'champion'?"),
        (["random", "--players", 2], "2 players"),
    ]:
        result = play(EVERY_MOVE, *flags)
        assert (result.status, result.out) == (2, "")
        assert message in result.err


@pytest.mark.slow
def test_a_plain_terminal_and_the_end_of_input():
    result = subprocess.run(
        [sys.executable, "-m", "fantan", "play", "random"],
        input=b"\xff\xfe\n",
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
    )
    assert result.returncode == 0
    assert result.stdout.isascii()
    assert b"?" not in result.stdout
    assert result.stdout.endswith(b"You left the game unfinished.\n")


def test_labels_are_short_and_differ(tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "bot.py").write_text(f"from {__name__} import First\nrandom = First")
    sources = [
        f"{tmp_path / folder / 'bot.py'}:{name}"
        for folder, name in [("a", "First"), ("b", "First"), ("a", "random")]
    ]
    assert [opponent.label for opponent in named_opponents(sources)] == ["First", "First (2)", "random (3)"]
    assert next(iter(roster())) == "champion"
    assert roster(sources)["random"].source == "random"


def test_seat_names_are_printable_and_tell_seats_apart():
    assert seat_names(["a\x1b[31m", "bot", "bot", " ", "x" * 99]) == [
        "a?[31m",
        "bot 1",
        "bot 2",
        "Seat 3",
        "x" * 24,
    ]


def test_long_names_are_cut_to_where_they_differ():
    teams = [f"cmd:python3 submissions/team_{team}/bot.py" for team in "ab"]
    assert seat_names([*teams, "x" * 40 + "1", "x" * 40, "pimc:worlds=8", "pimc:worlds=64"]) == [
        "..team_a/bot.py",
        "..team_b/bot.py",
        "..xxxxxxxx1",
        "..xxxxxxxx",
        "pimc:worlds=8",
        "pimc:worlds=64",
    ]


def test_a_card_may_be_typed_by_its_nordic_name(play):
    names = [
        f"{suit} {rank}\n"
        for suit in ("Kløver", "ruter", "HJÄRTER", "spar")
        for rank in [*"E23456789", "10", "Kn", "dame", "kung"]
    ]
    result = play("KD\n" + "".join([*names, "passar\n"]) * 100)
    assert ("not a card" in result.out, "unfinished" in result.out) == (False, False)
    assert "KD is read as the king of diamonds" in result.out
