"""Contracts in rules files and flags."""

import re
from pathlib import Path

import numpy as np
import pytest

from fantan import Rules, load_rules
from fantan.app.options import rules_from_flags
from fantan.configs.rule_flags import rule_flags, rule_options
from fantan.support.errors import InputError
from tests.common import FAMILY_FEMKAMP, HEARTS, RISTISEISKA, V1_RULE_SETS, random_rules
from tests.damage import damaged_bytes, each_part_replaced

FAMILY = """\
game = "femkamp"

[rules]
order = ["no_tricks", "no_kings", "last_two", "asking", "fan_tan"]
opening = "7C"
contracts.no_kings = { game = "tricks", card_points = { K = 4 } }
contracts.asking = { game = "sjuan", stuck = "ask", scoring = "pips" }

[rules.contracts.last_two]
trump = "none"

[rules.contracts.last_two.trick_points_at]
"-2" = 3
-1 = 5
"""


def read(tmp_path, text):
    (path := tmp_path / "ours.toml").write_bytes(text.encode() if isinstance(text, str) else text)
    return load_rules(path)


def test_a_family_writes_its_rounds_in_a_few_lines(tmp_path):
    assert read(tmp_path, FAMILY) == FAMILY_FEMKAMP


def test_the_presets_stand_for_these_rules():
    assert (load_rules("hearts"), load_rules("ristiseiska")) == (HEARTS, RISTISEISKA)
    assert load_rules("sjuan_with_asking") == Rules("sjuan", opening="7H", stuck="ask", extra_turn=True)
    assert load_rules("badam_satti") == Rules("sjuan", opening="7H", scoring="pips")


def test_a_contract_may_build_on_a_preset():
    contracts = {"ours": {"game": "Hearts", "card_points": {"jd": -10}}}
    rules = load_rules("femkamp", 5, order=["ours"], contracts=contracts)
    assert rules.contracts["ours"] == {
        "game": "tricks",
        **HEARTS.options,
        "card_points": {"H": 1, "JD": -10, "QS": 13},
    }


@pytest.mark.parametrize(
    ("right", "wrong", "line", "cause"),
    [
        ("K = 4", "Kung = 4", 6, "in the contract 'no_kings': unknown card key 'Kung'"),
        ("K = 4", "K = 0", 6, "gives no points"),
        ("K = 4", "K = 101", 6, "from -100 to 100"),
        ("-1 = 5", "14 = 5", 14, "names trick 14, but 4 players play 13 tricks"),
        ("-1 = 5", "0 = 5", 14, "is no trick's number"),
        ('trump = "none"', "must_trump = true", 10, "must_trump needs a trump"),
        ('trump = "none"', 'no_lead_until = "broken"', 10, "needs a suit in no_lead"),
        ("contracts.asking", "contracts.Damer", 7, "'Damer' is the name of a built-in round"),
        ('scoring = "pips"', "free_passes = 1", 7, "stuck=ask cannot go with free_passes"),
        ('game = "sjuan"', 'game = "femkamp"', 7, "must have one round"),
        ('game = "sjuan"', 'game = "domino"', 7, "must be 2, not 4"),
        ('"last_two", ', '"last_too", ', 4, "did you mean 'last_two'"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(tmp_path, right, wrong, line, cause):
    with pytest.raises(InputError, match=rf"ours.toml, line {line}: .*{cause}"):
        read(tmp_path, FAMILY.replace(right, wrong))


@pytest.mark.filterwarnings("ignore:.*has no effect")
@pytest.mark.slow
def test_damaged_contracts_give_a_short_error_or_rules(tmp_path):
    rng = np.random.default_rng(0)
    readers = [lambda: read(tmp_path, damaged_bytes(FAMILY.encode(), rng))] * 200
    flag = b'contracts."a.b".card_points.K=4'
    readers += [lambda: rule_options([damaged_bytes(flag, rng).decode(errors="surrogateescape")])] * 200
    for rules in (HEARTS, FAMILY_FEMKAMP):
        changed = (options for options in each_part_replaced(rules.options) if isinstance(options, dict))
        readers += [lambda game=rules.game, it=it: Rules.from_options(game, 4, it) for it in changed]
    refused = 0
    for reader in readers:
        try:
            reader()
        except InputError as error:
            assert len(str(error)) < 500
            refused += 1
    assert len(readers) / 2 < refused < len(readers)


@pytest.mark.filterwarnings("ignore:.*has no effect")
def test_rules_come_back_from_their_flags():
    name = '=a.b "c" \\ <d>'
    odd = Rules("femkamp", order=[name], contracts={name: {"trick_points_at": {-1: 2}}})
    drawn = [random_rules(np.random.default_rng(seed)) for seed in range(100)]
    for rules in [odd, *V1_RULE_SETS, *drawn]:
        assert rules_from_flags(rules.game, rules.players, rule_flags(rules, with_idle=True)) == rules


def test_a_flag_changes_one_entry_of_a_preset():
    assert rules_from_flags("hearts", None, ["card_points.qs=5"]).card_points == {"H": 1, "QS": 5}


def test_a_contracts_preset_is_read_in_any_letter_case():
    def load(**entry):
        return load_rules("femkamp", order="ours", contracts={"ours": entry})

    assert load(Game="Hearts") == load(game="hearts")


def test_the_manuals_family_is_the_example_and_its_files_open(tmp_path):
    root = Path(__file__).parents[2]
    family, one_round = re.findall(
        r"```toml\n(.*?)```", (root / "docs/your-rules.md").read_text("utf-8"), re.S
    )
    assert family == (root / "examples/family.toml").read_text("utf-8")
    assert load_rules(root / "examples/family.toml").rounds[1] == "No kings"
    (tmp_path / "ours.toml").write_text(one_round)
    assert load_rules(tmp_path / "ours.toml")["card_points"] == {"H": 1, "JD": -10, "QS": 13}
