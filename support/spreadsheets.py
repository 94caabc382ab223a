"""Users' text in a CSV file."""

import re

from fantan.support.errors import printable

# Where a spreadsheet would begin a formula. Nordic ones also start a new cell at a semicolon.
_FORMULA = re.compile(r'(^|;)(?=[\s"]*[=+\-@＝＋－＠])')


def as_text(value: str) -> str:
    """A cell that no spreadsheet takes for a formula."""
    return _FORMULA.sub(r"\1'", printable(value))
