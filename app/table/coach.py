"""Hints and verdicts for a person, by the judge that `fantan review` would choose."""

from collections.abc import Iterable
from functools import lru_cache

from fantan.agents.search.judge import Judge, MoveValue, Verdict, strongest_judge
from fantan.arena.review.choices import Choice
from fantan.engine.cards import Action
from fantan.engine.game import View
from fantan.engine.rules import Rules

_REMEMBERED = 4096  # answers; they depend on the view alone, so a reload or another tab gets them at once
_LEAST_COST = 0.005  # less would be shown as 0.00


def _judge(rules: Rules) -> Judge:
    """A new one for each question, since threads cannot share one."""
    return Judge(rules)


@lru_cache(_REMEMBERED)
def move_values(view: View) -> list[MoveValue]:
    return _judge(view.rules).values(view)


@lru_cache(_REMEMBERED)
def verdict(view: View, played: Action) -> Verdict:
    return _judge(view.rules).verdict(view, played)


def costliest(choices: Iterable[Choice], number: int) -> list[tuple[Choice, Verdict]]:
    judged = [(choice, verdict(choice.view, choice.played)) for choice in choices]
    return sorted((it for it in judged if it[1].loss >= _LEAST_COST), key=lambda it: -it[1].loss)[:number]


def judge_name(rules: Rules) -> str:
    return strongest_judge(rules).partition(":")[0]


def caveat(rules: Rules) -> str:
    """How far the figures may be trusted."""
    if (name := judge_name(rules)) == "perfect":
        return "The figures are exact, if both seats play perfectly from then on."
    return (
        f"This is a coach's estimate, by {name}. It knows no hidden card, "
        "and assumes that all the seats play on as it expects."
    )
