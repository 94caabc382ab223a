"""An entrant that fails too often has no result, and leaves the others' as if it had never entered."""

import json
import os
from itertools import count

import pytest

import fantan
from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind
from fantan.arena.play import players
from tests.arena.common import FirstLegal, class_file, match, tournament
from tests.common import run_cli

pytestmark = pytest.mark.filterwarnings("ignore:.*were faults")

OTHERS = {"heuristic": "heuristic", "random": "random", "first": FirstLegal}
SERVICE = """
import os
def complete(prompt):
    os.environ["CALLS"] = str(calls := int(os.environ["CALLS"]) + 1)
    if calls > int(os.environ["QUOTA"]):
        raise OSError("429 Too Many Requests")
    return "Move: " + prompt.rpartition("Legal moves:")[2].replace(",", " ").split()[0].strip(".")
"""


class Dead:
    def act(self, view):
        raise KeyError("lost")


def dying_after(moves):
    left = iter(range(moves))
    return lambda view: view.legal_actions[next(left) * 0]


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    for kind in (Kind.USER_MOVES, Kind.USER_TEXT):
        monkeypatch.setitem(plan._BLOCK_ROUNDS, kind, 2)


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    taken = []
    monkeypatch.setattr(players, "sleep", taken.append)
    return taken


@pytest.mark.parametrize("mixed", [False, True])
@pytest.mark.parametrize("moves", [0, 200])
def test_the_others_are_ranked_as_in_a_tournament_without_it(mixed, moves, tmp_path):
    terms = {"players": 3, "deals": 6, "mixed": mixed}
    found = tournament({"dying": dying_after(moves), **OTHERS}, **terms, records=tmp_path / "with")
    expected = tournament(OTHERS, **terms, records=tmp_path / "without")
    assert [agent.name for agent in found.retired] == ["dying"]
    assert (found.ranking, found.matches) == (expected.ranking, expected.matches)
    assert (tmp_path / "with").read_text() == (tmp_path / "without").read_text()


def test_mixed_tables_that_are_left_short_have_no_result():
    assert tournament([Dead, *OTHERS.values()], deals=1, mixed=True).ranking == ()


def test_python_gets_no_figure_from_a_match_or_a_comparison():
    for play in (fantan.match, fantan.compare):
        with pytest.raises(fantan.BotFault, match=r"Dead .* retired.*lost"):
            play("random", Dead, deals=1)


@pytest.mark.parametrize(
    "command",
    [
        ["match", "random", "--deals", 2],
        ["compare", "random", "--deals", 2],
        ["tournament", "random", "heuristic", "--deals", 2],
        ["tournament", "random", "heuristic", "--deals", 2, "--mixed", "--players", 2],
        ["ladder", "--game", "sjuan", "--field", "random"],
    ],
)
def test_a_command_ends_with_status_3_and_gives_it_no_figure(command, tmp_path):
    bot = class_file(tmp_path, "class Bot:\n    def act(self, view): 1 / 0\n")
    for again in ([], ["--resume"]):
        result = run_cli(command[0], bot, *command[1:], "--out", tmp_path / "run", *again)
        assert result.status == 3 and "ZeroDivisionError" in result.out and "--resume" in result.err
        stored = json.loads((tmp_path / "run" / "result.json").read_text())
        assert stored["agents"][0]["retired"] and "comparison" not in stored
        assert "bot.py" not in json.dumps([stored["matches"], stored.get("ranking")])


def test_resuming_plays_again_what_a_service_failed_at_and_nothing_else(tmp_path, monkeypatch):
    (tmp_path / "model.py").write_text(SERVICE)
    model = f"text:{tmp_path / 'model.py'}:complete:calls=1,transcript=none"

    def calls_and_result(quota, **options):
        monkeypatch.setenv("CALLS", "0")
        monkeypatch.setenv("QUOTA", str(quota))
        result = match(model, "random", "no_tricks", deals=6, **options)
        return int(os.environ["CALLS"]), result

    calls, expected = calls_and_result(10_000)
    with pytest.raises(fantan.BotFault, match="429"):
        calls_and_result(calls * 2 // 3 - 12, out=tmp_path / "run")
    later_calls, resumed = calls_and_result(10_000, out=tmp_path / "run", resume=True)
    assert resumed == expected and expected.faults == 0 and later_calls < calls


def busy_during(calls):
    numbers = count()

    def complete(prompt):
        if next(numbers) in calls:
            raise OSError("429 Too Many Requests")
        return "Move: " + prompt.rpartition("Legal moves:")[2].split()[0]

    return fantan.TextAgent(complete, calls=1)


def test_a_service_that_is_busy_for_a_moment_is_asked_again_and_costs_no_move(pauses):
    terms = {"field": "random", "game": "no_tricks", "deals": 2}
    expected = match(busy_during(()), **terms)
    assert match(busy_during(range(3, 16)), **terms) == expected and expected.faults == 0
    assert len(pauses) > 1 and pauses == sorted(set(pauses))
    for impatient in ({"restarts": 0}, {"strict": True}):
        with pytest.raises(fantan.BotFault, match="429"):
            match(busy_during([3]), **terms, **impatient)


def test_random_moves_that_an_earlier_release_stored_for_a_busy_service_are_replaced(tmp_path, monkeypatch):
    (tmp_path / "model.py").write_text(SERVICE)
    model = f"text:{tmp_path / 'model.py'}:complete:calls=1,transcript=none"
    terms = {"field": "random", "game": "no_tricks", "deals": 2}
    monkeypatch.setenv("CALLS", "0")
    monkeypatch.setenv("QUOTA", "10000")
    expected = match(model, **terms)
    monkeypatch.setenv("QUOTA", str(2 * int(os.environ["CALLS"]) - 1))  # the last call fails
    with monkeypatch.context() as earlier, pytest.warns(RuntimeWarning, match="429"):
        earlier.setattr(players.Conduct, "is_out_of_restarts", lambda *_: False)
        match(model, **terms, out=tmp_path / "run")
    monkeypatch.setenv("QUOTA", "10000")
    assert match(model, **terms, out=tmp_path / "run", resume=True) == expected


def test_a_sequential_test_gives_a_retired_bot_no_verdict(tmp_path):
    bot = class_file(tmp_path, "class Bot:\n    def act(self, view): 1 / 0\n")
    result = run_cli("match", bot, "random", "--sprt", 0.1, "--json", tmp_path / "r.json")
    assert result.status == 3 and "Sequential" not in result.out
    assert json.loads((tmp_path / "r.json").read_text())["matches"] == []


@pytest.mark.parametrize("mixed", [False, True])
def test_a_resumed_tournament_takes_back_a_bot_that_has_recovered(mixed, tmp_path, monkeypatch):
    source = "import os\nclass Bot:\n    def act(self, view):\n"
    source += "        return view.legal_actions[int(os.environ['PLACE'])]\n"
    agents, terms = ["heuristic", class_file(tmp_path, source), "random"], {"players": 2, "mixed": mixed}
    monkeypatch.setenv("PLACE", "broken")
    first = fantan.tournament(agents, **terms, deals=3, out=tmp_path / "run")
    assert (len(first.retired), len(first.ranking)) == (1, 2)
    monkeypatch.setenv("PLACE", "0")
    resumed = fantan.tournament(agents, **terms, out=tmp_path / "run", resume=True)
    assert resumed == fantan.tournament(agents, **terms, deals=3, seed=first.terms.seed)
    assert len(resumed.ranking) == 3
