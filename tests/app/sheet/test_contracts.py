"""The score sheet of a Femkamp with rounds of one's own."""

import csv
import json
import re

import numpy as np
import pytest

import fantan
from fantan.configs.rule_flags import rule_flags
from tests.app.sheet.test_score_sheet import printed_rows, score
from tests.common import FIXTURES, play_randomly, random_rules, run_cli
from tests.damage import damaged_bytes

FAMILY = ("--game", FIXTURES / "family_rules.toml")
FILLED = (FIXTURES / "family_sheet.csv").read_text(encoding="utf-8")
TOTALS = {"Åse": 32, "Bo": 52, "Cai": 32, "Dag": 41}


def flags_for(*names):
    contracts = {name: {"trick_points": 1 + at} for at, name in enumerate(names)}
    return [f"--rule={it}" for it in rule_flags(fantan.Rules("femkamp", order=names, contracts=contracts))]


@pytest.mark.parametrize(
    ("right", "typed"),
    [
        ("Ingen konger", "INGEN_KONGER"),
        ("Ingen konger", "2. IngenKonger! (+4)"),
        ("2 siste (dyre)", "3) 2 Siste (dyre) (3 og 5):"),
        ("2 siste (dyre)", "2 siste dyre"),
        ("Sevens", "sevens*"),
        (";41\n", ";41\nKontrollsum;13;16;8;26 eller 78;varierer\n"),
    ],
)
def test_a_contracts_heading_is_read_as_people_type_it(tmp_path, right, typed):
    ran, result = score(tmp_path, FILLED.replace(right, typed), *FAMILY)
    assert (ran.err, result["totals"]) == ("", TOTALS)
    assert result["rounds"] == result["rules"]["order"]


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        (
            "0;26;0",
            "0;25;0",
            "Hjerter adds up to 77, but should add up to 26, or after a sweep to 78, with 4",
        ),
        ("Åse;2;4", "Åse;2;8", "Ingen konger adds up to 20, but should add up to 16"),
        ("konger", "kongr", "unknown round 'Ingen kongr'; did you mean 'Ingen konger'?"),
        ("26;11", "26;", "'Bo' has nothing for Sevens"),
    ],
)
def test_a_fault_is_named(tmp_path, right, wrong, message):
    ran, result = score(tmp_path, FILLED.replace(right, wrong), *FAMILY)
    assert (ran.status, result) == (2, None) and message in ran.err


def test_an_impossible_score_gets_a_note_with_the_possible_ones(tmp_path):
    content = FILLED.replace("Sum", "x").replace(";26;", ";0;").replace("5;0;24", "4;26;24")
    err = score(tmp_path, content.replace("8;3;", "8;4;"), *FAMILY)[0].err
    assert "2 siste (dyre) cannot give 'Bo' 4 points, only 0, 3, 5, 8" in err
    assert "Hjerter cannot give 'Cai' 26 points when it adds up to 26, only 0 to 25" in err


def test_an_empty_column_is_no_sweep(tmp_path):
    flags = ["--rule=order=grand,k", "--rule=contracts.k.card_points.C=1", "--rule=contracts.k.sweep=zero"]
    assert "nothing for k" in score(tmp_path, ",Grand,k\nA,-17\nB,0\nC,0", *flags)[0].err
    assert score(tmp_path, ",Grand,k\nA,-17,0\nB,0\nC,0", *flags)[1]["winners"] == ["A"]


def test_a_contract_for_three_needs_their_number(tmp_path):
    flags, content = ["--rule=order=x", "--rule=contracts.x.trick_points_at.17=5"], ",x\nA,5\nB,0\nC,0\n"
    assert score(tmp_path, content, *flags, "--players=3")[1]["winners"] == ["B", "C"]
    assert "Løten.csv: in the contract 'x'" in score(tmp_path, content + "D,0", *flags, "--players=3")[0].err


@pytest.mark.parametrize("language", ["en", "sv"])
def test_odd_names_stay_text_and_come_back_from_the_blank_csv(tmp_path, language):
    names = ["=1+1", "<script>&x", 'a;@b "c"', "1-2", "0", "Runde 1", "Runde 2", "Damer!", "a+", "Dato"]
    flags = flags_for(*names)
    assert "<script" not in run_cli("sheet", "--out=-", *flags).out
    assert [row[0].split("  ")[0] for row in printed_rows(*flags)[1:-1]] == names
    run_cli("sheet", "--language", language, "--out", tmp_path / "blank.csv", *flags)
    header, mark = (tmp_path / "blank.csv").read_text("utf-8").splitlines()[0], ",;"[language == "sv"]
    assert not any(re.search(r"(^|;)[=@\d]", cell) for cell in next(csv.reader([header], delimiter=mark)))
    rows = [["A", *range(13, 131, 13)], *([name, *[0] * 10] for name in "BCD")]
    ran, result = score(tmp_path, "\n".join([header, *(mark.join(map(str, it)) for it in rows)]), *flags)
    assert (ran.err, result["rounds"]) == ("", names)


@pytest.mark.parametrize(
    ("language", "kings", "hearts", "note"),
    [
        ("en", "+4 a king", "26 or 78", "the others get +26 each"),
        ("no", "+4 per konge", "26 eller 78", "Bygg opp til esset"),
        ("sv", "+4 per kung", "26 eller 78", "Efter ess eller tv"),
    ],
)
def test_the_page_has_each_contracts_points_sums_and_rules(language, kings, hearts, note):
    rows = printed_rows(*FAMILY, "--language", language)
    assert (rows[2][0], rows[2][-1], rows[3][-1], rows[4][-1]) == (
        f"Ingen konger  {kings}",
        "16",
        "8",
        hearts,
    )
    assert note in run_cli("sheet", "--out=-", *FAMILY, "--language", language).out


@pytest.mark.slow
def test_games_under_random_rules_pass_their_own_sheets(tmp_path):
    rng = np.random.default_rng(2)
    for language in ("en", "no", "sv") * 5:
        while not (rules := random_rules(rng, ("femkamp",)))["contracts"] or rules["tie"] == "replay":
            continue
        flags = [f"--players={rules.players}", *(f"--rule={it}" for it in rule_flags(rules, with_idle=True))]
        assert not re.search(
            r"[{}]|None",
            run_cli("sheet", "--out=-", f"--language={language}", *flags).out.split("</style>")[1],
        )
        game = play_randomly(fantan.new_game(**rules, seed=1), rng)
        rows = zip("ABCDE", *(entry["points"] for entry in game.record()["rounds"]), strict=False)
        lines = [";".join(map(str, row)) for row in [("Name", *rules.rounds), *rows]]
        ran, result = score(tmp_path, "\n".join(lines), *flags)
        assert "note:" not in ran.err and list(result["totals"].values()) == game.scores
        assert result["rules"] == json.loads(json.dumps(rules.options))


@pytest.mark.slow
def test_damaged_sheets_give_a_short_error_or_pass_their_check_sums(tmp_path):
    rng = np.random.default_rng(0)
    for _ in range(40):
        ran, result = score(tmp_path, damaged_bytes(FILLED.encode(), rng), *FAMILY)
        if result:
            assert np.sum(list(result["points"].values()), axis=0).tolist()[:4] == [13, 16, 8, 78]
        else:
            assert (ran.status, len(ran.err) < 500) == (2, True)
