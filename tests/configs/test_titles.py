"""A game is headed by the name that its user knows it by."""

import pytest

from fantan.configs.reading import load_rules
from fantan.configs.titles import game_title
from tests.common import FIXTURES, run_cli

HAND = "2C 9C QC 4D 6D AD 3H 8H 10H 5S JS QS KS"


@pytest.mark.parametrize(
    ("game", "options", "title"),
    [
        ("Hearts", {"card_points": {"JD": -10}}, "Hearts"),
        ("sjuan", {"scoring": "pot", "players": 5}, "Swedish sjuan"),
        ("sjuan", {"scoring": "places"}, "Sjuan"),
        ("damer", {}, "No Queens"),
    ],
)
def test_a_preset_is_known_by_its_name_or_by_its_options(game, options, title):
    assert game_title(load_rules(game, **options), game) == title


def test_a_file_names_its_game_and_is_suggested_for_its_stem(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "svarte_Maja.toml").write_text("game = 'hearts'")
    assert run_cli("games", "svarte_Maja.toml").out.startswith("Svarte Maja: the rules\n")
    assert "did you mean the file 'svarte_Maja.toml'?" in run_cli("games", "svarte_Maja").err


@pytest.mark.parametrize(
    ("flags", "title"),
    [
        (["--game=hearts"], "Hearts"),
        (["--game", FIXTURES / "family_rules.toml", "--round=ingen-konger"], "Ingen konger"),
        (["--game=femkamp", "--round=damer"], "No Queens"),
    ],
)
def test_advice_is_headed_by_the_game_or_the_round(flags, title):
    assert run_cli("advise", "--hand", HAND, "--worlds=2", *flags).out.splitlines()[0] == title
