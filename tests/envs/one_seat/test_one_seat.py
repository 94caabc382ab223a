"""The Gymnasium environment and its batched form."""

import copy
import pickle
from collections import Counter
from typing import ClassVar

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers.vector import RecordEpisodeStatistics

import fantan
from fantan.agents.baselines import HeuristicAgent
from fantan.engine.encoding.layout import beyond_v0
from fantan.engine.options import OPTIONS
from tests.envs.common import (
    ALL_RULE_SETS,
    NO_CHOICES,
    REWARDS,
    an_illegal_action,
    deals_and_moves,
    every_rule_set,
    from_shared_memory,
    pick,
    pick_each,
    plain,
    results,
    scribble,
)


def id_of(game, keywords):
    options = {name: value for name, value in keywords.items() if name in OPTIONS}
    is_new = beyond_v0(fantan.Rules.from_options(game, keywords.get("players"), options))
    return f"fantan:fantan/{game}-{'v1' if is_new else 'v0'}"


def make(game="fan_tan", **keywords):
    return gymnasium.make(id_of(game, keywords), **keywords)


def make_vec(tables, game="fan_tan", **keywords):
    return gymnasium.make_vec(id_of(game, keywords), tables, **keywords)


def finish(env, rng):
    """Play on at random, and return the steps."""
    steps = []
    while not (steps and steps[-1][2]):
        steps.append(env.step(pick(env.action_masks(), rng)))
    return steps


class Lowest:
    def act(self, view):
        return view.legal_actions[0]


class LowestAtOnce:
    def act(self, view):
        raise AssertionError("act_batch should be used")

    def act_batch(self, observations, action_masks):
        return action_masks.argmax(axis=1)


@pytest.mark.filterwarnings("error")
@every_rule_set
def test_gymnasiums_checks(rules):
    check_env(make(**rules), skip_render_check=True, skip_close_check=True)


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checks_with_history_rendering_and_closing():
    check_env(make("femkamp", history=True, skip_forced=True, opponents="random", render_mode="ansi"))


@every_rule_set
@pytest.mark.parametrize("reward", REWARDS)
def test_the_seat_sees_its_own_view_and_its_rewards_add_up(rules, reward):
    env = make(**rules, reward=reward, opponents="random", skip_forced=reward == "margin")
    seen, info = env.reset(seed=1)
    seat, total, terminated, rng = info["seat"], 0, False, np.random.default_rng(1)
    while True:
        view = env.game.view(seat)
        assert plain(seen) == plain(view.observation())
        assert plain(info["action_mask"]) == plain(env.action_masks())
        assert tuple(info["action_mask"].nonzero()[0]) == view.legal_actions
        if terminated:
            break
        assert len(view.legal_actions) > (reward == "margin")
        seen, paid, terminated, truncated, info = env.step(pick(info["action_mask"], rng))
        total += paid
    assert total == pytest.approx(results(reward, env.game.scores, env.game.winners)[seat])
    assert (info["scores"].tolist(), info["forfeit"], truncated) == (env.game.scores, False, False)


@every_rule_set
def test_table_0_of_the_batched_form_is_the_single_environment(rules):
    number = ALL_RULE_SETS.index(rules)
    keywords = {"opponents": "random", "reward": REWARDS[number % 3], "skip_forced": number % 2, **rules}
    env, tables = make(history=True, **keywords), make_vec(3, history=True, **keywords)
    (seen, info), (all_seen, infos) = env.reset(seed=2), tables.reset(seed=2)
    rng, games = np.random.default_rng(2), 0
    while games < 3:
        assert plain(seen) == {name: plain(part[0]) for name, part in all_seen.items()}
        assert plain(info) == {"action_mask": plain(infos["action_mask"][0]), "seat": infos["seat"][0]}
        assert plain(env.state()) == plain(tables.state()[0])
        actions = pick_each(tables.action_masks(), rng)
        if games == 1:
            actions[0] = an_illegal_action(info["action_mask"])
        seen, reward, terminated, _, info = env.step(actions[0])
        all_seen, rewards, ends, truncations, infos = tables.step(actions)
        assert (reward, terminated, False) == (rewards[0], ends[0], truncations[0])
        if terminated:
            assert plain(seen) == plain(infos["final_obs"][0])
            for name in ("seat", "scores", "forfeit"):
                assert np.array_equal(info[name], infos["final_info"][name][0])
            assert info["forfeit"] == (games == 1)
            seen, info = env.reset()
            games += 1


def test_make_vec_is_native_and_works_with_gymnasiums_vector_wrappers():
    tables = make_vec(16, "no_tricks")
    assert type(tables).__module__.startswith("fantan.")
    assert tables.metadata["autoreset_mode"] is AutoresetMode.SAME_STEP
    env, rng = RecordEpisodeStatistics(tables), np.random.default_rng(3)
    seen, info = env.reset(seed=3)
    for _ in range(13):
        assert env.observation_space.contains(seen)
        seen, _, terminated, _, info = env.step(pick_each(info["action_mask"], rng))
    final = info["final_info"]
    assert terminated.all() and info["_final_obs"].all()
    assert info["episode"]["r"].tolist() == (-final["scores"][range(16), final["seat"]]).tolist()


