"""The observation v1 and the rules that need it, in every form; presets, ids and modules."""

import pickle
import warnings
from functools import partial
from importlib import import_module

import gymnasium
import numpy as np
import pettingzoo
import pytest
from gymnasium.utils.env_checker import check_env

import fantan
from fantan import FULL_STATE_V1, HIDDEN, OBSERVATION, OBSERVATION_V1, InputError, Rules
from fantan.configs.presets import preset_files
from fantan.envs.one_seat.env import SeatEnv
from fantan.envs.one_seat.vector import SeatVectorEnv
from tests.common import HEARTS, RISTISEISKA
from tests.envs.common import pick, plain

FORMS = {
    "table": fantan.make,
    "batch": partial(fantan.make_batch, num_envs=1),
    "seat": partial(SeatEnv, opponents="random"),
    "seats": partial(SeatVectorEnv, opponents="random"),
}
every_form = pytest.mark.parametrize("make", FORMS.values(), ids=FORMS)


def first_observation(env):
    first = env.reset(seed=1)
    return (env.last()[0]["observation"] if first is None else first[0]).ravel()


@every_form
def test_v1_can_be_asked_for_in_an_old_game_and_begins_with_v0(make):
    old, new = make("femkamp"), make("femkamp", layout="v1")
    short, long = first_observation(old), first_observation(new)
    assert (len(short), len(long)) == (OBSERVATION.size, OBSERVATION_V1.size)
    assert plain(long[: len(short)]) == plain(short)
    assert long[OBSERVATION_V1["kind"]].tolist() == [1, 0, 0]
    assert (old.state().size, new.state().size) == (fantan.FULL_STATE.size, FULL_STATE_V1.size)


@every_form
def test_new_rules_get_v1_by_themselves_and_v0_is_refused_by_cause(make):
    assert len(first_observation(make("sjuan", stuck="ask"))) == OBSERVATION_V1.size
    with pytest.raises(InputError, match="v0 cannot show stuck=ask"):
        make("sjuan", stuck="ask", layout="v0")
    with pytest.raises(InputError, match="layout"):
        make("sjuan", layout="v2")


@every_form
def test_a_preset_or_a_rules_file_stands_for_a_game(make, tmp_path):
    path = tmp_path / "ours.toml"
    path.write_text('game = "tricks"\nplayers = 3\n[rules]\ncard_points = { K = 4 }\n')
    assert make("hearts").rules == HEARTS
    assert make("Ristiseiska", players=5).rules == Rules(**{**RISTISEISKA, "players": 5})
    for name in (path, str(path)):
        assert make(name, card_points={"Q": 2}).rules == Rules("tricks", 3, card_points={"K": 4, "Q": 2})
    femkamp = make("femkamp", order=["svarte"], contracts={"svarte": {"game": "hearts"}})
    assert femkamp.rules["contracts"]["svarte"] == {"game": "tricks", **HEARTS.options}
    with pytest.raises(InputError, match="did you mean 'hearts'"):
        make("haerts")


def test_an_id_takes_a_rules_file(tmp_path):
    path = tmp_path / "ours.toml"
    path.write_text('game = "hearts"\n')
    for make in makers_of("tricks", "v1")[:2]:
        assert make(game=str(path)).unwrapped.rules == HEARTS


def makers_of(game, version):
    name = f"fantan/{game}-{version}"
    module = import_module(f"fantan.envs.{game}_{version}")
    assert module is getattr(fantan.envs, f"{game}_{version}")
    return [
        partial(gymnasium.make, name, opponents="random"),
        partial(gymnasium.make_vec, name, opponents="random"),
        partial(pettingzoo.make, "aec", name),
        module.env,
        lambda **keywords: pickle.loads(pickle.dumps(module.raw_env(**keywords))),
    ]


@pytest.mark.parametrize("game", [*fantan.GAMES, "tricks", *preset_files("rules")])
def test_every_game_and_preset_has_a_v1_id_and_module(game):
    options = {"trick_points": 1} if game == "tricks" else {}
    for make in makers_of(game, "v1"):
        env = make(**options)
        assert env.unwrapped.rules == fantan.load_rules(game, **options)
        assert len(first_observation(env)) == OBSERVATION_V1.size
    assert str(env) == f"{env.rules.game}_v1"


def test_a_v0_id_or_module_refuses_new_rules_by_cause():
    contracts = {"order": ["no_kings"], "contracts": {"no_kings": {"card_points": {"K": 4}}}}
    for game, options, cause in (("sjuan", {"ace": "high"}, "ace=high"), ("femkamp", contracts, "no_kings")):
        for make in makers_of(game, "v0"):
            with pytest.raises(InputError, match=f"v0 cannot show .*{cause}.*use v1"):
                make(**options)


