"""`--game`, `--players` and `--rule`, and `fantan games`."""

import json
import re

import numpy as np
import pytest

from fantan import GAMES, Rules
from fantan.app.options import rules_from_flags
from fantan.configs.reading import preset_files
from fantan.configs.rule_flags import rule_flags, rule_texts
from fantan.engine.options import OPTIONS
from fantan.support.errors import InputError
from tests.common import FIXTURES, run_cli
from tests.damage import damaged_bytes
from tests.engine.refereed import MANY_RULE_SETS

with_idle_options = pytest.mark.filterwarnings("ignore:.*has no effect")


@with_idle_options
def test_any_rules_can_be_written_as_flags():
    for rules in MANY_RULE_SETS:
        every_option = [f"{name}={value}" for name, value in rule_texts(rules).items()]
        for flags in (rule_flags(rules, with_idle=True), every_option):
            assert rules_from_flags(rules.game, rules.players, flags) == rules


@with_idle_options
def test_flags_read_as_typed():
    flags = [" Order = Grand, KLØVER", "Points.Card-Left= −2", "points.queen=+5", "opening=7♣\ufe0f"]
    meant = Rules("femkamp", order=["grand", "no_clubs"], points={"card_left": -2, "queen": 5}, opening="7C")
    assert rules_from_flags(" Femkamp ", None, flags) == meant


@with_idle_options
def test_flags_lie_over_a_preset_or_a_file():
    assert rules_from_flags("Swedish-Sjuan", 6, ["opening=7C"]) == Rules(
        "sjuan", 6, scoring="pot", opening="7C"
    )
    rules = rules_from_flags(str(FIXTURES / "rules_format_1.toml"), None, ["points.club=2"])
    assert (rules.players, rules.points["queen"], rules.points["club"]) == (5, 5, 2)


def test_another_game_keeps_what_a_config_chose_but_not_its_defaults():
    assert rules_from_flags("domino", None, None, Rules("fan_tan", free_passes=2)) == Rules(
        "domino", free_passes=2
    )
    assert rules_from_flags(None, 5, None, Rules("sjuan", 3, scoring="pot")) == Rules(
        "sjuan", 5, scoring="pot"
    )
    with pytest.raises(InputError, match="grand has no option 'free_passes'"):
        rules_from_flags("grand", None, None, Rules("fan_tan", free_passes=2))


@pytest.mark.parametrize(
    ("game", "flags", "message"),
    [
        ("swedish_sjua", [], "did you mean 'swedish_sjuan'"),
        ("nowhere.toml", [], "cannot read nowhere.toml"),
        ("fan_tan", ["opening"], "takes NAME=VALUE"),
        ("fan_tan", ["opening=7C", "Opening=7D"], "twice"),
        ("fan_tan", ["points=3", "points.pass=2"], "twice"),
        ("fan_tan", ["opening.suit=C"], "opening is not a table"),
        ("fan_tan", ["points.pas=2"], "did you mean 'pass'"),
        ("sjuan", ["tie=share"], "sjuan has no option 'tie'"),
    ],
)
def test_bad_flags_are_refused(game, flags, message):
    with pytest.raises(InputError, match=re.escape(message)):
        rules_from_flags(game, None, flags)


@with_idle_options
@pytest.mark.slow
def test_damaged_flags_give_a_short_error():
    rng = np.random.default_rng(0)
    refused = 0
    for attempt in range(1000):
        words = [b"femkamp", b"order=grand,fan_tan", b"points.queen=5", b"opening=7H"]
        words[attempt % 4] = damaged_bytes(words[attempt % 4], rng)
        game, *flags = (word.decode(errors="surrogateescape") for word in words)
        try:
            rules_from_flags(game, None, flags)
        except InputError as error:
            assert len(str(error)) < 500
            refused += 1
    assert 500 < refused < 1000


def test_games_lists_every_game_option_and_preset(tmp_path):
    result = run_cli("games", "--json", tmp_path / "games.json")
    listed = re.findall(r"^  (\w+)", result.out, re.MULTILINE)
    assert sorted(listed) == sorted([*GAMES, "tricks", *OPTIONS, *preset_files("rules")])
    assert "points.queen=4" in result.out
    listing = json.loads((tmp_path / "games.json").read_text())
    assert [entry["rules"] for entry in listing["games"]] == [Rules(game).options for game in GAMES]
    assert listing["presets"]["swedish_sjuan"]["rules"]["scoring"] == "pot"
    assert listing["tricks"]["rules"]["trump"] == "none"
    assert listing["presets"]["hearts"]["rules"]["card_points"] == {"H": 1, "QS": 13}


def test_games_explains_tricks_and_tells_a_presets_rules():
    bare, hearts = (" ".join(run_cli("games", name).out.split()) for name in ("Tricks", "hearts"))
    assert "dealer_left, or a card" in bare and "any_seven" not in bare
    assert "opening=2C" in hearts and "two of clubs must lead it" in hearts
    assert "pips" in run_cli("games", "sjuan").out and "pips" not in run_cli("games", "domino").out


def test_games_spells_out_one_preset():
    result = run_cli("games", "play-or-pay")
    assert "base=one_row" in result.out
    assert "femkamp" not in result.out


def test_an_option_with_no_effect_gets_one_warning_and_is_not_shown_as_in_force(tmp_path):
    flags = "--game=no_clubs", "--rule=points.queen=13", "--rule=points.club=2"
    played = run_cli(
        "match", "random", "heuristic", "--deals=2", *flags, "--records", tmp_path / "games.jsonl"
    )
    assert played.err.count("points.queen has no effect") == 1
    replayed = run_cli("replay", tmp_path / "games.jsonl")
    assert "no effect" not in replayed.err
    for out in (played.out, replayed.out):
        assert ("points.club=2" in out, "queen" in out) == (True, False)


@pytest.mark.filterwarnings("error")
def test_flags_that_leave_a_configs_option_idle_warn_and_presets_do_not():
    assert rules_from_flags("fan_tan_equal_hands", None, None).equal_hands
    with pytest.warns(UserWarning, match="points.queen has no effect in this grand"):
        idle = rules_from_flags("grand", None, None, Rules("no_queens", points={"queen": 5}))
    assert rules_from_flags(None, 3, None, idle).players == 3
    with pytest.warns(UserWarning, match="equal_hands has no effect"):
        rules_from_flags(None, 4, None, Rules("sjuan", 5, equal_hands=True))


def test_games_leaves_out_what_has_no_effect_in_a_rules_file(tmp_path):
    (tmp_path / "ours.toml").write_text("game = 'femkamp'\nrules = {order = 'grand', opening = '7C'}")
    result = run_cli("games", tmp_path / "ours.toml")
    assert ("opening=7C" in result.out, "opening has no effect" in result.err) == (False, True)
    assert "fan_tan equal_hands=true" in run_cli("games").out
