import pickle

import numpy as np
import pytest
import torch

import fantan
from fantan.agents.baselines import HeuristicAgent
from fantan.agents.neural.features.sets import feature_sizes
from fantan.agents.search.model_rollouts import play_out
from fantan.agents.search.winning import luck_to_come, win_chances
from fantan.agents.styles.agent import StyledAgent
from fantan.engine import state as s
from fantan.engine.beliefs.conceal import conceal_into
from fantan.engine.beliefs.sampling import sample_worlds
from fantan.support.errors import InputError
from fantan.training.self_play.advantages import Payout, seat_advantages
from fantan.training.self_play.seating import SELF, plan_seating, reward_units
from fantan.training.self_play.tables import SelfPlayTables
from tests.common import V1_RULE_SETS
from tests.training.common import tiny

MIX = [{"game": game} for game in fantan.GAMES] + [{"game": "fan_tan", "players": 8}]
V1_MIX = [{"game": rules.game, "players": rules.players, "rules": rules.options} for rules in V1_RULE_SETS]


def random_slots(env, rng):
    masks = env.seen.mask
    return (masks * (rng.random(masks.shape) + 1)).argmax(axis=1)


def test_each_decision_is_credited_with_what_its_own_seat_gains_from_then_on():
    env, rng = SelfPlayTables(tiny(game="no_tricks", reward="points")), np.random.default_rng(0)
    env.reset()
    payouts, tricks_taken = [], []
    for _ in range(70):
        tricks_taken.append(env.states[:, s.SCORE : s.SCORE + 4].copy())
        payouts.append(env.step(random_slots(env, rng))[1])
    returns = seat_advantages(payouts, np.zeros((70, 16), np.float32), gae_lambda=1.0)
    unit = reward_units(fantan.Rules("no_tricks"), "points")[0]
    for table in range(16):
        end = next(step for step, payout in enumerate(payouts) if payout.ended[table])
        final = -unit * sum(payout.rewards[table, :4] for payout in payouts[: end + 1])
        assert final.sum() == pytest.approx(13)
        for step in range(end + 1):
            seat = payouts[step].seats[table]
            assert -unit * returns[step, table] == pytest.approx(
                final[seat] - tricks_taken[step][table, seat], abs=1e-4
            )


def test_a_decision_leans_on_its_own_seats_next_estimate():
    nothing = np.zeros((1, 8))
    payouts = [Payout(np.array([seat]), nothing, np.array([False])) for seat in (0, 1, 0, 1)]
    values = np.array([[1], [10], [3], [30]], np.float32)
    assert seat_advantages(payouts, values, 0.5)[:, 0].tolist() == [2, 20, 0, 0]


@pytest.mark.parametrize("mix", [MIX, V1_MIX], ids=["v0", "v1"])
def test_the_actors_features_do_not_depend_on_hidden_cards_and_the_critics_do(mix):
    env, rng = SelfPlayTables(tiny(game=None, mix=mix, tables=40)), np.random.default_rng(1)
    env.reset()
    for _ in range(6):
        seen = env.step(random_slots(env, rng))[0]
    known = np.empty_like(env.states[0])
    for table, state in enumerate(env.states):
        conceal_into(state, state[s.MOVER], known)
        env.states[table] = sample_worlds(known, int(state[s.MOVER]), table, 1)[0]
    redealt = env.seen_at(env.states, np.arange(40))
    assert (redealt.features == seen.features).all()
    assert (redealt.hidden != seen.hidden).any(axis=1).mean() > 0.7  # two players hide nothing


def test_rivals_see_only_their_own_hand_and_only_seat_0_learns_against_them():
    class Watched(HeuristicAgent):
        moves = 0

        def act_states(self, rules, states, keys):
            assert ((states[:, s.HAND : s.HAND + 8] != 0).sum(axis=1) == 1).all()
            assert (states[:, s.MOVER] != 0).all()
            self.moves += len(states)
            return super().act_states(rules, states, keys)

    rival, rng = Watched(), np.random.default_rng(2)
    env = SelfPlayTables(tiny(opponents=[rival]))
    env.reset()
    for _ in range(20):
        assert not env.step(random_slots(env, rng))[1].seats.any()
    assert rival.moves > 20 * 16


