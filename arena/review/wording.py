"""The words that a review's terminal tables and its page share."""

from collections.abc import Iterator

from fantan.arena.reports.wording import rules_line
from fantan.arena.review.findings import AgentLoss, Findings, Part
from fantan.support.errors import printable
from fantan.support.text import counted

SHOWN_MISTAKES = 10
_FEW_DEALS = 5
LOSS = (
    "Loss: the points of margin that a seat gives away in a game, beside the judge's moves. Lower is better."
)
NO_MISTAKES = "No move was clearly a mistake."


def judge_lines(review: Findings) -> list[str]:
    return [
        f"{rules_line(it.rules)}: {counted(it.games, 'game')}, judged by {printable(it.by)}"
        for it in review.judges
    ]


def splits(agent: AgentLoss) -> Iterator[tuple[str, tuple[Part, ...]]]:
    if len(agent.by_round) > 1:
        yield "By round", agent.by_round
    if agent.choices:
        yield "By stage", agent.by_stage
        yield "By kind of move", agent.by_kind


def worst_title(review: Findings, shown: int) -> str:
    mistakes = sum(agent.mistakes for agent in review.agents)
    return (
        f"The {shown:,} costliest of {mistakes:,} mistakes" if 1 < shown < mistakes else "Costliest mistakes"
    )


def caveats(review: Findings) -> Iterator[str]:
    if all(judging.exact for judging in review.judges):
        yield "Each move's cost is exact, if both seats play perfectly from then on."
    else:
        yield (
            "This is a coach's estimate, from what each mover could see. It assumes that all the seats play "
            "on as the judge expects, and it is no replacement for a match."
        )
        if any(agent.deals == 1 for agent in review.agents):
            yield "For an agent with a single deal, the interval covers only the judge's own sampling."
    if any(1 < agent.deals < _FEW_DEALS for agent in review.agents):
        yield "The intervals are for the loss on new deals, so these few deals leave them wide."
    if review.unfinished:
        yield f"{counted(review.unfinished, 'game')} stopped before the end, which makes the losses smaller."
