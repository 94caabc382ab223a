"""Results as CSV: a row for each match, for pandas or a spreadsheet."""

import csv
import io
import json
import math
from collections.abc import Iterator

from fantan.arena.stats.intervals import Interval
from fantan.arena.summaries import Contest, LadderSteps, Summary
from fantan.support.spreadsheets import as_text
from fantan.support.version import VERSION

Row = dict[str, object]


def csv_report(results: Summary) -> bytes:
    steps = results.steps if isinstance(results, LadderSteps) else [results]
    return csv_bytes([row for step in steps for row in _rows(step)])


def csv_bytes(rows: list[Row]) -> bytes:
    """A file with a column for each key, in which no text is taken for a formula."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in rows for column in row)))
    writer.writerow({column: as_text(column) for column in writer.fieldnames})  # some hold a contract's name
    writer.writerows({column: _cell(value) for column, value in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel misreads letters such as ø


def _rows(results: Contest) -> Iterator[Row]:
    terms = results.terms
    agents = {agent.name: agent for agent in reversed(results.agents)}
    standings = {standing.agent: standing for standing in results.ranking}
    for match in results.matches:
        row: Row = {"game": terms.rules.game, "players": terms.rules.players, "agent": match.agent}
        row |= {"field": match.field, "deals": match.deals}
        row |= estimate_columns("margin", match.margin, match.margin_ci95)
        row |= estimate_columns("win_rate", match.win_rate, match.win_rate_ci95)
        row |= estimate_columns("mean_score", match.mean_score, match.mean_score_ci95)
        row |= {"faults": match.faults, "field_faults": match.field_faults}
        if standing := standings.get(match.agent):
            row |= {
                "rank": standing.rank,
                **estimate_columns("rating", standing.rating, standing.rating_ci95),
            }
            row["tied_with_next"] = standing.tied_with_next
        if (paired := results.comparison) and match is results.matches[0]:
            row |= estimate_columns("difference", paired.difference, paired.difference_ci95)
        if match.sprt:
            row["sprt"] = match.sprt.verdict
        for place, part in enumerate(match.rounds, 1):
            row |= estimate_columns(f"round_{place}_{part.round}", part.margin, part.margin_ci95)
        yield row | {
            "seconds_per_move": agents[match.agent].seconds_per_move,
            "seed": terms.seed,
            "fresh_deals": terms.fresh_deals,
            **({"deals_from": terms.deals_from.fingerprint} if terms.deals_from else {}),
            "rules": json.dumps(terms.rules.options).replace(";", r"\u003b"),  # so `as_text` leaves it whole
            "fingerprint": agents[match.agent].fingerprint,
            "version": VERSION,
        }


def estimate_columns(name: str, value: float, interval: Interval) -> Row:
    return {name: value, f"{name}_low": interval[0], f"{name}_high": interval[1]}


def _cell(value: object) -> object:
    if isinstance(value, str):
        return as_text(value)
    return None if isinstance(value, float) and math.isinf(value) else value
