"""Hints and the costs of moves for a person, by a judge as in `fantan review`."""

from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache

from fantan.agents.coverage import require_within
from fantan.agents.search.judge import Judge, Verdict, strongest_judge
from fantan.app.table.opponents import Opponent, named_opponents
from fantan.app.table.ranking import LEAST_COST, Ranking
from fantan.arena.review.choices import Choice
from fantan.engine.cards import Action
from fantan.engine.game import View
from fantan.engine.rules import Rules
from fantan.support.paths import starting_in

_REMEMBERED = 4096  # answers; they depend on the view alone, so a reload or another tab gets them at once


class Coach:
    """`by` judges under the rules that it can play by. Under others, the strongest built-in agent does."""

    def __init__(self, by: Opponent | None = None) -> None:
        self._by = by
        self.ranking = lru_cache(_REMEMBERED)(self._ranking)
        self.verdict = lru_cache(_REMEMBERED)(self._verdict)
        self.caveat = lru_cache(_REMEMBERED)(self._caveat)

    def name(self, rules: Rules) -> str:
        return self._agent(rules).label

    def notes(self, rules: Rules) -> list[str]:
        if self._by is None or self._agent(rules) is self._by:
            return []
        return [f"{self._by.label} cannot play by these rules, so another agent judges."]

    def costliest(self, choices: Iterable[Choice], number: int) -> list[tuple[Choice, Verdict]]:
        judged = [(choice, self.verdict(choice.view, choice.played)) for choice in choices]
        return sorted((it for it in judged if it[1].loss >= LEAST_COST), key=lambda it: -it[1].loss)[:number]

    def _ranking(self, view: View, best: Action | None = None) -> Ranking:
        """The judge's own move comes first. Give it as `best` where a verdict has named it."""
        with self._agent(view.rules).blamed(view), self._judge(view.rules) as judge:
            values = judge.values(view, judge.best(view) if best is None else best)
            return Ranking(view, values, judge.errors_in_95)

    def _verdict(self, view: View, played: Action) -> Verdict:
        with self._agent(view.rules).blamed(view), self._judge(view.rules) as judge:
            return judge.verdict(view, played)

    def _caveat(self, rules: Rules) -> str:
        """How far the figures may be trusted."""
        with self._judge(rules) as judge:
            if judge.is_exact:
                return "The figures are exact, if both seats play perfectly from then on."
        return (
            f"This is a coach's estimate, by {self.name(rules)}. It knows no hidden card, "
            "and assumes that all the seats play on as it expects."
        )

    def _agent(self, rules: Rules) -> Opponent:
        if self._by and not self._by.limit(rules):
            return self._by
        strongest = strongest_judge(rules)
        return Opponent(strongest.partition(":")[0], strongest)

    @contextmanager
    def _judge(self, rules: Rules) -> Iterator[Judge]:
        """A new one for each question, since threads cannot share one."""
        agent = self._agent(rules)
        with starting_in(agent.home):
            judge = Judge(rules, agent.source)
        with closing(judge):
            yield judge


def named_coach(by: str | None, rules: Rules) -> Coach:
    """The coach that `--by` names. It is refused if it cannot play by the rules of the same command."""
    if by is None:
        return Coach()
    (agent,) = named_opponents([by])
    require_within(agent.limit, rules, agent.label)
    return Coach(agent)
