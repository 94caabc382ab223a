"""A report's tables as LaTeX, for `\\input` in a paper."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from fantan.arena.reports.description import Cell, Report, Table
from fantan.support.errors import printable

# pdfLaTeX stops at these characters, which names often have, unless they are written as maths.
_GREEK = {
    letter: unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_MATHS = (
    _GREEK
    | {capital: _GREEK[capital.lower()].title() for capital in "ΓΔΘΛΞΠΣΥΦΨΩ"}
    | {"≤": "leq", "≥": "geq", "≠": "neq", "≈": "approx", "∞": "infty"}
    | {"♣": "clubsuit", "♦": "diamondsuit", "♥": "heartsuit", "♠": "spadesuit"}
)
_ESCAPES = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in '[]*"'}  # else read as options of a row's end, or as babel's shorthand
    | {sign: rf"\ensuremath{{\{command}}}" for sign, command in _MATHS.items()}
    | {
        "\N{MINUS SIGN}": r"\ensuremath{-}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)
_LIGATURE = re.compile(r"(?<=-)(?=-)|(?<=')(?=')|(?<=[`!?])(?=`)")


def as_latex(report: Report) -> str:
    about = f"{report.subject}. {' '.join(report.caveats)}"
    tables = [it for it in report.sections if isinstance(it, Table) and not it.page_only]
    lines = [line for table in tables for line in _table(table, about)]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *lines]) + "\n"


def _table(table: Table, about: str) -> Iterator[str]:
    yield from ("", r"\begin{table}", r"\centering")
    yield rf"\caption{{{_text(f'{table.title}. {about} {table.note}')}}}"
    yield rf"\label{{tab:{'-'.join(re.findall('[a-z0-9]+', table.title.lower()))}}}"
    yield r"\smallskip"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"  # shrunk only if too wide
    yield rf"\begin{{tabular}}{{{'l' * len(table.names)}{'r' * len(table.figures)}}}"
    yield r"\toprule"
    yield _row(map(_text, [*table.names, *table.figures]))
    yield r"\midrule"
    for row in table.rows:
        yield _row(_cell(cell, at < len(table.names)) for at, cell in enumerate(row))
    yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}")


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return _LIGATURE.sub("{}", printable(text).translate(_ESCAPES))


def _cell(cell: Cell, is_name: bool) -> str:
    """Signed figures are set as maths, for a true minus."""
    text = _text(" ".join([cell.text, *cell.details]))
    return text if is_name else re.sub(r"[+-][0-9.]+", r"$\g<0>$", text)
