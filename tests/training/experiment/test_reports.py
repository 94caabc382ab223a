"""The figures and the reports, from runs whose results are given."""

import csv
import json
import re
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest

import fantan
from fantan.arena.reports.html import as_html
from fantan.arena.reports.latex import as_latex
from fantan.arena.reports.terminal import as_text
from fantan.support.outputs import save_output
from fantan.training.experiment.config import read_design
from fantan.training.experiment.job import RunResult
from fantan.training.experiment.measures import MARGIN, NASH_CONV, unit_of
from fantan.training.experiment.reports.report import experiment_report
from fantan.training.experiment.results import REPORTS, ExperimentResults
from fantan.training.experiment.summaries import summarise

ODD = "=_<script>$\\input{x}$ & 5% [ø]\n"
MARGINS = {"ppo": [1, 2, 3], ODD: [2.5, 3.5, 5]}


def run(value, key, evaluations):
    shares = np.linspace(0, 1, evaluations + 1)[1:]
    log = [
        {"steps": 1000 * share, "minutes": share, "cpu_minutes": share, key: value * share}
        for share in shares
    ]
    return RunResult(measures={key: value}, resumed=False, log=log)


def results_of(games, measure=MARGIN):
    methods = {"ppo": {}, ODD: {"opponents": ["heuristic"], "players": 3}}
    design = read_design({"games": games, "seeds": [7, 8, 9], "steps": 1000, "methods": methods})
    runs = {
        (game.name, name): [run(scale * value, measure.key, 2 + 2 * (value == 2)) for value in values]
        for scale, game in enumerate(design.games, 1)
        for name, values in MARGINS.items()
    }
    return ExperimentResults(**vars(summarise(design, runs, measure)))


def test_runs_of_different_releases_are_pointed_out():
    results = results_of(["grand"])
    assert "releases" not in str(results)
    results.runs["grand", "ppo"][0].fantan = "0.1.0"
    assert "releases" in str(results) and "0.1.0" in str(results)


def test_the_figures_of_one_game():
    found = results_of(["grand"]).to_dict()
    assert found["methods"][0]["margin_ci95"] == pytest.approx([2 - 2.4841, 2 + 2.4841], abs=1e-4)
    (pair,) = found["differences"]
    assert (pair["first"], pair["second"], pair["chance"]) == (ODD, "ppo", pytest.approx(8 / 9))
    assert pair["difference_ci95"] == pytest.approx([5 / 3 - 0.7171, 5 / 3 + 0.7171], abs=1e-4)  # paired
    assert "iqm" not in found["methods"][0]
    curve = found["games"][0]["curves"][0]  # one of its runs has twice the evaluations
    assert curve["steps"] == [500, 1000] and curve["margin"] == [1, 2]


def test_several_games_count_in_their_units():
    results = results_of(["fan_tan", "femkamp"])
    first, second = (game.unit for game in results.games)
    scores = sorted([value / first for value in (1, 2, 3)] + [value / second for value in (2, 4, 6)])
    assert results.methods[0].iqm.value == pytest.approx(np.mean(scores[1:5]))
    assert results.methods[0].values == (1.5, 3, 4.5)
    assert results.differences[0].iqm.value == results.methods[1].iqm.value - results.methods[0].iqm.value


def test_a_games_unit_is_the_spread_of_a_margin_in_random_play():
    result = fantan.match("random", "random", "no_queens", deals=4000, seed=1, fresh_deals=True)
    spread = (result.margin_ci95[1] - result.margin) / 1.96 * np.sqrt(4000 * 4)
    assert unit_of(read_design({"game": "no_queens", "seeds": [1, 2]}).games[0]) == pytest.approx(
        spread, rel=0.05
    )


def test_a_measure_may_have_another_name_and_be_better_low():
    results = results_of(["grand"], replace(MARGIN, key="gap", title="Gap", note="", higher_is_better=False))
    assert results.differences[0].chance.value == pytest.approx(1 / 9)
    assert results.to_dict()["methods"][0]["gaps"] == [1, 2, 3]
    assert "margin" not in (json.dumps(results.to_dict()) + str(results)).lower()


def test_a_nash_conv_has_no_sign_and_a_higher_one_is_shown_as_worse(monkeypatch):
    monkeypatch.setattr("fantan.training.experiment.summaries.solved_nash_conv", lambda game: 0.0)
    results = results_of(["grand"], NASH_CONV)
    report = experiment_report(results)
    methods, _, differences, *_ = report.sections
    assert [cell.text for cell in methods.rows[1][1:3]] == ["3.667", "0.541 to 6.792"]
    assert [cell.text for cell in differences.rows[0][2:4]] == ["+1.667", "+0.950 to +2.384"]
    assert differences.rows[0][4].text == "worse"
    assert (methods.rows[1][1].tone, differences.rows[0][2].tone) == ("level", "bad")
    assert report.conclusion[0].startswith("ppo has the best NashConv, 2.000")
    assert all("+3.6" not in draw(report) for draw in (as_text, as_html, as_latex))


def test_the_conclusion_names_the_best_method_and_those_that_it_cannot_be_told_from(monkeypatch):
    report = experiment_report(results_of(["grand"]))
    assert report.conclusion == [
        f"{ODD} has the best margin, +3.67 (95% interval +0.54 to +6.79), and is clearly ahead of ppo."
    ]
    assert report.sections[0].rows[1][1].tone == report.sections[2].rows[0][2].tone == "good"
    monkeypatch.setitem(MARGINS, "ppo", [6, 1, 5])
    first, second = experiment_report(results_of(["grand"])).conclusion
    assert (
        f"cannot tell ppo apart from {ODD}" in first
        and "ppo has the best margin, +4.00" in second
        and "ahead" not in first + second
    )


