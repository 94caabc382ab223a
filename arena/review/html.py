"""A review as one HTML page."""

from collections.abc import Sequence

from fantan.arena.reports import wording as words
from fantan.arena.reports.page import Markup, estimate_cells, name_cell, page, section, tag
from fantan.arena.review import wording
from fantan.arena.review.findings import AgentLoss, Findings, Mistake, Part
from fantan.arena.stats.intervals import Interval
from fantan.engine.cards import card_name
from fantan.engine.wording import title
from fantan.render.svg import table_svg
from fantan.support.text import counted

_FIGURES = ["Loss", "95% interval", "", "Mistakes"]


def review_page(review: Findings, worst: int) -> str:
    intervals = [agent.loss_ci95 for agent in review.agents]
    places = words.decimals(*intervals)
    rows = [_row(agent.agent, agent, places, intervals) for agent in review.agents]
    note = " ".join([wording.LOSS, *wording.caveats(review)])
    sections = [section("Points lost a game", note, ["Agent", *_FIGURES], rows, kind="losses")]
    if shown := review.worst[:worst]:
        heading = tag("h2", wording.worst_title(review, len(shown)))
        hint = tag("p", "Open one to see the table as the mover saw it.")
        sections.append(tag("section", heading, hint, tag("ol", *map(_mistake, shown), class_="mistakes")))
    elif not review.worst:
        sections.append(tag("section", tag("h2", "Mistakes"), tag("p", wording.NO_MISTAKES)))
    sections += [_splits(agent, places) for agent in review.agents if agent.choices]
    return page("Review", " · ".join(wording.judge_lines(review)), sections, f"Seed {review.seed}. ")


def _splits(agent: AgentLoss, places: int) -> Markup:
    intervals = [part.loss_ci95 for _, parts in wording.splits(agent) for part in parts]
    rows = []
    for heading, parts in wording.splits(agent):
        rows.append(tag("tr", tag("th", heading, colspan=str(len(_FIGURES) + 1)), class_="group"))
        rows += [_row(part.name, part, places, intervals) for part in parts]
    games = counted(agent.games, "game")
    note = f"Over {games}. Each split adds up to its loss of {agent.loss:z.{places}f} a game."
    return section(agent.agent, note, ["", *_FIGURES], rows, kind="losses")


def _row(name: str, figures: AgentLoss | Part, places: int, among: Sequence[Interval]) -> Markup:
    loss = estimate_cells(figures.loss, figures.loss_ci95, places, among)
    return tag("tr", name_cell(name, 0), *loss, tag("td", f"{figures.mistakes:,} of {figures.choices:,}"))


def _mistake(it: Mistake) -> Markup:
    reach = f" {words.reach(it.loss_ci95)}" if it.loss_ci95[0] < it.loss else ""
    verb = "gave" if it.kind == "giving" else "played"
    place = f"Game {it.game}, round {it.round} ({title(it.round_name)}), move {it.move}, seat {it.seat}"
    summary = tag(
        "summary",
        *(it.agent, f" {verb} ", tag("b", it.played), ", and ", tag("b", it.best), " was better by "),
        *(tag("b", f"{it.loss:.2f}"), reach, tag("small", place, class_="quiet")),
    )
    hand = tag("p", "Hand: " + " ".join(map(card_name, it.view.hand)))  # the picture is small on a phone
    return tag("li", tag("details", summary, hand, Markup(table_svg(it.view))))
