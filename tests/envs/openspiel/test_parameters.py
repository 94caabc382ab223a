"""Tables and names in a game's string."""

import contextlib
import re

import numpy as np
import pyspiel
import pytest

from fantan import InputError, Rules
from fantan.envs.openspiel.game import SpielGame, load_game
from fantan.envs.openspiel.parameters import options_of, parameters_of
from tests.common import FAMILY_FEMKAMP, HEARTS, random_rules
from tests.damage import damaged_bytes

pytestmark = pytest.mark.filterwarnings("ignore:.*has no effect")


def test_tables_are_typed_as_keys_and_values():
    hearts = "fantan_tricks(card_points=H:1;QS:13,no_lead=H,no_lead_until=broken,opening=2C,sweep=others)"
    assert pyspiel.load_game(hearts).rules == HEARTS
    game = pyspiel.load_game(
        "fantan_femkamp(order=grand;last,contracts=last.trick_points_at.-1: 5; last.trump:S;)"
    )
    contracts = {"last": {"trick_points_at": {-1: 5}, "trump": "S"}}
    assert game.rules == Rules("femkamp", order=["grand", "last"], contracts=contracts)


def test_the_string_of_random_rules_names_them():
    rng = np.random.default_rng(0)
    for rules in (random_rules(rng) for _ in range(100)):
        assert pyspiel.load_game(str(SpielGame(rules, "margin"))).rules == rules


@pytest.mark.parametrize(
    "name", ["12", "-", ".5", "true", "False", "none", "a=(b;c:d.e", "100%41", "Kløver ♣ 2"]
)
def test_any_name_of_a_contract_survives(name):
    game = load_game("femkamp", order=[name], contracts={name: {"trick_points": 1}})
    assert pyspiel.load_game(str(game)).rules == game.rules


def test_a_string_that_leaves_out_the_table_rules_loads():
    stored = "fantan_sjuan(equal_hands=False,free_passes=0,opening=any_seven,players=4,ranks=13,suits=4)"
    assert pyspiel.load_game(stored).rules == load_game("sjuan").rules


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("fantan_tricks", "gives no points"),
        ("fantan_tricks(card_points=K4)", "card_points takes KEY:VALUE"),
        ("fantan_tricks(card_points=K:4;K:5)", "sets 'K' twice"),
        ("fantan_tricks(card_points=X:4)", "unknown card key"),
        ("fantan_femkamp(contracts=a:1;a.trump:S)", "sets 'a.trump' twice"),
        ("fantan_femkamp(contracts=a:1)", "must be a table"),
    ],
)
def test_a_bad_table_is_explained(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        pyspiel.load_game(text)


def test_damaged_tables_are_read_or_refused():
    rng, whole, read = np.random.default_rng(1), parameters_of(FAMILY_FEMKAMP.options), 0
    for name in ("order", "contracts") * 200:
        text = damaged_bytes(whole[name].encode(), rng).decode(errors="replace")
        with contextlib.suppress(InputError):
            Rules.from_options("femkamp", 4, options_of(whole | {name: text}))
            read += 1
    assert 0 < read < 400
