import json
import re
import shutil
import warnings

import pytest

from fantan.arena.execution import workers
from fantan.arena.ladder import ladder
from fantan.engine.rules import Rules
from tests.arena.common import ROOT, FirstLegal, json_of, match, refusal, tournament
from tests.common import FIXTURES, run_cli

PAIR = ("heuristic", "random")
BOARDS = FIXTURES / "boards.pbn"


@pytest.fixture
def no_games(monkeypatch):
    monkeypatch.setattr(workers, "play_block", lambda *_: pytest.fail("a game was played"))


def test_json_names_the_terms_the_agents_and_the_figures(tmp_path):
    found = json_of(tmp_path, "match", *PAIR, "--game", "Kløver", "--players", 3, "--seed", 4, "--deals", 20)
    expected = match(*PAIR, "no_clubs", 3, 20, seed=4)
    assert [found[key] for key in ("format", "game", "players", "seed")] == [1, "no_clubs", 3, 4]
    assert found["rules"]["points"]["club"] == 1 and "fantan" in found["versions"]
    assert [agent["fingerprint"] for agent in found["agents"]] == ["heuristic-v1", "random-v1"]
    (entry,) = found["matches"]
    for key in ("agent", "field", "deals", "margin", "win_rate", "mean_score"):
        assert entry[key] == getattr(expected, key)
    assert entry["margin_ci95"] == list(expected.margin_ci95)


@pytest.mark.parametrize("command", ["match", "tournament", "compare"])
def test_one_deal_has_no_interval_in_any_output(command, tmp_path):
    result = run_cli(command, *PAIR, "--game", "femkamp", "--deals", 1, "--out", tmp_path)
    assert result.status == 0 and "unknown" in result.out
    assert json.loads((tmp_path / "result.json").read_text())["matches"][0]["margin_ci95"] == [None, None]
    assert "inf" not in (tmp_path / "matches.csv").read_text() + (tmp_path / "report.html").read_text()


