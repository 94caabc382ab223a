"""Games, options and cards, as people type them."""

import copy
import json
import pickle
import re

import numpy as np
import pytest

import fantan
from fantan import Rules
from fantan.engine.options import OPTIONS, SPECS
from fantan.engine.rules import single_rounds
from fantan.support.errors import InputError
from tests.common import RULE_SETS, V1_RULE_SETS
from tests.damage import damaged_bytes


def test_cards_are_numbered_by_suit_then_rank():
    assert [fantan.card_name(n) for n in (0, 9, 12, 13, 32, 51, 52)] == "AC TC KC AD 7H KS pass".split()  # noqa: SIM905
    assert [fantan.parse_card(fantan.card_name(n)) for n in range(53)] == list(range(53))


@pytest.mark.parametrize(
    ("card", "spellings"),
    [
        (32, ["7H", "7h", "7♥", "♥7", "7♡", " 7H ", "7♥\ufe0f", "♥\ufe0e7", "7❤\ufe0f", "\ufeff7H", "7 ♥"]),
        (9, ["TC", "10C", "10c", "♣10", "10♧", "tc"]),
        (52, ["pass", "PASS", " Pass\r\n"]),
    ],
)
def test_a_card_has_many_spellings(card, spellings):
    assert {fantan.parse_card(text) for text in spellings} == {card}


@pytest.mark.parametrize("value", ["", "7", "H", "1C", "11H", "77H", "7HH", "ssap", -1, 53, 1.0, True, None])
def test_what_is_no_card_is_refused(value):
    with pytest.raises(ValueError, match="is not a card"):
        fantan.parse_card(value)


def test_a_damaged_card_gives_a_short_error_or_a_card():
    rng = np.random.default_rng(0)
    refused = 0
    for attempt in range(2000):
        text = damaged_bytes(("10C", "♥\ufe0f7", "pass")[attempt % 3].encode(), rng)
        try:
            assert 0 <= fantan.parse_card(text.decode(errors="surrogateescape")) <= 52
        except InputError as error:
            assert len(str(error)) < 200
            refused += 1
    assert 1000 < refused < 2000


@pytest.mark.parametrize(
    ("game", "spellings"),
    [
        ("no_tricks", ["Pass", "PASS", "no-tricks", " No Tricks "]),
        ("no_clubs", ["Kløver", "KLØVER", "klover", "Klöver", "Klo\u0308ver"]),
        ("no_queens", ["Damer"]),
        ("fan_tan", ["Fan-Tan", "fan tan", "FanTan", "\ufefffan_tan"]),
        ("free_fan_tan", ["Fri Fan Tan", "fri-fan-tan"]),
        ("domino_fan_tan", ["Domino"]),
    ],
)
def test_a_game_has_many_names(game, spellings):
    assert {Rules(text).game for text in spellings} == {game}


@pytest.mark.filterwarnings("ignore:.*has no effect")
def test_option_values_may_be_text():
    typed = {"Order": " Grand, kløver ", "OPENING": "♣7", "points": {"Card-Left": "−2"}, "tie": "Replay"}
    clean = {"order": ["grand", "no_clubs"], "opening": "7C", "points": {"card_left": -2}, "tie": "replay"}
    assert Rules("femkamp", "3", **typed) == Rules("femkamp", 3, **clean)
    assert Rules("sjuan", equal_hands="Yes", opening="Any-Seven") == Rules("sjuan", equal_hands=True)


def test_a_contract_may_be_typed_in_many_ways_and_has_one_hash():
    typed = Rules("Tricks", card_points={"♥": "1", "sq": 13, 10: 2}, trick_points_at={-1: 1}, trump="Spades")
    clean = Rules("tricks", card_points={"T": 2, "QS": 13, "H": 1}, trick_points_at={"-1": 1}, trump="S")
    assert {typed, clean} == {clean}


@pytest.mark.parametrize(("suits", "ranks", "size"), [(4, 13, 13), (1, 3, 1), (2, 5, 3), (3, 7, 6)])
def test_a_domino_hand_is_a_quarter_of_the_deck_rounded_up(suits, ranks, size):
    assert Rules("domino", suits=suits, ranks=ranks).hand_size == size


TAKES = {
    **dict.fromkeys(["no_tricks", "no_clubs", "no_queens", "grand"], "points"),
    "fan_tan": "opening scoring equal_hands free_passes suits ranks points stuck extra_turn row_order ace",
    "sjuan": "opening scoring equal_hands free_passes suits ranks stuck extra_turn row_order ace",
    "free_fan_tan": "base scoring equal_hands free_passes",
    "domino_fan_tan": "scoring free_passes hand_size suits ranks",
    "femkamp": "order opening points tie contracts",
}


@pytest.mark.parametrize("game", fantan.GAMES)
def test_an_option_of_another_game_is_refused_even_at_its_default(game):
    assert set(Rules(game)) == {"game", "players", *TAKES[game].split()}
    for name in set(OPTIONS) - set(TAKES[game].split()):
        usual = next(spec.defaults[name] for spec in SPECS.values() if name in spec.defaults)
        with pytest.raises(ValueError, match=f"{game} has no option '{name}'"):
            fantan.new_game(game, **{name: usual})


