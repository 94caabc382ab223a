"""Many tables in one call."""

import copy
import gc
import pickle
import threading

import numpy as np
import pytest

import fantan
from fantan.engine import state as s
from fantan.engine.encoding.layout import layout_for
from tests.envs.common import (
    ALL_RULE_SETS,
    NO_CHOICES,
    REWARDS,
    an_illegal_action,
    every_rule_set,
    plain,
    results,
    scribble,
)


def run(batch, steps):
    return [batch.step(batch.random_actions()) for _ in range(steps)]


@every_rule_set
@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.slow
def test_table_0_is_the_aec_environment_of_the_same_seed(rules, skip_forced):
    keywords = {
        "reward": REWARDS[ALL_RULE_SETS.index(rules) % 3],
        "skip_forced": skip_forced,
        "history": True,
    }
    env, batch = fantan.make(**rules, **keywords), fantan.make_batch(num_envs=3, seed=1, **rules, **keywords)
    env.reset(seed=1)
    step, games = batch.reset(), 0
    assert step.scores[0].tolist() == env.game.scores
    while games < 2:
        seen = env.last()[0]
        assert plain(seen) == {name: plain(getattr(step, name)[0]) for name in seen}
        assert step.current_player[0] == env.game.current_player
        assert batch.view(0) == env.game.view(env.game.current_player)
        actions = batch.random_actions()
        step = batch.step(actions)
        env.step(actions[0])
        assert step.rewards[0].tolist() == np.float32(list(env.rewards.values())).tolist()
        assert (step.scores[0].tolist(), step.terminated[0]) == (env.game.scores, env.game.is_over)
        if env.game.is_over:
            env.reset()
            games += 1


@every_rule_set
@pytest.mark.slow
def test_rewards_add_up_at_every_table_and_observations_keep_their_bounds(rules):
    batches = [fantan.make_batch(num_envs=32, seed=2, reward=reward, **rules) for reward in REWARDS]
    for batch in batches:
        batch.reset()
    paid, games = np.zeros((3, 32, rules.players)), 0
    low, high = layout_for(rules).low, layout_for(rules).high
    while games < 40:
        actions = batches[0].random_actions()
        steps = [batch.step(actions) for batch in batches]
        paid += [step.rewards for step in steps]
        step = steps[0]
        assert ((low <= step.observation) & (step.observation <= high)).all()
        assert step.action_mask.any(axis=1).all()
        for table in step.terminated.nonzero()[0]:
            scores, winners = step.scores[table], paid[2, table].nonzero()[0]
            due = [results(reward, scores, winners) for reward in REWARDS]
            assert np.allclose(paid[:, table], due, atol=1e-3)
            assert rules.game != "femkamp" or set(winners) == set(np.flatnonzero(scores == scores.min()))
            paid[:, table] = 0
            games += 1


def test_the_arrays_have_the_promised_shapes_and_types():
    batch = fantan.make_batch("sjuan", num_envs=5, players=3, seed=0)
    for step in (batch.reset(), *run(batch, 1)):
        assert [(array.shape, array.dtype) for array in step[:6]] == [
            ((5, 755), np.int8),
            ((5, 53), np.int8),
            ((5,), np.int64),
            ((5, 3), np.float32),
            ((5,), np.bool_),
            ((5, 3), np.int32),
        ]
        assert step.history is None


def test_a_tables_deals_depend_on_the_seed_and_its_index_alone():
    small, large = (fantan.make_batch("fan_tan", tables, seed=3) for tables in (4, 100))
    steps = small.reset(), large.reset()
    assert len({row.tobytes() for row in large.state()}) == 100
    for _ in range(200):
        assert plain(steps[0][:6]) == plain([array[:4] for array in steps[1][:6]])
        actions = large.random_actions()
        steps = small.step(actions[:4]), large.step(actions)


@pytest.fixture(autouse=True)
def threads_for_few_tables(monkeypatch):
    monkeypatch.setattr("fantan.envs.batch.TABLES_A_THREAD", 1)


def test_a_small_batch_starts_no_thread(monkeypatch):
    monkeypatch.undo()
    batch, before = fantan.make_batch(num_envs=1024, threads=2), threading.active_count()
    batch.reset()
    assert threading.active_count() <= before


