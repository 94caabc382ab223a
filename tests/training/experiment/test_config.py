"""Reading an experiment file."""

import numpy as np
import pytest

from fantan.configs.reading import preset_files
from fantan.support.errors import InputError
from fantan.training.experiment.config import read_design
from tests.damage import damaged_bytes
from tests.training.experiment.common import experiment_file, place_of


def test_a_method_is_laid_over_the_shared_settings_in_each_game(tmp_path):
    (tmp_path / "house.toml").write_text('game = "sjuan"\nplayers = 5\n')
    rest = """games = ["fan_tan", {game = "fan_tan", players = 3}, "house.toml"]
[Rules]
free_passes = 1
[methods.plain]
[methods.timed]
CPU-minutes = 2
rules.equal_hands = true
opponents = ["random"]
"""
    design = read_design(experiment_file(tmp_path, rest, game=None, threads=None))
    names = ["fan_tan free_passes=1", "fan_tan for 3 free_passes=1", "sjuan for 5 free_passes=1"]
    assert [game.name for game in design.games] == names
    plain, timed = (setup.config for setup in design.setups[4:])
    assert (plain.budget, timed.budget) == (("steps", 512), ("cpu_minutes", 2))
    assert (timed.players, timed.rules) == (5, {"free_passes": 1, "equal_hands": True})
    assert (plain.self_play, timed.self_play, timed.threads) == (1, 0, 1)
    assert timed.yardstick == design.field == "heuristic"
    assert design.setups[4].game is design.setups[5].game


def test_shared_opponents_are_the_field_as_in_training():
    assert read_design({"seeds": [1, 2], "opponents": ["random"]}).field == "random"


@pytest.mark.parametrize(
    ("rest", "changes", "line", "cause"),
    [
        ("", {"seeds": [1]}, "seeds", "at least two seeds"),
        ("", {"seeds": [1, 2, 1]}, "seeds", "the seed 1 is given twice"),
        ("", {"seeds": [1, -2]}, "seeds", "greater than or equal to 0"),
        ("[method.a]", {}, "[method.a]", "did you mean 'methods'"),
        ("[methods.a]\n[methods.b]\nwdth = 8", {}, "wdth", "method 'b': unknown key 'wdth'; did you mean"),
        ('[methods.a]\n[methods."x=0.1, y"]\nblocks = 99', {}, "blocks", "method 'x=0.1, y': blocks"),
        ("[methods.rate0.01]\nblocks = 2", {}, "rate0", "in quotes"),
        ("[methods.a]\nself_play = 0.5", {}, "[methods.a]", "name opponents for the rest"),
        ("[methods.a]", {"width": 1}, "width", "width"),
        ("[methods.a]\nent_coef = [0, 0.1]", {}, "ent_coef", "write sweep"),
        ("[methods.a]\ndeals = 77", {}, "77", "all methods share deals"),
        ("[methods.a]\nseed = 77", {}, "77", "all methods share seeds"),
        ("[methods.a]\nevaluate_against = 'random'", {}, "random", "all methods share evaluate_against"),
        ("[methods.a]\ngame = 'grand'", {"game": None}, "grand", "all methods are judged in one game"),
        ("[methods]\nblocks = 2", {}, "blocks", "under a method's name"),
        ("games = ['grand', 'Grand']", {"game": None}, "games", "given twice"),
        ("games = ['grand', 'chess']", {"game": None}, "games", "unknown game 'chess'"),
    ],
)
def test_a_fault_is_named_with_its_line(tmp_path, rest, changes, line, cause):
    path = experiment_file(tmp_path, rest, **changes)
    with pytest.raises(InputError) as refusal:
        read_design(path)
    assert str(refusal.value).startswith(place_of(path, line)) and cause in str(refusal.value)


@pytest.mark.parametrize(("key", "rest"), [("seed", "seed = 9"), ("game", "games = ['grand']")])
def test_a_setting_that_is_replaced_gets_a_warning(tmp_path, key, rest):
    with pytest.warns(UserWarning, match=f"{key} is not used"):
        read_design(experiment_file(tmp_path, rest))


def test_a_setting_is_called_idle_only_where_no_method_uses_it(tmp_path):
    rest = "epsilon = 0.2\n[methods.ppo]\nmagnet_coef = 1\n[methods.dmc]\nalgorithm = 'dmc'"
    path = experiment_file(tmp_path, rest)
    with pytest.warns(UserWarning) as caught:
        read_design(path)
    (message,) = (str(each.message) for each in caught)
    assert message.startswith(f"{place_of(path, 'magnet_coef')}method 'ppo': magnet_coef has no effect")


def test_a_method_that_is_the_same_as_another_gets_one_warning(tmp_path):
    rest = "games = ['grand', 'sjuan']\n[methods.ppo]\n[methods.mine]\nblocks = 1"
    path = experiment_file(tmp_path, rest, game=None)
    with pytest.warns(UserWarning) as caught:
        read_design(path)
    (message,) = (str(each.message) for each in caught)
    assert message.startswith(f"{place_of(path, '.mine]')}method 'mine': ") and "'ppo'" in message


@pytest.mark.parametrize("name", preset_files("experiments"))
def test_the_presets_load(name):
    assert len(read_design(name).methods) > 1


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_text_is_read_or_refused(tmp_path):
    rest = "games = ['grand', {game = 'sjuan'}]\n[methods.a]\n[methods.'b.c']\nopponents = ['random']"
    rest = (
        f"tuning_seeds = [5]\n{rest}\nloss = 'a.py:b:c=1'\nsweep = {{blocks = [1, 2], loss.d = [0.5, 'e']}}"
    )
    path, rng, refused = experiment_file(tmp_path, rest, game=None), np.random.default_rng(0), 0
    whole = path.read_bytes()
    for _ in range(200):
        path.write_bytes(damaged_bytes(whole, rng))
        try:
            read_design(path)
        except InputError as error:
            refused += 1
            assert str(error).startswith(str(path))
    assert 50 < refused < 200