def test_gymnasiums_own_vector_environment_takes_the_single_one():
    env, rng = make_vec(2, "grand", vectorization_mode="sync"), np.random.default_rng(0)
    env.reset(seed=0)
    ends = [env.step(pick_each(np.array(env.call("action_masks")), rng))[2].all() for _ in range(13)]
    assert ends == [False] * 12 + [True]


@every_rule_set
def test_copies_play_on_alike_whatever_is_done_to_returned_arrays(rules):
    keywords = {"game": rules.game, "players": rules.players, "opponents": "random", **rules.options}
    env, tables = make(**keywords), make_vec(2, **keywords)
    returned = env.reset(seed=4), tables.reset(seed=4), env.action_masks(), tables.action_masks()
    twins = copy.deepcopy((env, tables)), pickle.loads(pickle.dumps((env, tables))), (env, tables)
    scribble(returned)
    played = []
    for one, many in twins:
        rng = np.random.default_rng(4)
        steps = [many.step(pick_each(many.action_masks(), rng)) for _ in range(3)]
        played.append(plain([steps, finish(one, rng), one.reset(), many.reset()]))
    assert played[0] == played[1] == played[2]


@every_rule_set
def test_an_illegal_action_forfeits_as_in_the_aec_environment_or_raises_on_request(rules):
    table = fantan.make(**rules, on_illegal="forfeit")
    table.reset(seed=5)
    table.step(-1)
    env = make(**rules)
    illegal = an_illegal_action(env.reset(seed=5)[1]["action_mask"])
    _, reward, terminated, truncated, info = env.step(illegal)
    assert (reward, terminated, truncated) == (min(table.rewards.values()), True, False)
    assert info["forfeit"] and not info["action_mask"].any()

    strict = make(**rules, on_illegal="raise"), make_vec(2, **rules, on_illegal="raise")
    for env, action in zip(strict, (illegal, [illegal, -1]), strict=True):
        env.reset(seed=5)
        before = plain([env.state(), env.action_masks()])
        with pytest.raises(fantan.IllegalMove, match="legal"):
            env.step(action)
        assert plain([env.state(), env.action_masks()]) == before


def test_numbers_that_are_no_action_forfeit_their_own_table_alone():
    tables = make_vec(5, "grand")
    legal = tables.reset(seed=0)[1]["action_mask"].argmax(axis=1)
    *_, info = tables.step([legal[0], -1, 53, legal[3] + 64, 2**62])
    assert info["final_info"]["forfeit"].tolist() == info["_final_info"].tolist() == [False] + [True] * 4


def test_the_seat_is_drawn_evenly_or_kept():
    seats = Counter(make_vec(4000).reset(seed=6)[1]["seat"].tolist())
    assert sorted(seats) == [0, 1, 2, 3] and max(seats.values()) - min(seats.values()) < 150
    assert set(make_vec(50, seat=2).reset(seed=6)[1]["seat"]) == {2} == {make(seat=2).reset()[1]["seat"]}


def test_a_game_in_which_the_seat_never_moves_is_dealt_again():
    """The holder of the seven goes out at once, so no other seat has a turn."""
    env = make(**NO_CHOICES, seat=0)
    assert all(env.reset(seed=seed)[1]["action_mask"][32] for seed in range(10))
    assert make_vec(20, **NO_CHOICES).reset(seed=0)[1]["action_mask"][:, 32].all()
    with pytest.raises(fantan.InputError, match="the seat has no turn in the given deals"):
        env.reset(options={"deals": [{"dealer": 0, "hands": [["6H"], ["7H"], ["8H"]]}]})
    with pytest.raises(fantan.InputError, match="no choice to make"):
        make_vec(1, **NO_CHOICES, skip_forced=True).reset(seed=0)


def test_points_from_before_the_first_turn_come_with_the_first_step():
    deal = {"dealer": 0, "hands": [["7H", "5H"], ["4H", "TH"], ["8H", "6H", "9H"]], "stock": []}
    env = make(players=3, suits=1, ranks=7, seat=2, reward="margin")
    env.reset(options={"deals": [deal | {"dealer": 1}]})
    assert env.game.scores == [0, 1, 0]
    reward = env.step("8H")[1]
    assert (env.game.scores, reward) == ([1, 2, 0], 1.5)


def test_the_default_opponents_are_the_heuristic_and_a_list_seats_them_from_the_left():
    heuristic, lowest = fantan.load_agent("heuristic"), Lowest()
    for keywords, agents in [
        ({}, [heuristic] * 3),
        ({"opponents": [lowest, "heuristic", LowestAtOnce()]}, [lowest, heuristic, lowest]),
    ]:
        env = make("femkamp", seat=2, **keywords)
        env.reset(seed=7)
        finish(env, np.random.default_rng(7))
        deals, moves = deals_and_moves(env.game)
        game = fantan.new_game("femkamp", deals=deals)
        for move in moves:
            if (mover := game.current_player) != 2:
                assert move == fantan.card_name(agents[(mover - 3) % 4].act(game.view(mover)))
            game.apply(move)