def test_reset_deals_the_next_games_or_starts_a_seed_again():
    batch = fantan.make_batch("femkamp", 8, seed=4)
    first = plain([batch.reset(), run(batch, 100)])
    step = batch.reset()
    assert not (step.rewards.any() or step.terminated.any() or step.scores.any())
    assert plain(step) != first[0]
    assert not run(batch, 1)[0].rewards.any()  # the games that were given up pay nothing
    assert plain([batch.reset(seed=4), run(batch, 100)]) == first
    unseeded = [plain(fantan.make_batch(num_envs=8).reset()) for _ in range(2)]
    assert unseeded[0] != unseeded[1]


@pytest.mark.parametrize(("tables", "threads"), [(1000, 2), (101, 7), (2, 5)])
def test_threads_give_the_same_results_and_end_on_close(tables, threads):
    before = threading.active_count()
    one, many = (
        fantan.make_batch("fan_tan", tables, seed=5, reward="margin", skip_forced=True, threads=count)
        for count in (1, threads)
    )
    assert plain(many.reset()) == plain(one.reset())
    for _ in range(80):
        assert plain(run(many, 1)) == plain(run(one, 1))
    assert threading.active_count() > before
    many.close()
    assert threading.active_count() <= before


def test_threads_go_on_after_a_refused_step_and_end_with_their_batch():
    before, others = threading.active_count(), set(threading.enumerate())
    one, many = (fantan.make_batch("sjuan", 700, seed=5, reward="win", threads=count) for count in (1, 3))
    assert plain(many.reset()) == plain(one.reset())
    for turn in range(150):
        actions = one.random_actions()
        if turn % 7 == 0:
            with pytest.raises(fantan.IllegalMove, match=r"^table 699: "):
                many.step(np.append(actions[:-1], 60))
        assert plain(many.step(actions)) == plain(one.step(actions))
    del many
    gc.collect()
    for thread in set(threading.enumerate()) - others:
        thread.join(10)
    assert threading.active_count() <= before


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize(
    "keywords",
    [
        {"game": "femkamp"},
        {"game": "domino_fan_tan", "observation": "packed"},
        {"game": "hearts", "observation": "packed", "threads": 2},
        {"game": "ristiseiska", "players": 7, "history": True, "dtype": "float32"},
    ],
    ids=str,
)
def test_without_copies_every_step_fills_the_same_arrays_whatever_was_done_to_them(keywords, reward):
    batch, twin = (
        fantan.make_batch(num_envs=5, seed=9, reward=reward, copy=copies, **keywords)
        for copies in (False, True)
    )
    first = step = batch.reset()
    assert plain(step) == plain(twin.reset())
    for _ in range(280):
        scribble(step)
        step.current_player[:] = actions = twin.random_actions()
        step = batch.step(step.current_player)
        assert plain(step) == plain(twin.step(actions))
    assert all(map(np.shares_memory, step[1:6], first[1:6]))
    assert np.shares_memory(step.observation, first.observation) == ("dtype" not in keywords)
    before = plain(step)
    with pytest.raises(fantan.IllegalMove):
        batch.step([60] * 5)
    clone, actions = copy.deepcopy(batch), twin.random_actions()
    assert plain(clone.step(actions)) == plain(twin.step(actions))
    assert plain(step) == before


def test_without_copies_the_caller_may_make_the_arrays_read_only():
    batch, twin = (fantan.make_batch("hearts", 5, seed=9, copy=copies) for copies in (False, True))
    for array in batch.reset()[:6]:
        array.flags.writeable = False
    twin.reset()
    assert plain(run(batch, 30)[-1]) == plain(run(twin, 30)[-1])
    assert plain(batch.reset()) == plain(twin.reset())


def test_a_batch_that_is_unpickled_from_read_only_memory_leaves_that_alone():
    batch, buffers = fantan.make_batch(num_envs=4, seed=6), []
    batch.reset()
    pickled = pickle.dumps(batch, 5, buffer_callback=buffers.append)
    frozen = [bytes(buffer) for buffer in buffers]
    before = [bytearray(buffer) for buffer in frozen]
    assert plain(run(pickle.loads(pickled, buffers=frozen), 70)) == plain(run(batch, 70))
    assert frozen == before


def test_the_words_that_a_step_touches_begin_cache_lines():
    assert [word % 8 for word in (s.BUSY, s.WINNERS, s.HAND, s.LOG)] == [0] * 4


