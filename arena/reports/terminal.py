"""Matches, tournaments and ladders as tables for a terminal."""

from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from fantan.arena.reports import wording as words
from fantan.arena.reports.tables import (
    WIDEST_LABEL,
    cut,
    estimate_texts,
    new_table,
    plain_text,
    print_grid,
    print_note,
    reach_text,
    signed_text,
)
from fantan.arena.summaries import AgentSummary, Contest, LadderSteps, Summary
from fantan.support.errors import printable

_NARROWEST_HEADING = 12


def as_text(results: Summary) -> str:
    return plain_text(lambda console: print_results(console, results))


def print_results(console: Console, results: Summary) -> None:
    if isinstance(results, LadderSteps):
        _ladder(console, results)
        return
    terms, matches = results.terms, results.matches
    heading = Text.assemble((words.rules_line(terms.rules, terms.source), "bold"), ": ")
    console.print(heading + words.deals_line(terms, matches[0].deals))
    if results.ranking:
        _ranking(console, results)
        if not terms.mixed:
            _cross_play(console, results)
    else:
        _matches(console, results)
    if matches[0].rounds:
        _rounds(console, results)
    console.print()
    print_note(console, words.MARGIN, "dim")
    if results.ranking:
        print_note(console, words.rating_note(results), "dim")
    if terms.deals_from:
        print_note(console, words.CHOSEN, "dim")
    _faults(console, results.agents)
    _times(console, results.agents)


def _ladder(console: Console, ladder: LadderSteps) -> None:
    agent = ladder.summary()
    console.print(Text(f"Ladder {ladder.version}: {printable(agent.name)}", "bold"))
    table = new_table(console, "", ["Game", "Field"], ["Deals", "Margin", "95% interval", "Wins"])
    earlier = None
    for step in ladder.steps:
        match, game = step.matches[0], step.terms.rules.game
        table.add_row(
            Text("" if game == earlier else game),
            Text(str(match.field)),
            f"{match.deals:,}",
            *estimate_texts(match.margin, match.margin_ci95, 2, match.faults),
            f"{match.win_rate:.1%}",
        )
        earlier = game
    console.print(table, "")
    print_note(console, words.MARGIN, "dim")
    _faults(console, [agent])
    _times(console, [agent])


def _ranking(console: Console, results: Contest) -> None:
    table = new_table(console, "Ranking", ["#", "Agent"], ["Rating", "95% interval", "Wins", "Over the next"])
    places = words.decimals(*(standing.rating_ci95 for standing in results.ranking))
    for standing, following in zip(results.ranking, [*results.ranking[1:], None], strict=True):
        lead = Text()
        if following:
            lead.append(words.signed(standing.rating - following.rating, places))
            lead.append(*((" unsure", "yellow") if standing.tied_with_next else (" clear ", "green")))
        table.add_row(
            str(standing.rank),
            Text(words.marked(standing.agent, standing.faults), "bold" if standing.rank == 1 else ""),
            *estimate_texts(standing.rating, standing.rating_ci95, places),
            f"{standing.win_rate:.1%}",
            lead,
        )
    console.print(table, "")
    print_note(console, words.ties(results))


def _cross_play(console: Console, results: Contest) -> None:
    places = words.decimals(*(match.margin_ci95 for match in results.matches))
    cells = {}
    for match in results.matches:
        margin = signed_text(match.margin, match.margin_ci95, places, match.faults + match.field_faults)
        rest = f" {reach_text(console, match.margin_ci95, places)}\nwins {match.win_rate:.1%}"
        cells[match.agent, match.field] = Text.assemble(margin, (rest, "dim"))
    names = [standing.agent for standing in results.ranking]
    labels = _ranked_labels(results)
    room = max(_NARROWEST_HEADING, (console.width - WIDEST_LABEL) // len(names) - 3)
    rows = [[cells.get((agent, field), Text("-", "dim")) for field in names] for agent in names]
    title = "Margin and 95% interval of each agent (row) against a field of another"
    print_grid(console, title, labels, [cut(label, room) for label in labels], rows)


def _matches(console: Console, results: Contest) -> None:
    places = words.decimals(*(match.margin_ci95 for match in results.matches))
    table = new_table(console, "", ["Agent", "Field"], ["Margin", "95% interval", "Wins", "Score"])
    for match in results.matches:
        table.add_row(
            Text(words.marked(match.agent, match.faults)),
            Text(words.marked(str(match.field), match.field_faults)),
            *estimate_texts(match.margin, match.margin_ci95, places, match.faults + match.field_faults),
            f"{match.win_rate:.1%}",
            f"{match.mean_score:.2f}",
        )
    if paired := results.comparison:
        places = max(places, words.decimals(paired.difference_ci95))
        estimate = estimate_texts(paired.difference, paired.difference_ci95, places, paired.faults)
        table.add_row("difference", "", *estimate, style="bold")
    console.print(table)
    if paired or results.matches[0].sprt:
        console.print()
        print_note(
            console, words.comparison_verdict(paired) if paired else words.sprt_verdict(results.matches[0])
        )


def _rounds(console: Console, results: Contest) -> None:
    entries = results.ranking or results.matches
    labels = _ranked_labels(results) or [words.marked(entry.agent, entry.faults) for entry in entries]
    rows = [
        [
            Text.assemble(
                signed_text(part.margin, part.margin_ci95, 2),
                (f"\n{reach_text(console, part.margin_ci95, 2)}", "dim"),
            )
            for part in entry.rounds
        ]
        for entry in entries
    ]
    title = "Rating by round" if results.ranking else "Margin by round"
    print_grid(console, title, labels, [part.round for part in entries[0].rounds], rows)


def _ranked_labels(results: Contest) -> list[str]:
    return [f"{place.rank}. {words.marked(place.agent, place.faults)}" for place in results.ranking]


def _times(console: Console, agents: Iterable[AgentSummary]) -> None:
    """Last, since it is all that differs between equal runs."""
    table = new_table(console, "", ["Agent"], ["Time a move"])
    for agent in agents:
        time = words.duration(agent.seconds_per_move)
        table.add_row(
            Text(printable(agent.name)), time.replace("µ", "u") if console.options.ascii_only else time
        )
    console.print(table)


def _faults(console: Console, agents: Iterable[AgentSummary]) -> None:
    faulty = [agent for agent in agents if agent.faults]
    if not faulty:
        return
    console.print()
    print_note(console, words.FAULTS, "yellow")
    for agent in faulty:
        name, cause = printable(agent.name), printable(str(agent.first_fault).partition("\n")[0])
        print_note(console, f"{words.FAULT_MARK} {name}: {words.fault_counts(agent)}. First fault: {cause}")
    print_note(console, words.fault_advice(faulty), "dim")
