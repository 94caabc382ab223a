import re

import pytest

import fantan
from tests.common import run_cli

HAND = "AC 4C 9C 2D 7D KD 6H 9H QH 3S 7S 8S JS"
_ROW = re.compile(r"^(\w+) +([+-]?[\d.]+) \+/- ([\d.]+)(?: +([\d.]+) \+/- ([\d.]+))?(.*)$", re.MULTILINE)


def advise(*flags, hand=HAND):
    return run_cli("advise", "--hand", hand, "--worlds", 400, *flags)


def test_the_legal_cards_are_ranked_with_95_percent_intervals():
    status, out, _ = advise("--moves", "7H 8H pass", "--seed", 3)
    ranking = fantan.advise(fantan.view_from_moves("fan_tan", HAND, "7H 8H pass"), 400, 3)
    rows = _ROW.findall(out)
    assert status == 0
    assert sorted(row[0] for row in rows) == ["6H", "7D", "7S", "9H"]
    for (card, points, error, loss, loss_error, _), advice in zip(rows, ranking, strict=True):
        assert card == fantan.card_name(advice.action)
        shown = [float(number or 0) for number in (points, error, loss, loss_error)]
        meant = [advice.points, 1.966 * advice.points_error, advice.loss, 1.966 * advice.loss_error]
        assert shown == pytest.approx(meant, abs=0.001)
    assert rows[-1][0] == "6H" and not rows[-1][-1]  # it only lets the others' low hearts out
    assert out.index(f"Play {rows[0][0]}, which is clearly better") < out.index("Expected points")
    assert "From 400 draws among 6.2e+15 possible deals" in out


def test_any_spelling_gives_the_same_advice():
    typed = advise("--moves", "♥7, 8 ♥", "--moves", "P", hand=HAND.lower().replace(" ", "; "))
    assert typed.out == advise("--moves", "7H 8H pass").out != ""


def test_a_dealer_is_shown_only_when_known():
    assert "dealer" not in advise("--moves", "7H").out
    assert "Seat 1 (dealer)" in advise("--moves", "7H", "--dealer", 1).out
    assert "Seat 2 (dealer)" in advise("--moves", "7H", "--game", "sjuan").out


def test_a_round_of_femkamp_takes_its_house_rules():
    flags = "--game", "femkamp", "--round", "Damer", "--moves", "QS"
    usual, doubled = (_ROW.findall(advise(*flags, *more).out) for more in ((), ("--rule", "points.queen=8")))
    assert sorted(row[0] for row in usual) == ["3S", "7S", "8S", "JS"]
    assert [float(row[1]) for row in doubled] == pytest.approx(
        [2 * float(row[1]) for row in usual], abs=0.002
    )


def test_cards_that_cannot_be_told_apart_are_marked():
    out = advise(
        "--players",
        2,
        "--rule",
        "suits=1",
        "--rule",
        "ranks=5",
        "--dealer",
        1,
        "--moves",
        "7H pass",
        hand="6H 8H",
    ).out
    assert [row[-1].strip() for row in _ROW.findall(out)] == ["", "as good"]
    assert "the one possible deal" in out
    remarks = [row[-1].strip() for row in _ROW.findall(advise("--game", "grand", "--worlds", 5).out)]
    assert "too close to call" in remarks


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--moves", "7H 8H TH 9S"], "move 3 (TH) is impossible: it does not fit the table"),
        (["--moves", "7H 8X"], "move 2: '8X' is not a card"),
        (["--moves", "7H", "--worlds", "0"], "worlds must be a whole number from 2 to 1,000,000"),
        (["--moves", "7H", "--seed", "-1"], "a seed must be"),
        (["--game", "femkamp"], "say which round"),
        (["--players", "5"], "say who dealt (--dealer)"),
        ([], "it is not your turn"),
    ],
)
def test_bad_input_gets_a_message_and_no_advice(flags, message):
    status, out, err = advise(*flags)
    assert (status, out) == (2, "")
    assert message in err


def test_nordic_names_give_the_same_advice_and_a_dash_is_remarked_on():
    hand = "AC 4C 9C 2D 7D KD 6H 9H QH 3S 7S 8S JS"
    plain = run_cli("advise", "--hand", hand, "--moves", "7H 8H pass", "--worlds=1000")
    hand = "♣E 4 9 ♦2 7 K hjerter 6 9 D spar 3 7 8 Kn"
    typed = run_cli("advise", "--hand", hand, "--moves", "1. hjerter 7 2. 8 of hearts 3. -", "--worlds=1 000")
    assert (plain.status, plain.err, typed.out) == (0, "", plain.out)
    assert "dash" in typed.err and "7H 8H pass" in typed.err


def test_a_judge_ranks_by_margin():
    status, out, _ = advise("--moves", "7H 8H pass", "--by", "pimc")
    values = fantan.advise(fantan.view_from_moves("fan_tan", HAND, "7H 8H pass"), 400, by="pimc")
    assert status == 0 and "Expected margin" in out and "as judged by pimc" in out
    shown = [(card, float(margin), float(loss or 0)) for card, margin, _, loss, *_ in _ROW.findall(out)]
    assert shown == [(fantan.card_name(it.action), round(it.margin, 3), round(it.loss, 3)) for it in values]
    assert shown[0][1] > shown[-1][1] and shown[-1][0] == "6H"


def test_perfect_judges_exactly_and_only_for_two():
    small = "--players", 2, "--rule", "suits=1", "--rule", "ranks=5", "--dealer", 1, "--moves", "7H pass"
    assert "Exact" in advise(*small, "--by", "perfect", hand="6H 8H").out
    status, out, err = advise("--moves", "7H", "--by", "perfect")
    assert (status, out) == (2, "") and "perfect plays only" in err


@pytest.mark.parametrize(
    ("moves", "heading", "among"),
    [("7H pass", "Give", "possible deals, with"), ("7H pass KD 6H pass ?", "Play", "deals and gifts, with")],
)
def test_gifts_are_typed_and_advised_on(moves, heading, among):
    hand = HAND.replace("6H", "7H")
    result = run_cli(
        "advise", "--game", "sjuan_with_asking", "--hand", hand, "--moves", moves, "--worlds", 50
    )
    assert result.status == 0 and f"\n{heading}  " in result.out and among in result.out
