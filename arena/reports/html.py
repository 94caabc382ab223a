"""Matches, tournaments and ladders as one HTML page."""

import json
from collections.abc import Sequence

from fantan.arena.reports import wording as words
from fantan.arena.reports.page import Markup, estimate_cells, heat_cell, name_cell, page, section, tag
from fantan.arena.summaries import AgentSummary, Contest, LadderSteps, MatchResult, Standing, Summary


def html_report(results: Summary) -> str:
    if isinstance(results, LadderSteps):
        return _ladder_report(results)
    terms, matches = results.terms, results.matches
    kind = "Tournament" if results.ranking else "Comparison" if results.comparison else "Match"
    subtitle = f"{words.rules_line(terms.rules, terms.source)} · {words.deals_line(terms, matches[0].deals)}"
    sections = [_ranking(results) if results.ranking else _matches(results)]
    if results.ranking and not terms.mixed:
        sections.append(_heat_map(results))
    if matches[0].rounds:
        sections.append(_rounds(results.ranking or matches))
    sections.append(_agents(results.agents))
    chosen = f"{words.CHOSEN} " if terms.deals_from else ""
    return page(kind, subtitle, sections, f"Rules: {json.dumps(terms.rules.options)}. {chosen}")


def _ladder_report(ladder: LadderSteps) -> str:
    matches = [step.matches[0] for step in ladder.steps]
    rows = [
        tag("tr", tag("th", words.rules_line(step.terms.rules)), *_match_cells(match, matches)[1:])
        for step, match in zip(ladder.steps, matches, strict=True)
    ]
    sections = [section("Matches", words.MARGIN, ["Game", *_MATCH_HEADINGS[1:]], rows, labels=2)]
    if split := [match for match in matches if match.rounds]:
        sections.append(_rounds(split))
    sections.append(_agents([ladder.summary()]))
    return page(f"Ladder {ladder.version}", matches[0].agent, sections, "")


def _ranking(results: Contest) -> Markup:
    intervals = [standing.rating_ci95 for standing in results.ranking]
    places, rows = words.decimals(*intervals), []
    for standing in results.ranking:
        best, worst = standing.rank_ci95
        lead = ("cannot be told apart" if standing.tied_with_next else "clear") if standing.lead_ci95 else ""
        cells = (
            tag("th", str(standing.rank), class_="rank"),
            name_cell(standing.agent, standing.faults),
            *estimate_cells(standing.rating, standing.rating_ci95, places, intervals),
            tag("td", str(best) if best == worst else f"{best} to {worst}"),
            tag("td", f"{standing.win_rate:.1%}"),
            tag("td", lead, class_="unsure" if standing.tied_with_next else "quiet"),
        )
        rows.append(tag("tr", *cells))
    headings = ["", "Agent", "Rating", "95% interval", "", "Likely rank", "Wins", "Lead over the next"]
    return section("Ranking", f"{words.rating_note(results)} {words.MARGIN}", headings, rows, labels=2)


_MATCH_HEADINGS = ["Agent", "Field", "Margin", "95% interval", "", "Deals", "Wins", "Mean score"]


def _matches(results: Contest) -> Markup:
    rows = [tag("tr", *_match_cells(match, results.matches)) for match in results.matches]
    note = words.MARGIN
    if paired := results.comparison:
        estimate = estimate_cells(paired.difference, paired.difference_ci95, 3, [])
        rows.append(tag("tr", name_cell("Paired difference", paired.faults), tag("th"), *estimate))
        note = f"{words.comparison_verdict(paired)} {note}"
    if results.matches[0].sprt:
        note = f"{words.sprt_verdict(results.matches[0])} {note}"
    return section("Result", note, _MATCH_HEADINGS, rows, labels=2)


def _match_cells(match: MatchResult, among: Sequence[MatchResult]) -> list[Markup]:
    intervals = [other.margin_ci95 for other in among]
    return [
        name_cell(match.agent, match.faults),
        name_cell(str(match.field), match.field_faults),
        *estimate_cells(match.margin, match.margin_ci95, words.decimals(*intervals), intervals, match.faults),
        tag("td", f"{match.deals:,}"),
        tag("td", f"{match.win_rate:.1%}", title=words.span(match.win_rate_ci95, ".1%")),
        tag("td", f"{match.mean_score:.2f}", title=words.span(match.mean_score_ci95, ".2f")),
    ]


def _heat_map(results: Contest) -> Markup:
    strongest = max(abs(match.margin) for match in results.matches)
    places = words.decimals(*(match.margin_ci95 for match in results.matches))
    cells = {
        (match.agent, match.field): heat_cell(
            match.margin,
            match.margin_ci95,
            strongest,
            places,
            match.faults + match.field_faults,
            f" · wins {match.win_rate:.0%}",
        )
        for match in results.matches
    }
    rows = [
        tag(
            "tr",
            name_cell(own.agent, own.faults),
            *(cells.get((own.agent, other.agent), tag("td", class_="self")) for other in results.ranking),
        )
        for own in results.ranking
    ]
    note = "The margin of each agent (row) against a field of another (column). Grey is not clear of zero."
    return section("Cross-play", note, ["", *(own.agent for own in results.ranking)], rows, kind="heat")


def _rounds(entries: Sequence[MatchResult | Standing]) -> Markup:
    strongest = max(abs(part.margin) for entry in entries for part in entry.rounds)
    rows = []
    for entry in entries:
        names, faults = [name_cell(entry.agent, entry.faults)], entry.faults
        if isinstance(entry, MatchResult):
            names.append(name_cell(str(entry.field), entry.field_faults))
            faults += entry.field_faults
        parts = (heat_cell(part.margin, part.margin_ci95, strongest, 2, faults) for part in entry.rounds)
        rows.append(tag("tr", *names, *parts))
    labels, whole = (
        (["Agent"], "rating") if isinstance(entries[0], Standing) else (["Agent", "Field"], "margin")
    )
    headings = [*labels, *(part.round for part in entries[0].rounds)]
    note = f"Each round's share of the {whole}."
    return section("By round", note, headings, rows, len(labels), "heat rounds")


def _agents(agents: Sequence[AgentSummary]) -> Markup:
    rows = []
    for agent in agents:
        faults = tag("td", "none", class_="label quiet")
        if agent.faults:
            lines = (tag("div", line) for line in str(agent.first_fault).split("\n"))
            first = tag("details", tag("summary", words.fault_counts(agent)), tag("code", *lines))
            faults = tag("td", first, class_="label")
        fingerprint = tag("td", tag("code", agent.fingerprint or "a Python object"), class_="label quiet")
        time = tag("td", words.duration(agent.seconds_per_move))
        rows.append(tag("tr", name_cell(agent.name, agent.faults), fingerprint, faults, time))
    note = "Built-in agents and policies are timed in batches, and are not asked for forced moves."
    if any(agent.faults for agent in agents):
        note = f"{words.FAULTS} {note}"
    return section("Agents", note, ["Agent", "Fingerprint", "Faults", "Time a move"], rows, labels=3)
