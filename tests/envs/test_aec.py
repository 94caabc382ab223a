"""The faults that card environments are known for, over every game, player count and option."""

import copy
import pickle
import warnings

import numpy as np
import pytest
from gymnasium.utils import EzPickle

import fantan
from fantan.envs.aec import TableEnv
from fantan.envs.forfeits import forfeit_total
from tests.common import random_rules, rules_id
from tests.envs.common import (
    NO_CHOICES,
    REWARDS,
    an_illegal_action,
    deals_and_moves,
    every_rule_set,
    from_shared_memory,
    pick,
    plain,
    play,
    results,
    scribble,
)


def started(rules, seed, moves=0, **keywords):
    env = fantan.make(**rules, **keywords)
    env.reset(seed=seed)
    play(env, np.random.default_rng(seed), moves)
    return env


def early(rules):
    """A number of moves that no game of these rules is over within."""
    return min(rules.deck(rules.rounds[0]).bit_count() // rules.players, rules.get("hand_size", 52)) - 1


def snapshot(env):
    seen = [env.observe(agent) for agent in env.agents]
    return plain([seen, env.last(), env.agent_selection, env.rewards, env.state(), env.game.record()])


@every_rule_set
def test_each_seat_observes_its_own_view_and_only_the_mover_has_a_mask(rules):
    env, rng = started(rules, 1), np.random.default_rng(1)
    for turn in range(70):
        for seat, agent in enumerate(env.possible_agents):
            seen, view = env.observe(agent), env.game.view(seat)
            assert plain(seen["observation"]) == plain(view.observation())
            assert tuple(seen["action_mask"].nonzero()[0]) == view.legal_actions
            assert seen["action_mask"].any() == (agent == env.agent_selection and not env.game.is_over)
        assert turn % 10 or env.observation_space(agent).contains(seen)
        if env.game.is_over:
            break
        play(env, rng, 1)


@every_rule_set
def test_other_hidden_cards_change_nothing_that_a_seat_is_given(rules):
    rng, exchanges = np.random.default_rng(2), 0
    other = fantan.make(**rules, history=True)
    for seed in range(4):
        env, seat = started(rules, seed, early(rules), history=True), seed % rules.players
        deals, moves = deals_and_moves(env.game.view(seat).sample(rng))
        other.reset(seed=seed + 100, options={"deals": deals})
        for move in moves:
            other.step(move)
        agent = env.possible_agents[seat]
        assert plain(other.observe(agent)) == plain(env.observe(agent))
        assert (other.infos, other.rewards) == (env.infos, env.rewards)
        exchanges += plain(other.state()) != plain(env.state())
    assert exchanges or (rules.players == 2 and rules.game != "domino_fan_tan")  # one hand tells the other


@every_rule_set
@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.slow
def test_rewards_add_up_to_each_seats_result(rules, reward):
    for skip_forced in (False, True):
        env = started(rules, 3, reward=reward, skip_forced=skip_forced)
        for _ in range(2):
            paid = play(env, np.random.default_rng(3))
            assert paid == pytest.approx(results(reward, env.game.scores, env.game.winners))
            env.reset()


@pytest.mark.parametrize("reward", REWARDS)
def test_each_step_pays_the_change_and_a_replayed_tie_pays_the_sheet_back(reward):
    env = fantan.make("femkamp", 5, order=["fan_tan", "no_queens"], tie="replay", reward=reward)
    rng, replays = np.random.default_rng(4), 0
    for seed in range(12):
        env.reset(seed=seed)
        game, paid = env.game, np.zeros(5)
        while not game.is_over:
            play(env, rng, 1)
            paid += list(env.rewards.values())
            due = results(reward, game.scores, game.winners) if game.is_over or reward != "win" else 0
            assert np.allclose(paid, due)
        replays += game.view(0).sheet
    assert replays


@every_rule_set
def test_copies_play_on_alike_and_apart(rules):
    env = started(rules, 5, early(rules), reward="margin")
    endings = []
    for twin in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env):
        paid, record = play(twin, np.random.default_rng(5)), twin.game.record()
        twin.reset()
        endings.append((paid, record, snapshot(twin)))
    assert endings[0] == endings[1] == endings[2]


def test_a_copy_from_shared_memory_plays_on_and_leaves_that_alone():
    env = started(fantan.Rules("femkamp"), 5, 3)
    twin, memory = from_shared_memory(env)
    before = [part.hex() for part in memory]
    assert play(twin, np.random.default_rng(5)) == play(env, np.random.default_rng(5))
    assert twin.game.record() == env.game.record() and [part.hex() for part in memory] == before


