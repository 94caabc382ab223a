"""The report of a review."""

import math
from collections.abc import Iterator, Sequence

from fantan.arena.reports import wording as words
from fantan.arena.reports.description import INTERVAL, Cell, Item, NumberedList, Report, Section, Table
from fantan.arena.review.findings import AgentLoss, Findings, Mistake, Part
from fantan.arena.review.tally import FEWEST_COSTLY_DEALS
from fantan.engine.cards import parse_card
from fantan.engine.wording import title
from fantan.render.close_up import close_up_svg
from fantan.support.text import counted

SHOWN_MISTAKES = 10
_FIGURES = ("Loss", INTERVAL, "Mistakes")
_LOSS = (
    "Loss: the points of margin that a seat gives away in a game, beside the judge's moves. Lower is better. "
    "The intervals are for the loss on new deals."
)


def review_report(review: Findings, worst: int = SHOWN_MISTAKES) -> Report:
    form = f"z.{words.decimals(*(agent.loss_ci95 for agent in review.agents))}f"
    rows = [[Cell(it.agent), Cell(f"{it.games:,}"), *_figures(it, form)] for it in review.agents]
    sections: list[Section] = [
        Table("Points lost a game", _LOSS, ["Agent"], ["Games", *_FIGURES], rows),
        *_costliest(review, worst),
        *_splits(review.agents, form),
    ]
    judges = (
        f"{words.rules_line(it.rules, brief=True)}: {counted(it.games, 'game')}, judged by {it.by}"
        for it in review.judges
    )
    subject = f"{'; '.join(judges)}, seed {review.seed}"
    return Report("Review", subject, _conclusion(review, form), list(_caveats(review, form)), sections)


def _conclusion(review: Findings, form: str) -> list[str]:
    """Two agents are told apart only if their intervals do not meet."""
    best, *others = review.agents
    loss = words.in_full(best.loss, best.loss_ci95, form, "points a game")
    if others:
        beaten = [it.agent for it in others if it.loss_ci95[0] > best.loss_ci95[1]]
        tied = [it.agent for it in others if it.agent not in beaten]
        return words.lead(best.agent, f"the smallest loss, {loss}", beaten, tied, "games")
    verb = "were clear mistakes" if best.mistakes > 1 else "was a clear mistake"
    mistakes = f"{best.mistakes:,}" if best.mistakes else "none"
    return [
        f"{best.agent} has a loss of {loss}.",
        f"Of {counted(best.choices, 'choice')}, {mistakes} {verb}.",
    ]


def _caveats(review: Findings, form: str) -> Iterator[str]:
    if not review.complete:
        yield "The review was stopped early. These figures are for the seats that it had judged by then."
    if all(judging.exact for judging in review.judges):
        yield "Each move's cost is exact, if both seats play perfectly from then on."
    else:
        yield (
            "This is a coach's estimate, from what each mover could see. It assumes that all the seats play "
            "on as the judge expects, and it is no replacement for a match."
        )
    if any(math.isinf(agent.loss_ci95[0]) for agent in review.agents):
        yield f"An interval is unknown until an agent's moves have had a cost in {FEWEST_COSTLY_DEALS} deals."
    parts = (it for agent in review.agents for it in (*agent.by_round, *agent.by_stage, *agent.by_kind))
    shown: list[AgentLoss | Part] = [*review.agents, *parts]
    losses = (loss for it in shown for loss in (it.loss, it.loss_ci95[0]))
    if any(math.isfinite(loss) and f"{loss:{form}}".startswith("-") for loss in losses):
        yield (
            "A loss below 0 means that the moves played did better than the judge's own. It chooses on some "
            "sampled deals and measures on others, so that can happen by luck."
        )
    if review.unfinished:
        yield (
            f"{counted(review.unfinished, 'game')} stopped before the end. Such a game counts in an "
            "agent's loss only if the agent has no finished one."
        )


def _figures(it: AgentLoss | Part, form: str) -> list[Cell]:
    return [*words.estimate_cells(it.loss, it.loss_ci95, form, 0), Cell(f"{it.mistakes:,} of {it.choices:,}")]


def _splits(agents: Sequence[AgentLoss], form: str) -> Iterator[Table]:
    splits = {
        "Round": [(it.agent, part) for it in agents if len(it.by_round) > 1 for part in it.by_round],
        "Stage": [(it.agent, part) for it in agents for part in it.by_stage],
        "Kind of move": [(it.agent, part) for it in agents for part in it.by_kind],
    }
    for heading, parts in splits.items():
        if rows := [[Cell(agent), Cell(part.name), *_figures(part, form)] for agent, part in parts]:
            note = "An agent's parts add up to its loss."
            yield Table(f"By {heading.lower()}", note, ["Agent", heading], _FIGURES, rows)


def _costliest(review: Findings, worst: int) -> Iterator[NumberedList]:
    if shown := review.worst[:worst]:
        mistakes = sum(agent.mistakes for agent in review.agents)
        heading = f"The {len(shown):,} costliest of {mistakes:,} mistakes"
        items = [_mistake(it) for it in shown]
        yield NumberedList(heading if 1 < len(shown) < mistakes else "Costliest mistakes", items)


def _mistake(it: Mistake) -> Item:
    verb = "gave" if it.kind == "giving" else "played"
    cost = words.in_full(it.loss, it.loss_ci95, ".2f")
    marks = {verb: parse_card(it.played), "better": parse_card(it.best)}
    return Item(
        f"{it.agent} {verb} {it.played}, and {it.best} was better by {cost}",
        f"Game {it.game}, round {it.round} ({title(it.round_name)}), move {it.move}, seat {it.seat}",
        close_up_svg(it.view, marks),
    )