def test_compare_and_sprt_say_what_was_decided():
    assert "heuristic does better than random" in run_cli("compare", *PAIR[::-1], "--deals", 100).out
    assert "cannot tell" in run_cli("compare", "random", "random", "--deals", 9).out
    assert "better after 50 deals" in run_cli("match", *PAIR, "--sprt", 0.5, "--alpha", 0.01).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["tournament", "heuristic"], "at least two"),
        (["tournament", *PAIR, "random"], "'random' is entered twice"),
        (["tournament", *PAIR, "Heuristic-v1"], "entered twice, also as 'heuristic'"),
        (["tournament", "pimc:worlds=8", "pimc-v1:Worlds = 8"], "entered twice"),
        (["tournament", *PAIR, "--mixed"], "each of 4 seats"),
        (["tournament", *PAIR, "huristic"], "did you mean 'heuristic'"),
        (["tournament", *PAIR, "cmd:no-such-program"], "cannot run the program"),
        (["tournament", *PAIR, "--config", "missing.toml"], "missing.toml"),
        (["tournament", "cup.toml"], "give a tournament file with --config"),
        (["match", "cmd:python3", "bot.py", "random"], "put quotes around the whole command"),
        (["match", *PAIR, "--game", "fantam"], "did you mean 'fan_tan'"),
        (["match", *PAIR, "--players", 9], "number of players"),
        (["match", *PAIR, "--deals", 0], "deals must be"),
        (["match", *PAIR, "--deals", 10**12], "deals must be"),
        (["match", *PAIR, "--deals-from", "missing.pbn"], "cannot read missing.pbn"),
        (["match", *PAIR, "--deals-from", "file"], "holds no deals"),
        (["match", *PAIR, "--deals-from", "."], "it is not a file"),
        (["match", *PAIR, "--deals-from", BOARDS, "--deals", 1000], "has only 6"),
        (["match", *PAIR, "--deals-from", BOARDS, "--fresh-deals"], "not both"),
        (["match", *PAIR, "--per-deal", "--deals", 10**8], "keeps at most 10,000,000"),
        (["match", *PAIR, "random", "--players", 2], "2 agents for 1 seat;"),
        (["match", *PAIR, "--label", "a", "--label", "b", "--label", "c"], "3 labels for 2 agents"),
        (["match", *PAIR, "--label", "random"], "names two different agents"),
        (["match", *PAIR, "--label", "a" * 201], "at most 200 characters"),
        (["tournament", *PAIR, "--label", "a", "--label", " a"], "names two different agents"),
        (["match", *PAIR, "--seed", -1], "seed must be"),
        (["match", *PAIR, "--workers", 0], "workers must be"),
        (["match", *PAIR, "--move-time", "nan"], "move_time must be"),
        (["match", *PAIR, "--alpha", 0.1], "add --sprt"),
        (["match", *PAIR, "--sprt", 1, "--beta", 0.9], "beta is an error rate"),
        (["match", *PAIR, "--workers", 2, "--scheduler", "unused"], "not both"),
        (["match", *PAIR, "--resume"], "add --out"),
        (["match", *PAIR, "--resume", "--out", "missing"], "no folder missing"),
        (["match", *PAIR, "--out", "file/run"], "cannot make the output folder"),
        (["match", *PAIR, "--out", "file"], "not a folder"),
        (["match", *PAIR, "--out", "."], "is not empty"),
        (["match", *PAIR, "--json", "missing/result.json", "--out", "run"], "cannot write"),
        (["match", *PAIR, "--records", "file/games.jsonl"], "cannot write"),
        (["match", *PAIR, "--html", "."], "it is a folder"),
        (["match", *PAIR, "--json", "new", "--csv", "./new"], "two outputs"),
        (["match", *PAIR, "--json", "file"], "other work"),
        (["match", *PAIR, "--records", "file"], "other work"),
        (["ladder", "random", "--game", "grand"], "unknown game of the ladder"),
        (["ladder", "random", "--field", "ismcts"], "unknown field of the ladder"),
    ],
)
def test_bad_input_is_refused_before_any_game(arguments, message, tmp_path, monkeypatch, no_games):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "file").write_text("kept")
    assert message in refusal(*arguments)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["kept"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('seed = 1\nagent = ["random"]', "line 2: unknown key 'agent'; did you mean 'agents'"),
        ('seed = 1\nagents = ["random", "huristic"]', "line 2: unknown agent"),
        ('agents = ["random", "random"]', "line 1: 'random' is entered twice"),
        ('agents = "random"', "line 1: agents must be a list"),
        ("agents = [1, 2]", "line 1: an agent is a name"),
        ("\n\ndeals = 0", "line 3: deals"),
        ("agents = [", "line 1"),
        ("format = 2", "format 2"),
    ],
)
def test_a_bad_tournament_file_is_refused_by_line(text, message, tmp_path, no_games):
    (tmp_path / "cup.toml").write_text(text)
    found = refusal("tournament", "--config", tmp_path / "cup.toml")
    assert "cup.toml" in found and message in found


def test_flags_are_laid_over_a_tournament_file(tmp_path):
    saved = "\ufeff" + (FIXTURES / "tournament_v1.toml").read_text().replace("fresh_deals", "Fresh-Deals")
    (tmp_path / "cup.toml").write_bytes(saved.replace("\n", "\r\n").encode())
    found = json_of(tmp_path, "tournament", "pimc:worlds=1", "--config", tmp_path / "cup.toml", "--seed", 0)
    assert [agent["name"] for agent in found["agents"]] == ["Rule of thumb", "Chance", "pimc:worlds=1"]
    assert [found[key] for key in ("seed", "deals", "fresh_deals", "mixed")] == [0, 3, True, True]
    assert (found["game"], found["players"], found["rules"]["scoring"]) == ("sjuan", 3, "pot")


def test_labels_name_the_agents_in_their_order(tmp_path):
    def names(*arguments):
        return [agent["name"] for agent in json_of(tmp_path, *arguments, "--deals", 1)["agents"]]

    assert names("match", *PAIR, "--label", " Min bøt ") == ["Min bøt", "random"]
    assert names("compare", *PAIR, "--label", "", "--label", "b", "--label", "c") == ["heuristic", "b", "c"]
    (tmp_path / "cup.toml").write_text('agents = ["heuristic", "random"]\nlabel = "a"')
    cup = ("tournament", "--config", tmp_path / "cup.toml")
    assert names(*cup, "pimc:worlds=1", "--label", "late") == ["a", "random", "late"]
    assert names(*cup, "--label", "x", "--label", "y") == ["x", "y"]
    assert match(*PAIR, deals=1, label="mine").agent == "mine"
    assert [agent.name for agent in tournament(PAIR, deals=1, label=[None, "b"]).agents] == ["heuristic", "b"]