def test_a_subclass_may_be_copied_in_its_own_way():
    class Slotted(TableEnv):
        __slots__ = ("note",)

    class Remade(TableEnv, EzPickle):
        def __init__(self, game):
            TableEnv.__init__(self, game)
            EzPickle.__init__(self, game)

    slotted = Slotted()
    slotted.note = "kept"
    assert copy.deepcopy(slotted).note == "kept"
    assert copy.deepcopy(Remade("grand")).rules.game == "grand"


@every_rule_set
def test_neither_a_refusal_nor_writing_on_what_was_returned_changes_anything(rules):
    env = started(rules, 6, early(rules), history=True)
    before = snapshot(env)
    mask = env.last()[0]["action_mask"]
    wrapped = [mask.argmax() + 64, mask.argmax() - 64]  # which a shift would take for the legal action
    for action in (an_illegal_action(mask), -1, 53, 2**70, *wrapped, None, 1.5, True, "7X"):
        with pytest.raises(fantan.IllegalMove):
            env.step(action)
    for keywords in ({"seed": -1}, {"seed": 1, "options": {"deals": [{}]}}, {"options": "deals"}):
        with pytest.raises(fantan.InputError):
            env.reset(**keywords)
    scribble([env.last(), env.observe(env.agent_selection), env.state()])
    assert snapshot(env) == before
    env.reset()
    twin = started(rules, 6, history=True)
    twin.reset()
    assert snapshot(env) == snapshot(twin)


@every_rule_set
def test_an_unseeded_reset_keeps_the_rules_and_deals_the_seeds_next_game(rules):
    env, twin = started(rules, 7, 3), started(rules, 7)
    assert twin.game.record() == fantan.new_game(**rules, seed=7).record()
    firsts = []
    for _ in range(4):
        env.reset()
        twin.reset(options={"unknown": 1})
        assert snapshot(env) == snapshot(twin)
        firsts.append(str(env.game.record()))
    assert len(set(firsts)) > 1
    play(env, np.random.default_rng(7))
    deals, moves = deals_and_moves(env.game)
    game = fantan.new_game(**rules, deals=deals)
    for move in moves:
        game.apply(move)
    assert game.record() == env.game.record()


@every_rule_set
@pytest.mark.parametrize("reward", REWARDS)
def test_a_forfeit_ends_the_game_and_pays_less_than_any_play(rules, reward):
    env, rng = fantan.make(**rules, reward=reward, on_illegal="forfeit"), np.random.default_rng(8)
    env.reset(seed=8)
    least = min(play(env, rng))
    env.reset()
    paid = np.array(play(env, rng, early(rules)))
    offender, (seen, owed, *_) = env.game.current_player, env.last()
    env.step(an_illegal_action(seen["action_mask"]))
    assert all(env.terminations.values()) and not any(env.truncations.values())
    assert [seat for seat, info in enumerate(env.infos.values()) if info.get("forfeit")] == [offender]
    assert not any(env.observe(agent)["action_mask"].any() for agent in env.agents)
    paid[offender] += owed
    paid += play(env, rng)
    assert paid[offender] < min(least, *np.delete(paid, offender))
    if reward != "points":
        assert paid.sum() == pytest.approx(0, abs=1e-9)


def lowest_results(game, reward):
    if game.is_over:
        return min(results(reward, game.scores, game.winners))
    children = [game.clone() for _ in game.legal_actions()]
    for child, action in zip(children, game.legal_actions(), strict=True):
        child.apply(action)
    return min(lowest_results(child, reward) for child in children)


@pytest.mark.parametrize("reward", REWARDS)
@pytest.mark.parametrize("scoring", ["points", "pot", "first_out"])
@pytest.mark.parametrize("game", ["fan_tan", "domino_fan_tan"])
def test_no_line_of_a_small_game_is_as_bad_as_a_forfeit(game, scoring, reward):
    options = {"players": 2, "suits": 1, "ranks": 5, "free_passes": 2, "scoring": scoring}
    env = fantan.make(game, reward=reward, on_illegal="forfeit", **options)
    for seed in range(4):
        env.reset(seed=seed)
        lowest, offender = lowest_results(env.game.clone(), reward), env.agent_selection
        env.step(0)
        assert env.rewards[offender] < lowest