def test_v0_is_not_out_of_date_and_is_what_an_id_without_a_version_means():
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        made = [gymnasium.make("fantan/fan_tan-v0"), pettingzoo.make("aec", "fantan/fan_tan")]
        spec = gymnasium.make("fantan/fan_tan-v1").spec
    with pytest.warns(UserWarning, match="fantan/fan_tan-v0"):
        made.append(gymnasium.make("fantan/fan_tan"))
    assert [len(first_observation(env)) for env in made] == [OBSERVATION.size] * 3
    assert (spec.name, spec.version) == ("fan_tan", 1)
    assert len(first_observation(type(spec).from_json(spec.to_json()).make())) == OBSERVATION_V1.size


def test_a_gift_between_two_others_is_hidden_from_one_seat():
    env = SeatEnv("ristiseiska", opponents="random", history=True, seat=0)
    rng, gifts = np.random.default_rng(0), set()
    for seed in range(3):
        (seen, info), is_over = env.reset(seed=seed), False
        while not is_over:
            seen, _, is_over, _, info = env.step(pick(info["action_mask"], rng))
        for row, kind in enumerate(env.game.view(0).move_kinds):
            if kind == "give":
                (passer, _, _), (giver, action, again) = seen["history"][row - 1 : row + 1].tolist()
                assert seen in env.observation_space
                gifts.add((0 in (giver, passer), action == HIDDEN, again == HIDDEN))
    assert gifts == {(True, False, False), (False, True, True)}


@pytest.mark.parametrize(("game", "width"), [("fan_tan", OBSERVATION.size), ("hearts", OBSERVATION_V1.size)])
def test_an_opponents_observations_follow_the_rules_and_not_the_callers_layout(game, width):
    class Measuring:
        def act_batch(self, observations, action_masks):
            widths.add(observations.shape[1])
            return action_masks.argmax(axis=1)

        def act(self, view):
            raise AssertionError("act_batch should be used")

    widths = set()
    SeatVectorEnv(game, 8, opponents=Measuring(), layout="v1", skip_forced=True).reset(seed=0)
    assert widths == {width}


@pytest.mark.parametrize("mode", ["ansi", "human", "rgb_array"])
@pytest.mark.parametrize("name", ["no_queens-v0", "ristiseiska-v1"])
def test_one_seat_renders_its_own_view_alone(name, mode, capsys):
    keywords = {"opponents": "random", "render_mode": mode}
    env, envs = gymnasium.make(f"fantan/{name}", **keywords), gymnasium.make_vec(f"fantan/{name}", **keywords)
    envs.reset(seed=0)
    action = env.reset(seed=0)[1]["action_mask"].argmax()
    capsys.readouterr()
    seat = env.step(action)[4]["seat"]
    envs.step([action])
    draw = fantan.render_image if mode == "rgb_array" else fantan.render_text
    own = draw(env.game.view(seat))
    assert not np.array_equal(own, draw(env.game))
    if mode == "human":
        assert capsys.readouterr().out.split() == own.split() * 2
    else:
        assert np.array_equal(env.render(), own) and np.array_equal(envs.render()[0], own)


@pytest.mark.parametrize("game", ["hearts", "ristiseiska", "femkamp"])
@pytest.mark.parametrize("keywords", [{}, {"history": True, "observation": "dict"}], ids=str)
def test_gymnasiums_check(game, keywords):
    check_env(gymnasium.make(f"fantan/{game}-v1", opponents="random", **keywords), skip_render_check=True)


def test_a_contract_with_other_points_for_every_card_and_trick_is_shown_and_paid():
    by_rank = {rank: 15 * place - 100 for place, rank in enumerate("A23456789TJQK")}
    by_suit, by_trick = {"C": -50, "D": 0, "H": 1, "S": 99}, {n: 11 * n - 100 for n in range(1, 18)}
    env = fantan.make("tricks", 3, card_points=by_rank | by_suit, trick_points_at=by_trick)
    costs = np.add.outer(list(by_suit.values()), list(by_rank.values())).ravel()
    costs[fantan.parse_card("2D")] = 0  # it is not dealt
    rng, to_come = np.random.default_rng(0), list(by_trick.values())
    env.reset(seed=0)
    while to_come:
        cards, before = [], sum(env.game.scores)
        for _ in range(3):
            seen = env.last()[0]
            shown = {name: seen["observation"][where].tolist() for name, where in OBSERVATION_V1.items()}
            assert shown["penalty"] == costs.clip(-127, 127).tolist()
            assert shown["trick_points"] == to_come + [0] * (17 - len(to_come))
            cards.append(pick(seen["action_mask"], rng))
            env.step(cards[-1])
        assert sum(env.game.scores) - before == costs[cards].sum() + to_come.pop(0)
