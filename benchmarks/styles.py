"""Each style of rule-based play against `heuristic`. The figures are seeded."""

import argparse

from common import print_table

import fantan
from fantan.agents.styles.names import STYLES
from fantan.arena.reports import wording

SEED = 20_260_016


def row(style: str, deals: int) -> list[str]:
    result = fantan.match(f"style:name={style}", "heuristic", "femkamp", 4, deals=deals, seed=SEED)
    return [f"`{style}`", f"{wording.signed(result.margin, 2)} {wording.reach(result.margin_ci95, 2)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=2_000)
    deals = parser.parse_args().deals
    print_table(
        f"Against `heuristic` in Femkamp for four, {deals:,} deals from every seat, with 95% intervals",
        ["Style", "Margin"],
        (row(style, deals) for style in STYLES),
    )


if __name__ == "__main__":
    main()
