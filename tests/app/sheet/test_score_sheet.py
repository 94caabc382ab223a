"""`fantan sheet` and `fantan score`."""

import html
import json
import re
import shutil

import numpy as np
import pytest

import fantan
from tests.common import FIXTURES, play_randomly, run_cli
from tests.damage import damaged_bytes

WORKED = (FIXTURES / "score_sheet.csv").read_text(encoding="utf-8")
TOTALS = {"A": 8, "B": 19, "C": 2, "D": 15}


def score(tmp_path, content, *flags):
    """The command's result, and its JSON if it wrote any."""
    path, result = tmp_path / "kveld på Løten.csv", tmp_path / "result.json"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    result.unlink(missing_ok=True)
    ran = run_cli("score", path, "--json", result, *flags)
    return ran, json.loads(result.read_text()) if result.exists() else None


def test_the_worked_sheet(tmp_path):
    ran, result = score(tmp_path, WORKED)
    assert (result["totals"], result["winners"]) == (TOTALS, ["C"])
    assert (ran.status, ran.out.splitlines()[-1], ran.err) == (0, "C wins with 2.", "")
    assert json.loads((FIXTURES / "score_format_1.json").read_text()).items() <= result.items()


def rearranged(change):
    return "\n".join(";".join(row) for row in change([line.split(";") for line in WORKED.splitlines()]))


def dated(heading, dates):
    return rearranged(lambda rows: [[date, *row] for date, row in zip([heading, *dates], rows, strict=True)])


SAVED = {
    "commas": WORKED.replace(";", ","),
    "tabs in UTF-16": WORKED.replace(";", "\t").encode("utf-16"),
    "Windows-1252": WORKED.replace("\n", "\r\n").replace("-", "–").encode("cp1252"),
    "mark and sep line": "\ufeffsep=;\n" + WORKED,
    "title and empty rows": "Fan Tan, påsken 2026;;;\n;;;;;;\n\n" + WORKED.replace("\n", "\n;;;;;;\n"),
    "capitals and spaces": WORKED.replace("Pass;Kløver;Damer;Fan Tan", " PASS ; KLØVER;damer;fan-tan"),
    "English": WORKED.replace("Navn;Pass;Kløver;Damer", "Player;No tricks;no_clubs;No-Queens"),
    "Swedish": WORKED.replace("Navn", "Namn").replace("ø", "ö").replace("Sum", "Summa"),
    "remarks in the header": WORKED.replace("Damer", "3. Damer (+4)").replace("Fan Tan", '"Fan\nTan"'),
    "typographic minus": WORKED.replace("-", "−"),
    "accounting": re.sub(r"-(\d)", r"(\1)", WORKED).replace(";0;", "; - ;"),
    "decimals": re.sub(r"(\d+)", r"\1,00", WORKED),
    "exponents": re.sub(r"\d+", lambda it: f"{int(it[0]):.2E}".replace(".", ","), WORKED),
    "quoted": rearranged(lambda rows: [[f'"{cell}"' for cell in row] for row in rows]),
    "no sums, no name heading": rearranged(lambda rows: [row[:-1] for row in rows]).replace("Navn", ""),
    "a margin": rearranged(lambda rows: [["", *row, ""] for row in rows]),
    "columns reversed": rearranged(lambda rows: [row[::-1] for row in rows]),
    "a round a row": rearranged(lambda rows: zip(*rows, strict=True)),
    "a row of sums": WORKED + "Kontrollsum;13;13;16;varierer;-13;\n",
    "an unnamed row of sums": WORKED + ";13;13;16;15;-13;44\n",
    "Sjuan": WORKED.replace("Fan Tan", "Sjuan"),
    "a date column": dated("Dato", ["03.04.2026"] * 4),
    "a date column, no name heading": dated("Datum", ["påskafton", "", "", ""]).replace("Navn", ""),
    "dates with no heading": dated("", ["2026-04-03 20:01", "fre 3/4", "3. april", "4/3/26"]).replace(
        "Navn", ""
    ),
    "a date above the names": WORKED.replace("Navn", "Dato: 3.4.2026"),
    "a round a row, with dates": rearranged(
        lambda rows: [[*row, "Dato" if row[0] == "Navn" else "46115"] for row in zip(*rows, strict=True)]
    ),
    "an empty cell for nought": WORKED.replace(";0;", ";;"),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, name):
    ran, result = score(tmp_path, SAVED[name])
    assert (ran.err, result["totals"]) == ("", TOTALS)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("A;2;4", "A;2;5", "Kløver (no_clubs) adds up to 14, but should add up to 13 with 4 players"),
        (
            "-",
            "",
            "Grand adds up to 13, but should add up to -13 with 4 players; its points have the wrong sign",
        ),
        ("D;4;5;4;4;-2;15\n", "", "Pass (no_tricks) adds up to 9, but should add up to 17 with 3 players"),
        (";19", ";18", "line 3: the sum for 'B' is written as '18', but the points add up to 19"),
        (";15\n", ";15\nSum;13;13;16;14;-13\n", "line 6: the sum of Fan Tan is written as '14'"),
        (";15\n", ";15\nSum;13;13;16;15;-13;45\n", "line 6: the sum of the totals is written as '45'"),
        ("8;6", "8;", "line 3: 'B' has nothing for Fan Tan"),
        ("8;6", "8;6,5", "line 3: 'B' has '6,5' for Fan Tan; write a whole number"),
        ("8;6", "8;6.000", "line 3: Fan Tan: the mark in 6.000 may set off thousands or decimals"),
        ("8;6", "8;1 2", "line 3: 'B' has '1 2' for Fan Tan"),
        ("Kløver", "Kløvr", "line 1: unknown round 'Kløvr'; did you mean 'no_clubs' (Kløver)?"),
        ("Grand", "Bonus", "line 1: the header has grand 0 times, and the game 1"),
        ("Sum", "Pass", "line 1: the header has no_tricks (Pass) 2 times"),
        ("B;", "A;", "line 3: 'A' is here twice"),
        ("B;", ";", "line 3: these points have no name"),
        (WORKED, WORKED.split("C;")[0], "Femkamp is for 3 to 5 players, and this sheet has points for 2"),
        (WORKED, "", "no row names the rounds"),
        (WORKED, "PK\x03\x04", "is a workbook"),
        (WORKED, ";\n" * 100_001, "at most 200,000 characters"),
    ],
    ids=lambda value: ascii(value[:24]),
)
def test_a_fault_is_named_and_no_result_is_written(tmp_path, right, wrong, message):
    ran, result = score(tmp_path, WORKED.replace(right, wrong))
    assert (ran.status, ran.out, result) == (2, "", None)
    assert "kveld på Løten.csv" in ran.err
    assert message in ran.err


