"""A hundred million random steps over random rule sets, with numba's bounds checks on.

It stops at the first index out of bounds, card lost or doubled, known lack that is false, or number outside
its field's range. The rule sets have contracts, gifts and every other option.
"""

import argparse
import os
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from common import machine, print_table

import fantan  # this does not import numba yet, so main() can still set it up

TABLES, CALLS = 100, 500  # for each rule set: long enough for most Femkamps of six rounds


def require(condition, fault):
    if not condition:
        raise AssertionError(fault)


def require_bounds_checks():
    from fantan.engine.actions import first_illegal

    try:
        first_illegal(np.ones(2, np.int64)[:1], np.zeros(2, np.int64))
    except IndexError:
        return
    raise SystemExit("numba's bounds checks are not on")


def check(state, masks):
    field = fantan.FULL_STATE if state.shape[1] == fantan.FULL_STATE.size else fantan.FULL_STATE_V1
    require(((field.low <= state) & (state <= field.high)).all(), "a number is outside its field's range")
    hands = state[:, field["hands"]].reshape(-1, 8, 52)
    places = hands.sum(axis=1) + (state[:, field["table"]] != 0) + (state[:, field["stock"]] > 0)
    require((places == 1).all(), "a card is lost or doubled")
    require((hands.sum(axis=2) == state[:, field["hand_sizes"]]).all(), "a hand's size is wrong")
    require(masks.any(axis=1).all() and (masks[:, :52] <= hands[:, 0]).all(), "a mask is wrong")
    if "gifts" in field:
        gifts, own = state[:, field["gifts"]], hands[:, 0]
        require(own[gifts == 1].all() and not own[gifts == -1].any(), "a gift is in the wrong hand")
    lacked = state[:, field["seats"]].reshape(-1, 8, 52) == -1
    require(not hands[lacked].any(), "a seat holds a card that it is known to lack")


def play_all_seats(keywords, seed, totals):
    batch = fantan.make_batch(num_envs=TABLES, seed=seed, **keywords)
    batch.reset()
    for call in range(CALLS):
        step = batch.step(batch.random_actions())
        totals["games"] += np.count_nonzero(step.terminated)
        if call % 71 == 0:
            check(batch.state(), step.action_mask)
    totals["steps"] += TABLES * CALLS


def play_one_seat(keywords, rng, totals):
    from fantan.envs.one_seat.vector import SeatVectorEnv

    env = SeatVectorEnv(num_envs=TABLES, **keywords)
    env.reset(seed=int(rng.integers(2**32)))
    for _ in range(CALLS // 10):
        masks = env.action_masks()
        env.step((masks + rng.random(masks.shape)).argmax(axis=1))
    check(env.state(), env.action_masks())
    totals["one seat"] += TABLES * (CALLS // 10)


def soak(steps, seed):
    sys.path.insert(0, str(Path(__file__).parent.parent))
    from fantan.engine.encoding.layout import beyond_v0
    from tests.common import random_rules

    require_bounds_checks()
    rng, totals = np.random.default_rng(seed), Counter()
    while totals["steps"] < steps:
        rules = random_rules(rng)
        keywords = {
            **rules,
            "reward": str(rng.choice(["points", "margin", "win"])),
            "skip_forced": rng.random() < 0.25,
            "history": rng.random() < 0.05,
            "layout": "v1" if rng.random() < 0.2 else None,
        }
        try:
            play_all_seats(keywords, int(rng.integers(2**32)), totals)
            if rng.random() < 0.05:
                play_one_seat(keywords, rng, totals)
        except Exception as error:
            if not (isinstance(error, fantan.InputError) and "no choice to make" in str(error)):
                error.add_note(f"with {keywords}")
                raise
        else:
            totals["rule sets"] += 1
            totals["new"] += beyond_v0(rules) is not None
    return totals


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    with TemporaryDirectory() as cache:
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=cache)
        totals = soak(arguments.steps, arguments.seed)
    print_table(
        "Random play with bounds checks: no fault",
        [
            "Rule sets drawn",
            "Of them beyond `v0`",
            "Steps of `make_batch`",
            "Games ended",
            "Steps of one seat against `heuristic`",
        ],
        [[f"{totals[name]:,}" for name in ("rule sets", "new", "steps", "games", "one seat")]],
    )


if __name__ == "__main__":
    main()
