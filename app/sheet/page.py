"""The blank sheet: one HTML page that fits A4 and Letter, or a CSV to fill in."""

from html import escape

from fantan.app.sheet.sums import stakes
from fantan.app.sheet.wording import Wording
from fantan.engine.cards import FULL_DECK, RANK_LETTERS, SUIT_SYMBOLS, Card, cards_in, parse_card
from fantan.engine.options import DEFAULT_POINTS, TRICK_ROUNDS
from fantan.engine.rules import Rules

_ROUNDS_HEIGHT = 160  # millimetres, shared by the rounds' rows
_TALLEST_ROW = 30
_ROOMY_ROW = 15  # from this height, the name, task and points get a line each

_STYLE = """
@page { margin: 14mm }
* { box-sizing: border-box }
body { max-width: 182mm; margin: 0 auto; color: #111; background: #fff;
  font: 10pt/1.3 system-ui, "Segoe UI", Helvetica, Arial, sans-serif }
@media screen { body { margin: 14mm auto; padding: 0 4mm; max-width: 190mm } }
header, .winner { display: flex; align-items: baseline; gap: 3mm }
h1 { margin: 0; font: bold 26pt/1.1 Georgia, serif }
header p { margin: 0 auto 0 0; color: #444 }
.blank { width: 38mm; border-bottom: .25mm solid #111 }
table { width: 100%; margin-top: 5mm; border-collapse: collapse; table-layout: fixed;
  border: .6mm solid #111 }
th, td { padding: 0 2mm; border: .25mm solid #555; font-weight: normal; text-align: left }
thead th { height: 15mm; padding-top: 1mm; vertical-align: top; font-size: 8pt; color: #444 }
thead { border-bottom: .6mm solid #111 }
tfoot { border-top: .6mm solid #111 }
tfoot th { height: 15mm }
tbody tr { height: var(--row) }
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


def sheet_html(rules: Rules, words: Wording) -> str:
    """A page with nothing to fetch, in ASCII so that no encoding can spoil it."""
    height = min(_TALLEST_ROW, _ROUNDS_HEIGHT / len(rules.rounds))
    blanks = "<td></td>" * rules.players
    names = f'<th scope="col">{words.name}</th>' * rules.players
    rounds = "\n".join(_round_row(rules, round, words, blanks) for round in rules.rounds)
    notes = "".join(f"<li>{escape(note)}</li>" for note in _notes(rules, words))
    page = f"""<!doctype html>
<html lang="{words.code}">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Femkamp: {words.title}</title>
<style>{_STYLE}</style>
<header><h1>Femkamp</h1><p>{words.title}, {words.players.format(rules.players)}</p>
{words.date} <span class="blank"></span></header>
<table class="{"roomy" if height >= _ROOMY_ROW else "tight"}" style="--row: {height:.1f}mm">
<thead><tr><th style="width: 56mm">{words.round}</th>{names}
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


def sheet_csv(rules: Rules, words: Wording) -> str:
    """A header and an empty row for each player. The byte-order mark makes Excel read it as UTF-8."""
    separator = "," if words.code == "en" else ";"  # as that language's spreadsheets expect
    header = [words.name, *(words.rounds[round].name for round in rules.rounds)]
    rows = [header, *[[""] * len(header)] * rules.players]
    return "\ufeff" + "".join(separator.join(row) + "\r\n" for row in rows)


def _round_row(rules: Rules, round: str, words: Wording, blanks: str) -> str:
    name, task, points = words.rounds[round]
    signed = {kind: _with_minus(f"{amount:+}" if amount else "0") for kind, amount in rules["points"].items()}
    at_stake = stakes(rules, round)
    if at_stake and at_stake.each * DEFAULT_POINTS[at_stake.kind] <= 0:
        task = ""  # a house rule has turned this round about, so the usual advice would mislead
    check = _with_minus(str(at_stake.check_sum)) if at_stake else f"<small>{words.no_check_sum}</small>"
    return (
        f'<tr><th scope="row"><b>{name}</b> <span class="task">{task}</span> '
        f'<span class="points">{points.format_map(signed)}</span></th>'
        f'{blanks}<td class="check">{check}</td></tr>'
    )


def _notes(rules: Rules, words: Wording) -> list[str]:
    notes = [words.dealing]
    if set(rules.rounds) & set(TRICK_ROUNDS):
        if out := cards_in(FULL_DECK & ~rules.deck(TRICK_ROUNDS[0])):
            notes.append(words.taken_out.format(", ".join(map(_symbol, out))))
        notes.append(words.tricks)
    if "fan_tan" in rules.rounds:
        opening = words.any_opening
        if rules["opening"] != "any_seven":
            opening = words.named_opening.format(_symbol(parse_card(rules["opening"])))
        notes.append(words.rows.format(opening))
    return [*notes, words.replay if rules["tie"] == "replay" else words.share]


def _symbol(card: Card) -> str:
    suit, rank = divmod(card, 13)
    return RANK_LETTERS[rank] + SUIT_SYMBOLS[suit] + "\ufe0e"  # as text, not as an emoji


def _with_minus(number: str) -> str:
    return number.replace("-", "−")