def test_what_is_passed_over_or_impossible_gets_a_note(tmp_path):
    content = WORKED.replace("Sum", "Bonus").replace("A;2;4;4", "A;2;4;5").replace("4;3;8", "4;3;7")
    ran, result = score(tmp_path, content + "Well played\n")
    assert result["totals"] == {**TOTALS, "A": 9, "B": 18}
    for note in ("'Bonus' is not counted", "line 2: Damer cannot give 'A' 5", "line 6: 'Well played' has no"):
        assert note in ran.err


def test_ties_house_rules_and_names_that_stay_text(tmp_path):
    content = ',Grand,Damer,Grand\n"Ås, Å",-9,5,-1\n\x1b[2J,-5,5,-5\n=1+1,-3,10,-11\n'
    flags = ["--rule", "order=grand,damer,grand", "--rule", "points.queen=5"]
    ran, result = score(tmp_path, content, *flags)
    assert result["winners"] == ["Ås, Å", "\x1b[2J"]
    assert ran.out.endswith("Ås, Å and \\x1b[2J share the win with -5.\n")
    assert "new sheet" in score(tmp_path, content, *flags, "--game", "femkamp_one_winner")[0].out


def test_the_sheet_is_never_replaced_by_its_result(tmp_path):
    path = shutil.copy(FIXTURES / "score_sheet.csv", tmp_path)
    assert run_cli("score", path, "--json", path).status == 2
    assert run_cli("sheet", "--out", path).status == 2
    assert (tmp_path / "score_sheet.csv").read_text(encoding="utf-8") == WORKED


@pytest.mark.parametrize(("players", "language"), [(3, "en"), (4, "no"), (5, "sv")])
def test_a_blank_csv_filled_in_from_a_real_game_gives_its_result(tmp_path, players, language):
    points = {"trick": 2, "club": 3, "queen": -1, "grand_trick": -4}
    game = play_randomly(fantan.new_game("femkamp", players, seed=1, points=points), np.random.default_rng(1))
    assert run_cli("sheet", "--language", language, "--out", tmp_path / "blank.csv").status == 0
    header = (tmp_path / "blank.csv").read_text(encoding="utf-8").splitlines()[0]
    by_seat = zip(range(players), *(entry["points"] for entry in game.record()["rounds"]), strict=True)
    rows = [("," if language == "en" else ";").join(map(str, row)) for row in by_seat]
    flags = [f"--rule=points.{kind}={amount}" for kind, amount in points.items()]
    ran, result = score(tmp_path, "\n".join([header, *rows]), *flags)
    assert (ran.err, list(result["totals"].values())) == ("", game.scores)
    assert result["winners"] == list(map(str, game.winners))


