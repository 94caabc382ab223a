"""What every form of environment does alike: types of observation and of action, forfeits, and threads."""

import os
import pickle
import signal
import threading
import warnings

import gymnasium
import numpy as np
import pytest
from pettingzoo.utils.wrappers import BaseWrapper, TerminateIllegalWrapper

import fantan
from fantan.envs.forfeits import GAMES_WATCHED
from tests.envs.common import pick, plain

ID = "fantan:fantan/fan_tan-v0"


def first_sights(**keywords):
    """Each form's first observation, its space, and the full state."""
    table, batch = fantan.make(**keywords), fantan.make_batch(num_envs=2, **keywords)
    seat, seats = gymnasium.make(ID, **keywords), gymnasium.make_vec(ID, 2, **keywords)
    table.reset(seed=1)
    step = batch.reset(seed=1)
    return [
        (table.last()[0], table.observation_space("player_0"), table.state()),
        ({"observation": step.observation, "history": step.history}, None, batch.state()),
        (seat.reset(seed=1)[0], seat.observation_space, seat.state()),
        (seats.reset(seed=1)[0], seats.observation_space, seats.state()),
    ]


@pytest.mark.parametrize("dtype", ["float32", np.float32, np.dtype("float32")], ids=repr)
def test_float32_gives_the_same_numbers_in_a_float32_space(dtype):
    pairs = zip(first_sights(history=True, dtype=dtype), first_sights(history=True), strict=True)
    for (seen, space, state), (usual, _, usual_state) in pairs:
        assert plain(state) == plain(np.float32(usual_state))
        for name in ("observation", "history"):
            assert plain(seen[name]) == plain(np.float32(usual[name]))
            assert space is None or (space[name].dtype == np.float32 and seen in space)
    assert fantan.make(dtype=dtype).state_space.dtype == np.float32


@pytest.mark.parametrize("dtype", ["float64", float, None, "uint8"], ids=repr)
def test_another_dtype_is_refused(dtype):
    with pytest.raises(fantan.InputError, match='dtype must be "int8" or "float32"'):
        fantan.make(dtype=dtype)


def one_table_forms():
    """Each form's `step`, in which 7H is the one legal move, and a way to see whether it was made."""
    deals = fantan.new_game("fan_tan", seed=1).record()["rounds"]
    deals = [{name: deals[0][name] for name in ("dealer", "hands")}]
    game = fantan.new_game("fan_tan", deals=deals)
    table, seat = fantan.make(on_illegal="forfeit"), gymnasium.make(ID, seat=game.current_player)
    for env in (table, seat):
        env.reset(options={"deals": deals})
    return [(game.apply, game), (table.step, table.game), (seat.step, seat.game)]


@pytest.mark.parametrize(
    "action", [np.array([32]), np.uint8([[32]]), np.array(32), np.array(["7H"])], ids=repr
)
def test_an_array_of_one_action_is_played(action):
    for step, game in one_table_forms():
        step(action)
        assert game.record()["rounds"][0]["moves"][0] == "7H"


@pytest.mark.parametrize(
    "action",
    [32.0, np.float32([32]), [32], (32,), {32}, "32", b"7H", True, np.eye(53, dtype=int)[32]],
    ids=type,
)
def test_another_wrapping_is_a_type_error_and_never_a_forfeit(action):
    for step, game in one_table_forms():
        with pytest.raises(TypeError, match="give one integer from 0 to 52") as caught:
            step(action)
        assert isinstance(caught.value, fantan.IllegalMove)
        step(32)
        assert game.record()["rounds"][0]["moves"][0] == "7H"


def test_a_column_of_actions_is_played_and_floats_are_a_type_error():
    batch, seats = fantan.make_batch(num_envs=3), gymnasium.make_vec(ID, 3)
    for env, masks in ((batch, batch.reset().action_mask), (seats, seats.reset()[1]["action_mask"])):
        column, before = masks.argmax(axis=1)[:, None], env.state()
        with pytest.raises(TypeError, match="table 0: "):
            env.step(column.astype(float))
        assert plain(env.state()) == plain(before)
        step = env.step(column)
        assert not (step.terminated if env is batch else step[2]).any()
        assert plain(env.state()) != plain(before)


def test_agents_may_answer_in_arrays():
    class Lowest:
        def act(self, view):
            return view.legal_actions[0]

    class Wrapped:
        def act(self, view):
            return np.array(view.legal_actions[:1])

    class Column(Lowest):
        def act_batch(self, observations, action_masks):
            return action_masks.argmax(axis=1)[:, None]

    margins = {
        fantan.match(agent(), "heuristic", "fan_tan", deals=3, seed=0, strict=True).margin
        for agent in (Lowest, Wrapped, Column)
    }
    assert len(margins) == 1


