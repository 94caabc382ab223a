"""The blank sheet: one HTML page that fits A4 and Letter, or a CSV to fill in."""

import csv
import io
from importlib.resources import files
from typing import NamedTuple

from fantan.app.sheet.round_words import points_text, row_rules, symbols, trick_limits, with_minus
from fantan.app.sheet.wording import Wording
from fantan.engine.description import Round, RowRound, TrickRound
from fantan.engine.rules import Rules, contracts_of, described, described_rounds
from fantan.engine.stakes import scores_by_sum
from fantan.support.spreadsheets import as_text

_ROUNDS_HEIGHT = 160  # millimetres, shared by the rounds' rows and the contracts' notes
_TALLEST_ROW = 30
_ROOMY_ROW = 15  # from this height, the name, task and points get a line each
_NOTE_LINE, _NOTE_LETTERS = 4, 105  # a line's height, and about what it holds
_LONGEST_POINTS = 60  # letters; longer ones go among the notes


class _Row(NamedTuple):
    name: str
    check_sums: list[str]
    task: str = ""
    points: str = ""


class _Layout(NamedTuple):
    heading: str
    first_width: int  # millimetres
    rows: list[_Row]
    own_notes: list[str]  # what a usual Femkamp's page lacks, and the rows must make room for


def femkamp_html(rules: Rules, words: Wording) -> str:
    rows = [_round_row(rules, round, words) for round in rules.rounds]
    own_notes = [_own_note(rules, round, words) for round in contracts_of(rules) if round in rules.rounds]
    notes = [_own_note(rules, round, words) for round in dict.fromkeys(rules.rounds)]
    return _page(rules, words, _Layout("Femkamp", 56, rows, own_notes), notes)


def repeated_html(rules: Rules, words: Wording, name: str, rounds: int) -> str:
    """For a game of one round, played so many times."""
    it = described(rules, rules.game)
    note = f"{name}: {' '.join([*_own_rules(it, words), _as_sentence(points_text(it, words))])}"
    rows = [_Row(str(number), _check_sums(it)) for number in range(1, rounds + 1)]
    return _page(rules, words, _Layout(name, 22, rows, [note]), [note])


def femkamp_csv(rules: Rules, words: Wording) -> str:
    """A header, and an empty row for each player."""
    header = [words.name, *(_as_heading(words.name_of(round)) for round in rules.rounds)]
    return _csv([header, *[[""] * len(header)] * rules.players], words)


def repeated_csv(rules: Rules, words: Wording, rounds: int) -> str:
    """A column for each player, and a numbered row for each round."""
    header = [words.round, *(f"{words.name} {seat + 1}" for seat in range(rules.players))]
    return _csv([header, *([str(number + 1), *[""] * rules.players] for number in range(rounds))], words)


def _page(rules: Rules, words: Wording, layout: _Layout, round_notes: list[str]) -> str:
    """It has nothing to fetch, and is in ASCII so that no encoding can spoil it."""
    from jinja2 import StrictUndefined, Template  # only now, for a quick start

    lines = sum(-(-len(note) // _NOTE_LETTERS) for note in layout.own_notes) + any(layout.own_notes)
    height = min(_TALLEST_ROW, max(_ROUNDS_HEIGHT - _NOTE_LINE * lines, 0) / len(layout.rows))
    source = files("fantan.app.sheet").joinpath("page.jinja").read_text("utf-8")
    template = Template(source, autoescape=True, undefined=StrictUndefined, keep_trailing_newline=True)
    page: str = template.render(
        words=words,
        layout=layout,
        players=rules.players,
        row_height=height,
        is_roomy=height >= _ROOMY_ROW,
        notes=_notes(rules, words, round_notes),
    )
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _csv(rows: list[list[str]], words: Wording) -> str:
    """With the separator that the language's spreadsheets expect, and the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter="," if words.code == "en" else ";").writerows(rows)
    return "\ufeff" + text.getvalue()


def _as_heading(name: str) -> str:
    """A spreadsheet would make a date or a number of a name such as 1-2."""
    return as_text(name) if any(map(str.isalpha, name)) else "'" + as_text(name).removeprefix("'")


def _round_row(rules: Rules, round: str, words: Wording) -> _Row:
    it, task = described(rules, round), ""
    if round in words.rounds and not _is_turned_about(rules, round):
        task = words.rounds[round].task
    points = points_text(it, words)
    shown = words.see_below if len(points) > _LONGEST_POINTS else points
    return _Row(words.name_of(round), _check_sums(it), task, shown)


def _check_sums(round: Round) -> list[str]:
    return [with_minus(total) for total in scores_by_sum(round)]


def _is_turned_about(rules: Rules, round: str) -> bool:
    """By a house rule, so that the usual advice would mislead."""
    here, usual = (described(it, round) for it in (rules, Rules(rules.game, rules.players)))
    return (
        isinstance(here, TrickRound) and isinstance(usual, TrickRound) and here.sums[0] * usual.sums[0] <= 0
    )


def _notes(rules: Rules, words: Wording, round_notes: list[str]) -> list[str]:
    notes = [words.dealing]
    if tricks := [it for it in described_rounds(rules) if isinstance(it, TrickRound)]:
        if out := max(it.whole_deck & ~it.deck for it in tricks):
            notes.append(words.taken_out.format(symbols(out)))
        has_exceptions = any(trick_limits(it, words) for it in tricks)
        notes.append(words.tricks.rules + f" {words.tricks.exceptions}" * has_exceptions)
    return [*notes, *filter(None, round_notes), words.replay if rules.get("tie") == "replay" else words.share]


def _own_note(rules: Rules, round: str, words: Wording) -> str:
    it = described(rules, round)
    sentences = _own_rules(it, words)
    if len(points := points_text(it, words)) > _LONGEST_POINTS:
        sentences.append(_as_sentence(points))
    return f"{words.name_of(round)}: {' '.join(sentences)}" if sentences else ""


def _own_rules(round: Round, words: Wording) -> list[str]:
    return row_rules(round, words) if isinstance(round, RowRound) else trick_limits(round, words)


def _as_sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."
