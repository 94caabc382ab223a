"""What a family gets from a CPU-minute of `--init champion`, against `heuristic` on the same fresh deals."""

from pathlib import Path
from tempfile import TemporaryDirectory

from common import print_parts

import fantan

SEED = 77
FAMILY = fantan.load_rules(Path(__file__).parent.parent / "examples/family.toml")
SEVENS = fantan.load_rules("sevens", 6, scoring="pips")


def figures(agent, rules, deals):
    result = fantan.match(agent, "heuristic", rules, deals=deals, seed=SEED)
    margin = f"{result.margin:+.2f} ± {result.margin_ci95[1] - result.margin:.2f}"
    return margin, f"{result.win_rate:.1%} ± {100 * (result.win_rate_ci95[1] - result.win_rate):.1f}"


def rows(rules, deals, rewards):
    yield "`champion`", *figures("champion", rules, deals)
    table = {"game": rules.game, "players": rules.players, "rules": rules.options}
    for reward in rewards:
        with TemporaryDirectory() as folder:
            config = table | {"init": "champion", "reward": reward, "cpu_minutes": 1, "threads": 1}
            yield f"`--reward {reward}`", *figures(fantan.train(config, folder), rules, deals)


if __name__ == "__main__":
    header = ("Bot", "Margin", "Wins")
    print_parts(
        {
            "family": (header, lambda: rows(FAMILY, 2000, ["win"])),
            "sevens": (header, lambda: rows(SEVENS, 6000, ["margin", "win"])),
        }
    )
