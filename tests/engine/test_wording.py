"""The sentences say what the rules do."""

import re

import numpy as np
import pytest

from fantan.engine.compile.cache import sources_of
from fantan.engine.description import TrickRound
from fantan.engine.rules import Rules, described
from fantan.engine.wording import aim, rules_in_full, taken_out, task, title
from tests.common import FAMILY_FEMKAMP, HEARTS, RISTISEISKA, package_files, random_rules


def told(rules):
    return " ".join(rules_in_full(rules, rules.game))


def test_only_a_built_in_name_is_restyled():
    assert [title(name) for name in ("no_queens", "no_kings", "<i>x")] == ["No Queens", "no_kings", "<i>x"]


@pytest.mark.parametrize(
    ("rules", "round", "expected"),
    [
        (Rules("femkamp"), "no_queens", "Avoid queens. Lowest wins."),
        (Rules("femkamp", points={"queen": -4}), "no_queens", "Take queens. Lowest wins."),
        (Rules("femkamp", points={"trick": 0}), "no_tricks", "Nothing is at stake. Lowest wins."),
        (Rules("femkamp"), "fan_tan", "Empty your hand; the ace is low. Lowest wins."),
        (Rules("sjuan", ace="high"), "sjuan", "Empty your hand; the ace is high. First out wins"),
        (Rules("sjuan", ranks=5), "sjuan", "Empty your hand. First out wins"),
        (FAMILY_FEMKAMP, "last_two", "Avoid the last trick but one and the last trick. Lowest wins."),
        (FAMILY_FEMKAMP, "asking", "Empty your hand; the ace is low. Lowest wins."),
        (HEARTS, "tricks", "Avoid hearts and the queen of spades; or take every card that costs."),
        (
            Rules("tricks", card_points={"6": 2, "JD": -9}),
            "tricks",
            "Avoid sixes; take the jack of diamonds.",
        ),
        (Rules("tricks", card_points={"H": 5, "QH": -1}), "tricks", "Avoid hearts. "),
    ],
)
def test_the_aim_follows_the_points_and_the_deck(rules, round, expected):
    assert aim(rules, round).startswith(expected)


def test_the_task_states_the_house_rules():
    assert task(Rules("femkamp", points={"queen": 5}), "no_queens") == (
        "Follow suit; ace is high. Each queen that you take counts +5."
    )
    assert task(HEARTS, "tricks") == (
        "Follow suit; ace is high. Lead no hearts until one has been played. "
        "Each heart that you take counts +1, and the queen of spades +13. "
        "A seat that takes every card that costs points pays for none of them, and each other seat gets +26."
    )
    assert task(RISTISEISKA, "sjuan") == (
        "Build out from the sevens; the seven of clubs opens. A row goes 7, 6, 8. "
        "Going out gives each other seat +1. A seat that passes is given a card. "
        "After an ace or a king you may move again."
    )
    assert task(Rules("sjuan", opening="7C", scoring="pot", free_passes=3), "sjuan") == (
        "Build out from the sevens; the seven of clubs opens. "
        "A pass puts a chip in the pot, which the first seat out takes. "
        "You may pass at will until you have passed 3 times."
    )
    overlapping = Rules("tricks", 3, trick_points=1, trick_points_at={"-3": 2})
    assert task(overlapping, "tricks").endswith("trick 15 +2. Where several of these apply, they add up.")
    assert "king 13, ace 14" in task(Rules("sjuan", scoring="pips", ace="high"), "sjuan")


def test_the_deck_is_told():
    assert taken_out(Rules("grand", 5), "grand") == ["2D", "2H"]
    assert "The two of diamonds and the two of hearts are taken out." in told(Rules("grand", 5))
    assert "12 cards: nine to ace of hearts and spades" in told(
        Rules("tricks", trick_points=1, suits=2, ranks=6)
    )


def test_rounds_that_play_differently_are_told_differently():
    rng, rounds = np.random.default_rng(1), {}
    for _ in range(300):
        rules = random_rules(rng, ("tricks", "sjuan", "fan_tan", "free_fan_tan", "domino_fan_tan"))
        it, text = described(rules, rules.game), told(rules)
        assert not re.search(
            r"None|  |\.\.| \.|[{}]", f"{text} {aim(rules, rules.game)} {task(rules, rules.game)}"
        )
        if not isinstance(it, TrickRound) and it.whole_deck.bit_count() % 13:
            it = it._replace(ace_high=False, extra_turn=False)  # a shortened row has no ace
        assert rounds.setdefault(text, it) == it


def test_no_file_with_a_kernel_imports_the_wording():
    files = package_files()
    with_kernels = [
        it for it in files.values() if re.search(r"^@\w*kernel", it.read_text("utf-8"), re.MULTILINE)
    ]
    reached = {file.resolve() for source in with_kernels for file in sources_of(source)}
    assert files["fantan.engine.description"].resolve() in reached
    assert files["fantan.engine.wording"].resolve() not in reached
