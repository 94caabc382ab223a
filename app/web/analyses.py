"""What the bots make of a view, as the page shows it: the worth of its moves, and who may hold what."""

import time
from collections.abc import Sequence
from typing import Any

from fantan.app.table.coach import Coach
from fantan.app.web.limits import REVIEW_SECONDS
from fantan.arena.review.choices import Choice
from fantan.configs.titles import game_title
from fantan.engine.cards import HIDDEN, Action, card_name, cards_in
from fantan.engine.game import View, position_of
from fantan.engine.rules import Rules
from fantan.render.scene import round_title
from fantan.support.errors import InputError

_ROUNDING = 1e-12


def hint(coach: Coach, view: View, best: Action | None = None) -> dict[str, Any]:
    """The legal actions: first the coach's own, then the others by their margins."""
    ranking, values = coach.ranking(view, best), []
    for move in ranking.moves:
        value: dict[str, Any] = move._asdict() | {"action": card_name(move.action)}
        for name in ("margin", "loss"):
            value[f"{name}_ci95"] = ranking.interval(value[name], value[f"{name}_error"])
        values.append(value)
    words = {
        "conclusion": ranking.conclusion(),
        "legend": ranking.legend("±"),
        "notes": coach.notes(view.rules),
    }
    return {"values": values, **words, **about_judge(coach, view.rules)}


def about_judge(coach: Coach, rules: Rules) -> dict[str, str]:
    return {"judge": coach.name(rules), "caveat": coach.caveat(rules)}


def verdict(coach: Coach, view: View, played: Action) -> dict[str, Any]:
    found = coach.verdict(view, played)
    return found._asdict() | {"played": card_name(played), "best": card_name(found.best)}


def first_verdicts(coach: Coach, choices: Sequence[tuple[int, Choice]]) -> list[dict[str, Any]]:
    """On as many of these choices, each with its position, as one request has time for; at least one."""
    verdicts, deadline = [], time.monotonic() + REVIEW_SECONDS
    for position, choice in choices:
        view = choice.view
        title = round_title(view.rules, view.round, game_title(view.rules))
        verdicts.append(
            {"position": position, "round": title, "move": choice.move} | verdict(coach, view, choice.played)
        )
        if time.monotonic() >= deadline:
            break
    return verdicts


def chances(view: View) -> dict[str, Any]:
    """The chance that each seat holds each card, and that it lies in the stock."""
    try:
        by_seat = view.card_chances()
    except InputError:  # a round of pips has ended
        note = "The final scores show what each hand adds up to, so no chances are given."
        return {"chances": [{}] * view.players, "stock_chances": None, "chances_note": note}
    position = position_of(view)
    in_stock = {
        card: 1 - float(by_seat[:, card].sum()) for card in cards_in(position.deck & ~position.played)
    }
    is_estimated = any(card == HIDDEN for *_, card in view.gifts)
    return {
        "chances": [
            {card_name(card): chance for card, chance in enumerate(row) if chance > 0}
            for row in by_seat.tolist()
        ],
        "stock_chances": (
            {card_name(card): chance for card, chance in in_stock.items() if chance > _ROUNDING}
            if view.stock_size
            else None
        ),
        "chances_note": "These are estimates, since a card was given unseen." if is_estimated else None,
    }