@every_rule_set
def test_copies_play_on_alike_and_apart(rules):
    batch = fantan.make_batch(num_envs=4, seed=6, threads=2, **rules)
    batch.reset()
    run(batch, 9)
    twins = copy.deepcopy(batch), pickle.loads(pickle.dumps(batch)), batch
    played = [plain([run(twin, 10), twin.reset()]) for twin in twins]
    assert played[0] == played[1] == played[2]


@every_rule_set
def test_no_table_moves_after_an_illegal_action_or_when_returned_arrays_are_overwritten(rules):
    batch, twin = (fantan.make_batch(num_envs=4, seed=7, **rules) for _ in range(2))
    step, kept = batch.reset(), twin.reset()
    for action in (an_illegal_action(step.action_mask[3]), -1, 53, 64 + 32, -(2**63)):
        with pytest.raises(fantan.IllegalMove, match=r"^table 3: "):
            batch.step([*step.action_mask[:3].argmax(axis=1), action])
    before = plain(step)
    scribble([step, batch.state()])
    assert plain(run(batch, 3)) == plain(run(twin, 3))
    assert plain(kept) == before


@pytest.mark.parametrize(
    "actions",
    [
        [32, 32],
        ("7H", 32),
        np.array(["7♥", "7h"]),
        np.uint8([32, 32]),
        np.array([32, 0, 32])[::2],
        np.broadcast_to(32, 2),
        np.array([32, 32], ">i8"),
    ],
    ids=repr,
)
def test_actions_come_in_any_sequence(actions):
    batch = fantan.make_batch("fan_tan", 2)
    batch.reset()
    assert batch.step(actions).observation[:, fantan.OBSERVATION["table"]][:, 32].all()


@pytest.mark.parametrize(
    ("actions", "message"),
    [
        (32, r"each of the 2 tables, not the shape \(\)"),
        ([[32], [32]], r"not the shape \(2, 1\)"),
        ([32, [32]], "each of the 2 tables"),
        ([32, 32.5], "table 1: 32.5 is not a card"),
        ([32, None], "table 1: None is not a card"),
        ([32, 2**70], "table 1: "),
        (np.array([True, True]), "table 0: True is not a card"),
    ],
    ids=str,
)
def test_what_is_not_an_action_for_each_table_is_refused(actions, message):
    batch = fantan.make_batch("fan_tan", 2)
    batch.reset()
    with pytest.raises(fantan.InputError, match=message):
        batch.step(actions)


def test_random_actions_are_uniform_over_the_legal_ones():
    batch = fantan.make_batch("grand", 1, seed=8)
    mask = batch.reset().action_mask[0]
    counts = np.bincount([batch.random_actions()[0] for _ in range(13_000)], minlength=53)
    assert np.abs(counts - 1000.0 * mask).max() < 125  # four standard deviations
    assert not counts[mask == 0].any()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"num_envs": 0}, "num_envs must be a whole number from 1 to 1,048,576"),
        ({"num_envs": 10**12}, "num_envs must be"),
        ({"threads": 0}, "threads must be"),
        ({"copy": "maybe"}, "copy must be"),
        ({"observation": "dict"}, "observation"),
        ({"observation": "packed", "dtype": "float32"}, "packed observations are int8"),
        ({"seed": -1}, "a seed must be"),
        ({"on_illegal": "forfeit"}, "this environment does not take on_illegal"),
    ],
    ids=str,
)
def test_a_bad_setting_is_refused(keywords, message):
    with pytest.raises(fantan.InputError, match=message):
        fantan.make_batch(**keywords)


def test_a_batch_needs_a_reset_a_real_table_and_rules_with_choices_to_skip_to():
    batch = fantan.make_batch(num_envs=2)
    for use in (batch.state, batch.random_actions, lambda: batch.view(0), lambda: batch.step([32, 32])):
        with pytest.raises(fantan.InputError, match=r"call reset\(\) first"):
            use()
    batch.reset()
    for table in (-1, 2):
        with pytest.raises(fantan.InputError, match="table must be a whole number from 0 to 1"):
            batch.view(table)
    with pytest.raises(fantan.InputError, match="no choice to make"):
        fantan.make_batch(num_envs=2, skip_forced=True, threads=2, **NO_CHOICES).reset()
