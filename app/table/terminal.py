"""A game against bots, played by typing."""

import sys
import time

from fantan.agents.search.advice import advise
from fantan.app.table.game import PERSON, TableGame
from fantan.engine.card_text.one_by_one import KD_NOTICE
from fantan.engine.cards import PASS, Action, card_name, parse_card
from fantan.engine.game import View
from fantan.engine.wording import aim, taken_out, task, title
from fantan.render.scene import scene_of
from fantan.render.text import render_text
from fantan.support.errors import InputError
from fantan.support.parsing import fold

_PACE = 0.5  # seconds before a bot's move, where a person is watching
_LONGEST_LINE = 200
_HELP = "Type a card, as in 7H or ruter dam, or pass, hint, score or quit. Enter alone makes your only move."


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
    ending = render_text(game.moment.view(PERSON), names=game.names)
    print("\n" + ending.replace("\nYou wins.", "\nYou win!"))
    _show_sheet(game)


def _play_round(game: TableGame) -> None:
    round = game.moment.view(PERSON).round
    print(f"\n== {title(round)} ==\n{aim(game.rules, round)}\n{task(game.rules, round)}")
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
        after = game.moment.view(PERSON)
        drawn = "".join(f", drawing {card_name(card)}" for card in after.draws[len(before.draws) :])
        print(f"{game.names[seat]}: {card_name(action)}{drawn}")
        scene = scene_of(after)
        if scene.is_trick_taken and scene.trick_winner is not None:
            print(f"The trick goes to {game.names[scene.trick_winner]}.")


def _ask(game: TableGame) -> Action:
    view = game.moment.view(PERSON)
    print(f"\n{render_text(view, names=game.names)}")
    while True:
        typed = _read("> ")
        if not typed and len(view.legal_actions) == 1:
            return view.legal_actions[0]
        if typed in ("hint", "h"):
            _show_hint(view)
        elif typed in ("score", "s"):
            _show_sheet(game)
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
        fault = "may not pass" if action == PASS else f"may not play {card_name(action)}"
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
    print("Your expected points in this round, best first, with standard errors:")
    for advice in advise(view):
        print(f"  {card_name(advice.action):4} {advice.points:6.2f} +/- {advice.points_error:.2f}")


def _show_sheet(game: TableGame) -> None:
    position = game.moment
    columns = [(title(name), points) for name, points in position.sheet() if points is not None]
    columns.append(("Total", list(position.view(PERSON).scores)))
    width = max(map(len, game.names))
    print(f"\n{'':{width}}  " + "  ".join(heading for heading, _ in columns))
    for seat, name in enumerate(game.names):
        print(
            f"{name:{width}}  " + "  ".join(f"{points[seat]:{len(heading)}}" for heading, points in columns)
        )
