"""`fantan sheet` and `fantan score`."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.options import JsonOption, RuleOption, rules_file, rules_from_flags
from fantan.app.sheet.page import sheet_csv, sheet_html
from fantan.app.sheet.scoring import FilledSheet
from fantan.app.sheet.wording import wording
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, printable
from fantan.support.outputs import save_output
from fantan.support.paths import pinned

FemkampOption = Annotated[
    str, typer.Option("--game", help="femkamp, or a preset or rules file with your table's Femkamp.")
]
_WIDEST_COLUMN = 30


def sheet(
    players: Annotated[int | None, typer.Option("--players", help="3 to 5. [default: 4]")] = None,
    language: Annotated[str, typer.Option("--language", help="en, no or sv.")] = "en",
    game: FemkampOption = "femkamp",
    rule: RuleOption = None,
    out: Annotated[
        Path,
        typer.Option(
            "--out",
            metavar="FILE",
            help="An .html page, a .csv to fill in, or - for the page on standard output.",
        ),
    ] = Path("femkamp-sheet.html"),
) -> None:
    """Write a blank Femkamp score sheet to print."""
    rules, words = _femkamp(game, players, rule), wording(language)
    kind = out.suffix.lower()
    if str(out) == "-":
        print(sheet_html(rules, words), end="")
    elif kind == ".csv":
        if pinned(out).exists():
            raise InputError(f"{out} exists, and may hold scores; name a new file")
        save_output(out, sheet_csv(rules, words))
        print(f"Wrote {printable(str(out))}: fill it in, then add it up with fantan score.")
    elif kind in (".html", ".htm"):
        save_output(out, sheet_html(rules, words), [rules_file(game)])
        print(f"Wrote {printable(str(out))}: open it in a browser and print it.")
    else:
        raise InputError(f"name a .html or .csv file, not {out}; for a PDF, print the page from a browser")


def score(
    file: Annotated[Path, typer.Argument(help="A CSV file: a row for each player, a column for each round.")],
    game: FemkampOption = "femkamp",
    rule: RuleOption = None,
    json_file: JsonOption = None,
    players: Annotated[
        int | None, typer.Option("--players", help="Needed only if four cannot play one of the contracts.")
    ] = None,
) -> None:
    """Check and add up a filled-in Femkamp sheet, and name the winners."""
    filled = FilledSheet(file, _femkamp(game, players, rule))
    if players not in (None, filled.rules.players):
        raise InputError(f"{file} has points for {filled.rules.players} players, not {players}")
    if json_file:
        save_output(json_file, json.dumps(filled.as_dict(), indent=2) + "\n", [file, rules_file(game)])
    for note in filled.notes:
        print(f"note: {printable(note)}", file=sys.stderr)
    rows = [["", *filled.labels, "Total"]]
    rows += [[name, *map(str, points), str(sum(points))] for name, points in filled.points.items()]
    rows = [[printable(text)[:_WIDEST_COLUMN] for text in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *texts in rows:
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, texts, widths[1:])]))
    winners, lowest = printable(" and ".join(filled.winners)), min(filled.totals.values())
    if len(filled.winners) == 1:
        print(f"\n{winners} wins with {lowest}.")
    elif filled.rules["tie"] == "replay":
        print(f"\n{winners} tie with {lowest}: everyone plays a new sheet from zero.")
    else:
        print(f"\n{winners} share the win with {lowest}.")


def _femkamp(game: str, players: int | None, flags: list[str] | None) -> Rules:
    rules = rules_from_flags(game, players, flags)
    if rules.game != "femkamp":
        raise InputError(
            f"the score sheet is for femkamp, not {printable(game)}; to keep another game's scores, make it "
            "a femkamp's contract, as in --rule contracts.Deal.game=hearts --rule order=Deal,Deal,Deal"
        )
    return rules