@pytest.mark.slow
def test_damaged_sheets_give_a_short_error_or_pass_their_check_sums(tmp_path):
    rng = np.random.default_rng(0)
    refused = 0
    for _ in range(250):
        ran, result = score(tmp_path, damaged_bytes(WORKED.encode(), rng))
        if result:
            sums = np.sum(list(result["points"].values()), axis=0).tolist()
            assert sums[:3] + sums[4:] == [13, 13, 16, -13]
        else:
            assert (ran.status, len(ran.err) < 500) == (2, True)
            refused += 1
    assert 100 < refused < 250


def printed_rows(*flags):
    page = run_cli("sheet", "--out", "-", *flags).out
    rows = [re.findall(r"<t[hd][ >].*?</t[hd]>", row, re.DOTALL) for row in page.split("<tr>")[1:]]
    return [[html.unescape(re.sub(r"<.*?>", "", cell)) for cell in row] for row in rows]


@pytest.mark.parametrize(("players", "tricks"), [(3, "17"), (4, "13"), (5, "10")])
def test_the_page_has_blank_fields_and_check_sums(players, tricks):
    header, *rounds, total = printed_rows("--players", players)
    assert header == ["Round", *["Name"] * players, "Check sum"]
    assert [row[1:] for row in rounds] == [
        [*[""] * players, check] for check in (tricks, "13", "16", "varies", f"−{tricks}")
    ]
    assert total == ["Total", *[""] * (players + 1)]


@pytest.mark.parametrize(
    ("language", "queens"),
    [
        ("English", "No queens Damer: avoid queens. +5 a queen"),
        ("norsk", "Damer Unngå damer. +5 per dame"),
        ("SV", "Damer Undvik damer. +5 per dam"),
    ],
)
def test_the_page_follows_the_language_and_the_house_rules(language, queens):
    rows = printed_rows("--language", language, "--game", "femkamp_fan_tan_last", "--rule", "points.queen=5")
    assert (rows[3][0], rows[3][-1]) == (queens, "20")
    assert (rows[4][0][:5], rows[5][0][:7]) == ("Grand", "Fan Tan")


def test_a_round_that_a_house_rule_turns_about_loses_its_advice():
    assert printed_rows("--rule", "points.queen=-4")[3][0].split() == ["No", "queens", "−4", "a", "queen"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--players", 6], "from 3 to 5"),
        (["--language", "fi"], "choose from en, no, sv"),
        (["--rounds", 3], "is for a game of one round"),
        (["--game", "sjuan", "--rounds", 25], "from 1 to 24"),
        (["--out", "sheet.pdf"], "print the page from a browser"),
    ],
)
def test_a_bad_request_writes_nothing(tmp_path, monkeypatch, flags, message):
    monkeypatch.chdir(tmp_path)
    ran = run_cli("sheet", *flags)
    assert (ran.status, list(tmp_path.iterdir())) == (2, [])
    assert message in ran.err


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="printing needs chromium")
def test_every_sheet_prints_on_one_page():
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        for language, rounds in [("en", 5), ("no", 10), ("sv", 20)]:
            order = ",".join(["grand"] + ["fan_tan"] * (rounds - 1))
            flags = [
                "--players=5",
                f"--language={language}",
                f"--rule=order={order}",
                "--rule=points.pass=-20",
            ]
            page.set_content(run_cli("sheet", "--out", "-", *flags).out)
            assert pages_of(page) == [1, 1], rounds
        page.set_content(run_cli("sheet", "--out=-", "--game", FIXTURES / "family_rules.toml").out)
        assert pages_of(page) == [1, 1]
        for flags in (["--game=ristiseiska", "--players=8"], ["--game=hearts", "--players=5"]):
            page.set_content(run_cli("sheet", "--out=-", "--rounds=24", "--language=no", *flags).out)
            assert pages_of(page) == [1, 1], flags


def pages_of(page):
    return [len(re.findall(rb"/Type\s*/Page\b", page.pdf(format=paper))) for paper in ("A4", "Letter")]