def test_a_tournament_file_names_deals_beside_it_which_no_output_replaces(tmp_path):
    boards = shutil.copy(BOARDS, tmp_path / "boards.pbn")
    (tmp_path / "cup.toml").write_text('deals_from = "boards.pbn"\nper_deal = true')
    cup = ("tournament", *PAIR, "--config", tmp_path / "cup.toml")
    found = json_of(tmp_path, *cup)
    assert found["deals"] == len(found["matches"][0]["deal_margins"]) == 6
    assert "6 deals of boards.pbn, each from every seat" in run_cli(*cup).out
    assert "boards.pbn" in refusal(*cup, "--records", boards)
    with pytest.raises(ValueError, match=r"boards\.pbn"):
        tournament(PAIR, deals_from=boards).save_csv(boards)
    assert boards.read_bytes() == BOARDS.read_bytes()


def test_a_report_is_headed_by_the_preset_or_the_rules_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "at_home.toml").write_text('game = "sjuan"\n[rules]\nfree_passes = 2')
    (tmp_path / "cup.toml").write_text('game = "at_home.toml"')
    at_home = "At home, 4 players (sjuan, free_passes=2)"
    for flags, heading in [
        (["--game", "at_home.toml"], at_home),
        (["--config", "cup.toml"], at_home),
        (["--game", "hearts", "--rule", "trump=S"], "Hearts, 4 players (tricks, card_points.H=1,"),
        (["--game", "sjuan", "--rule", "free_passes=2"], "sjuan, 4 players, free_passes=2"),
    ]:
        assert run_cli("tournament", *PAIR, "--deals", 1, *flags, "--html", "r.html").out.startswith(heading)
        assert f"<p>{heading}" in (tmp_path / "r.html").read_text("utf-8")
    assert str(tournament(PAIR, tmp_path / "at_home.toml", deals=1)).startswith(at_home)


def test_the_terminal_gives_each_agents_time_a_move():
    times = run_cli("match", *PAIR, "--deals", 2).out.partition("Time a move")[2]
    assert re.findall(r"(\w+) +[1-9][\d.]* [nuµm]?s", times) == list(PAIR)


@pytest.mark.slow
def test_the_example_tournament_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    flags = ("--deals", 1, "--strict", "--move-time", 120, "--start-time", 120)
    result = run_cli("tournament", "--config", "examples/tournament.toml", *flags)
    assert result.status == 0 and "Longest suit" in result.out


def test_truth_and_numbers_may_come_as_text():
    off = dict.fromkeys(("mixed", "fresh_deals", "strict", "resume"), "false")
    found = tournament(PAIR, deals="2", move_time="0,5", **off)
    assert found == tournament(PAIR, deals=2, move_time=0.5) and found.terms.mixed is False
    assert ladder("random", "sjuan", "random", long="no").version == "v1"
    with pytest.raises(ValueError, match="mixed must be true or false"):
        tournament(PAIR, mixed="maybe")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"alpha": 0.01}, "no effect without sprt"),
        ({"sprt": 0.5}, "decides nothing in under 50 deals"),
        ({"move_time": 0.1}, "no effect on FirstLegal"),
    ],
)
def test_a_setting_that_cannot_do_its_job_gets_a_warning(options, message):
    with pytest.warns(UserWarning, match=message):
        match(FirstLegal, "random", deals=1, **options)


def test_a_seed_is_read_as_other_numbers_are(tmp_path):
    seeded = ("match", *PAIR, "--deals", 1, "--seed")
    assert [json_of(tmp_path, *seeded, seed)["seed"] for seed in ("3.0", "10 000")] == [3, 10_000]
    assert "thousands or decimals" in refusal(*seeded, "10.000")


def test_an_idle_option_laid_over_rules_gets_a_warning():
    with pytest.warns(UserWarning, match="equal_hands has no effect"):
        match(*PAIR, Rules("fan_tan"), deals=1, equal_hands=True)
    three = Rules("fan_tan", 3, opening="7S")
    with warnings.catch_warnings(action="error"):
        played = tournament(PAIR, three, 5, deals=1, equal_hands=True)
    assert played.terms.rules == Rules("fan_tan", 5, opening="7S", equal_hands=True)
