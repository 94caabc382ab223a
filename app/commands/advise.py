"""`fantan advise`: what to play at a real table."""

import sys
import textwrap
from contextlib import closing, redirect_stdout
from typing import TYPE_CHECKING, Annotated

import typer

from fantan.app.commands.table_flags import GameOption, unnamed_rules
from fantan.app.options import PlayersOption, RuleOption, rules_from_flags
from fantan.engine.rules import Rules, round_rules
from fantan.support.errors import printable
from fantan.support.parsing import fold

if TYPE_CHECKING:
    from fantan.app.table.ranking import Ranking
    from fantan.engine.game import View

_SEAT = "0 is you, 1 the player after you, and so on."
_DEALER = "(dealer)"
_WORLDS, _JUDGED_WORLDS = 20_000, 2_000
_WIDTH = 100


def advise(
    hand: Annotated[
        str, typer.Option("--hand", help='Your cards, as dealt or as held now: "7H 10C QS" or "♣A 4 9 ♦2 7".')
    ],
    moves: Annotated[
        list[str] | None,
        typer.Option(
            "--moves",
            help='Every move of this round, in order: "7H 8H pass". In Domino, give your own draws as '
            "pass:8H. A gift is its card, or hidden between two others. May be repeated.",
        ),
    ] = None,
    game: GameOption = None,
    players: PlayersOption = None,
    rule: RuleOption = None,
    round: Annotated[str | None, typer.Option("--round", help="In Femkamp, the round in play.")] = None,
    dealer: Annotated[
        int | None, typer.Option("--dealer", help=f"Who dealt, if that decides the hand sizes. {_SEAT}")
    ] = None,
    first: Annotated[
        int | None, typer.Option("--first", help=f"Who moved first. {_SEAT} [default: worked out]")
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(
            "--by",
            metavar="AGENT",
            help="Rank by margin, with this agent as the judge. champion_search is the strongest.",
        ),
    ] = None,
    worlds: Annotated[
        int | None,
        typer.Option("--worlds", help="Deals to try each card on. [default: 20000; 2000 with --by]"),
    ] = None,
    seed: Annotated[int, typer.Option("--seed", help="The same seed gives the same advice.")] = 0,
) -> None:
    """Rank your legal cards by expected points, from your hand and the moves so far."""
    from fantan.app.table.names import addressed
    from fantan.engine.game import position_of
    from fantan.engine.notation.view import view_from_moves
    from fantan.render.text import render_text

    rules = rules_from_flags(game, players, rule, unnamed_rules([by], game, players))
    view = view_from_moves(
        hand=hand, moves=" ".join(moves or ()), round=round, dealer=dealer, first=first, **rules
    )
    if by is None:
        ranking, source = _by_points(view, _WORLDS if worlds is None else worlds, seed)
    else:
        with redirect_stdout(sys.stderr):  # a bot's prints are no results
            ranking, source = _by_margin(view, by, _JUDGED_WORLDS if worlds is None else worlds, seed)
    names = ["You", *(f"Seat {seat}" for seat in range(1, view.players))]
    position = addressed(render_text(view, names=names, title=_title(rules, game, round, view)))
    if dealer is None and position_of(view).description.opening:  # the moves do not tell
        position = position.replace(_DEALER, " " * len(_DEALER))
    print(position, ranking.conclusion(), "\n".join(ranking.table(3)), sep="\n\n", end="\n\n")
    print(textwrap.fill(ranking.legend(), _WIDTH), source, sep="\n")


def _title(rules: Rules, source: str | None, typed_round: str | None, view: "View") -> str:
    """The view is of one round as a game of its own, and has lost the name that a Femkamp gave it."""
    from fantan.configs.titles import game_title
    from fantan.engine.wording import title

    if "order" not in rules:
        return game_title(rules, source)
    alike = [name for name in rules.rounds if round_rules(rules, name) == view.rules]
    return title(next((name for name in alike if fold(name) == fold(typed_round or "")), alike[0]))


def _by_points(view: "View", worlds: int, seed: int) -> "tuple[Ranking, str]":
    from fantan.agents.search import advice
    from fantan.app.table.ranking import Ranking
    from fantan.arena.stats.intervals import errors_in_95

    ranking = Ranking(view, advice.advise(view, worlds, seed), errors_in_95(worlds))
    return ranking, f"From {worlds:,} draws among {_possible_deals(view)}, with heuristic play from then on."


def _by_margin(view: "View", by: str, worlds: int, seed: int) -> "tuple[Ranking, str]":
    from fantan.agents.search.judge import Judge
    from fantan.app.table.ranking import Ranking

    with closing(Judge(view.rules, by, worlds, seed)) as judge:
        ranking = Ranking(view, judge.values(view), judge.errors_in_95)
    draws = f"From {worlds:,} draws among {_possible_deals(view)}, as judged by {printable(by)}."
    return ranking, "Exact, if both seats play perfectly from then on." if judge.is_exact else draws


def _possible_deals(view: "View") -> str:
    from fantan.engine.cards import HIDDEN

    if any(card == HIDDEN for _, _, card in view.gifts):  # these cannot be counted
        return "the possible deals and gifts"
    deals = view.count_deals()
    if deals == 1:
        return "the one possible deal"
    return f"the {deals:,} possible deals" if deals < 10**12 else f"{deals:.1e} possible deals"
