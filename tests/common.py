"""What the tests share: rule sets, random play, and the command line run in this process."""

import io
import os
import re
from contextlib import redirect_stderr, redirect_stdout
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import pytest

import fantan
from fantan.app.main import main
from fantan.configs.rule_flags import chosen_options
from fantan.engine.encoding.layout import beyond_v0
from fantan.engine.options import (
    CHOICES,
    DEFAULT_POINTS,
    FEMKAMP_ROUNDS,
    GAMES,
    RANGES,
    SPECS,
    choices_of,
    range_of,
)
from fantan.engine.rules import Rules
from fantan.support.errors import InputError
from tests.platforms import HAS_TORCH
from tests.referee import ALL_CARDS

FIXTURES = Path(__file__).parent / "fixtures"

_ODD_POINTS = {"trick": 2, "club": 3, "queen": 5, "pass": -2, "card_left": 4, "grand_trick": -3}

# Every game at every player count, then every option at least once.
RULE_SETS = [
    *(Rules(game, n) for game in GAMES for n in range(SPECS[game].min_players, SPECS[game].max_players + 1)),
    *(Rules.from_options(game, 4, {"points": _ODD_POINTS}) for game in (*FEMKAMP_ROUNDS, "femkamp")),
    Rules("fan_tan", 3, opening="7C", equal_hands=True),
    Rules("fan_tan", 5, opening="7D", scoring="pot", free_passes=2),
    Rules("fan_tan", 8, opening="any_seven", scoring="first_out", equal_hands=True),
    Rules("fan_tan", 2, suits=1, ranks=5),
    Rules("fan_tan", 3, suits=2, ranks=7, opening="7S", free_passes=1),
    Rules("sjuan", 6, scoring="pot", equal_hands=True),
    Rules("sjuan", 4, scoring="points", opening="7S", free_passes=10),
    Rules("sjuan", 7, equal_hands=True, free_passes=3),
    Rules("sjuan", 8, suits=3, ranks=3),
    Rules("free_fan_tan", 5, equal_hands=True, scoring="points"),
    Rules("free_fan_tan", 4, base="per_suit"),
    Rules("free_fan_tan", 7, base="per_suit", equal_hands=True, free_passes=2, scoring="pot"),
    Rules("free_fan_tan", 3, base="one_row", scoring="points"),
    Rules("free_fan_tan", 8, base="one_row", equal_hands=True, free_passes=1),
    Rules("domino_fan_tan", hand_size=1, scoring="pot"),
    Rules("domino_fan_tan", hand_size=25, scoring="points"),
    Rules("domino_fan_tan", hand_size=7, free_passes=3),
    Rules("domino_fan_tan", suits=2, ranks=3),
    Rules("femkamp", 3, order=["no_tricks", "no_clubs", "no_queens", "grand", "fan_tan"], opening="7C"),
    Rules("femkamp", 5, order=["fan_tan", "grand", "fan_tan"], opening="any_seven"),
    Rules("femkamp", 4, tie="replay"),
    Rules("femkamp", 5, order=["no_queens"], tie="replay"),
]

HEARTS = Rules(
    "tricks",
    4,
    card_points={"H": 1, "QS": 13},
    no_lead="H",
    no_lead_until="broken",
    opening="2C",
    sweep="others",
)
RISTISEISKA = Rules("sjuan", 4, opening="7C", stuck="ask", extra_turn=True, row_order="six_first")
FAMILY_FEMKAMP = Rules(
    "femkamp",
    4,
    order=["no_tricks", "no_kings", "last_two", "asking", "fan_tan"],
    opening="7C",
    contracts={
        "no_kings": {"game": "tricks", "card_points": {"K": 4}},
        "last_two": {"game": "tricks", "trick_points_at": {"-2": 3, "-1": 5}},
        "asking": {"game": "sjuan", "stuck": "ask", "scoring": "pips"},
    },
)
# Rules that need the observation v1: every such option at least once.
V1_RULE_SETS = [
    HEARTS,
    Rules("tricks", 3, trick_points=-2, trick_points_at={"1": 7, "-17": 1}, trump="S", must_trump=True),
    Rules("tricks", 5, card_points={"C": 100, "Q": 100, "QC": 100, "JD": -10}, trump="D", no_lead="C"),
    Rules("tricks", 3, card_points={"A": 2}, trick_points=1, sweep="zero", suits=2, ranks=6),
    RISTISEISKA,
    Rules("fan_tan", 2, stuck="ask", opening="any_seven", ace="high"),
    Rules("sjuan", 7, stuck="ask", scoring="places", extra_turn=True),
    Rules("sjuan", 3, scoring="pips", ace="high", extra_turn=True, free_passes=1),
    Rules("sjuan", 5, scoring="places", row_order="six_first", equal_hands=True),
    FAMILY_FEMKAMP,
]


