"""A review as tables for a terminal."""

from rich.console import Console
from rich.text import Text

from fantan.arena.reports import wording as words
from fantan.arena.reports.tables import WIDEST_LABEL, cut, new_table, print_grid, print_note, reach_text
from fantan.arena.review import wording
from fantan.arena.review.findings import Findings, Mistake, Part
from fantan.arena.stats.intervals import Interval
from fantan.support.errors import printable


def print_review(console: Console, review: Findings, worst: int) -> None:
    for line in wording.judge_lines(review):
        print_note(console, line, "bold")
    places = words.decimals(*(agent.loss_ci95 for agent in review.agents))
    table = new_table(console, "", ["Agent"], ["Games", "Loss", "95% interval", "Choices", "Mistakes"])
    # The numbers tell apart long names that are cut to the same.
    labels = {it.agent: f"{rank}. {printable(it.agent)}" for rank, it in enumerate(review.agents, 1)}
    for agent in review.agents:
        loss = f"{agent.loss:z.{places}f}", words.span(agent.loss_ci95, f"z.{places}f")
        counts = f"{agent.choices:,}", f"{agent.mistakes:,}"
        table.add_row(Text(labels[agent.agent]), f"{agent.games:,}", *loss, *counts)
    console.print(table)
    _splits(console, review, labels, places)
    if not review.worst:
        console.print()
        print_note(console, wording.NO_MISTAKES)
    elif shown := review.worst[:worst]:
        _worst(console, wording.worst_title(review, len(shown)), shown, labels)
    console.print()
    for note in (wording.LOSS, *wording.caveats(review)):
        print_note(console, note, "dim")


def _splits(console: Console, review: Findings, labels: dict[str, str], places: int) -> None:
    grids: dict[str, dict[str, dict[str, Part]]] = {}
    for agent in review.agents:
        for title, parts in wording.splits(agent):
            grids.setdefault(title, {})[labels[agent.agent]] = {part.name: part for part in parts}
    for title, by_agent in grids.items():
        names = list(dict.fromkeys(name for parts in by_agent.values() for name in parts))
        rows = [[_share(console, parts.get(name), places) for name in names] for parts in by_agent.values()]
        print_grid(console, title, list(by_agent), list(map(printable, names)), rows)


def _share(console: Console, part: Part | None, places: int) -> Text:
    return _estimate(console, part.loss, part.loss_ci95, places, "\n") if part else Text("-", "dim")


def _worst(console: Console, title: str, mistakes: tuple[Mistake, ...], labels: dict[str, str]) -> None:
    table = new_table(console, title, ["Agent"], ["Game", "Round", "Move", "Seat", "Played", "Best", "Cost"])
    for it in mistakes:
        place = map(str, (it.game, it.round, it.move, it.seat))
        cost = _estimate(console, it.loss, it.loss_ci95, 2, " ")
        table.add_row(Text(cut(labels[it.agent], WIDEST_LABEL)), *place, it.played, it.best, cost)
    console.print(table)


def _estimate(console: Console, loss: float, interval: Interval, places: int, gap: str) -> Text:
    reach = gap + reach_text(console, interval, places) if interval[0] < interval[1] else ""
    return Text.assemble(f"{loss:z.{places}f}", (reach, "dim"))
