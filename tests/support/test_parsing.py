"""Numbers and truth, as people in several countries type them."""

import warnings

import numpy as np
import pytest

import fantan
from fantan.agents.champion_v1 import Champion
from fantan.support.errors import InputError
from fantan.support.parsing import real_number, switch, truth, whole_number
from tests.common import FIXTURES
from tests.damage import damaged_bytes

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (10_000, ["10000", "10 000", "10\u00a0000", "10\u202f000", "10_000", "10'000", " +10 000 "]),
        (1_000_000, ["1.000.000", "1,000,000", "1 000 000"]),
        (-5, ["−5", "-5", "-5.0", "-5.00E+00"]),
        (2, ["2E+00", "2,00E+00", "2.000E+00", "2,0", "20e-1", 2.0]),
    ],
)
def test_a_whole_number_has_many_spellings(number, spellings):
    assert {whole_number(text, "deals", -9, 10**9) for text in spellings} == {number}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("10.000", "thousands or decimals; write 10000 or 10$"),
        ("10,000", "thousands or decimals; write 10000 or 10$"),
        ("2.500", "thousands or decimals; write 2500$"),
        *(
            (text, "must be a whole number")
            for text in (
                "1,5",
                "2E-01",
                2.5,
                "1e99",
                "1000,000",
                "10 00",
                "1 000.000",
                "1.000,000",
                "1 2",
                "",
            )
        ),
    ],
)
def test_a_doubtful_whole_number_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        whole_number(text, "deals", 0, 10**9)


@pytest.mark.parametrize(
    ("number", "spellings"),
    [
        (0.02, ["0,02", "0.02", "0,020", "0.020", ",02", "2e-2", "2,0e−2", 0.02, np.float64(0.02)]),
        (1234.5, ["1 234,5", "1.234,5", "1,234.5", "1234,5", "1234,500"]),
        (-1.5, ["−1,5", "-1,50"]),
    ],
)
def test_a_real_number_has_many_spellings(number, spellings):
    assert {real_number(text, "minutes") for text in spellings} == {number}


def test_three_decimals_may_be_thousands_unless_the_limit_rules_that_out():
    with pytest.warns(UserWarning, match="1.500 is read as 1.5; if you meant 1500") as caught:
        assert real_number("1.500", "minutes") == 1.5
    assert caught[0].filename == __file__
    with pytest.raises(InputError, match=r"may mean 1500 or 1\.5"):
        real_number("1,500", "minutes")
    assert real_number("1.000", "discount", 0, 1) == real_number("1,000", "discount", 0, 1) == 1


@pytest.mark.parametrize("value", ["nan", "inf", "1e999", 10**400, True, None, "1,2,3", "", -1, [1]])
def test_what_is_no_real_number_in_range_is_refused(value):
    with pytest.raises(InputError, match="minutes must be a number from 0, not"):
        real_number(value, "minutes", 0)


def test_truth_is_read_in_three_languages():
    assert all(truth(text, "mixed") for text in ("Ja", "SANT", "sann", "på", "yes", True, np.True_, 1))
    assert not any(truth(text, "mixed") for text in ("nei", "Nej", "USANN", "falskt", "av", "false", 0))


def test_a_switch_reads_text_and_takes_other_values_as_python_does():
    assert [switch(value, "mixed") for value in ("false", "nei", "", None, 0)] == [False] * 5
    assert [switch(value, "mixed") for value in ("ja", 2, [0])] == [True] * 3
    with pytest.raises(InputError, match="mixed must be true or false, not 'kanske'"):
        switch("kanske", "mixed")


def test_a_damaged_number_gives_a_short_error_or_a_number():
    rng = np.random.default_rng(0)
    refused = 0
    for attempt in range(2000):
        text = damaged_bytes((b"10 000", b"0,5", b"1.000")[attempt % 3], rng).decode(errors="surrogateescape")
        try:
            with warnings.catch_warnings(action="ignore"):
                assert 0 <= (whole_number, real_number)[attempt % 2](text, "deals", 0, 10**9) <= 10**9
        except InputError as error:
            assert len(str(error)) < 200
            refused += 1
    assert 1000 < refused < 2000


def test_python_arguments_read_their_text(tmp_path):
    game = fantan.new_game("sjuan", seed=0)
    assert fantan.render_text(game, colour="nei", unicode="false").isascii()
    assert "\x1b" not in fantan.render_text(game, colour="false")
    assert Champion(temperature="0,5").temperature == 0.5
    records = FIXTURES / "records_format_1.jsonl"
    whole, kept, cut = (
        fantan.export_records(records, tmp_path / f"{skip}.npz", skip_forced=skip)
        for skip in (False, "nej", "ja")
    )
    assert whole == kept != cut
