"""Strength and CPU time of `pimc` and `ismcts` against their budgets, in Femkamp with four players.

The matches take about five CPU-minutes, and their results do not depend on the machine's load.
`--time-only` leaves them out, and takes about ten seconds.
"""

import argparse
import time
from collections.abc import Iterator

from common import machine, margin, print_table

import fantan
from fantan.agents.loading import full_name

SEED = 1
DEALS = 300
# The largest budgets play fewer deals: the first hundred of the same ones.
BUDGETS = {
    **{f"pimc:worlds={worlds}": DEALS for worlds in (8, 32, 128, 512)},
    "pimc:worlds=2048": 100,
    **{f"ismcts:iterations={iterations}": DEALS for iterations in (24, 100, 400, 1500)},
    "ismcts:iterations=6000": 100,
}
DEFAULT_MATCHES = [("pimc", "random"), ("pimc", "heuristic"), ("ismcts", "heuristic")]

_played: dict[tuple[str, str, int], fantan.MatchResult] = {}


def play(agent: str, field: str, deals: int) -> fantan.MatchResult:
    key = full_name(agent), field, deals
    if key not in _played:
        _played[key] = fantan.match(agent, field, "femkamp", 4, deals, SEED)
    return _played[key]


def label(agent: str) -> str:
    return f"`{agent}`" + " (default)" * (full_name(agent) == full_name(agent.partition(":")[0]))


def choices(games: int) -> list[fantan.View]:
    """One seat's views wherever it has more than one legal action, in games among `heuristic`s."""
    views, heuristic = [], fantan.load_agent("heuristic")
    for seed in range(games):
        game = fantan.new_game("femkamp", seed=seed)
        while game.current_player is not None:
            view = game.view(game.current_player)
            if view.seat == 0 and len(view.legal_actions) > 1:
                views.append(view)
            game.apply(heuristic.act(view))
    return views


def times(views: list[fantan.View]) -> Iterator[tuple[str, str]]:
    for name in BUDGETS:
        agent = fantan.load_agent(name, SEED)
        agent.act(views[0])  # compile
        start = time.process_time()
        for view in views:
            agent.act(view)
        yield label(name), f"{1e3 * (time.process_time() - start) / len(views):.2f}"


def defaults() -> Iterator[tuple[object, ...]]:
    for agent, field in DEFAULT_MATCHES:
        yield f"`{agent}`", f"`{field}`", DEALS, margin(play(agent, field, DEALS))


def strengths() -> Iterator[tuple[object, ...]]:
    for agent, deals in BUDGETS.items():
        result = play(agent, "heuristic", deals)
        rounds = (f"{part.margin:+.2f}" for part in result.rounds)
        yield label(agent), deals, margin(result), f"{result.win_rate:.0%}", *rounds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time-only", action="store_true", help="play no matches")
    time_only = parser.parse_args().time_only
    print(f"{machine()}.\n")
    print_table("CPU time for a move that is not forced", ["Agent", "Mean, ms"], times(choices(20)))
    if time_only:
        return
    print_table("The defaults", ["Agent", "Field", "Deals", "Margin, 95%"], defaults())
    header = ["Agent", "Deals", "Margin, 95%", "Wins", *fantan.Rules("femkamp").rounds]
    print_table("Against `heuristic`, by budget", header, strengths())


if __name__ == "__main__":
    main()
