"""What the reports of contests say, and how each medium draws them."""

import csv
import html
import io
import re
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser

import pytest
from rich.console import Console

from fantan.agents.baselines import HeuristicAgent, RandomAgent
from fantan.arena.api import tournament
from fantan.arena.reports.contests import contest_report
from fantan.arena.reports.description import Cell, Report, Table
from fantan.arena.reports.html import as_html
from fantan.arena.reports.terminal import as_text, print_report
from fantan.arena.results import Ladder
from fantan.arena.summaries import Changes, Check
from tests.common import run_cli

PAIR = ("heuristic", "random")
HOSTILE_NAMES = [
    '<script>alert("x")</script>',
    "=HYPERLINK(1);@SUM(2)",
    "[bold]:smile:\x1b[2J\r\n\u202e",
    "runs/a very long folder på disk/and then more of it/policy.safetensors",
    "-1",
    "\udcff",
]


@pytest.fixture(scope="module")
def hostile():
    return tournament({name: RandomAgent() for name in HOSTILE_NAMES}, "femkamp", deals=2, seed=0)


def test_names_stay_text_in_html(hostile, tmp_path):
    class Page(HTMLParser):
        def handle_starttag(self, tag, attributes):
            assert tag not in ("script", "link", "img", "a") and not {"src", "href"} & dict(attributes).keys()

        def handle_data(self, data):
            texts.append(data)

    texts = []
    hostile.save_html(tmp_path / "report.html")
    Page().feed((tmp_path / "report.html").read_text("utf-8"))
    assert {HOSTILE_NAMES[0], "Ranking", "Cross-play", "By round", "Faults", "Time a move"} <= set(texts)


def test_names_stay_text_in_a_spreadsheet(hostile, tmp_path):
    hostile.save_csv(tmp_path / "matches.csv")
    rows = list(csv.DictReader(io.StringIO((tmp_path / "matches.csv").read_text("utf-8-sig"))))
    assert [float(row["margin"]) for row in rows] == [entry.margin for entry in hostile.matches]
    assert {"'=HYPERLINK(1);'@SUM(2)", "'-1", HOSTILE_NAMES[3]} <= {row["agent"] for row in rows}
    assert float(rows[0]["round_5_grand"]) == hostile.matches[0].rounds[4].margin


def test_names_stay_text_in_a_terminal_of_80_columns(hostile):
    text = str(hostile)
    assert r"[bold]:smile:\x1b[2J" in text and text.replace("\n", "").isprintable()
    assert max(map(len, text.splitlines())) <= 80 and "…" not in text
    assert text.count("wins ") == len(hostile.matches)


def test_the_tables_need_no_unicode():
    stream = io.TextIOWrapper(io.BytesIO(), "ascii")
    print_report(contest_report(tournament(PAIR, "femkamp", deals=5)), Console(file=stream, width=80))
    stream.seek(0)
    assert "+/-" in stream.read()


def test_names_that_differ_in_one_letter_stay_different():
    names = [f"a_rather_long_name_{number}_with_a_long_end" for number in "wxyz"]
    table = Table("", "", ["Agent"], names, [[Cell(name), *[Cell("+1.00")] * 4] for name in names])
    text = as_text(Report("", "", [], [], [table])).replace("with", "")
    assert max(map(len, text.splitlines())) <= 80
    assert all(text.count(letter) >= 2 for letter in "xyz") and text.count("+1.00") == 16


def test_the_conclusion_comes_first_and_says_only_what_the_intervals_bear_out():
    def conclusion(results):
        report = contest_report(results)
        said = " ".join(report.conclusion)
        assert " ".join(str(results).split("\n\n")[1].split()) == said
        assert said in as_html(report).partition("<table")[0]
        return said

    pair, twins = (
        tournament(PAIR, deals=200, seed=0),
        {"a": "heuristic", "b": RandomAgent(), "c": RandomAgent()},
    )
    assert conclusion(pair) == "heuristic ranks first, clearly ahead of random."
    assert "clearly ahead of" in (said := conclusion(tournament(twins, "no_queens", deals=100, seed=0)))
    assert said.endswith(("apart: b and c.", "apart: c and b."))
    assert "but not clearly" in conclusion(tournament(PAIR, deals=1, seed=0))
    behind = replace(pair, ranking=(), matches=pair.matches[1:])
    (match,) = behind.matches
    assert conclusion(behind).startswith("random is behind heuristic by ")
    assert re.findall(r"[+-]?\d\.\d\d", conclusion(behind)) == [
        f"{-it:.2f}" for it in (match.margin, *match.margin_ci95[::-1])
    ]
    assert "cannot tell" in run_cli("match", "heuristic", "heuristic", "--deals", 5).out


def test_the_conclusion_names_all_who_could_be_first():
    results = tournament({name: HeuristicAgent() for name in "abc"} | {"d": "random"}, deals=40, seed=0)
    first, second = contest_report(results).conclusion
    assert first == "a ranks first, but not clearly ahead of b and c." and "b and c" in second


