"""The names, members and arguments that the manual shows. More may come; none may go or change."""

import inspect
import re
import sys
from functools import cached_property
from importlib import import_module

import gymnasium
import numpy as np
import pettingzoo
import pyspiel
import pytest

import fantan
from fantan.agents.openspiel import as_policy
from fantan.arena.exploitability import nash_conv
from fantan.envs.openspiel import load_game
from fantan.training.best_response import best_response
from tests.released.cases import GAMES, RULES, Seeded
from tests.released.pins import Pins

PINS = Pins("names")
TINY_DECK = {"suits": 1, "ranks": 5}
TINY_RUN = {"tables": 16, "n_steps": 16, "batch_size": 128, "width": 16, "steps": 512, "threads": 1}

FUNCTIONS = [
    *("new_game", "Rules", "load_rules", "card_name", "parse_card", "view_from_moves"),
    *("make", "make_batch", "make_vec_env", "render_text", "render_image"),
    *("load_agent", "advise", "train", "agent_from_model", "save_policy"),
    *("match", "tournament", "compare", "ladder"),
    *("read_records", "replay_record", "export_records"),
    *("envs.openspiel.load_game", "agents.openspiel.as_policy", "arena.exploitability.nash_conv"),
    "training.best_response.best_response",
]


def arguments(function):
    """As they are written in a definition, with `*` before the keywords and no name on `**`."""
    words = []
    for part in inspect.signature(function).parameters.values():
        if part.kind is part.VAR_KEYWORD:
            words.append("**")
        elif part.kind is part.VAR_POSITIONAL:
            words += ["*args", "*"]
        else:
            if part.kind is part.KEYWORD_ONLY and "*" not in words:
                words.append("*")
            name = part.name + "/" * (part.kind is part.POSITIONAL_ONLY)
            words.append(name if part.default is part.empty else f"{name}={part.default!r}")
    return words


def check_arguments(key, function):
    """Every call that was right is still right, and means the same. A default pinned as `...` may be any."""
    now = arguments(function)
    released = PINS.released(f"{key}()", now)
    required = {word for word in released if word.isidentifier()}
    now = [name if (name := word.partition("=")[0]) in required else word for word in now]
    now = [loose if (loose := re.sub("=.*", "=...", word)) in released else word for word in now]
    ordered = next((at for at, word in enumerate(released) if word in ("*", "**")), len(released))
    assert now[:ordered] == released[:ordered], key
    assert set(released) - {"*"} <= set(now), key
    assert {word for word in now if word.isidentifier()} == required, key


def check_members(key, thing):
    """Members that another library's base class brings are that library's to keep."""
    names = set(getattr(thing, "__dict__", ())).union(
        *(vars(kind) for kind in type(thing).__mro__ if kind.__module__.partition(".")[0] == "fantan")
    )
    if isinstance(thing, fantan.TrainConfig):
        names = {name for name in names if not name.startswith("model_")}
    kinds = {
        name: "method" if is_method(thing, name) else "value" for name in sorted(names) if name[0] != "_"
    }
    released = PINS.released(
        key, {kind: [n for n in kinds if kinds[n] == kind] for kind in ("value", "method")}
    )
    assert [name for name in released["value"] if not hasattr(thing, name) or is_method(thing, name)] == [], (
        key
    )
    for name in released["method"]:
        check_arguments(f"{key}.{name}", getattr(thing, name))


def is_method(thing, name):
    static = inspect.getattr_static(thing, name, None)
    return not isinstance(static, property | cached_property) and inspect.isroutine(
        getattr(thing, name, None)
    )


@pytest.mark.slow
def test_the_names_in_fantan():
    now = {*fantan.__all__, "__version__", "train", "make_vec_env", "agent_from_model", "save_policy"}
    assert [name for name in PINS.released("fantan", now) if not hasattr(fantan, name)] == []
    PINS.check("from fantan import *", set(fantan.__all__))
    assert list(fantan.GAMES[: len(GAMES)]) == GAMES
    assert fantan.PASS == 52
    assert issubclass(fantan.IllegalMove, ValueError)
    assert issubclass(fantan.InputError, ValueError)
    assert isinstance(Seeded(), fantan.Agent)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_arguments_of_a_function(name):
    module, _, last = f"fantan.{name}".rpartition(".")
    check_arguments(name, getattr(import_module(module), last))


