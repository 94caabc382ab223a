"""The blank sheet: one HTML page that fits A4 and Letter, or a CSV to fill in."""

import csv
import io
from html import escape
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

_STYLE = """
@page { margin: 14mm }
* { box-sizing: border-box }
body { max-width: 182mm; margin: 0 auto; color: #111; background: #fff;
  font: 10pt/1.3 system-ui, "Segoe UI", Helvetica, Arial, sans-serif }
@media screen { body { margin: 14mm auto; padding: 0 4mm; max-width: 190mm } }
header, .winner { display: flex; align-items: baseline; gap: 3mm }
h1 { margin: 0; font: bold 26pt/1.2 Georgia, serif; white-space: nowrap; overflow: hidden;
  text-overflow: ellipsis }
header p { margin: 0 auto 0 0; color: #444; white-space: nowrap }
.blank { flex: none; width: 38mm; border-bottom: .25mm solid #111 }
table { width: 100%; margin-top: 5mm; border-collapse: collapse; table-layout: fixed;
  border: .6mm solid #111 }
th, td { padding: 0 2mm; border: .25mm solid #555; font-weight: normal; text-align: left }
thead th { height: 15mm; padding-top: 1mm; vertical-align: top; font-size: 8pt; color: #444 }
thead { border-bottom: .6mm solid #111 }
tfoot { border-top: .6mm solid #111 }
tfoot th { height: 15mm }
tbody tr { height: var(--row); break-inside: avoid }
tbody th, li { overflow-wrap: anywhere }
b { font-size: 13pt }
.task, .points { display: block; font-size: 9pt }
.task { color: #444 }
.tight b { font-size: 9pt }
.tight tbody th { line-height: 1.05 }
.tight .task, .tight .points { font-size: 7pt }
.tight .task { display: inline }
.check { padding-inline: 0; text-align: center; background: #eee; print-color-adjust: exact }
td.check { font-size: 12pt }
td.check small { font-size: 8pt; color: #444 }
.winner { margin: 9mm 0 5mm }
.winner .blank { width: 80mm }
ul { margin: 0; padding-left: 4mm; font-size: 8.5pt; color: #333 }
"""


class _Layout(NamedTuple):
    heading: str
    first_width: int  # millimetres
    rows: list[tuple[str, str]]  # each one's caption as HTML, and its round
    own_notes: list[str]  # what a usual Femkamp's page lacks, and the rows must make room for


def femkamp_html(rules: Rules, words: Wording) -> str:
    rows = [(_caption(rules, round, words), round) for round in rules.rounds]
    own_notes = [_own_note(rules, round, words) for round in contracts_of(rules) if round in rules.rounds]
    notes = [_own_note(rules, round, words) for round in dict.fromkeys(rules.rounds)]
    return _page(rules, words, _Layout("Femkamp", 56, rows, own_notes), notes)


def repeated_html(rules: Rules, words: Wording, name: str, rounds: int) -> str:
    """For a game of one round, played so many times."""
    it = described(rules, rules.game)
    note = f"{name}: {' '.join([*_own_rules(it, words), _as_sentence(points_text(it, words))])}"
    rows = [(f"<b>{number}</b>", rules.game) for number in range(1, rounds + 1)]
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
    lines = sum(-(-len(note) // _NOTE_LETTERS) for note in layout.own_notes) + any(layout.own_notes)
    height = min(_TALLEST_ROW, max(_ROUNDS_HEIGHT - _NOTE_LINE * lines, 0) / len(layout.rows))
    blanks = "<td></td>" * rules.players
    names = f'<th scope="col">{words.name}</th>' * rules.players
    rounds = "\n".join(
        f'<tr><th scope="row">{caption}</th>{blanks}<td class="check">{_sums(rules, round, words)}</td></tr>'
        for caption, round in layout.rows
    )
    notes = "".join(f"<li>{escape(note)}</li>" for note in _notes(rules, words, round_notes))
    heading = escape(layout.heading)
    page = f"""<!doctype html>
<html lang="{words.code}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading}: {words.title}</title>
<style>{_STYLE}</style>
<header><h1>{heading}</h1><p>{words.title}, {words.players.format(rules.players)}</p>
{words.date} <span class="blank"></span></header>
<table class="{"roomy" if height >= _ROOMY_ROW else "tight"}" style="--row: {height:.1f}mm">
<thead><tr><th style="width: {layout.first_width}mm">{words.round}</th>{names}
<th class="check" style="width: 26mm">{words.check_sum}</th></tr></thead>
<tbody>
{rounds}
</tbody>
<tfoot><tr><th scope="row"><b>{words.total}</b></th>{blanks}<td class="check"></td></tr></tfoot>
</table>
<p class="winner"><b>{words.winner}</b> <span class="blank"></span></p>
<ul>{notes}</ul>
</html>
"""
    return page.encode("ascii", "xmlcharrefreplace").decode()


def _csv(rows: list[list[str]], words: Wording) -> str:
    """With the separator that the language's spreadsheets expect, and the mark by which Excel knows UTF-8."""
    text = io.StringIO()
    csv.writer(text, delimiter="," if words.code == "en" else ";").writerows(rows)
    return "\ufeff" + text.getvalue()


def _as_heading(name: str) -> str:
    """A spreadsheet would make a date or a number of a name such as 1-2."""
    return as_text(name) if any(map(str.isalpha, name)) else "'" + as_text(name).removeprefix("'")


def _caption(rules: Rules, round: str, words: Wording) -> str:
    it, task = described(rules, round), ""
    if round in words.rounds and not _is_turned_about(rules, round):
        task = words.rounds[round].task
    points = points_text(it, words)
    return (
        f'<b>{escape(words.name_of(round))}</b> <span class="task">{task}</span> '
        f'<span class="points">{words.see_below if len(points) > _LONGEST_POINTS else points}</span>'
    )


def _sums(rules: Rules, round: str, words: Wording) -> str:
    sums = map(with_minus, scores_by_sum(described(rules, round)))
    return f"<small>{words.either}</small>".join(sums) or f"<small>{words.no_check_sum}</small>"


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