@pytest.mark.parametrize(
    "rules",
    [
        fantan.Rules(
            "tricks", 3, suits=2, ranks=3, card_points={"H": 3, "S": -1}, trick_points=2, sweep="others"
        ),
        fantan.Rules(
            "tricks", 3, suits=2, ranks=3, card_points={"A": 5}, trick_points_at={-1: -9}, sweep="zero"
        ),
        fantan.Rules("fan_tan", 2, suits=1, ranks=7, stuck="ask", points={"pass": 5, "card_left": 0}),
        fantan.Rules("sjuan", 3, suits=1, ranks=7, stuck="ask", scoring="pot"),
        fantan.Rules("sjuan", 3, suits=1, ranks=5, stuck="ask", scoring="places"),
    ],
    ids=rules_id,
)
@pytest.mark.parametrize("reward", REWARDS[:2])
def test_no_line_of_a_small_contract_or_game_with_gifts_is_as_bad_as_a_forfeit(rules, reward):
    for seed in range(3):
        lowest = lowest_results(fantan.new_game(**rules, seed=seed), reward)
        assert forfeit_total(rules, REWARDS.index(reward)) < lowest


def test_no_result_under_random_rules_is_as_bad_as_a_forfeit():
    """Half the tables play at random, and half pass or decline whenever they may."""
    rng = np.random.default_rng(10)
    for rules in (random_rules(rng) for _ in range(80)):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # of options that have no effect
            batch = fantan.make_batch(num_envs=32, seed=10, **rules)
        step, finals = batch.reset(), []
        while len(finals) < 64:
            actions = batch.random_actions()
            actions[:16][step.action_mask[:16, fantan.PASS] == 1] = fantan.PASS
            step = batch.step(actions)
            finals += list(step.scores[step.terminated])
        scores = np.array(finals)
        margins = (scores.sum(axis=1, keepdims=True) - rules.players * scores) / (rules.players - 1)
        assert forfeit_total(rules, REWARDS.index("points")) < -scores.max(), rules
        assert forfeit_total(rules, REWARDS.index("margin")) < margins.min(), rules


@every_rule_set
def test_skip_forced_asks_at_the_turns_with_a_choice_and_at_no_other(rules):
    env, rng, asked = started(rules, 9, skip_forced=True), np.random.default_rng(9), []
    while not env.game.is_over:
        asked.append(env.game.view(env.game.current_player))
        env.step(pick(env.last()[0]["action_mask"], rng))
    deals, moves = deals_and_moves(env.game)
    game, choices = fantan.new_game(**rules, deals=deals), []
    for move in moves:
        choices += [game.view(game.current_player)] * (len(game.legal_actions()) > 1)
        game.apply(move)
    assert asked == choices != []


def test_skip_forced_refuses_rules_without_choices_but_plays_a_given_deal_out():
    env = fantan.make(**NO_CHOICES, skip_forced=True)
    with pytest.raises(fantan.InputError, match="no choice to make in 2,000 games"):
        env.reset(seed=0)
    env.reset(options={"deals": [{"dealer": 0, "hands": [["6H"], ["7H"], ["8H"]]}]})
    assert play(env, None) == [-1, 0, -1]


@pytest.mark.parametrize("action", [32, "7H", " 7♥", np.int8(32), np.int64(32), np.array(32)], ids=repr)
def test_an_action_is_any_kind_of_integer_or_a_cards_name(action):
    env = started(fantan.Rules("fan_tan"), 0)
    env.step(action)
    assert deals_and_moves(env.game)[1] == ["7H"]


def test_use_before_reset_or_after_the_end_says_to_reset():
    env = fantan.make()
    for use in (env.last, env.state, lambda: env.step(32), lambda: env.observe("player_0"), env.render):
        with pytest.raises(fantan.InputError, match=r"call reset\(\) first"):
            use()
    with pytest.raises(fantan.InputError, match=r"call reset\(\) first"):
        next(env.agent_iter())
    env.reset()
    with pytest.raises(fantan.InputError, match="no agent 'player_4'"):
        env.observe("player_4")
    play(env, np.random.default_rng(0))
    with pytest.raises(fantan.InputError, match=r"call reset\(\) first"):
        env.step(None)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"game": "femkampp"}, "did you mean 'femkamp'"),
        ({"players": 9}, "from 2 to 8, not 9"),
        ({"reward": "margins"}, "did you mean 'margin'"),
        ({"on_illegal": "ignore"}, "choose from raise, forfeit"),
        ({"render_mode": "rgb"}, "choose from ansi, human, rgb_array"),
        ({"skip_forced": "perhaps"}, "skip_forced must be true or false"),
        ({"tie": "share"}, "fan_tan has no option 'tie'"),
        ({"rewards": "win"}, "did you mean 'reward'"),
        ({"seed": 1}, r"give the seed to reset\(\)"),
    ],
    ids=str,
)
def test_a_bad_setting_is_refused_with_its_cause(keywords, message):
    with pytest.raises(fantan.InputError, match=message):
        fantan.make(**keywords)