@pytest.mark.filterwarnings("ignore:.*has no effect")
def test_games_views_and_rules():
    game = fantan.new_game("femkamp", seed=1)
    view = game.view(game.current_player)
    assert (type(game), type(view), type(game.rules)) == (fantan.Game, fantan.View, fantan.Rules)
    check_members("Game", game)
    check_members("View", view)
    check_members("Rules", game.rules)
    check_members("Advice", fantan.advise(view, worlds=2)[0])
    for rules in (fantan.Rules(**rules) for rules in RULES.values()):
        assert all(getattr(rules, option) == rules[option] for option in rules.options)


@pytest.mark.parametrize("name", ["OBSERVATION", "FULL_STATE"])
def test_the_layouts(name):
    layout = getattr(fantan, name)
    check_members(name, layout)
    places = {field: (part.start, part.stop) for field, part in layout.items()}
    fields = {field.name: [*places[field.name], field.low, field.high] for field in layout.fields}
    PINS.check(f"{name}: start, stop, low, high", fields)
    PINS.check(f"{name}: name, size", [layout.name, layout.size])


@pytest.mark.slow
def test_the_environments():
    one_seat = gymnasium.make("fantan/fan_tan-v0")
    vector = gymnasium.make_vec("fantan/fan_tan-v0", num_envs=2)
    batch = fantan.make_batch(num_envs=2)
    forms = {"AEC": fantan.make(), "one seat": one_seat.unwrapped, "vector": vector, "batch": batch}
    for name, env in (forms | {"VecEnv": fantan.make_vec_env(num_envs=2)}).items():
        env.reset()
        check_members(f"{name} environment", env)
    check_members("batch step", batch.reset())
    PINS.check("batch step, unpacked", batch.reset()._fields)  # one more would break `a, b, ... = step`
    assert one_seat.action_masks().shape == (53,)  # no wrapper hides it


@pytest.mark.slow
def test_the_results():
    agents = ["heuristic-v1", "random-v1"]
    results = fantan.tournament(agents, "femkamp", deals=2)
    match = fantan.match(*agents, deals=2, sprt=0.1)
    assert (type(results), type(match)) == (fantan.Results, fantan.MatchResult)
    for key, thing in {
        "Results": results,
        "Results.agents[]": results.agents[0],
        "Standing": results.ranking[0],
        "MatchResult": match,
        "MatchResult.sprt": match.sprt,
        "MatchResult.rounds[]": results.matches[0].rounds[0],
        "Comparison": fantan.compare(*agents, deals=2),
        "Ladder": fantan.ladder("random-v1", "fan_tan", "random"),
        "NashConv": nash_conv("random-v1", "fan_tan", 2, **TINY_DECK),
        "BestResponse": best_response("random-v1", "no_queens", steps=1, deals=2, threads=1),
    }.items():
        check_members(key, thing)


@pytest.mark.slow
def test_training(tmp_path):
    PINS.check("TrainConfig's defaults", fantan.TrainConfig().model_dump())
    config = fantan.TrainConfig(game="no_queens", evaluations=1, evaluation_deals=2, **TINY_RUN)
    check_members("TrainConfig", config)
    policy = fantan.train(config, tmp_path / "run")
    assert policy == tmp_path / "run/policy.safetensors"
    PINS.check("a run's folder", {path.name for path in policy.parent.iterdir() if path.name[0] != "."})
    PINS.check("progress.csv", set((policy.parent / "progress.csv").read_text().splitlines()[0].split(",")))


@pytest.mark.parametrize("name", ["random", "heuristic", "pimc", "ismcts", "champion", "champion_search"])
def test_a_built_in_agent_keeps_its_names_and_methods(name):
    assert isinstance(fantan.load_agent(name), fantan.Agent)
    agent = fantan.load_agent(f"{name}-v1")
    methods = {method for method in ("act", "reset", "policy", "act_batch") if hasattr(agent, method)}
    for method in PINS.released(f"{name}-v1", methods):
        check_arguments(f"{name}-v1.{method}", getattr(agent, method))


