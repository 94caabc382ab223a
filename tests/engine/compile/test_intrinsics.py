"""The hand-written machine operations, against plain Python, here and on a processor with no extensions."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from fantan.engine.cards import cards_in
from fantan.engine.compile.bits import nth
from fantan.engine.compile.seat_rows import four_sets, put_by_seat, put_seat_rows, seat_changes
from fantan.engine.compile.simd import (
    clear_around,
    put_actions,
    put_bytes,
    put_cards,
    put_four_planes,
    put_four_words,
    put_short,
    put_signed_cards,
    put_word,
)

GUARD = 77  # in the bytes between the fields, which nothing may write


@numba.njit
def write_planes(out, sets, value, skip):
    put_cards(out, 1, sets[0], value)
    put_signed_cards(out, 54, sets[0], sets[5])
    put_actions(out[107:], sets[0])
    put_four_planes(out, 161, (sets[0], sets[1], sets[2], sets[3]), sets[5])
    put_short(sets, 21, 0x0102)
    put_bytes(out, 370, 5, sets, 41)
    return nth(sets[0], skip)


@numba.njit
def write_rows(out, scores, rows, seat, players, at):
    put_seat_rows(out, 1, rows, 0, seat, players)
    put_word(out, 25, seat_changes(rows, 16, 0, seat, players))
    put_by_seat(scores[1:], rows, 8, players)
    clear_around(out, at, 104)


@numba.njit
def write_sets(out, rows, mask, seat, players):
    put_four_words(out, 1, four_sets(rows, 0, 4, mask, seat, players))


def signed(cards, positive):
    return [(cards >> card & 1) * (1 if positive >> card & 1 else -1) for card in range(52)]


def test_planes_match_plain_python():
    rng = np.random.default_rng(0)
    for _ in range(300):
        sets, out = rng.integers(1, 2**53, 6), np.full(376, GUARD, np.int8)
        cards, *more, _, positive = sets.tolist()
        value, skip = int(rng.integers(-127, 128)), int(rng.integers(cards.bit_count()))
        last = sets[5:].view(np.int8).tolist()
        assert write_planes(out, sets, value, skip) == cards_in(cards)[skip]
        held = [cards >> card & 1 for card in range(53)]
        assert out.tolist() == [
            *(GUARD, *(value * bit for bit in held[:52])),
            *(GUARD, *signed(cards, positive)),
            *(GUARD, *held),
            *(GUARD, *(value for plane in (cards, *more) for value in signed(plane, positive))),
            *(GUARD, last[1], 2, 1, *last[4:6], GUARD),
        ]


def test_rows_of_seats_match_plain_python():
    rng = np.random.default_rng(1)
    for _ in range(300):
        players, at = int(rng.integers(2, 9)), int(rng.integers(70, 102))
        seat, rows = int(rng.integers(players)), rng.integers(-150, 150, (3, 8))
        rows[rng.integers(3), rng.integers(8)] *= 1000
        rows[:, players:] = 0
        out, scores = np.full(300, GUARD, np.int8), np.full(10, GUARD, np.int32)
        write_rows(out, scores, rows.ravel(), seat, players, at)
        turned = np.vstack([rows, rows[2] - rows[0]]).clip(-127, 127)
        turned[:, :players] = np.roll(turned[:, :players], -seat, axis=1)
        assert out[:34].tolist() == [GUARD, *turned.ravel(), GUARD]
        assert scores.tolist() == [GUARD, *rows[1, :players], *[GUARD] * (9 - players)]
        assert not out[at : at + 104].any()
        assert set(out[33 : at - 31]) == set(out[at + 104 + 62 :]) == {GUARD}


def test_four_sets_match_plain_python():
    rng = np.random.default_rng(2)
    for players in (2, 3, 4):
        for seat in range(players):
            rows, mask, out = (
                rng.integers(2**52, size=(2, 4)),
                rng.integers(2**52),
                np.full(34, GUARD, np.int8),
            )
            write_sets(out, rows.ravel(), mask, seat, players)
            sets = rows[0] | rows[1] & mask
            sets[:players] = np.roll(sets[:players], -seat)
            assert out.tolist() == [GUARD, *sets.view(np.int8), GUARD]


@pytest.mark.slow
def test_and_on_a_processor_without_extensions():
    checks = (
        test_planes_match_plain_python,
        test_rows_of_seats_match_plain_python,
        test_four_sets_match_plain_python,
    )
    script = f"import {__name__} as tests" + "".join(f"; tests.{check.__name__}()" for check in checks)
    environment = os.environ | {"NUMBA_CPU_NAME": "generic"}
    subprocess.run([sys.executable, "-c", script], env=environment, cwd=Path(__file__).parents[3], check=True)