def test_a_ladders_conclusion_names_the_fields():
    pair = tournament(PAIR, deals=2, seed=0)
    intervals = [("weak", (1, 2)), ("weak", (2, 3)), ("strong", (-2, -1)), ("strong", (-1, 1))]
    matches = tuple(replace(pair.matches[0], field=field, margin_ci95=it) for field, it in intervals)
    assert contest_report(Ladder("v1", (replace(pair, matches=matches),))).conclusion == [
        "heuristic is clearly ahead of weak in 2 of 2 games, and clearly behind strong in 1 of 2 games.",
        "These deals cannot tell it apart from strong in 1 of 2 games.",
    ]


@pytest.mark.slow
def test_thirty_long_names_stay_whole_in_a_short_report():
    names = [f"class_of_2027_long_name_seed{number:02}" for number in range(30)]
    results = tournament({name: RandomAgent() for name in names} | {names[0]: "heuristic"}, deals=15, seed=0)
    lines = str(results).splitlines()
    assert (
        len(lines) < 160
        and max(map(len, lines)) <= 80
        and len(" ".join(contest_report(results).conclusion)) < 300
    )
    assert all(sum(name in line for line in lines) >= 3 for name in names)  # ranking, cross-play and agents

    ranked, grid = [it.agent for it in results.ranking], lines[lines.index("Cross-play") + 3 :][:30]
    signs = {name: "".join(groups) for _, name, *groups in map(str.split, grid)}
    for match in results.matches:
        low, high = match.margin_ci95
        assert signs[match.agent][ranked.index(match.field)] == ("+" if low > 0 else "-" if high < 0 else ".")
    assert {"+", "-", "."} <= set("".join(signs.values()))


def test_failed_and_changed_entries_are_told_and_only_the_failed_are_data(tmp_path):
    fresh, cause = tournament(PAIR, deals=2, seed=0), "line 3: <b> " + "and so on " * 25 + "to the end"
    failed = replace(fresh, failed=(Check("Åsa (2).py", False, cause),))
    resumed = replace(failed, changes=Changes(("heuristic",), ("random",), ("bob.py",)))
    nobody = replace(failed, agents=(), matches=(), ranking=())
    for results in (resumed, nobody):
        page = html.unescape(as_html(contest_report(results)))
        for text in (" ".join(str(results).split()), page):
            assert "took no part: Åsa (2).py" in text and cause in text
            told = re.search("heuristic changed.*random joined.*bob.py dropped out", text)
            assert bool(told) == (results is resumed) and ("Too few" in text) == (results is nobody)
        assert results.to_dict()["failed"][0]["cause"] == cause
        results.save_csv(tmp_path / "matches.csv")
        *_, last = csv.DictReader(io.StringIO((tmp_path / "matches.csv").read_text("utf-8-sig")))
        assert (last["agent"], last["failed_check"]) == ("Åsa (2).py", cause)
    assert resumed.to_dict() == failed.to_dict() and "failed" not in fresh.to_dict()
    assert contest_report(resumed).data == contest_report(failed).data


def test_contracts_do_not_push_the_conclusion_down():
    contracts = {name: {"game": "hearts"} for name in ("First", "Second")}
    report = contest_report(tournament(PAIR, "femkamp", deals=1, order=list(contracts), contracts=contracts))
    assert "Second" in report.subject and len(report.subject) < 120 and "card_points" in report.small_print


def test_every_medium_shows_the_seed(tmp_path):
    results = tournament(PAIR, deals=2)
    results.save_html(tmp_path / "report.html")
    results.save_csv(tmp_path / "matches.csv")
    for text in (str(results), *(path.read_text("utf-8") for path in tmp_path.glob("*.*"))):
        assert str(results.terms.seed) in text


def test_a_retired_agent_is_named_with_its_cause_and_gets_no_figure(tmp_path):
    whole = tournament(PAIR, deals=2, seed=0)
    faults = {"faults": 4, "fault_kinds": {"crash": 4}, "first_fault": "it ended\nat once", "retired": True}
    agents = replace(whole.agents[0], name="broken", **faults), *whole.agents
    alone = replace(whole, agents=agents[:2], matches=(), ranking=())
    for results, matches in ((replace(whole, agents=agents), 2), (alone, 0), (Ladder("v1", (alone,)), 0)):
        results.save_html(tmp_path / "report.html")
        for text in (str(results), (tmp_path / "report.html").read_text("utf-8")):
            assert "broken was retired" in text and "it ended" in text and "marked !" not in text
            assert ("Rating" in text) == ("Margin" in text) == bool(matches)
        results.save_csv(tmp_path / "matches.csv")
        *rows, last = csv.DictReader(io.StringIO((tmp_path / "matches.csv").read_text("utf-8-sig")))
        assert (last["agent"], last["retired"]) == ("broken", "True")
        assert not last.get("margin") and not last.get("rank")
        assert len(rows) == len(results.to_dict()["matches"]) == matches


@pytest.mark.slow
def test_jinja_is_loaded_only_for_a_page():
    modules = "fantan.arena.results, fantan.arena.review.api, fantan.app.commands.sheet"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; sys.exit('jinja2' in sys.modules)"], check=True
    )
