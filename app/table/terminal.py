"""A game against bots, played by typing."""

import sys
import textwrap
import time

from fantan.app.table import coach
from fantan.app.table.game import PERSON, TableGame
from fantan.arena.review.choices import choices_in
from fantan.engine.card_text.one_by_one import KD_NOTICE
from fantan.engine.cards import PASS, Action, card_name, parse_card
from fantan.engine.game import View, position_of
from fantan.engine.records import CheckedRecord
from fantan.engine.wording import aim, move_in_words, rules_in_full, taken_out, task
from fantan.render.scene import scene_of
from fantan.render.text import render_text
from fantan.support.errors import InputError
from fantan.support.parsing import fold

_PACE = 0.5  # seconds before a bot's move, where a person is watching
_LONGEST_LINE = 200
_WIDTH = 100
_HELP = "Type a card, as in 7H or ruter dam, or pass, hint, score, rules or quit. Enter makes your only move."


def play_in_terminal(game: TableGame) -> None:
    """Play until the game is over, the person quits, or the input ends."""
    print(_HELP)
    try:
        while True:
            _play_round(game)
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
        return
    ending = _drawn(game.moment.view(PERSON), game)
    print("\n" + ending.replace("\nYou wins.", "\nYou win!"))
    _show_sheet(game)


def offer_review(game: TableGame) -> None:
    """After a whole game, and only where a person can answer: judging takes seconds."""
    try:
        if not (game.is_over and sys.stdin.isatty()):
            return
        if _read("\nSee your three costliest moves? [y/N] ") not in ("y", "yes", "j", "ja"):
            return
    except EOFError:
        return
    print("Judging your choices. Ctrl-C stops it.", flush=True)
    worst = coach.costliest(choices_in(CheckedRecord(game.record()), [PERSON]), 3)
    for choice, verdict in worst:
        reach = verdict.loss_ci95[1] - verdict.loss
        print(f"\n{_drawn(choice.view, game)}")
        print(
            f"Move {choice.move}: {card_name(choice.played)} cost {verdict.loss:.2f} +/- {reach:.2f} "
            f"beside {card_name(verdict.best)}: {'a' if verdict.is_mistake else 'no clear'} mistake."
        )
    print("\nCosts are in points of margin, with 95% intervals." if worst else "No move cost you anything.")
    _say(coach.caveat(game.rules))


def _drawn(view: View, game: TableGame) -> str:
    return render_text(view, names=game.names, title=game.title)


def _say(paragraph: str) -> None:
    print(textwrap.fill(paragraph, _WIDTH))


def _play_round(game: TableGame) -> None:
    round = game.moment.view(PERSON).round
    print(f"\n== {game.moment.round_title(round)} ==\n{aim(game.rules, round)}\n{task(game.rules, round)}")
    if aside := taken_out(game.rules, round):
        print("Taken out:", *aside)
    print()
    while (seat := game.mover) is not None:
        if seat == PERSON:
            action = _ask(game)
        else:
            if sys.stdout.isatty():
                time.sleep(_PACE)
            action = game.think()
        before = game.moment.view(PERSON)
        game.apply(action)
        _tell_move(before, game.moment.view(PERSON), game.names)


def _tell_move(before: View, after: View, names: list[str]) -> None:
    """From the person's views, so that a gift between two bots stays hidden."""
    scene, move = scene_of(after), position_of(after).log[-1]
    if move.kind in ("play", "pass"):
        drawn = "".join(f", drawing {card_name(card)}" for card in after.draws[len(before.draws) :])
        print(f"{names[move.seat]}: {card_name(move.action)}{drawn}")
    else:
        print(f"{move_in_words(move, names)}.")
    if scene.is_trick_taken and scene.trick_winner is not None:
        print(f"The trick goes to {names[scene.trick_winner]}.")
    if scene.sweeper is not None:
        print(f"{names[scene.sweeper]} took every card that costs.")
    if "out" in scene.seats[move.seat].notes:
        print(f"{names[move.seat]} went out.")


def _ask(game: TableGame) -> Action:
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
            _show_hint(view)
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


def _show_hint(view: View) -> None:
    print(
        "Your margin in this round (the others' mean points minus yours), best first, with standard errors:"
    )
    for value in coach.move_values(view):
        print(f"  {card_name(value.action):4} {value.margin:+z6.2f} +/- {value.margin_error:.2f}")
    _say(coach.caveat(view.rules))


def _show_sheet(game: TableGame) -> None:
    columns = [(title, points) for title, points in game.moment.sheet() if points is not None]
    columns.append(("Total", list(game.moment.view(PERSON).scores)))
    width = max(map(len, game.names))
    print(f"\n{'':{width}}  " + "  ".join(heading for heading, _ in columns))
    for seat, name in enumerate(game.names):
        print(
            f"{name:{width}}  " + "  ".join(f"{points[seat]:{len(heading)}}" for heading, points in columns)
        )