def test_no_chance_stands_beside_a_difference_that_is_unclear(monkeypatch):
    monkeypatch.setitem(MARGINS, "ppo", [20, 5.1, 5.2])
    results = results_of(["grand"])
    (pair,) = results.differences
    assert pair.chance.value == 0 and pair.mean.ci95[0] < 0 < pair.mean.ci95[1]
    assert re.search("unsure +0 of 9", str(results)) and "0%" not in str(results)


def test_steps_beyond_the_budget_are_explained():
    design = read_design({"games": ["fan_tan", "grand"], "seeds": [1, 2], "steps": 600})
    runs = {(game.name, "default"): [run(1, "margin", 1), run(2, "margin", 1)] for game in design.games}
    sections = experiment_report(summarise(design, runs, MARGIN)).sections
    notes = [it.note for it in sections if "Steps" in getattr(it, "figures", ())]
    assert len(notes) == 3 and all(re.search("whole update.*600.*1,000", note) for note in notes)


@pytest.mark.slow
def test_a_logged_number_is_a_column_and_a_curve_where_all_of_a_methods_runs_have_it(tmp_path):
    def logging(value, *names):
        result = run(value, "margin", 2)
        result.log[1] |= dict.fromkeys(names, 10 * value)
        return result.model_copy(update={"logged": list(names)})

    methods = {"ppo": {}, "mine": {"blocks": 2}}
    design = read_design({"game": "grand", "seeds": [1, 2], "steps": 1000, "methods": methods})
    runs = {("grand", "ppo"): [logging(1), logging(2, "rare")]}
    runs["grand", "mine"] = [logging(value, ODD, "seed") for value in (3, 4)]
    results = ExperimentResults(**vars(summarise(design, runs, MARGIN)))
    found, data = results.to_dict(), experiment_report(results).data
    assert found["methods"][0]["logged"] == {} and found["methods"][1]["logged"][ODD]["mean"] == 35
    (curve,) = found["games"][0]["logged_curves"][ODD]
    assert (curve["method"], curve["steps"], curve["mean"]) == ("mine", [1000], [35])
    assert [(row["seed"], row.get("logged_seed")) for row in data["runs"]][1:3] == [(2, None), (1, 30)]
    assert data["methods"][1][ODD] == 35

    shown, page = ODD.replace("\n", "\\n"), Page(as_html(experiment_report(results)))
    assert "script" not in page.tags and page.texts.count(shown) == 2 and page.tags.count("li") == 4
    results.save_plot(tmp_path / "curves.svg")
    assert "seed (95%" in (tmp_path / "curves.svg").read_text("utf-8")


def test_the_latex_has_greek_as_maths_and_a_label_for_each_table(monkeypatch):
    monkeypatch.setitem(globals(), "ODD", name := "λ=0.1, Δ≤♥")
    monkeypatch.setitem(globals(), "MARGINS", {"ppo": [1, 2, 3], name: [2, 3, 5]})
    latex = as_latex(experiment_report(results_of(["grand"])))
    assert latex.isascii() and r"\ensuremath{\lambda}=0.1, \ensuremath{\Delta}\ensuremath{\leq}" in latex
    assert re.findall(r"\\label{(.*)}", latex) == ["tab:methods", "tab:differences"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        assert not {"src", "href"} & dict(attributes).keys()

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.slow
@pytest.mark.filterwarnings("error")  # matplotlib only warns when a title leaves no room for the curves
def test_contracts_names_stay_text_in_a_pictures_title(tmp_path):
    names = [f"$_^{{{number}$ <b>" for number in range(12)]
    rules = {"order": names, "contracts": {name: {"game": "hearts"} for name in names}}
    games = [
        {"game": "femkamp", "rules": rules | {"order": [*names, last]}} for last in ("grand", "no_clubs")
    ]
    results_of(games).save_plot(tmp_path / "alike.svg")
    assert all(f"..{last}" in (tmp_path / "alike.svg").read_text("utf-8") for last in ("grand", "no_clubs"))
    results = results_of(["grand", {"game": "femkamp", "rules": rules}])
    results.save_plot(tmp_path / "curves.svg")
    assert "order=$_^{0$" in (tmp_path / "curves.svg").read_text("utf-8")


@pytest.mark.slow
def test_users_names_stay_text_in_every_report(tmp_path):
    results, shown = results_of(["grand", "no_queens"]), ODD.replace("\n", "\\n")
    for name, report in REPORTS.items():
        save_output(tmp_path / name, report(results))
    assert json.loads((tmp_path / "result.json").read_text("utf-8")) == results.to_dict()

    page = Page((tmp_path / "report.html").read_text("utf-8"))
    assert "script" not in page.tags and shown in page.texts and page.tags.count("polygon") == 4

    for name, count in (("methods", 6), ("differences", 3), ("runs", 12)):
        with (tmp_path / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file))[1:]
        assert len(rows) == count and rows[-1][0] == f"'{shown}"

    latex = (tmp_path / "tables.tex").read_text("utf-8")
    name = r"=\_\textless{}script\textgreater{}\$\textbackslash{}input\{x\}\$ \& 5\% {[}ø{]}\textbackslash{}n"
    assert f"\n{name} & $+3.67$ & " in latex and "\\input" not in latex
    assert len(re.findall(r"(?<!\\)%.", latex)) == 1  # the first line's comment

    assert (tmp_path / "curves.png").read_bytes().startswith(b"\x89PNG")
    text = str(results)
    assert max(map(len, text.splitlines())) <= 80
    assert "Also trained against heuristic" in text and "Trained on other tables" in text
