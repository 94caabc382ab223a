"""A game against bots, played by typing."""

import sys
import textwrap
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from fantan.app.table.coach import Coach
from fantan.app.table.game import PERSON, TableGame
from fantan.app.table.names import addressed
from fantan.app.table.opponents import BotFailure
from fantan.arena.reports.wording import in_full
from fantan.arena.review.choices import choices_in
from fantan.engine.cards import PASS, Action, card_name, parse_card
from fantan.engine.game import View, position_of
from fantan.engine.records import CheckedRecord
from fantan.engine.typed_cards import KD_NOTICE
from fantan.engine.wording import aim, move_in_words, rules_in_full, taken_out, task
from fantan.render.scene import scene_of
from fantan.render.text import render_text
from fantan.support.errors import InputError
from fantan.support.parsing import fold

_PACE = 0.5  # seconds before a bot's move, where a person is watching
_LONG_THOUGHT = 1.0  # seconds after which the person is told who is thinking
_LONGEST_LINE = 200
_WIDTH = 100
_HELP = "Type a card, as in 7H or ruter dam, or pass, hint, score, rules or quit. Enter makes your only move."


def play_in_terminal(game: TableGame, coach: Coach) -> None:
    """Play until the game is over, the person quits, or the input ends."""
    print(_HELP)
    causes: dict[str, str] = {}  # of each bot's first failure; they name its cards, and so wait for the end
    try:
        while True:
            _play_round(game, coach, causes)
            if game.is_over:
                break
            _show_sheet(game)
            if game.moment.view(PERSON).round_index == len(game.rules.rounds) - 1:
                print("A tie, so a new sheet begins.")
            if sys.stdin.isatty():
                _read("Press Enter for the next round. ")
            game.begin_next_round()
    except EOFError:
        print("\nYou left the game unfinished.")
    else:
        print(f"\n{_drawn(game.moment.view(PERSON), game)}")
        _show_sheet(game)
    finally:
        for cause in causes.values():
            print(cause, file=sys.stderr)


def offer_review(game: TableGame, coach: Coach) -> None:
    """After a whole game, and only where a person can answer: judging takes seconds."""
    try:
        if not (game.is_over and sys.stdin.isatty()):
            return
        if _read("\nSee your three costliest moves? [y/N] ") not in ("y", "yes", "j", "ja"):
            return
    except EOFError:
        return
    print("Judging your choices. Ctrl-C stops it.", flush=True)
    try:
        worst = coach.costliest(choices_in(CheckedRecord(game.record()), [PERSON]), 3)
    except BotFailure as failure:
        raise InputError(failure.cause) from None
    for choice, verdict in worst:
        cost = in_full(verdict.loss, verdict.loss_ci95, "z.2f")
        print(f"\n{_drawn(choice.view, game)}")
        print(
            f"Move {choice.move}: {card_name(choice.played)} cost {cost} "
            f"beside {card_name(verdict.best)}: {'a' if verdict.is_mistake else 'no clear'} mistake."
        )
    print("\nCosts are in points of margin." if worst else "No move cost you anything.")
    _say(coach.caveat(game.rules))


def _drawn(view: View, game: TableGame) -> str:
    return addressed(render_text(view, names=game.names, title=game.title))


def _say(paragraph: str) -> None:
    print(textwrap.fill(paragraph, _WIDTH))


def _play_round(game: TableGame, coach: Coach, causes: dict[str, str]) -> None:
    round = game.moment.view(PERSON).round
    print(f"\n== {game.moment.round_title(round)} ==\n{aim(game.rules, round)}\n{task(game.rules, round)}")
    if aside := taken_out(game.rules, round):
        print("Taken out:", *aside)
    print()
    while (seat := game.mover) is not None:
        action = _ask(game, coach) if seat == PERSON else _bots_move(game, game.names[seat], causes)
        before = game.moment.view(PERSON)
        game.apply(action)
        _tell_move(before, game.moment.view(PERSON), game.names)


def _bots_move(game: TableGame, name: str, causes: dict[str, str]) -> Action:
    if sys.stdout.isatty():
        time.sleep(_PACE)
    while True:
        try:
            with _saying_if_slow(f"{name} is thinking..."):
                return game.think()
        except BotFailure as failure:
            causes.setdefault(str(failure), failure.cause)
            if (remedy := _ask_for_remedy(failure)) != "t":
                return game.think_instead(from_now_on=remedy == "a")


