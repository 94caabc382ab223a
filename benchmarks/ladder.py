"""The table of docs/ladder.md. Matches that the folder of --out already holds are not played again."""

import argparse
from pathlib import Path

from common import print_table

from fantan.arena.ladder import VERSIONS, ladder
from fantan.arena.reports import wording


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="+", metavar="AGENT")
    parser.add_argument("--version", choices=VERSIONS, default="v1")
    parser.add_argument("--out", type=Path, default=Path("runs", "ladder"))
    parser.add_argument("--workers", type=int, default=1)
    flags = parser.parse_args()
    rungs, fields = VERSIONS[flags.version]
    cells = {(game, agent): [] for game in rungs for agent in flags.agents}
    for agent in flags.agents:
        out = flags.out / flags.version / agent
        result = ladder(agent, version=flags.version, out=out, resume=out.exists(), workers=flags.workers)
        for step in result.steps:
            match = step.matches[0]
            cells[step.terms.source, agent] += [
                f"{wording.signed(match.margin)} {wording.reach(match.margin_ci95)}"
            ]
    header = ["Game", "Agent", *(f"v `{name}`" for name in fields)]
    print_table(
        flags.version, header, ([f"`{game}`", f"`{agent}`", *row] for (game, agent), row in cells.items())
    )


if __name__ == "__main__":
    main()
