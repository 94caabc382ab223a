"""`state()` for a central critic, and the ordered history for sequence models."""

import numpy as np
import pytest

import fantan
from fantan import PASS, Rules
from fantan.engine.encoding.full_state import full_layout
from fantan.engine.encoding.layout import layout_for
from tests.common import rules_id
from tests.envs.common import every_rule_set, plain, play


def positions(env, seed, every):
    env.reset(seed=seed)
    rng = np.random.default_rng(seed)
    while not env.game.is_over:
        yield env.game
        for _ in range(every):
            play(env, rng, int(not env.game.is_over))
    yield env.game


@every_rule_set
def test_the_state_is_the_movers_observation_with_every_card_face_up(rules):
    env, layout = fantan.make(**rules), layout_for(rules)
    full = full_layout(layout)
    for game in positions(env, 1, every=7):
        state, seat = env.state(), game.current_player or 0
        assert env.state_space.contains(state)
        assert state[full["seat"]] == [seat]
        assert plain(state[: layout.size]) == plain(game.view(seat).observation())
        hands = [tuple(plane.nonzero()[0]) for plane in state[full["hands"]].reshape(8, 52)]
        held = [game.view((seat + place) % rules.players).hand for place in range(rules.players)]
        assert hands == held + [()] * (8 - rules.players)
        dealt = game.record()["rounds"][-1]["stock"]
        stock = dealt[len(dealt) - game.view(0).stock_size :]
        places = state[full["stock"]]
        assert {fantan.card_name(card): places[card] for card in places.nonzero()[0]} == {
            card: place for place, card in enumerate(stock, 1)
        }


@every_rule_set
def test_each_row_of_a_batchs_state_begins_with_its_observation_and_holds_every_card_once(rules):
    batch = fantan.make_batch(num_envs=16, seed=2, **rules)
    env, layout = fantan.make(**rules), layout_for(rules)
    full = full_layout(layout)
    env.reset(seed=2)
    batch.reset()
    assert plain(batch.state()[0]) == plain(env.state())
    for _ in range(30):
        step, state = batch.step(batch.random_actions()), batch.state()
        assert plain(state[:, : layout.size]) == plain(step.observation)
        held = state[:, full["hands"]].reshape(16, 8, 52).sum(axis=1)
        elsewhere = (state[:, full["table"]] != 0) * 1 + (state[:, full["stock"]] > 0)
        assert (held + elsewhere == 1).all()


def expected_history(view, length):
    draws, kinds, rows = iter(view.draws), view.move_kinds, np.full((length, 3), -1, np.int8)
    for row, (seat, action) in enumerate(view.history):
        drawn = next(draws, -1) if (seat, action) == (view.seat, PASS) else -1
        is_repeated = kinds[row] in ("give", "decline")
        rows[row] = (seat - view.seat) % view.players, action, action if is_repeated else drawn
    return rows


@every_rule_set
def test_the_history_holds_the_rounds_moves_in_order_and_the_seats_own_draws(rules):
    env = fantan.make(**rules, history=True)
    for game in positions(env, 3, every=11):
        for seat, agent in enumerate(env.possible_agents):
            history = env.observe(agent)["history"]
            assert plain(history) == plain(expected_history(game.view(seat), len(history)))
    assert env.observation_space(agent).contains(env.observe(agent))


@pytest.mark.parametrize(
    "rules",
    [
        Rules("sjuan", 8, free_passes=10),
        Rules("free_fan_tan", 8, base="one_row", free_passes=10),
        Rules("domino_fan_tan", hand_size=1, free_passes=10),
        Rules("sjuan", 2, suits=1, ranks=3, free_passes=10),
    ],
    ids=rules_id,
)
def test_the_history_has_room_for_seats_that_pass_whenever_they_may(rules):
    env = fantan.make(**rules, history=True)
    for seed in range(5):
        env.reset(seed=seed)
        while not env.game.is_over:
            env.step(env.game.legal_actions()[-1])
        history = env.observe("player_0")["history"]
        assert plain(history) == plain(expected_history(env.game.view(0), len(history)))


def test_the_history_is_left_out_unless_asked_for():
    env = fantan.make()
    env.reset()
    assert set(env.last()[0]) == set(env.observation_space("player_0")) == {"observation", "action_mask"}
