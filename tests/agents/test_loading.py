import copy
import shutil
import sys
from contextlib import suppress
from functools import partial

import numpy as np
import pytest

import fantan
from fantan.agents.baselines import HeuristicAgent
from fantan.agents.driver import driver_for
from fantan.agents.loading import full_name
from fantan.agents.outside.process import BotFault
from fantan.engine.view import known_state
from tests.arena.common import FIRST_LEGAL, FirstLegal, class_file, faulty, random_policy, require_all_ended
from tests.common import FIXTURES, play_randomly
from tests.damage import damaged_bytes


def view_to_move(seed=0):
    game = play_randomly(fantan.new_game("no_queens", seed=seed), np.random.default_rng(seed), seed)
    return game.view(game.current_player)


@pytest.mark.parametrize("name", ["heuristic", " Heuristic ", "heuristic-v1", "HEURISTIC_V1"])
def test_built_in_names_are_read_as_typed(name):
    assert isinstance(fantan.load_agent(name), HeuristicAgent)
    assert full_name(name) == "heuristic-v1"


def test_a_full_name_spells_out_the_defaults():
    worlds = fantan.load_agent("pimc").worlds
    assert full_name("pimc") == full_name(f"pimc-v1: Worlds = {worlds}") != full_name("pimc:worlds=3")


def test_a_class_gets_the_seed_if_it_takes_one(tmp_path):
    source = FIRST_LEGAL + "    def __init__(self, seed):\n        self.seed = seed\n"
    assert fantan.load_agent(class_file(tmp_path / "mappe på: disk", source), seed=5).seed == 5
    view = view_to_move()
    assert fantan.load_agent(class_file(tmp_path), seed=5).act(view) == view.legal_actions[0]


def test_a_module_is_found_in_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    class_file(tmp_path / "bots_here")
    assert type(fantan.load_agent("bots_here.bot:Bot")).__module__ == "bots_here.bot"


