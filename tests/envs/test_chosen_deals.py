"""A batch with `deals_from`."""

import numpy as np
import pytest

import fantan
from fantan.engine.chosen.pbn import pbn_deals
from tests.agents.hidden_cards import deals_in
from tests.common import FIXTURES, play_randomly

BOARDS = FIXTURES / "boards.pbn"


@pytest.mark.parametrize("skip_forced", [False, True])
@pytest.mark.parametrize("game", ["femkamp", "domino_fan_tan"])
def test_a_table_plays_every_round_of_the_given_games(game, skip_forced):
    games = [fantan.new_game(game, seed=seed) for seed in (1, 2)]
    for played in games:
        play_randomly(played, np.random.default_rng(0))
    given = [deals_in(played.record()) for played in games]
    batch = fantan.make_batch(game, 1, seed=9, skip_forced=skip_forced, deals_from=given)
    env, step = fantan.make(game, skip_forced=skip_forced), batch.reset()
    for deals in (*given, given[0]):
        env.reset(options={"deals": deals})
        while not any(env.terminations.values()):
            assert np.array_equal(step.observation[0], env.last()[0]["observation"])
            actions = batch.random_actions()
            env.step(int(actions[0]))
            step = batch.step(actions)
        assert step.terminated[0]


def test_each_table_meets_every_deal_in_an_order_that_its_index_decides():
    boards = [board.hands for board in dict.fromkeys(pbn_deals(BOARDS))]

    def orders(tables, **options):
        batch, met = fantan.make_batch("no_tricks", tables, deals_from=BOARDS, **options), []
        for _ in boards:
            batch.reset()
            views = map(batch.view, range(tables))
            held = [(view.seat, sum(1 << card for card in view.hand)) for view in views]
            met.append([[hands[seat] for hands in boards].index(hand) for seat, hand in held])
        return np.array(met).T.tolist()

    found = orders(8, threads=2)
    assert [order[0] for order in found] == [0, 1, 2, 3, 4, 5, 0, 1]
    assert all(sorted(order) == found[0] for order in found)
    assert any((order[1] - order[0]) % 6 != 1 for order in found)
    assert orders(3) == found[:3]


def test_only_a_batch_whose_rules_fit_takes_the_deals():
    with pytest.raises(fantan.InputError, match="52 cards to 4 players"):
        fantan.make_batch(players=3, deals_from=BOARDS)
    with pytest.raises(fantan.InputError, match="does not take deals_from"):
        fantan.make(deals_from=BOARDS)