@contextmanager
def _saying_if_slow(message: str) -> Iterator[None]:
    timer = threading.Timer(_LONG_THOUGHT, print, [message], {"file": sys.stderr})
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def _ask_for_remedy(failure: BotFailure) -> str:
    print(f"{failure}. The cause names its cards, so it is shown when the game ends or you quit.")
    question = f"Let {failure.stand_in} make this move (m) or all its moves (a), try again (t), or quit (q)? "
    try:
        while (typed := _read(question)) not in ("m", "a", "t"):
            pass
    except EOFError:
        raise failure from None
    return typed


def _tell_move(before: View, after: View, names: list[str]) -> None:
    """From the person's views, so that a gift between two bots stays hidden."""
    scene, move = scene_of(after), position_of(after).log[-1]
    if move.kind in ("play", "pass"):
        drawn = "".join(f", drawing {card_name(card)}" for card in after.draws[len(before.draws) :])
        print(f"{names[move.seat]}: {card_name(move.action)}{drawn}")
    else:
        print(addressed(f"{move_in_words(move, names)}."))
    if scene.is_trick_taken and scene.trick_winner is not None:
        print(addressed(f"The trick goes to {names[scene.trick_winner]}."))
    if scene.sweeper is not None:
        print(f"{names[scene.sweeper]} took every card that costs.")
    if "out" in scene.seats[move.seat].notes:
        print(f"{names[move.seat]} went out.")


def _ask(game: TableGame, coach: Coach) -> Action:
    view = game.moment.view(PERSON)
    print(f"\n{_drawn(view, game)}")
    if view.is_extra_turn:
        print("Type decline, or pass, to leave the extra turn unused. That costs nothing.")
    while True:
        typed = _read("> ")
        if typed in ("decline", "d") and view.is_extra_turn:
            return PASS
        if not typed and len(view.legal_actions) == 1:
            return view.legal_actions[0]
        if typed in ("hint", "h"):
            _show_hint(view, coach)
        elif typed in ("score", "s"):
            _show_sheet(game)
        elif typed in ("rules", "r"):
            for paragraph in rules_in_full(game.rules, view.round):
                _say(paragraph)
        elif typed in ("", "help", "?"):
            print(_HELP)
        else:
            try:
                return _legal_action(view, typed)
            except InputError as error:
                print(error)


def _legal_action(view: View, typed: str) -> Action:
    legal = " ".join(map(card_name, view.legal_actions))
    try:
        action = parse_card(typed.replace("_", " "))
    except InputError:
        raise InputError(f"That is not a card. Choose from {legal}, or type help.") from None
    if action not in view.legal_actions:
        verb = "play" if view.asking is None else "give"
        fault = "may not pass" if action == PASS else f"may not {verb} {card_name(action)}"
        if action != PASS and action not in view.hand:
            fault = f"do not hold {card_name(action)}"
        notice = f" {KD_NOTICE}." if typed.replace("_", "") in ("kd", "dk") else ""
        raise InputError(f"You {fault}. Choose from {legal}.{notice}")
    return action


def _read(prompt: str) -> str:
    try:
        typed = fold(input(prompt)[:_LONGEST_LINE])
    except UnicodeDecodeError:
        return "help"
    if typed in ("quit", "q", "exit"):
        raise EOFError
    return typed


def _show_hint(view: View, coach: Coach) -> None:
    try:
        with _saying_if_slow(f"{coach.name(view.rules)} is thinking..."):
            ranking = coach.ranking(view)
    except BotFailure as failure:  # the coach sees only the person's own cards
        print(failure.cause)
        return
    _say(ranking.conclusion())
    print(*ranking.table(2), sep="\n")
    _say(f"{ranking.legend()} {coach.caveat(view.rules)}")


def _show_sheet(game: TableGame) -> None:
    columns = [(title, points) for title, points in game.moment.sheet() if points is not None]
    columns.append(("Total", list(game.moment.view(PERSON).scores)))
    width = max(map(len, game.names))
    print(f"\n{'':{width}}  " + "  ".join(heading for heading, _ in columns))
    for seat, name in enumerate(game.names):
        print(
            f"{name:{width}}  " + "  ".join(f"{points[seat]:{len(heading)}}" for heading, points in columns)
        )
