"""An experiment's tables as LaTeX, for `\\input` in a paper."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from fantan.support.errors import printable
from fantan.training.experiment.reports.content import Table, all_tables, caveats, subtitle
from fantan.training.experiment.summaries import Summary

# pdfLaTeX stops at these characters, which methods' names often have, unless they are written as maths.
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


def latex_report(summary: Summary) -> str:
    about = f"{subtitle(summary)}. {' '.join(caveats(summary))}"
    lines = [line for table in all_tables(summary) for line in _table(table, about)]
    return "\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *lines]) + "\n"


def _table(table: Table, about: str) -> Iterator[str]:
    yield from ("", r"\begin{table}", r"\centering")
    yield rf"\caption{{{_text(f'{table.title}. {about} {table.note}')}}}"
    yield rf"\label{{tab:{'-'.join(re.findall('[a-z0-9]+', table.title.lower()))}}}"
    yield r"\smallskip"
    yield r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"  # shrunk only if too wide
    yield rf"\begin{{tabular}}{{{'l' * len(table.names)}{'r' * (2 + len(table.more))}}}"
    yield r"\toprule"
    yield _row(map(_text, [*table.names, table.estimate, "95% interval", *table.more]))
    yield r"\midrule"
    for row in table.rows:
        yield _row([*map(_text, row.names), *map(_figure, [*table.figures(row), *row.more])])
    yield from (r"\bottomrule", r"\end{tabular}}", r"\end{table}")


def _row(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _text(text: str) -> str:
    return _LIGATURE.sub("{}", printable(text).translate(_ESCAPES))


def _figure(text: str) -> str:
    """Signed numbers are set as maths, for a true minus."""
    return re.sub(r"[+-][0-9.]+", r"$\g<0>$", text.replace("%", r"\%"))
