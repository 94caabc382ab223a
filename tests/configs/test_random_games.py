import numpy as np
import pytest

from fantan.configs.random_games import random_contract, random_row_game
from fantan.configs.rule_flags import chosen_options
from fantan.engine.options import SPECS


def test_the_draws_use_every_option_but_the_small_deck_and_follow_the_seed():
    rng = np.random.default_rng(0)
    drawn = [random_contract(rng) for _ in range(100)]
    used = {name for rules in drawn for name in chosen_options(rules)}
    assert used == SPECS["tricks"].defaults.keys() - {"suits", "ranks"}
    assert {rules.players for rules in drawn} == {3, 4, 5}
    assert random_contract(np.random.default_rng(0)) == drawn[0] != drawn[1]


def test_the_players_can_be_chosen():
    rng = np.random.default_rng(0)
    assert {random_contract(rng, 5).players for _ in range(10)} == {5}
    with pytest.raises(ValueError, match="players must be a whole number from 3 to 5"):
        random_contract(rng, 2)


def test_games_of_rows_use_every_option_but_the_small_deck_and_every_size_of_table():
    rng = np.random.default_rng(0)
    drawn = [random_row_game(rng) for _ in range(300)]
    options = {name for game in {rules.game for rules in drawn} for name in SPECS[game].defaults}
    assert {name for rules in drawn for name in chosen_options(rules)} == options - {"suits", "ranks"}
    assert {rules.players for rules in drawn} == set(range(2, 9))