def rules_id(rules):
    """A short name for a test case: `ids=rules_id`."""
    chosen = chosen_options(rules).items()
    changed = [name if isinstance(value, dict | list) else f"{name}={value}" for name, value in chosen]
    return "-".join([rules.game, str(rules.players), *changed])


def random_rules(rng, games=tuple(SPECS), players=None):
    """Any of these games, with about half of its options changed. `rng` is a numpy Generator."""
    game = games[rng.integers(len(games))]
    spec = SPECS[game]
    while True:
        seats = players or rng.integers(spec.min_players, spec.max_players + 1)
        options = {}
        for name in sorted(spec.defaults):  # `order` draws on `contracts`
            if rng.random() < 0.5:
                options[name] = _random_option(game, seats, name, options, rng)
        try:
            return Rules.from_options(game, seats, options)
        except InputError:  # a combination that the rules refuse
            continue


def random_v0_rules(rng):
    while beyond_v0(rules := random_rules(rng)):
        continue
    return rules


def _random_option(game, players, name, options, rng):
    def points(keys, most):
        return {str(key): int(rng.integers(-most // 2, most + 1)) for key in keys}

    if name in CHOICES:
        return str(rng.choice(choices_of(game, name)))
    if name in RANGES:
        return int(rng.integers(*range_of(game, name), endpoint=True))
    if name == "order":
        return rng.choice([*FEMKAMP_ROUNDS, *options.get("contracts", ())], rng.integers(1, 7)).tolist()
    if name == "points":
        return {kind: int(rng.integers(-20, 21)) for kind in DEFAULT_POINTS if rng.random() < 0.5}
    if name == "card_points":
        return points(rng.choice([*"CDHS" * 8, *"A23456789TJQK" * 3, *ALL_CARDS], rng.integers(1, 5)), 100)
    if name == "trick_points_at":
        return points(rng.choice([-10, -2, -1, -1, 1, 2, 7], rng.integers(1, 4)), 100)
    if name == "contracts":
        rounds = ("tricks", "tricks", "sjuan", "fan_tan", "free_fan_tan", "no_clubs")
        drawn = [random_rules(rng, rounds, players) for _ in range(rng.integers(1, 5))]
        return {f"contract {at}": {"game": one.game, **one.options} for at, one in enumerate(drawn)}
    return bool(rng.integers(2))


def play_randomly(game, rng, moves=None):
    """Make this many random legal moves, or play to the end. Returns the game."""
    made = 0
    while not game.is_over and made != moves:
        legal = game.legal_actions()
        game.apply(legal[int(rng.random() * len(legal))])
        made += 1
    return game


def package_folders():
    """By name. A clone on Windows has no links to them in src/fantan, so the import system is asked."""
    top = Path(fantan.__file__).parent
    names = [f"fantan.{path.name}" for path in top.iterdir() if path.name.isalpha()]
    return {name: Path(find_spec(name).origin).parent for name in names}


def package_files():
    """By module name, at every depth."""
    files = {("fantan", path.stem): path for path in Path(fantan.__file__).parent.glob("*.py")}
    for name, folder in package_folders().items():
        files |= {
            (name, *path.relative_to(folder).with_suffix("").parts): path for path in folder.rglob("*.py")
        }
    return {".".join(parts).removesuffix(".__init__"): path for parts, path in files.items()}


class CliResult(NamedTuple):
    status: int
    out: str
    err: str


def run_cli(*args):
    """Run `fantan` in this process. An exception that would be a traceback fails the test."""
    out, err = io.StringIO(), io.StringIO()
    status = 0
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([os.fspath(arg) if isinstance(arg, os.PathLike) else str(arg) for arg in args])
        except SystemExit as stop:
            status = stop.code or 0
    if not HAS_TORCH and re.search("from the '(train|openspiel)' extra", err.getvalue()):
        pytest.skip("needs the train or openspiel extra")
    return CliResult(status, out.getvalue(), err.getvalue())