# Keywords that arrive through `**`, which no signature shows.
SETTINGS = {"players": 3, "reward": "win", "skip_forced": True, "history": True, "opening": "7C"}
SETTINGS |= {"on_illegal": "raise", "render_mode": "ansi"}
ONE_SEAT = SETTINGS | {"opponents": "random-v1", "seat": 2}
MAKERS = {
    "make": lambda: fantan.make("fan_tan", **SETTINGS),
    "gymnasium.make": lambda: gymnasium.make("fantan:fantan/fan_tan-v0", **ONE_SEAT),
    "gymnasium.make_vec": lambda: gymnasium.make_vec("fantan:fantan/fan_tan-v0", 2, **ONE_SEAT),
    "make_vec_env": lambda: fantan.make_vec_env("fan_tan", 2, **ONE_SEAT),
}


@pytest.mark.parametrize("maker", MAKERS)
def test_the_keywords_of_an_environment(maker):
    env = MAKERS[maker]().unwrapped
    assert (env.rules.players, env.rules.opening, env.render_mode) == (3, "7C", "ansi")


def test_an_illegal_action_raises_by_default_but_forfeits_with_one_seat():
    table, seat = fantan.make("no_tricks"), gymnasium.make("fantan/no_tricks-v0")
    table.reset(seed=1)
    seat.reset(seed=1)
    with pytest.raises(fantan.IllegalMove):
        table.step(fantan.PASS)
    _, reward, terminated, _, info = seat.step(fantan.PASS)
    assert (reward, terminated, info["forfeit"]) == (-14, True, True)


@pytest.mark.parametrize("name", ["match", "tournament", "compare", "ladder"])
def test_the_keywords_of_a_contest(name, tmp_path):
    agents, calls = ["heuristic-v1", "random-v1"], []
    keywords = {
        "move_time": 5,
        "start_time": 20,
        "restarts": 1,
        "strict": True,
        "workers": 1,
        "scheduler": None,
    }
    keywords |= {"out": tmp_path / "run", "resume": False, "progress": lambda done, total: calls.append(done)}
    if name == "ladder":
        fantan.ladder("random-v1", "fan_tan", "random", **keywords)
    else:
        keywords |= {"deals": 2, "fresh_deals": True, "records": tmp_path / "games.jsonl", "opening": "7C"}
        getattr(fantan, name)(*([agents] if name == "tournament" else agents), **keywords)
        assert next(fantan.read_records(keywords["records"]))["rules"]["opening"] == "7C"
    assert calls
    assert {"result.json", "report.html", "matches.csv"} <= {path.name for path in keywords["out"].iterdir()}


@pytest.mark.parametrize("game", GAMES)
def test_the_ids_in_other_libraries(game):
    module = import_module(f"fantan.envs.{game}_v0")
    assert getattr(import_module("fantan.envs"), f"{game}_v0") is module
    for made in (
        module.env(),
        module.raw_env(),
        pettingzoo.make("aec", f"fantan/{game}-v0").unwrapped,
        gymnasium.make(f"fantan:fantan/{game}-v0").unwrapped,
        gymnasium.make_vec(f"fantan:fantan/{game}-v0", num_envs=2),
        pyspiel.load_game(f"fantan_{game}"),
    ):
        assert made.rules == fantan.Rules(game)
    spiel = load_game(game)
    sizes = [spiel.observation_tensor_size(), spiel.information_state_tensor_size()]
    PINS.check(f"fantan_{game}", {"parameters": spiel.get_parameters(), "tensors": sizes})


def test_openspiel_states_and_policies():
    game = load_game("fan_tan", 2, **TINY_DECK)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[0][0])
    assert isinstance(state.view(0), fantan.View)
    assert np.isclose(sum(as_policy(game, "random-v1").action_probabilities(state).values()), 1)


@pytest.mark.slow
def test_a_class_plays_the_same_through_the_host():
    command = f"cmd:'{sys.executable}' -m fantan.agents.host tests.released.cases Seeded"
    hosted = fantan.match(
        command, "random-v1", "no_clubs", deals=3, seed=0, start_time=300, move_time=300, strict=True
    )
    direct = fantan.match(Seeded, "random-v1", "no_clubs", deals=3, seed=0)
    assert (hosted.margin, hosted.margin_ci95) == (direct.margin, direct.margin_ci95)