@pytest.mark.parametrize(
    ("game", "options", "message"),
    [
        ("femkmap", {}, "did you mean 'femkamp'"),
        ("poker", {}, "choose from no_tricks"),
        ("femkamp", {"players": 6}, "from 3 to 5, not 6"),
        ("grand", {"players": 2}, "from 3 to 5, not 2"),
        ("fan_tan", {"players": 9}, "from 2 to 8, not 9"),
        ("domino", {"players": 3}, "must be 2, not 3"),
        ("fan_tan", {"openning": "7C"}, "did you mean 'opening'"),
        ("fan_tan", {"opening": "8H"}, "must be a seven or any_seven, not '8H'"),
        ("fan_tan", {"opening": "7H", "Opening": "7C"}, "given twice"),
        ("fan_tan", {"scoring": "pots"}, "did you mean 'pot'"),
        ("fan_tan", {"free_passes": 11}, "from 0 to 10"),
        ("fan_tan", {"free_passes": True}, "from 0 to 10"),
        ("fan_tan", {"equal_hands": "maybe"}, "true or false"),
        ("fan_tan", {"ranks": 4}, "must be odd"),
        ("fan_tan", {"suits": 1, "ranks": 3}, "too small for 4 players"),
        ("fan_tan", {"suits": 3, "equal_hands": True}, "cannot go with suits or ranks"),
        ("fan_tan", {"suits": 3, "opening": "7C"}, "7C is not in a deck"),
        ("fan_tan", {"scoring": "pot", "points": {"pass": 2}}, "no effect with scoring=pot"),
        ("domino", {"hand_size": 0}, "from 1 to 25"),
        ("domino", {"suits": 2, "ranks": 3, "hand_size": 3}, "leaves no stock"),
        ("femkamp", {"order": []}, "1 to 20 rounds"),
        ("femkamp", {"order": ["grand"] * 21}, "1 to 20 rounds"),
        ("femkamp", {"order": ["sjuan"]}, "unknown round 'sjuan'"),
        ("femkamp", {"points": {"queen": 21}}, "from -20 to 20"),
        ("femkamp", {"points": {"queens": 2}}, "did you mean 'queen'"),
        ("femkamp", {"points": 4}, "must be a table"),
        ("tricks", {}, "gives no points"),
        (
            "tricks",
            {"trick_points": 1, "suits": 1, "ranks": 4, "trick_points_at": {-1: -1}},
            "gives no points",
        ),
        ("tricks", {"card_points": {"C": 1}, "suits": 3, "ranks": 4}, "gives no points"),
        ("tricks", {"card_points": {"K": 1, "k": 2}}, "card_points.K is given twice"),
        ("tricks", {"trick_points": 1, "players": 3, "opening": "2D"}, "2D is not dealt"),
        ("tricks", {"trick_points": 1, "opening": "any_seven"}, "a card, as in 2C, or dealer_left"),
        ("tricks", {"trick_points": 1, "suits": 3}, "39 cards does not deal out evenly"),
        ("tricks", {"trick_points": 1, "trump": "X"}, "unknown trump 'X'"),
        ("sjuan", {"ace": "high", "equal_hands": True}, "cannot go with ace=high"),
        ("free_fan_tan", {"scoring": "places"}, "unknown scoring 'places'"),
        ("femkamp", {"contracts": {f"round {n}": {} for n in range(21)}}, "at most 20 contracts"),
        ("femkamp", {"contracts": {"a,b": {}}}, "with no comma"),
        ("femkamp", {"contracts": {"No Kings": {}, "no_kings": {}}}, "given twice"),
    ],
)
def test_bad_rules_are_refused_with_their_cause(game, options, message):
    with pytest.raises(InputError, match=re.escape(message)):
        fantan.new_game(game, **options)


def test_the_later_options_are_stored_only_where_one_of_them_is_used():
    assert "stuck" not in Rules("sjuan").options and "contracts" not in Rules("femkamp").options
    assert Rules("sjuan", ace="high").options["stuck"] == Rules("sjuan").stuck == "pass"


def test_rules_are_values():
    assert len(set(RULE_SETS)) == len(RULE_SETS)
    for rules in RULE_SETS + V1_RULE_SETS:
        twins = [Rules(**rules), pickle.loads(pickle.dumps(rules)), copy.deepcopy(rules), eval(repr(rules))]
        assert {rules, *twins} == {rules}
    with pytest.raises(AttributeError):
        RULE_SETS[0].players = 5
    with pytest.raises(TypeError):
        RULE_SETS[0].points["trick"] = 5


def test_rules_as_keywords_are_plain_values_that_do_not_alias_them():
    rules = Rules("femkamp")
    keywords = dict(rules)
    assert Rules(**json.loads(json.dumps(keywords))) == rules
    keywords["points"]["trick"] = 5
    assert rules.points["trick"] == 1


IDLE = [
    ("no_clubs", {"points": {"queen": 13}}, "points.queen has no effect in this no_clubs"),
    ("fan_tan", {"points": {"Grand-Trick": 2, "pass": 2}}, "points.grand_trick has no effect"),
    ("femkamp", {"order": "grand,damer", "points": {"card_left": 2}}, "counts only in fan_tan"),
    ("femkamp", {"order": "grand", "opening": "7C"}, "opening has no effect"),
    ("sjuan", {"equal_hands": "ja"}, "go round evenly among 4 players"),
    ("free_fan_tan", {"players": 2, "equal_hands": True}, "go round evenly among 2 players"),
    ("femkamp", {"contracts": {"mine": {"trick_points": 1}}}, "contracts.mine .* the order does not name it"),
    ("tricks", {"players": 3, "card_points": {"2D": 5, "K": 1}}, "card_points.2D .* no such card is dealt"),
    ("tricks", {"trick_points": 1, "sweep": "zero"}, "no card costs more than 0"),
]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("game", "options", "message"), IDLE)
def test_an_option_with_no_effect_warns_where_it_is_given_and_not_where_it_is_copied(game, options, message):
    with pytest.warns(UserWarning, match=message) as caught:
        rules = Rules(game, **options)
    assert [warning.filename for warning in caught] == [__file__]
    assert Rules(**rules) == pickle.loads(pickle.dumps(rules)) == rules
    assert single_rounds(rules)