def forfeit_warnings(form, games, share):
    """How many warnings come of forfeiting this share of the games."""
    rules, rng = {"suits": 1, "ranks": 5, "players": 2}, np.random.default_rng(0)
    table = fantan.make(on_illegal="forfeit", **rules)
    seat, seats = gymnasium.make(ID, **rules), gymnasium.make_vec(ID, 1, **rules)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        for number in range(games):
            env, is_over = {"table": table, "seat": seat, "seats": seats}[form], False
            env.reset(seed=number)
            while not is_over:
                mask = env.last()[0]["action_mask"] if env is table else env.action_masks().ravel()
                action = 0 if number % 10 < 10 * share else pick(mask, rng)
                step = env.step([action] if env is seats else action)
                is_over = env.last()[2] if env is table else np.all(step[2])
    return ["most games here end in a forfeit" in str(warning.message) for warning in caught]


@pytest.mark.parametrize("form", ["table", "seat", "seats"])
def test_one_warning_comes_when_most_games_are_forfeited(form):
    assert forfeit_warnings(form, 3 * GAMES_WATCHED, 0.7) == [True]
    assert forfeit_warnings(form, 2 * GAMES_WATCHED, 0.4) == []


@pytest.mark.parametrize("flags", ["terminations", "truncations"])
@pytest.mark.parametrize("whose", ["all", "the mover's", "another's"])
def test_a_wrapper_can_end_the_aec_game(flags, whose):
    env, rng, left = BaseWrapper(fantan.make("no_tricks")), np.random.default_rng(0), []
    for _ in range(2):  # and the next game is whole
        env.reset(seed=0)
        for turn, agent in enumerate(env.unwrapped.agent_iter(100)):
            if turn == 5 and not left:
                other = next(one for one in env.agents if one != agent)
                ended = {"all": env.agents, "the mover's": [agent], "another's": [other]}[whose]
                getattr(env.unwrapped, flags).update(dict.fromkeys(ended, True))
            seen, _, terminated, truncated, _ = env.unwrapped.last()
            if terminated or truncated:
                left.append((terminated, truncated, env.unwrapped.game.is_over))
            env.step(None if terminated or truncated else pick(seen["action_mask"], rng))
    assert left[0] == (flags == "terminations", flags == "truncations", False)
    assert [is_over for *_, is_over in left] == [False] * 4 + [True] * 4


def test_pettingzoos_wrapper_for_illegal_moves_ends_the_game():
    env, paid = TerminateIllegalWrapper(fantan.make("no_tricks"), illegal_reward=-9), []
    env.reset(seed=0)
    env.last()
    env.step(fantan.PASS)
    for _ in env.agent_iter(10):
        paid.append(env.last()[1])
        env.step(None)
    assert sorted(paid) == [-9, 0, 0, 0]


class Pause:
    """An action that holds its step until another thread has tried something."""

    def __init__(self, actions, attempt):
        self.actions, self.attempt, self.errors = actions, attempt, []

    def __array__(self, dtype=None, copy=None):
        def run():
            try:
                self.attempt()
            except fantan.InputError as error:
                self.errors.append(str(error))

        thread = threading.Thread(target=run)
        thread.start()
        thread.join()
        return self.actions


@pytest.mark.parametrize("method", ["step", "reset", "state"])
@pytest.mark.parametrize("is_batch", [True, False])
def test_a_second_thread_is_refused_and_harms_nothing(method, is_batch):
    env, twin = (fantan.make_batch(num_envs=4) if is_batch else gymnasium.make_vec(ID, 4) for _ in range(2))
    first = env.reset(seed=1)
    twin.reset(seed=1)
    actions = (first.action_mask if is_batch else first[1]["action_mask"]).argmax(axis=1)
    pause = Pause(actions, lambda: getattr(env, method)(*[actions][: method == "step"]))
    assert plain(env.step(pause)) == plain(twin.step(actions))
    assert pause.errors == ["another thread is stepping this environment; give each thread one of its own"]

    later = Pause(actions, env.reset)  # threads may take turns
    np.asarray(later)
    assert later.errors == []


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_steps_a_threaded_batch():
    batch = fantan.make_batch(num_envs=4096, seed=1, threads=2)
    batch.reset()
    twin = pickle.loads(pickle.dumps(batch))
    wanted = plain(twin.step(twin.random_actions()))
    if not (child := os.fork()):
        try:
            signal.alarm(20)
            is_right = plain(batch.step(batch.random_actions())) == wanted
            batch.close()
            os._exit(0 if is_right else 1)
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0
