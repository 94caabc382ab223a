"""The score sheet of a game of one round, played again and again."""

import re

import numpy as np
import pytest

import fantan
from fantan.configs.rule_flags import rule_flags
from fantan.engine.options import ROUNDS
from tests.app.sheet.test_score_sheet import printed_rows, score
from tests.common import FIXTURES, play_randomly, random_rules, run_cli
from tests.damage import damaged_bytes

FILLED = (FIXTURES / "hearts_sheet.csv").read_text(encoding="utf-8")
ROWS = [line.split(";") for line in FILLED.splitlines()]
TOTALS = {"Åse": 30, "Bo": 39, "Cai": 19, "Dag": 42}


def written(rows):
    return "\n".join(map(";".join, rows))


UNNUMBERED = written(row[1:] for row in ROWS[:-1])
SAVED = {
    "as printed": FILLED,
    "a player a row": written(zip(*ROWS, strict=True)),
    "commas, and a title": "Hearts,at the cabin\n\n" + FILLED.replace(";", ","),
    "words before the numbers": re.sub(r"(?m)^(\d)", r"Giv \1.", FILLED),
    "the numbers last": written([*row[1:], row[0]] for row in ROWS),
    "an empty corner": FILLED.replace("Runde", ""),
    "names alone": UNNUMBERED,
    "names alone, turned": written(zip(*(row[1:] for row in ROWS[:-1]), strict=True)),
    "a total with no caption": written(row[1:] for row in ROWS),
    "rounds yet to come": FILLED.replace("Sum", "4;;;;\n5\nSum"),
    "check sums": written([*row, "26 eller 78" if at else "Kontrollsum"] for at, row in enumerate(ROWS[:-1])),
    "dates for numbers": re.sub(r"(?m)^(\d)", r"2026-04-0\1", FILLED).replace("Runde", "Dato"),
    "dealers": written([row[0], name, *row[1:]] for name, row in zip([*"XABC", ""], ROWS, strict=True)),
    "an empty cell for nought": FILLED.replace(";0;", ";;"),
    "exponents": re.sub(r"(\d+)", lambda it: f"{int(it[0]):.1E}".replace(".0E", "E"), FILLED),
    "decimals": re.sub(r"(\d+)", r"\1,00", FILLED),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_sheet_reads_the_same_however_it_was_kept(tmp_path, name):
    ran, result = score(tmp_path, SAVED[name], "--game=hearts")
    assert (ran.err, result["totals"], result["rounds"]) == ("", TOTALS, ["tricks"] * 3)
    assert ran.out.splitlines()[2].split() == ["Round", "2", "26", "26", "0", "26"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FILLED.replace("1;4", "1;5"), "Round 1 adds up to 27, but should add up to 26, or after a sweep"),
        (FILLED.replace("30", "31"), "line 5: the sum for 'Åse' is written as '31'"),
        (FILLED.replace("1;4", "1;fire"), "line 2: 'Åse' has 'fire' for Round 1"),
        (FILLED.replace("Runde", "Påsken"), "'Påsken' may be a player, or head the rounds' numbers"),
        (written(ROWS[:-1]) + "\n;26;;;", "line 5: these points have no round's number"),
        (written(ROWS[:-1]).replace("1;4", "1a;4"), "line 2: these points have no round's number"),
        (UNNUMBERED.replace("Åse", ""), "these points have no name"),
        (";A;B;C\nMon;26;0;0\nTue;0;26;0\nWed;0;0;26", "rows or the columns"),
        ("A;B\n13;13", "is for 3 to 5 players, and this sheet has points for 2"),
        ("A;B;C\n1x;2x;3x", "has points for 0"),
        ("Round;A;B;C\n1;;;", "found no players with points"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_a_fault_or_a_doubt_is_named(tmp_path, content, message):
    ran, result = score(tmp_path, content, "--game=hearts")
    assert (ran.status, result) == (2, None) and message in ran.err


def test_what_is_clearly_no_round_is_left_out_with_a_note(tmp_path):
    ran, result = score(tmp_path, FILLED + "Plass;2;3;1;4\n;30;39;19;42\n", "--game=hearts")
    assert result["totals"] == TOTALS
    assert "line 6: 'Plass' is not counted" in ran.err and "line 7: what has no heading is not" in ran.err


def test_the_page_has_numbered_rounds_and_the_games_name_and_rules(tmp_path, monkeypatch):
    header, *rounds, _ = printed_rows("--game=hearts", "--rounds=3", "--language=sv")
    assert header == ["Omgång", *["Namn"] * 4, "Kontrollsumma"]
    assert rounds == [[number, *[""] * 4, "26 eller 78"] for number in "123"]
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ours & co.toml").write_text("game = 'domino'\nrules.hand_size = 7")
    run_cli("sheet", "--game", "ours & co.toml")
    page = (tmp_path / "ours-co-sheet.html").read_text()
    assert "<h1>Ours &amp; co</h1>" in page and "Deal 7 each" in page and "+1 to all but the first" in page


@pytest.mark.slow
def test_games_under_random_rules_pass_their_own_blank_sheets(tmp_path):
    rng = np.random.default_rng(1)
    for case, language in enumerate(("en", "no", "sv") * 6):
        rules, blank = random_rules(rng, (*ROUNDS, "tricks")), tmp_path / f"{case}.csv"
        flags = [f"--game={rules.game}", f"--players={rules.players}"]
        flags += [f"--rule={it}" for it in rule_flags(rules)]
        run_cli("sheet", "--out", blank, f"--language={language}", *flags)
        games = [play_randomly(fantan.new_game(**rules, seed=seed), rng).scores for seed in range(3)]
        lines = blank.read_text("utf-8").splitlines()
        for number, scores in enumerate(games, 1):
            lines[number] = ",;"[language != "en"].join(map(str, [number, *scores]))
        ran, result = score(tmp_path, "\n".join(lines), *flags)
        assert "note:" not in ran.err and list(result["totals"].values()) == np.sum(games, axis=0).tolist()


@pytest.mark.slow
def test_damaged_sheets_give_a_short_error_or_pass_their_check_sums(tmp_path):
    rng = np.random.default_rng(0)
    for content in (FILLED, UNNUMBERED) * 40:
        ran, result = score(tmp_path, damaged_bytes(content.encode(), rng), "--game=hearts")
        if result:
            assert set(np.sum(list(result["points"].values()), axis=0).tolist()) <= {26, 78}
            assert result["rounds"]
        else:
            assert (ran.status, len(ran.err) < 500) == (2, True)
