"""The report of a match, comparison, tournament or ladder."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from fantan.arena.plan import Terms
from fantan.arena.reports import wording as words
from fantan.arena.reports.contest_data import match_rows
from fantan.arena.reports.description import INTERVAL, Cell, Grid, Item, NumberedList, Report, Section, Table
from fantan.arena.stats.intervals import FEWEST_RESAMPLED, Interval
from fantan.arena.summaries import (
    AgentSummary,
    Changes,
    Check,
    Comparison,
    Contest,
    LadderSteps,
    MatchResult,
    SprtResult,
    Standing,
    Summary,
)
from fantan.engine.wording import listed
from fantan.support.text import counted

_FAULT_MARK = " !"
_MOST_TIES_NAMED = 3
_MATCH_FIGURES = ("Margin", INTERVAL, "Wins", "Score")
_SHADES = f"{words.REACH}, and a colour means that it is clear of 0."


def contest_report(results: Summary) -> Report:
    if isinstance(results, LadderSteps):
        return _ladder_report(results)
    terms, matches = results.terms, results.matches
    if results.ranking:
        kind, verdict = "Tournament", _ranking_verdict(results.ranking)
        tables: list[Section] = [_ranking(results), *([] if terms.mixed else [_cross_play(results)])]
    elif results.comparison:
        kind, verdict, tables = "Comparison", [_paired_verdict(results.comparison)], [_matches(results)]
    elif matches:
        kind, verdict, tables = "Match", _match_verdict(matches[0]), [_matches(results)]
    else:
        kind, tables = "No result", []
        verdict = [] if results.agents else ["Too few entries passed their check for a ranking."]
    tables[1:1] = _failures(results.failed)  # right under the ranking
    deals = matches[0].deals if matches else terms.deals  # a sequential test may stop early
    caveats = [*_absences(results.failed), *_changes(results.changes), *_fault_caveats(results.agents)]
    if terms.sprt and deals < terms.deals:
        caveats.append(
            "Stopping early biases the margin. For a figure to publish, play a match without --sprt."
        )
    if terms.deals_from:
        caveats.append("The intervals hold for deals chosen as these were, which may not be random deals.")
    return Report(
        kind,
        f"{words.rules_line(terms.rules, terms.source, brief=True)}: {_deals_line(terms, deals)}",
        [*verdict, *_retirements(results.retired)],
        caveats,
        [*tables, *_rounds(results.ranking or matches), *_agents(results.agents)],
        f"Rules: {json.dumps(terms.rules.options)}.",
        {"matches": list(match_rows(results))},
    )


def _ladder_report(ladder: LadderSteps) -> Report:
    agent = ladder.summary()
    rows, matches = [], [match for step in ladder.steps for match in step.matches]
    for step in ladder.steps:
        for match in step.matches:
            names = Cell(str(step.terms.source)), _names(match)[1]
            rows.append([*names, Cell(f"{match.deals:,}"), *_match_figures(match, "+z.2f")])
    tables = (
        [Table("Matches", words.MARGIN, ["Game", "Field"], ["Deals", *_MATCH_FIGURES], rows)] if rows else []
    )
    conclusion = _ladder_verdict(agent.name, matches)
    if lost := [f"{step.agents[1].name} in {step.terms.source}" for step in ladder.steps if step.retired]:
        conclusion = [f"{agent.name} was retired, and has no result, against {words.named(lost)}."]
    return Report(
        "Ladder",
        f"Ladder {ladder.version}: {agent.name}",
        conclusion,
        list(_fault_caveats([agent])),
        [*tables, *_rounds(matches), *_agents([agent])],
        data={
            "matches": [
                row | {"rung": step.terms.source} for step in ladder.steps for row in match_rows(step)
            ]
        },
    )


def _ladder_verdict(agent: str, matches: Sequence[MatchResult]) -> list[str]:
    games = Counter(match.field for match in matches)

    def fields(sign: int) -> str:
        found = Counter(match.field for match in matches if words.sign_of(match.margin_ci95) == sign)
        shares = {field: f"{count} of {games[field]} games" for field, count in found.items()}
        return listed(
            [f"{field} in {share}" if games[field] > 1 else str(field) for field, share in shares.items()]
        )

    clear = [
        f"clearly {side} {fields(sign)}" for sign, side in ((1, "ahead of"), (-1, "behind")) if fields(sign)
    ]
    verdict = [f"{agent} is {', and '.join(clear)}."] if clear else []
    if fields(0):
        verdict.append(f"These deals cannot tell {'it' if clear else agent} apart from {fields(0)}.")
    return verdict


def _deals_line(terms: Terms, deals: int) -> str:
    what = "fresh deal" if terms.fresh_deals else "deal"
    how = "for each seat" if terms.fresh_deals else "from every seat"
    if terms.deals_from:
        how = f"of {terms.deals_from.path.name if terms.deals_from.path else 'a list'}, each {how}"
    return f"{counted(deals, what)} {how}, seed {terms.seed}"


def _match_verdict(match: MatchResult) -> list[str]:
    verdict = f"These deals cannot tell {match.agent} and {match.field} apart."
    if sign := words.sign_of(match.margin_ci95):
        lead = _gap(match.margin, match.margin_ci95)
        verdict = f"{match.agent} is {'ahead of' if sign > 0 else 'behind'} {match.field} by {lead}."
    return [_sprt_verdict(match.sprt, match.deals), verdict] if match.sprt else [verdict]


def _sprt_verdict(test: SprtResult, deals: int) -> str:
    low, high = (f"{margin:+g}" if margin else "0" for margin in (test.low, test.high))
    outcome = {
        "better": f"a margin of {high} or more is accepted, and {low} or less rejected",
        "not better": f"a margin of {low} or less is accepted, and {high} or more rejected",
        "undecided": f"more deals are needed to choose between {low} and {high}",
    }
    return f"Sequential test: {test.verdict} after {deals:,} deals; {outcome[test.verdict]}."


def _sprt_note(test: SprtResult) -> str:
    return (
        f"The test's error rates: alpha {test.alpha:g}, beta {test.beta:g}. "
        f"Log-likelihood ratio {words.signed(test.llr)}, bounds {words.span(test.llr_bounds)}."
    )


def _gap(margin: float, interval: Interval) -> str:
    """Its size alone, for a sentence that says who is ahead."""
    low, high = sorted(map(abs, interval))
    return words.in_full(abs(margin), (low, high), f".{words.decimals(interval)}f", "points a game")


def _paired_verdict(paired: Comparison) -> str:
    if sign := words.sign_of(paired.difference_ci95):
        better, worse = (paired.first, paired.second)[::sign]
        lead = _gap(paired.difference, paired.difference_ci95)
        return f"{better} does better than {worse} against {paired.field}, by {lead}."
    return f"These deals cannot tell {paired.first} and {paired.second} apart."


def _ranking_verdict(ranking: Sequence[Standing]) -> list[str]:
    first, second = ranking[:2]
    rivals = [
        it.agent for it in ranking[1:] if it.rank_ci95[0] == 1 or (it is second and first.tied_with_next)
    ]
    ties = [
        f"{upper.agent} and {lower.agent}" for upper, lower in pairwise(ranking[1:]) if upper.tied_with_next
    ]
    lead = f"but not clearly ahead of {words.named(rivals)}" if rivals else f"clearly ahead of {second.agent}"
    verdict = [f"{first.agent} ranks first, {lead}."]
    if len(ties) > _MOST_TIES_NAMED:
        verdict.append(f"Below it, these deals cannot tell {len(ties)} agents apart from the next in rank.")
    elif ties:
        verdict.append(f"These deals cannot tell apart: {'; '.join(ties)}.")
    elif ranking[2:]:
        verdict.append("Below it, each agent is clearly ahead of the next.")
    return verdict


def _retirements(agents: Sequence[AgentSummary]) -> Iterator[str]:
    if names := words.named([agent.name for agent in agents]):
        yield f"{names} {'were' if agents[1:] else 'was'} retired, with no result and no game that counts."


def _absences(failed: Sequence[Check]) -> Iterator[str]:
    if failed:
        yield f"Failed the check, and took no part: {words.named([check.agent for check in failed])}."


def _failures(failed: Sequence[Check]) -> Iterator[NumberedList]:
    if failed:
        yield NumberedList("Failed the check", [Item(check.agent, check.cause or "") for check in failed])


def _changes(changes: Changes) -> Iterator[str]:
    events = {
        "changed and played again": changes.changed,
        "joined": changes.joined,
        "dropped out": changes.withdrawn,
    }
    if told := "; ".join(f"{listed(names)} {event}" for event, names in events.items() if names):
        yield f"When the entries last changed: {told}. The earlier games stay stored."


def _fault_caveats(agents: Sequence[AgentSummary]) -> Iterator[str]:
    faulty = [agent for agent in agents if agent.faults]
    if not faulty:
        return
    if not all(agent.retired for agent in faulty):
        yield f"Results marked{_FAULT_MARK} include moves that were made at random for a faulty agent."
    for agent in faulty:
        counts = ", ".join(f"{count:,} {kind}" for kind, count in agent.fault_kinds.items())
        first = str(agent.first_fault).partition("\n")[0]
        yield f"{agent.name}: {counts}. First fault: {first}"
    if any("timeout" in agent.fault_kinds for agent in faulty):
        yield "A program must flush after each answer. If it is only slow, raise --move-time or --start-time."
    yield "--strict stops at the first fault, and shows the position."


def _matches(results: Contest) -> Table:
    paired, intervals = results.comparison, [match.margin_ci95 for match in results.matches]
    places = words.decimals(*intervals)
    if paired:
        places = max(places, words.decimals(paired.difference_ci95))
    form = f"+z.{places}f"
    rows = [[*_names(match), *_match_figures(match, form)] for match in results.matches]
    if paired:
        estimate = _estimate(paired.difference, paired.difference_ci95, form, paired.faults)
        rows.append([Cell("difference"), Cell(), *estimate, Cell(), Cell()])
    note = " ".join([words.MARGIN, *(_sprt_note(match.sprt) for match in results.matches if match.sprt)])
    return Table("Result", note, ["Agent", "Field"], _MATCH_FIGURES, rows)


def _match_figures(match: MatchResult, form: str) -> list[Cell]:
    return [
        *_estimate(match.margin, match.margin_ci95, form, match.faults + match.field_faults),
        Cell(f"{match.win_rate:.1%}"),
        Cell(f"{match.mean_score:.2f}"),
    ]


def _ranking(results: Contest) -> Table:
    form = f"+z.{words.decimals(*(standing.rating_ci95 for standing in results.ranking))}f"
    rows = []
    for own, following in zip(results.ranking, [*results.ranking[1:], None], strict=True):
        lead, (best, worst) = Cell(), own.rank_ci95
        if following:
            verdict = "unsure" if own.tied_with_next else "clear"
            lead = Cell(
                f"{own.rating - following.rating:{form}} {verdict}", "warning" if own.tied_with_next else ""
            )
        ranks = Cell(str(best) if best == worst else f"{best} to {worst}")
        rating = _estimate(own.rating, own.rating_ci95, form, own.faults)
        rows.append([Cell(str(own.rank)), *_names(own), *rating, ranks, Cell(f"{own.win_rate:.1%}"), lead])
    source = "at mixed tables" if results.terms.mixed else "against the other agents' fields"
    method = "is Student's t over" if results.terms.deals < FEWEST_RESAMPLED else "comes from resampling"
    note = f"Rating: the mean margin {source}. Its interval {method} the deals. {words.MARGIN}"
    figures = ["Rating", INTERVAL, "Likely rank", "Wins", "Over the next"]
    return Table("Ranking", note, ["#", "Agent"], figures, rows)


def _cross_play(results: Contest) -> Grid:
    places = words.decimals(*(match.margin_ci95 for match in results.matches))
    cells = {
        (it.agent, it.field): _shaded(
            it.margin, it.margin_ci95, places, it.faults + it.field_faults, f"wins {it.win_rate:.1%}"
        )
        for it in results.matches
    }
    ranking = results.ranking
    rows = [[cells.get((own.agent, other.agent), Cell()) for other in ranking] for own in ranking]
    note = f"The margin of each row's agent against a field of each other agent. {_SHADES}"
    return Grid("Cross-play", note, [_names(own)[0].text for own in ranking], rows)


def _rounds(entries: Sequence[MatchResult | Standing]) -> Iterator[Table]:
    entries = [entry for entry in entries if entry.rounds]
    if not entries:
        return
    rows = []
    for entry in entries:
        faults = entry.faults + (entry.field_faults if isinstance(entry, MatchResult) else 0)
        rows.append([*_names(entry), *(_shaded(it.margin, it.margin_ci95, 2, faults) for it in entry.rounds)])
    names, whole = (
        (["Agent"], "rating") if isinstance(entries[0], Standing) else (["Agent", "Field"], "margin")
    )
    rounds = [part.round for part in entries[0].rounds]
    yield Table(
        "By round", f"Each round's share of the {whole}. {_SHADES}", names, rounds, rows, is_heat_map=True
    )


def _agents(agents: Sequence[AgentSummary]) -> Iterator[Table]:
    """It comes last, since the times are all that differs between equal runs."""
    rows = []
    for agent in agents:
        about = [agent.fingerprint or "a Python object", *(agent.first_fault or "").splitlines()]
        faults = Cell("none", "quiet")
        if agent.faults:
            faults = Cell(counted(agent.faults, "fault") + ", retired" * agent.retired, "warning")
        rows.append(
            [Cell(agent.name, small_print=about), Cell(words.duration(agent.seconds_per_move)), faults]
        )
    note = "Built-in agents and policies are timed in batches, and are not asked for forced moves."
    if rows:
        yield Table("Agents", note, ["Agent"], ["Time a move", "Faults"], rows)


def _names(entry: MatchResult | Standing) -> list[Cell]:
    if isinstance(entry, Standing):
        return [Cell(f"{entry.agent}{_mark(entry.faults)}")]
    return [Cell(f"{entry.agent}{_mark(entry.faults)}"), Cell(f"{entry.field}{_mark(entry.field_faults)}")]


def _mark(faults: int) -> str:
    return _FAULT_MARK if faults else ""


def _estimate(margin: float, interval: Interval, form: str, faults: int) -> list[Cell]:
    return words.estimate_cells(margin, interval, form, words.sign_of(interval), _mark(faults))


def _shaded(margin: float, interval: Interval, places: int, faults: int, *details: str) -> Cell:
    text, tone = words.signed(margin, places) + _mark(faults), words.tone_of(words.sign_of(interval))
    return Cell(text, tone, [words.reach(interval, places), *details], (margin, interval))