def test_tables_are_shared_out_by_weight():
    mix = [{"game": "grand", "weight": 3}, {"game": "sjuan"}]
    config = tiny(
        game=None, mix=mix, tables=800, self_play=0.5, past_play=0.25, pool_size=1, opponents=["random"]
    )
    sizes = {(kind.rules.game, rival): len(range(800)[at]) for kind, rival, at in plan_seating(config)}
    wanted = {("grand", SELF): 300, ("sjuan", SELF): 100, ("grand", 0): 150, ("sjuan", 1): 50}
    assert sum(sizes.values()) == 800
    assert {kind: sizes[kind] for kind in wanted} == pytest.approx(wanted, abs=2)


def test_the_tables_begin_spread_over_the_rounds_and_are_not_paid_for_those_before():
    env = SelfPlayTables(tiny(game="femkamp", tables=20, reward="points"))
    env.reset()
    assert np.bincount(env.states[:, s.ROUND_INDEX]).tolist() == [4] * 5
    before = env.states[:, s.SCORE : s.SCORE + 4].copy()
    rewards = env.step(random_slots(env, np.random.default_rng(0)))[1].rewards[:, :4]
    assert before.any() and ((rewards != 0) == (env.states[:, s.SCORE : s.SCORE + 4] != before)).all()


def test_rules_without_a_choice_are_refused():
    with pytest.raises(InputError, match="nothing to learn"):
        SelfPlayTables(tiny(game="fan_tan", players=3, rules={"suits": 1, "ranks": 3})).reset()


@pytest.mark.parametrize(("reward", "mix"), [("margin", MIX), ("win", MIX), ("win", V1_MIX)])
def test_the_torch_and_numpy_forward_passes_agree(reward, mix):
    tables = SelfPlayTables(tiny(game=None, mix=mix, tables=40, reward=reward))
    rng, actor = np.random.default_rng(3), fantan.SuitActor(16, 2, tables.observation_layout)
    tables.reset()
    for _ in range(16):
        seen, _ = tables.step(random_slots(tables, rng))
    with torch.no_grad():
        for weights in actor.parameters():
            weights += 0.1 * torch.randn_like(weights)
        by_slot = actor(torch.from_numpy(seen.features))
    by_card = fantan.agent_from_network(actor, tables).network.state_logits(tables.states)
    legal = seen.mask == 1
    assert legal.sum() == np.isfinite(by_card).sum()
    in_numpy = np.take_along_axis(by_card, seen.cards, axis=1)[legal]
    assert in_numpy.std() > 0.1
    assert in_numpy == pytest.approx(by_slot.numpy()[legal], abs=1e-3)


def rows_of(tables, steps=40):
    rng, rows = np.random.default_rng(0), [tables.reset().rows]
    for _ in range(steps):
        seen, payout = tables.step(random_slots(tables, rng))
        rows += [seen.rows, payout.rewards, payout.ended]
    tables.close()
    return [array.tobytes() for array in rows]


def test_a_style_that_the_kernel_plays_makes_the_agents_own_moves():
    class Asked(StyledAgent):
        pass

    def tables(kind):
        opponents = [kind(name="sharp"), "heuristic", kind(name="blocker")]
        return SelfPlayTables(tiny(game=None, mix=V1_MIX, tables=90, opponents=opponents))

    assert rows_of(tables(StyledAgent)) == rows_of(tables(Asked))


def test_steps_in_parts_and_rows_of_copies_are_those_of_whole_steps():
    whole, parted = (SelfPlayTables(tiny(game=None, mix=MIX, tables=40), True, True) for _ in range(2))
    rng, _, _ = np.random.default_rng(0), whole.reset(), parted.reset()
    for _ in range(60):
        slots = random_slots(whole, rng)
        seen, payout = whole.step(slots)
        pieces = [parted.step_part(part, slots[part]) for part in parted.parts(15)]
        assert len(pieces) == 3 and (parted.seen.rows == seen.rows).all()
        assert all((np.concatenate(its) == it).all() for it, *its in zip(payout, *pieces, strict=True))
    tables = np.array([7, 7, 39])
    assert (whole.seen_at(whole.states[tables], tables).rows == seen.rows[tables]).all()


