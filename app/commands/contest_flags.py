"""The flags that `match`, `tournament`, `compare` and `ladder` share."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fantan.app.options import JsonOption, PlayersOption, RuleOption

if TYPE_CHECKING:
    from fantan.arena.execution.running import Running


def _flag(name: str, help: str, metavar: str | None = None) -> Any:
    return typer.Option(name, help=help, metavar=metavar, show_default=False)


Game = Annotated[
    str | None,
    _flag("--game", "A game, preset or rules file. [default: a policy's own game, or else fan_tan]"),
]
Deals = Annotated[int | None, _flag("--deals", "Deals, each played from every seat. [default: 1000]", "N")]
Seed = Annotated[str | None, _flag("--seed", "The same seed gives the same games. [default: drawn]", "N")]
FreshDeals = Annotated[
    bool | None,
    _flag("--fresh-deals/--same-deals", "Never show a deal twice. [default: only with --entries]"),
]
DealsFrom = Annotated[
    Path | None,
    _flag("--deals-from", "Play the deals in these records or this PBN file: by default all.", "FILE"),
]
Labels = Annotated[
    list[str] | None, _flag("--label", "A name to show. Repeat it, in the agents' order.", "NAME")
]
PerDeal = Annotated[bool, _flag("--per-deal", "Put each deal's margin in the JSON.")]
Records = Annotated[Path | None, _flag("--records", "Write every game, as JSON Lines.", "FILE")]
MoveTime = Annotated[
    float | None, _flag("--move-time", "Seconds a move, for entries and cmd: bots. [default: 2]", "S")
]
StartTime = Annotated[float | None, _flag("--start-time", "Their seconds to start. [default: 10]", "S")]
Restarts = Annotated[int | None, _flag("--restarts", "A faulty bot's restarts a match. [default: 3]", "N")]
Scheduler = Annotated[str | None, _flag("--scheduler", "Play on this dask scheduler's workers.", "ADDRESS")]
Out = Annotated[Path | None, _flag("--out", "Store deals as they finish, and the reports, here.", "DIR")]


@dataclass
class DealFlags:
    """What is played. The ladder fixes these."""

    game: Game = None
    players: PlayersOption = None
    rule: RuleOption = None
    deals: Deals = None
    seed: Seed = None
    fresh_deals: FreshDeals = None
    deals_from: DealsFrom = None
    label: Labels = None
    per_deal: PerDeal = False
    records: Records = None


@dataclass
class RunFlags:
    """How it is played, and where the result goes."""

    strict: Annotated[bool, _flag("--strict", "Stop at the first fault, and show the position.")] = False
    move_time: MoveTime = None
    start_time: StartTime = None
    restarts: Restarts = None
    workers: Annotated[int, _flag("--workers", "Processes on this machine. [default: 1]", "N")] = 1
    scheduler: Scheduler = None
    out: Out = None
    resume: Annotated[
        bool, _flag("--resume", "Go on with the run in --out, or add deals, or change agents.")
    ] = False
    json: JsonOption = None
    html: Annotated[Path | None, _flag("--html", "Write a report as one HTML page.", "FILE")] = None
    csv: Annotated[Path | None, _flag("--csv", "Write a row for each match as CSV.", "FILE")] = None

    def running(self) -> "Running":
        from fantan.arena.execution.running import Running

        return Running(self.workers, self.scheduler, self.strict, self.out, self.resume)

    def limits(self) -> dict[str, Any]:
        return given(move_time=self.move_time, start_time=self.start_time, restarts=self.restarts)


def given(**flags: Any) -> dict[str, Any]:
    """The flags that were typed."""
    return {name: value for name, value in flags.items() if value is not None and value is not False}
