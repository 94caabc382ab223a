"""A report's data as CSV, for pandas or a spreadsheet."""

import csv
import io
import math

from fantan.arena.reports.description import Report
from fantan.support.spreadsheets import as_text


def as_csv(report: Report, name: str) -> bytes:
    """A column for each key of the rows that have this name. No text is taken for a formula."""
    rows, text = report.data[name], io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in rows for column in row)))
    writer.writerow({column: as_text(column) for column in writer.fieldnames})  # some hold a contract's name
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads letters such as ø


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return None if isinstance(value, float) and math.isinf(value) else value
