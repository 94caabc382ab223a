"""Packed observations, and the way back."""

import hashlib
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import fantan
from fantan.engine.encoding.packed import PACKED, PACKED_V1
from tests.envs.common import every_rule_set


def both_forms(steps, **keywords):
    """The observations of the same play, flat and packed, by step and table."""
    batches = [
        fantan.make_batch(num_envs=3, seed=1, observation=form, **keywords) for form in ("flat", "packed")
    ]
    seen = [[batch.reset().observation] for batch in batches]
    for _ in range(steps):
        for batch, rows in zip(batches, seen, strict=True):
            rows.append(batch.step(batch.random_actions()).observation)
    return [np.array(rows) for rows in seen]


@every_rule_set
@pytest.mark.parametrize("layout", [None, "v1"])
def test_unpacking_gives_the_usual_observation(rules, layout):
    flat, packed = both_forms(300, layout=layout, **rules)
    assert packed.shape[-1] == {755: 200, 960: 413}[flat.shape[-1]]
    unpacked = fantan.unpack(packed)
    assert unpacked.dtype == np.int8 and np.array_equal(unpacked, flat)
    sets = np.ascontiguousarray(packed[..., : PACKED["seats"].stop]).view("<u8")
    assert not (sets >> 52).any()


@pytest.mark.parametrize("game", ["femkamp", "hearts", "ristiseiska"])
@pytest.mark.slow
def test_any_axes_may_come_first_and_a_tensor_stays_on_its_device(game):
    import torch

    flat, packed = both_forms(60, game=game)
    for rows in (np.s_[:], np.s_[5], np.s_[5, 1], np.s_[::7, ::2], np.s_[:0]):
        assert np.array_equal(fantan.unpack(np.asfortranarray(packed)[rows]), flat[rows])
        unpacked = fantan.unpack(torch.from_numpy(packed)[rows])
        assert unpacked.dtype == torch.int8 and torch.equal(unpacked, torch.from_numpy(flat[rows]))
    elsewhere = fantan.unpack(torch.from_numpy(packed).to("meta"))
    assert (elsewhere.device.type, elsewhere.shape) == ("meta", flat.shape)


def test_unpacking_needs_no_torch():
    script = (
        "import sys, numpy, fantan; fantan.unpack(numpy.zeros(200, 'i1')); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("game", "digest"),
    [("femkamp", "a756337122ba6de4"), ("hearts", "b9770533dc579c80"), ("ristiseiska", "6e9be4238f2eb7ea")],
)
def test_the_packed_layouts_never_change(game, digest):
    assert hashlib.sha256(both_forms(300, game=game)[1].tobytes()).hexdigest()[:16] == digest


def test_the_manual_has_the_starts_of_the_parts():
    names = "hand table trick penalty_cards seats hand_sizes card_points gifts penalty round_points"
    page = (Path(__file__).parents[3] / "docs" / "observation.md").read_text("utf-8")
    rows = re.findall(r"^\| (\d+) \| (\d+) \|", page, re.MULTILINE)
    starts = PACKED_V1.starts(names)
    assert rows == [(str(start), str(end - start)) for start, end in pairwise([*starts, PACKED_V1.size])]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.zeros((2, 755), np.int8), r'the shape \(2, 755\); make the batch with observation="packed"'),
        (np.int8(0), r"the shape \(\)"),
        (np.zeros((2, 200), np.float32), "int8, not float32; unpack them before converting"),
        ((np.zeros(200, np.int8), None), "takes the `observation` of a step"),
    ],
    ids=["flat", "number", "floats", "step"],
)
def test_what_is_not_packed_is_refused(given, message):
    with pytest.raises(fantan.InputError, match=message):
        fantan.unpack(given)
