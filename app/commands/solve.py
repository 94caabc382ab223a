"""`fantan solve`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.commands.stages import resumable, save_json, stage_progress
from fantan.app.options import GameOption, JsonOption, PlayersOption, RuleOption, rules_file, rules_from_flags
from fantan.support.errors import printable
from fantan.support.outputs import check_outputs
from fantan.support.paths import absolute_path

FORMAT = 1
_MORE_THAN_TWO = (
    "With more than two players CFR need not approach an equilibrium, and an equilibrium guards only against "
    "one seat that departs from it. The NashConv is exact all the same."
)


def solve(
    out: Annotated[Path, typer.Option(metavar="FILE", help="The solution, which can be named as an agent.")],
    game: GameOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    iterations: Annotated[int, typer.Option(help="How many in all, with those of a resumed file.")] = 1000,
    algorithm: Annotated[str | None, typer.Option(help="dcfr, cfr+ or cfr. [default: dcfr]")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on from the file, by its rules.")] = False,
    json_file: JsonOption = None,
) -> None:
    """Find an equilibrium of a game with a small deck, such as --game exact_domino_medium."""
    from fantan.agents.solved.solution import load_solution
    from fantan.arena.exact import solver

    rules = rules_from_flags(game, players, rule, load_solution(absolute_path(out)).rules if resume else None)
    check_outputs(json_file, updated=[out], inputs=[rules_file(game)])

    def show(done: int, nash_conv: float) -> None:
        print(f"Iteration {done:>6,}: NashConv {nash_conv:.6f}", flush=True)

    with resumable(out), stage_progress() as progress:
        result = solver.solve(
            **rules,
            out=out,
            iterations=iterations,
            algorithm=algorithm,
            resume=resume,
            watch=show,
            progress=progress,
        )
    print(
        f"{printable(str(out))} plays {rules.game} for {rules.players} with a NashConv of "
        f"{result.nash_conv:.6f} points of margin a game.\nThat took {result.iterations:,} iterations of "
        f"{result.algorithm} over {result.decisions:,} decisions."
    )
    if rules.players > 2:
        print(_MORE_THAN_TWO)
    if json_file:
        setting = {"game": rules.game, "players": rules.players, "rules": rules.options}
        save_json(json_file, {"format": FORMAT, **setting, **asdict(result)})
