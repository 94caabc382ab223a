"""`fantan sheet` and `fantan score`."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated

import typer

from fantan.app.options import JsonOption, PlayersOption, RuleOption, rules_file, rules_from_flags
from fantan.app.sheet.page import femkamp_csv, femkamp_html, repeated_csv, repeated_html
from fantan.app.sheet.scoring import FilledSheet
from fantan.app.sheet.wording import wording
from fantan.support.errors import InputError, printable
from fantan.support.outputs import save_output
from fantan.support.parsing import whole_number
from fantan.support.paths import absolute_path

SheetGameOption = Annotated[
    str, typer.Option("--game", help="A game or preset from `fantan games`, or a rules file.")
]
_USUAL_ROUNDS, _MOST_ROUNDS = 12, 24  # each of 2, 3, 4 or 6 players then deals equally often


def sheet(
    players: PlayersOption = None,
    language: Annotated[str, typer.Option("--language", help="en, no or sv.")] = "en",
    game: SheetGameOption = "femkamp",
    rule: RuleOption = None,
    rounds: Annotated[
        int | None,
        typer.Option("--rounds", help=f"Rows for a game of one round. [default: {_USUAL_ROUNDS}]"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out",
            metavar="FILE",
            help="An .html page, a .csv to fill in, or - for the page on standard output. "
            "[default: GAME-sheet.html]",
        ),
    ] = None,
) -> None:
    """Write a blank score sheet to print."""
    from fantan.configs.titles import game_title

    rules, words = rules_from_flags(game, players, rule), wording(language)
    if "order" in rules:
        if rounds is not None:
            raise InputError("--rounds is for a game of one round; a femkamp's are set by --rule order=...")
        name, page, table = "femkamp", femkamp_html(rules, words), femkamp_csv(rules, words)
    else:
        rounds = whole_number(_USUAL_ROUNDS if rounds is None else rounds, "--rounds", 1, _MOST_ROUNDS)
        name = game_title(rules, game)
        page, table = repeated_html(rules, words, name, rounds), repeated_csv(rules, words, rounds)
    out = out or Path(re.sub(r"\W+", "-", f"{name} sheet".lower()).lstrip("-") + ".html")
    if str(out) == "-":
        print(page, end="")
    elif out.suffix.lower() == ".csv":
        if absolute_path(out).exists():
            raise InputError(f"{out} exists, and may hold scores; name a new file")
        save_output(out, table)
        print(f"Wrote {printable(str(out))}: fill it in, then add it up with fantan score.")
    elif out.suffix.lower() in (".html", ".htm"):
        save_output(out, page, [rules_file(game)])
        print(f"Wrote {printable(str(out))}: open it in a browser and print it.")
    else:
        raise InputError(
            f"name a .html file, or a .csv for a spreadsheet, not {out}; "
            "for a PDF, print the page from a browser"
        )


def score(
    file: Annotated[Path, typer.Argument(help="A CSV file with the players' points in each round.")],
    game: SheetGameOption = "femkamp",
    rule: RuleOption = None,
    json_file: JsonOption = None,
    players: Annotated[
        int | None, typer.Option("--players", help="Needed only if four cannot play by these rules.")
    ] = None,
) -> None:
    """Check and add up a filled-in score sheet, and name the winners."""
    filled = FilledSheet(file, rules_from_flags(game, players, rule))
    if players not in (None, filled.rules.players):
        raise InputError(f"{file} has points for {filled.rules.players} players, not {players}")
    if json_file:
        save_output(json_file, json.dumps(filled.as_dict(), indent=2) + "\n", [file, rules_file(game)])
    for note in filled.notes:
        print(f"note: {printable(note)}", file=sys.stderr)
    rows: list[Sequence[str]] = [["", *filled.labels, "Total"]]
    rows += [[name, *map(str, points), str(sum(points))] for name, points in filled.points.items()]
    _print_table(rows if "order" in filled.rules else zip(*rows, strict=True))
    print(f"\n{_outcome(filled)}")


def _print_table(cells: Iterable[Sequence[str]]) -> None:
    rows = [[printable(text) for text in row] for row in cells]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *texts in rows:
        print("  ".join([name.ljust(widths[0]), *map(str.rjust, texts, widths[1:])]))


def _outcome(filled: FilledSheet) -> str:
    winners, lowest = printable(" and ".join(filled.winners)), min(filled.totals.values())
    if len(filled.winners) == 1:
        return f"{winners} wins with {lowest}."
    if filled.rules.get("tie") == "replay":
        return f"{winners} tie with {lowest}: everyone plays a new sheet from zero."
    return f"{winners} share the win with {lowest}."
