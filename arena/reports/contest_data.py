"""A contest's figures for CSV: a row for each match, and one with no figures for each agent left out."""

import json
from collections.abc import Iterator

from fantan.arena.plan import Terms
from fantan.arena.reports.description import DataRow, data_columns
from fantan.arena.summaries import AgentSummary, Contest
from fantan.support.version import VERSION


def match_rows(results: Contest) -> Iterator[DataRow]:
    agents = {agent.name: agent for agent in reversed(results.agents)}
    standings = {standing.agent: standing for standing in results.ranking}
    for match in results.matches:
        row: DataRow = {"field": match.field, "deals": match.deals}
        row |= data_columns("margin", match.margin, match.margin_ci95)
        row |= data_columns("win_rate", match.win_rate, match.win_rate_ci95)
        row |= data_columns("mean_score", match.mean_score, match.mean_score_ci95)
        row |= {"faults": match.faults, "field_faults": match.field_faults}
        if standing := standings.get(match.agent):
            row |= {
                "rank": standing.rank,
                **data_columns("rating", standing.rating, standing.rating_ci95),
            }
            row["tied_with_next"] = standing.tied_with_next
        if (paired := results.comparison) and match is results.matches[0]:
            row |= data_columns("difference", paired.difference, paired.difference_ci95)
        if match.sprt:
            row["sprt"] = match.sprt.verdict
        for place, part in enumerate(match.rounds, 1):
            row |= data_columns(f"round_{place}_{part.round}", part.margin, part.margin_ci95)
        yield _with_terms(row, agents[match.agent], results.terms)
    for agent in results.retired:
        yield _with_terms({"faults": agent.faults, "retired": True}, agent, results.terms)
    for check in results.failed:
        absent = AgentSummary(check.agent, None, 0, {}, None, False, 0.0)
        yield _with_terms({"failed_check": check.cause}, absent, results.terms) | {"seconds_per_move": None}


def _with_terms(figures: DataRow, agent: AgentSummary, terms: Terms) -> DataRow:
    return {
        "game": terms.rules.game,
        "players": terms.rules.players,
        "agent": agent.name,
        **figures,
        "seconds_per_move": agent.seconds_per_move,
        "seed": terms.seed,
        "fresh_deals": terms.fresh_deals,
        **({"deals_from": terms.deals_from.fingerprint} if terms.deals_from else {}),
        "rules": json.dumps(terms.rules.options).replace(";", r"\u003b"),  # so `as_text` leaves it whole
        "fingerprint": agent.fingerprint,
        "version": VERSION,
    }