def test_two_bots_keep_their_own_helpers(tmp_path):
    source, path, agents = "import helper\n" + FIRST_LEGAL + "    owner = helper.OWNER\n", list(sys.path), []
    for owner in "ab":
        class_file(tmp_path / owner, f"OWNER = {owner!r}", "helper.py")
        agents.append(fantan.load_agent(class_file(tmp_path / owner, source)))
    assert [agent.owner for agent in agents] == ["a", "b"]
    assert sys.path == path and "helper" not in sys.modules


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("", "unknown agent"),
        ("x" * 5000, "unknown agent"),
        ("nul\0", "unknown agent"),
        (7, "text or a path"),
        ("randon", "did you mean 'random'"),
        ("heuristic-v9", "did you mean 'heuristic-v1'"),
        ("pimcc:worlds=4", "did you mean 'pimc'"),
        ("pimc:world=4", "did you mean 'worlds'"),
        ("pimc:worlds", "give worlds once"),
        ("random:depth=2", "has no settings"),
        ("runs/missing", "no policy file or run folder"),
        ("python3 bot.py", 'a program as "cmd:'),
        ("bot.js", 'is no policy file.* "cmd:'),
        (".", "policy.safetensors"),
        ("bot.py", "name the class or function"),
        ("bot.py:Bott", "did you mean 'Bot'"),
        ("missing.py:Bot", "there is no file"),
        ("no_such_module:Bot", "No module named"),
        ("broken.py:Bot", "SyntaxError"),
        ("quits.py:Bot", "SystemExit"),
        ("idle.py:Bot", "give it a method act"),
        ("cmd:", "give a program"),
        ("cmd:./missing", "check its name"),
        ("cmd:bot.py", "name its interpreter first"),
        ("cmd:sh 'open", "No closing quotation"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_name_gets_its_cause(name, message, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    sources = {"bot": FIRST_LEGAL, "broken": "class", "quits": "raise SystemExit", "idle": "class Bot: pass"}
    for stem, source in sources.items():
        class_file(tmp_path, source, f"{stem}.py")
    (tmp_path / "bot.js").write_text("console.log(1)")
    with pytest.raises(ValueError, match=message):
        fantan.load_agent(name)


def test_a_program_is_an_agent_like_any_other(tmp_path):
    agent, view = fantan.load_agent(faulty("none", tmp_path)), view_to_move()
    twin = copy.deepcopy(agent)
    assert agent.act(view) == twin.act(view) == view.legal_actions[0]
    agent.close()
    del twin
    require_all_ended(tmp_path)
    with pytest.raises(BotFault, match="status 3"):
        fantan.load_agent(faulty("exits", tmp_path)).act(view)


def test_any_agent_can_be_batched():
    class Batches(FirstLegal):
        def act_batch(self, observations, action_masks):
            return action_masks.argmax(axis=1).tolist()

    class Passes:
        def act(self, view):
            return "pass"

    class PassesInBatches(Passes):
        def act_batch(self, observations, action_masks):
            return [52] * len(observations)

    views = [view_to_move(seed) for seed in range(9)]
    arguments = views[0].rules, np.stack([known_state(view) for view in views]), np.arange(9)
    for agent in (FirstLegal(), Batches()):
        assert driver_for(agent, forgetful=True, blamed=True).moves(*arguments).tolist() == [
            view.legal_actions[0] for view in views
        ]
    for agent in (Passes(), PassesInBatches()):
        with pytest.raises(fantan.IllegalMove, match="may not pass"):
            driver_for(agent, forgetful=True, blamed=True).moves(*arguments)


SETTINGS = f"""{FIRST_LEGAL}
    def __init__(self, depth=1, language="en", is_bold=False, seed=None, **more):
        self.given = dict(depth=depth, language=language, is_bold=is_bold, **more)
def choose(view, place=0):
    return view.legal_actions[place]
def by_chance(view, seed):
    return view.legal_actions[seed % len(view.legal_actions)]
def make(seed, depth=2):
    return Bot(depth)
def needy(view, depth):
    pass
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.chdir(tmp_path)
    class_file(tmp_path, SETTINGS)
    (tmp_path / "run").mkdir()
    random_policy(tmp_path / "run" / "policy.safetensors")
    return tmp_path


def test_settings_arrive_as_numbers_truth_or_text(here):
    name = r"bot.py:Bot: Depth=3, language=no,is-bold=nej,rate=1e-3,fast=True,net=C:\my.py:Net,slow=off"
    given = fantan.load_agent(name).given
    assert list(map(repr, given.values())) == [
        "3",
        "'no'",
        "False",
        "0.001",
        "True",
        r"'C:\\my.py:Net'",
        "False",
    ]
    assert fantan.load_agent("run:temperature=1").temperature == 1
    assert fantan.load_agent("run/policy.safetensors:temperature=0.5").temperature == 0.5


@pytest.mark.skipif(sys.platform == "win32", reason="these names stand in for Windows' paths")
def test_a_path_may_hold_colons_and_equals_signs(here):
    for folder in (r"C:\runs\x", "run:lr=1", "lr=1"):
        shutil.copytree("run", folder)
        assert fantan.load_agent(folder).temperature == 0
        assert fantan.load_agent(f"{folder}:temperature=2").temperature == 2
    for file in (r"C:\bots\b.py", "a:b=c.py"):
        shutil.copy("bot.py", file)
        assert fantan.load_agent(f"{file}:Bot").given["depth"] == 1
        assert fantan.load_agent(f"{file}:Bot:depth=3").given["depth"] == 3


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("run:temprature=1", "did you mean 'temperature'"),
        ("run:temperature=0,5", "decimals with a point"),
        ("pimc:worlds=1,000", "thousands with no mark"),
        ("run:temperature=warm", "temperature must be a number"),
        ("run:temperature=1,Temperature=2", "twice"),
        ("run:seed=1", "seed is no setting"),
        ("./run:temperature", "write it as runs/first:temperature=1"),
        ("runs/missing:network=bot.py:Bot", "no policy file or run folder 'runs/missing'"),
        (r"C:\runs\missing", "no policy file or run folder"),
        ("bot.py:depth=3", "name the class or function"),
        ("bot.py:Bot:depth", "write it as"),
        ("bot.py:Bot:depth=3:width=4", "put commas between"),
        ("bot.py:Bot:is_bold=maybe", "true or false"),
        ("bot.py:chose", "did you mean 'choose'"),
        ("bot.py:needy", "missing a required argument: 'depth'"),
    ],
)
def test_a_bad_setting_gets_its_cause(name, message, here):
    with pytest.raises(fantan.InputError, match=message):
        fantan.load_agent(name)


def test_damaged_settings_load_or_get_a_message(here):
    rng = np.random.default_rng(0)
    for name in ("run:temperature=0.5", "bot.py:Bot:depth=3,is_bold=yes", "bot.py:choose:place=-1"):
        for _ in range(150):
            text = damaged_bytes(name.encode(), rng).decode(errors="replace")
            with suppress(fantan.InputError):
                assert callable(fantan.load_agent(text).act)


def test_a_function_is_an_agent_unless_it_needs_no_view(here):
    def last(view):
        return view.legal_actions[-1]

    assert fantan.load_agent("bot.py:make").given["depth"] == 2
    assert fantan.load_agent("bot.py:make:depth=5").given["depth"] == 5
    result = fantan.match(last, "random", deals=3, seed=0, strict=True)
    assert result.agent == "last"
    for same in ("bot.py:choose:place=-1", partial(last), lambda view: last(view)):
        assert fantan.match(same, "random", deals=3, seed=0, strict=True).margin_ci95 == result.margin_ci95
    assert fantan.match("bot.py:choose", "random", deals=3, seed=0).margin_ci95 != result.margin_ci95
    agent, view = fantan.load_agent("bot.py:by_chance", seed=1), view_to_move()
    moves = [agent.act(view) for _ in range(9)]
    agent.reset(1)
    assert [agent.act(view) for _ in range(9)] == moves != moves[:1] * 9


def test_an_edited_helper_is_imported_again(tmp_path):
    name = class_file(tmp_path, "import helper\n" + FIRST_LEGAL + "    owner = helper.OWNER\n")
    for owner in ("a", "bb"):
        class_file(tmp_path, f"OWNER = {owner!r}", "helper.py")
        assert fantan.load_agent(name).owner == owner


@pytest.mark.parametrize("name", ["style", "search", "champion"])
def test_a_run_is_never_hidden_in_silence_by_a_built_in_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).mkdir()
    shutil.copy(FIXTURES / "policy-1-suits.safetensors", tmp_path / name / "policy.safetensors")
    with pytest.warns(UserWarning, match=f"write ./{name}"):
        built_in = fantan.load_agent(name)
    assert type(built_in) is not type(fantan.load_agent(f"./{name}"))
