"""The agents that need no training.

`games`: `heuristic` against `random` in every game. `variants`: the same under each house rule.
`contracts`: that, and `pimc` against `heuristic`, in four presets and in ten contracts drawn at random.
`styles`: each style against `heuristic`, in Femkamp for four.
Name a part to run it alone. The figures are seeded, so they are the same on any machine.
"""

from collections.abc import Iterator

import numpy as np
from common import margin, name_of, print_parts

import fantan
from fantan import Rules
from fantan.agents.styles.names import STYLES
from fantan.configs.random_games import random_contract

DEALS, SEED = 2000, 20
GAMES = [Rules("femkamp", players) for players in (3, 4, 5)]
GAMES += [Rules(game) for game in fantan.GAMES if game != "femkamp"]
VARIANTS = [
    *(Rules("fan_tan", players) for players in (2, 3, 5, 6, 7, 8)),
    Rules("fan_tan", opening="any_seven"),
    Rules("fan_tan", 5, equal_hands=True),
    Rules("fan_tan", 2, suits=2, ranks=5),
    Rules("sjuan"),
    Rules("sjuan", scoring="pot"),
    Rules("sjuan", free_passes=3),
    *(Rules("free_fan_tan", base=base) for base in ("shared", "per_suit", "one_row")),
    Rules("domino_fan_tan"),
    Rules("domino_fan_tan", hand_size=5),
    Rules("femkamp", order=["grand", "fan_tan"]),
    Rules("femkamp", points={"queen": 10}),
    Rules("femkamp", tie="replay"),
]
PRESETS = ("hearts", "sjuan_with_asking", "ristiseiska", "badam_satti")
CONTRACTS, CONTRACT_SEED = 10, 2026  # `heuristic`'s weights were fitted on contracts from another seed


def search_deals(rules: Rules) -> int:
    """More where a search gains less, and also costs less."""
    return 600 if rules.game != "tricks" else 300 if rules.players == 5 else 60


def with_range(result: fantan.MatchResult) -> str:
    low, high = result.margin_ci95
    return f"{result.margin:+.3f} ({low:+.3f} to {high:+.3f})"


def games() -> Iterator[tuple[object, ...]]:
    for rules in GAMES:
        result = fantan.match("heuristic", "random", rules, deals=20_000, seed=20_260_001)
        wins = f"{result.win_rate:.1%} ± {100 * (result.win_rate_ci95[1] - result.win_rate):.1f}"
        yield f"`{rules.game}`", rules.players, margin(result, 3), wins


def styles() -> Iterator[tuple[object, ...]]:
    for style in STYLES:
        result = fantan.match(f"style:name={style}", "heuristic", "femkamp", 4, deals=DEALS, seed=20_260_016)
        yield f"`{style}`", margin(result)


def variants() -> Iterator[tuple[object, ...]]:
    for rules in VARIANTS:
        result = fantan.match("heuristic", "random", rules, deals=DEALS, seed=SEED)
        yield name_of(rules), rules.players, with_range(result), f"{result.win_rate:.1%}"


def contracts() -> Iterator[tuple[object, ...]]:
    rng = np.random.default_rng(CONTRACT_SEED)
    games = [(f"`{name}`", fantan.load_rules(name)) for name in PRESETS]
    games += [(name_of(rules), rules) for rules in (random_contract(rng) for _ in range(CONTRACTS))]
    for name, rules in games:
        by_thumb = fantan.match("heuristic", "random", rules, deals=DEALS, seed=SEED)
        by_search = fantan.match("pimc", "heuristic", rules, deals=search_deals(rules), seed=SEED)
        yield name, rules.players, with_range(by_thumb), with_range(by_search)


if __name__ == "__main__":
    print_parts(
        {
            "games": (("Game", "Players", "Margin", "Wins"), games),
            "styles": (("Style", "Margin"), styles),
            "variants": (("Rules", "Players", "Margin (95% interval)", "Wins"), variants),
            "contracts": (
                ("Rules", "Players", "`heuristic` against `random`", "`pimc` against `heuristic`"),
                contracts,
            ),
        }
    )
