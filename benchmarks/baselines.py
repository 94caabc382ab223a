"""`heuristic` against `random` in every game and variant. Seeded, so any machine gives these figures."""

import argparse
from typing import Any

from common import print_table, verdict

import fantan
from fantan.arena import wording

SEED = 20_260_001  # the heuristic was not tuned on these deals
TARGETS = {fantan.Rules("femkamp", 4): 12.0, fantan.Rules("fan_tan", 4): 1.85}

# Each game, then each value of each option that changes play or scoring.
VARIANTS: list[tuple[str, int, dict[str, Any]]] = [
    *(("femkamp", players, {}) for players in (3, 4, 5)),
    ("femkamp", 4, {"tie": "replay"}),
    ("femkamp", 4, {"order": ["no_tricks", "no_clubs", "no_queens", "grand", "fan_tan"]}),
    *((game, 4, {}) for game in ("no_tricks", "no_clubs", "no_queens", "grand")),
    *(("fan_tan", players, {}) for players in (2, 3, 4, 5, 8)),
    *(("fan_tan", 4, {"opening": opening}) for opening in ("7C", "any_seven")),
    *(("fan_tan", 4, {"scoring": scoring}) for scoring in ("first_out", "pot")),
    ("fan_tan", 5, {"equal_hands": True}),
    ("fan_tan", 4, {"free_passes": 3}),
    ("fan_tan", 2, {"suits": 2, "ranks": 5}),
    ("sjuan", 4, {}),
    *(("free_fan_tan", 4, {"base": base}) for base in ("shared", "per_suit", "one_row")),
    ("domino_fan_tan", 2, {}),
    ("domino_fan_tan", 2, {"hand_size": 7}),
]


def row(rules: fantan.Rules, deals: int) -> list[str]:
    result = fantan.match("heuristic", "random", rules, deals=deals, seed=SEED)
    game, _, *options = wording.rules_line(rules).split(", ")
    target = TARGETS.get(rules)
    return [
        f"`{game}`",
        str(rules.players),
        " ".join(f"`{option}`" for option in options),
        f"{wording.signed(result.margin, 3)} {wording.reach(result.margin_ci95, 3)}",
        f"{result.win_rate:.1%} ±{100 * (result.win_rate_ci95[1] - result.win_rate):.1f}",
        "" if target is None else f"+{target}: {verdict(result.margin_ci95[0] >= target)}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=20_000)
    deals = parser.parse_args().deals
    print_table(
        f"`heuristic` against `random`, {deals:,} deals from every seat, with 95% intervals",
        ["Game", "Players", "Options", "Margin", "Wins", "Target"],
        (row(fantan.Rules(game, players, **options), deals) for game, players, options in VARIANTS),
    )


if __name__ == "__main__":
    main()