class AskedHeuristic(HeuristicAgent):
    """A subclass is asked for its moves, while `heuristic` itself is played inside a kernel."""


@every_rule_set
@pytest.mark.slow
def test_the_compiled_heuristic_plays_as_one_that_is_asked(rules):
    number, played = ALL_RULE_SETS.index(rules), []
    keywords = {"reward": REWARDS[number % 3], "skip_forced": number % 2, **rules}
    for opponents in ("heuristic", AskedHeuristic):
        env, tables = make(opponents=opponents, **keywords), make_vec(3, opponents=opponents, **keywords)
        rng = np.random.default_rng(7)
        steps = [env.reset(seed=7), finish(env, rng), env.game.record(), env.reset(), tables.reset(seed=7)]
        steps += [tables.step(pick_each(tables.action_masks(), rng)) for _ in range(len(steps[1]) + 5)]
        played.append(plain(steps))
    assert played[0] == played[1]


def test_a_heuristic_whose_play_was_changed_is_asked():
    class Changed(HeuristicAgent):
        act = Lowest.act

    patched, records = HeuristicAgent(), []
    patched.act = Lowest().act
    for opponents in (Lowest(), Changed(), patched, "heuristic"):
        env = make(opponents=opponents)
        env.reset(seed=7)
        finish(env, np.random.default_rng(7))
        records.append(env.game.record())
    assert records[0] == records[1] == records[2] != records[3]


def test_a_copy_from_shared_memory_plays_on_and_leaves_that_alone():
    env = make("femkamp")
    env.reset(seed=4)
    twin, memory = from_shared_memory(env)
    before = [part.hex() for part in memory]
    assert plain(finish(twin, np.random.default_rng(4))) == plain(finish(env, np.random.default_rng(4)))
    assert [part.hex() for part in memory] == before


def test_a_class_file_an_object_and_a_batched_object_play_alike(tmp_path):
    (tmp_path / "bot.py").write_text("class Bot:\n    def act(self, view): return view.legal_actions[0]\n")
    played = []
    for opponents in (f"{tmp_path / 'bot.py'}:Bot", Lowest(), LowestAtOnce()):
        env, rng = make_vec(4, opponents=opponents), np.random.default_rng(8)
        env.reset(seed=8)
        played.append(plain([env.step(pick_each(env.action_masks(), rng)) for _ in range(30)]))
    assert played[0] == played[1] == played[2]


class Remembering:
    games: ClassVar = []

    def reset(self, seed):
        self.views = []
        self.games.append((seed, self.views))

    def act(self, view):
        self.views.append(view)
        return view.legal_actions[0]


def test_an_opponent_with_a_memory_has_one_seat_and_is_reset_for_each_game():
    Remembering.games.clear()
    env, rng = make_vec(3, "grand", opponents=Remembering()), np.random.default_rng(9)
    env.reset(seed=9)
    for _ in range(13 + 12):
        env.step(pick_each(env.action_masks(), rng))
    assert len({seed for seed, _ in Remembering.games}) == len(Remembering.games) == 2 * 3 * 3
    for _, views in Remembering.games:
        assert len({view.seat for view in views}) == 1
        assert all(set(view.hand) <= set(views[0].hand) for view in views)


@pytest.mark.parametrize("maker", [make, lambda game, **keywords: make_vec(2, game, **keywords)])
def test_an_opponents_illegal_move_is_its_own_fault_and_no_forfeit(maker):
    class Passing:
        def act(self, view):
            return fantan.PASS

    env = maker("grand", opponents=Passing())
    with pytest.raises(fantan.IllegalMove, match=r"an opponent's move: seat \d may not pass"):
        env.reset(seed=0)
        env.step(env.action_masks().argmax(axis=-1))
    with pytest.raises(fantan.InputError, match=r"call reset\(\) first"):
        env.step(0)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"opponents": "heuristik"}, "did you mean 'heuristic'"),
        ({"opponents": ["random"]}, "a list of 3, not of 1"),
        ({"opponents": dict}, "is no agent"),
        ({"opponent": "random"}, "did you mean 'opponents'"),
        ({"seat": 4}, "seat must be a whole number from 0 to 3"),
    ],
    ids=str,
)
def test_a_bad_setting_is_refused(keywords, message):
    for maker in (make, lambda **keywords: make_vec(2, **keywords)):
        with pytest.raises(fantan.InputError, match=message):
            maker(**keywords)


def test_the_batched_form_refuses_options_that_it_cannot_honour():
    for option in ("deals", "reset_mask"):
        with pytest.raises(fantan.InputError, match=f"takes no {option}"):
            make_vec(2).reset(options={option: []})
