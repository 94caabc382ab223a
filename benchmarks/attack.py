"""What the search gains against `champion-v2`. Name the games to run: no_queens, femkamp."""

import sys

from common import print_table

from fantan.arena.attack import search_attack

DEALS = {"no_queens": 300, "femkamp": 100}


def rows():
    for game in sys.argv[1:] or DEALS:
        found = search_attack("champion-v2", game, 4, deals=DEALS[game], seed=0)
        gain = f"{found.gain:+.2f} ± {found.gain_ci95[1] - found.gain:.2f}"
        yield f"`{game}`", found.deals, gain, f"{found.lower_bound:.2f}"


if __name__ == "__main__":
    print_table("Against champion-v2", ("Game", "Deals", "Gain", "Lower bound"), rows())
