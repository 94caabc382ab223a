"""A hundred million random steps over random rule sets, with numba's bounds checks on.

It stops at the first index out of bounds, card lost or doubled, known lack that is false, or number outside
its field's range, and at an observation, packed or not, that differs from the full state's. At the end it
names any choice of an option, or end of its range, that no rule set played had.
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

TABLES, CALLS = (
    140,
    360,
)  # for each rule set: tables for two threads, and calls for most Femkamps of six rounds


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


def play_all_seats(keywords, rng, totals):
    is_packed, copy, threads = rng.random() < 0.3, rng.random() < 0.5, 1 + (rng.random() < 0.05)
    form = {"observation": "packed" if is_packed else "flat", "copy": copy, "threads": threads}
    batch = fantan.make_batch(num_envs=TABLES, seed=int(rng.integers(2**32)), **keywords, **form)
    batch.reset()
    for call in range(CALLS):
        step = batch.step(batch.random_actions())
        totals["games"] += np.count_nonzero(step.terminated)
        if call % 71 == 0:
            state, seen = batch.state(), fantan.unpack(step.observation) if is_packed else step.observation
            check(state, step.action_mask)
            require((seen == state[:, : seen.shape[1]]).all(), f"an observation is wrong with {form}")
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


def with_every_price(rules, rng):
    """Points of its own for each card and each trick, which the engine keeps in another form than a few."""
    from fantan.engine.cards import names_in

    cards = names_in(rules.deck("tricks"))
    keys = {"card_points": cards, "trick_points_at": range(1, len(cards) // rules.players + 1)}
    points = {name: {key: int(rng.integers(-100, 101)) for key in keys[name]} for name in keys}
    return fantan.Rules.from_options(rules.game, rules.players, rules.options | points)


def every_setting():
    """Each (game, option, value): an option's choices, a range's ends, and whether a table is given."""
    from fantan.engine.options import CHOICES, RANGES, SPECS, choices_of, range_of

    for game, spec in SPECS.items():
        yield from ((game, "players", seats) for seats in range(spec.min_players, spec.max_players + 1))
        for name in spec.defaults:
            if name in CHOICES:
                values = choices_of(game, name)
            else:
                values = range_of(game, name) if name in RANGES else [True]
            yield from ((game, name, value) for value in values)


def settings_of(rules):
    from fantan.engine.options import SPECS
    from fantan.engine.rules import every_option, single_rounds

    for one in {rules, *single_rounds(rules)}:
        yield one.game, "players", one.players
        for name, value in every_option(one).items():
            is_table = isinstance(value, dict | list)
            yield one.game, name, one[name] != SPECS[one.game].defaults[name] if is_table else value


def soak(steps, seed):
    sys.path.insert(0, str(Path(__file__).parent.parent))
    from fantan.engine.encoding.layout import beyond_v0
    from tests.common import random_rules

    require_bounds_checks()
    rng, totals = np.random.default_rng(seed), Counter()
    unplayed = set(every_setting())
    while totals["steps"] < steps:
        rules = random_rules(rng)
        if rules.game == "tricks" and rng.random() < 0.2:
            rules = with_every_price(rules, rng)
        keywords = {
            **rules,
            "reward": str(rng.choice(["points", "margin", "win"])),
            "skip_forced": rng.random() < 0.25,
            "history": rng.random() < 0.05,
            "layout": "v1" if rng.random() < 0.2 else None,
        }
        try:
            play_all_seats(keywords, rng, totals)
            if rng.random() < 0.05:
                play_one_seat(keywords, rng, totals)
        except Exception as error:
            if not (isinstance(error, fantan.InputError) and "no choice to make" in str(error)):
                error.add_note(f"with {keywords}")
                raise
        else:
            totals["rule sets"] += 1
            totals["new"] += beyond_v0(rules) is not None
            unplayed -= set(settings_of(rules))
    return totals, unplayed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=100_000_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    with TemporaryDirectory() as cache:
        os.environ.update(NUMBA_BOUNDSCHECK="1", NUMBA_CACHE_DIR=cache)
        totals, unplayed = soak(arguments.steps, arguments.seed)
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
    missed = sorted(f"{game} {name}={value}" for game, name, value in unplayed)
    print("Not played:", ", ".join(missed) or "nothing")


if __name__ == "__main__":
    main()
