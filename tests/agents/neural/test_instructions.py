import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

from fantan.agents.neural.features.instructions import cards_with, slots_of, squeezed, upside_down, word_at


@numba.njit
def each(row, cards, kept):
    return (
        word_at(row, 3),
        cards_with(row, 1, 7),
        slots_of(cards, row),
        squeezed(cards, kept),
        upside_down(kept),
    )


def as_set(flags):
    return sum(int(flag) << place for place, flag in enumerate(flags))


@pytest.mark.slow
def test_the_instructions_do_what_plain_python_does():
    rng = np.random.default_rng(0)
    for _ in range(200):
        row, cards, kept = (
            rng.integers(53, size=53, dtype=np.int8),
            int(rng.integers(2**53)),
            int(rng.integers(2**13)),
        )
        assert each(row, cards, kept) == (
            int.from_bytes(row[3:11], "little"),
            as_set(row[1:] == 7),
            as_set(cards >> card & 1 for card in row[:52].tolist()),
            as_set(cards >> place & 1 for place in range(13) if kept >> place & 1),
            int(f"{kept:013b}"[::-1], 2),
        )


@pytest.mark.slow
def test_so_do_their_forms_for_other_processors():
    code = f"import {__name__} as it; it.test_the_instructions_do_what_plain_python_does()"
    where = {"env": os.environ | {"NUMBA_CPU_NAME": "generic"}, "cwd": Path(__file__).parents[3]}
    subprocess.run([sys.executable, "-c", code], check=True, timeout=300, **where)