@pytest.mark.parametrize("layout", ["v0", "v1"])
def test_the_tables_features_are_those_of_the_plain_observation(layout):
    mix = MIX if layout == "v0" else V1_MIX
    tables, rng = (
        SelfPlayTables(tiny(game=None, mix=mix, tables=60, reward="win"), True),
        np.random.default_rng(0),
    )
    tables.reset()
    for _ in range(80):
        seen, _ = tables.step(random_slots(tables, rng))
        legal = s.legal_sets(tables.states)[:, None] >> np.arange(53) & 1
        wanted = fantan.suit_features(seen.observation, legal, sees_scores=True)
        assert (np.hstack(wanted) == np.hstack([seen.features, seen.mask, seen.cards])).all()


def test_threads_change_nothing():
    config = tiny(game=None, mix=V1_MIX, tables=800, self_play=0.5, opponents=["style:name=random", "random"])
    assert rows_of(SelfPlayTables(config, threads=3), 15) == rows_of(SelfPlayTables(config), 15)


@pytest.mark.parametrize("layout", ["v0", "v1"])
def test_only_the_tables_that_play_to_win_show_the_totals_and_pay_for_a_win(layout):
    mix = [{"game": "femkamp"}, {"game": "femkamp", "reward": "win"}]
    tables, rng = SelfPlayTables(tiny(game=None, mix=mix, layout=layout)), np.random.default_rng(0)
    tables.reset()
    shown, ends, paid = 0, 0, 0
    for _ in range(260):
        seen, payout = tables.step(random_slots(tables, rng))
        shown += seen.features[:, feature_sizes(tables.observation_layout).scores :].any(axis=1)
        ends, paid = ends + payout.ended, paid + payout.rewards.sum(axis=1)
    assert not shown[:8].any() and shown[8:].all()
    assert (ends[:8] >= 5).all() and set(ends[8:]) == {1, 2}  # some began in a late round
    assert paid == pytest.approx([0] * 8 + [*ends[8:] * 5**0.5 / 0.5])


@pytest.mark.parametrize("number", [1, 3, 5])
def test_a_table_of_one_round_pays_the_change_in_the_chance_of_winning(number):
    rules, mix = fantan.Rules("femkamp"), [{"game": "femkamp", "reward": "win", "round": number}]
    tables, rng = SelfPlayTables(tiny(game=None, mix=mix)), np.random.default_rng(0)
    tables.reset()
    first = tables.states[0].copy()
    assert first[s.SCORE : s.SCORE + 4].any() == (number > 1)
    paid, payout = np.zeros(8), None
    while not (payout and payout.ended[0]):
        assert (tables.states[:, s.ROUND_INDEX] == number - 1).all()
        last, slots = tables.states[:1].copy(), random_slots(tables, rng)
        action = int(tables.seen.cards[0, slots[0]])
        payout = tables.step(slots)[1]
        paid += payout.rewards[0] * 0.5
    play_out(None, last, np.array([action]))  # no choice is left
    odds = np.exp(-first[s.SCORE : s.SCORE + 4] / luck_to_come(rules)[number - 1])
    after = [win_chances(rules, last.copy(), seat).item() for seat in range(4)]
    assert odds / odds.sum() + paid[:4] == pytest.approx(after, abs=1e-3)


def test_a_pickled_copy_goes_on_alike():
    tables = fantan.make_self_play("grand", tables=4, opponents="style:name=careless")
    assert rows_of(pickle.loads(pickle.dumps(tables)), 5) == rows_of(tables, 5)


def test_a_style_whose_act_was_replaced_is_asked():
    rival, asked = StyledAgent(name="sharp"), []
    rival.act = lambda view: asked.append(view) or view.legal_actions[0]
    rows_of(SelfPlayTables(tiny(opponents=[rival])), 3)
    assert len(asked) > 16
