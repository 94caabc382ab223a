"""A view as a prompt: the rules in force, the round as that seat saw it, and its legal moves."""

from collections.abc import Iterable, Iterator

from fantan.agents.protocol import require_turn
from fantan.engine.cards import PASS, Action, card_name
from fantan.engine.description import TrickRound
from fantan.engine.game import View, position_of
from fantan.engine.taken_tricks import taken_tricks
from fantan.engine.wording import SUITS, aim, move_in_words, rules_in_full, title

_NOTATION = (
    "A card is written as its rank (2 to 9, T for ten, J, Q, K, A) and its suit (C clubs, D diamonds, "
    "H hearts, S spades)."
)
_HOW_TO_ANSWER = 'End your reply with a line "Move: X", where X is one of the legal moves.'


def prompt_for(view: View) -> str:
    """What a `text:` agent is asked, in English. It is made from the mover's view alone."""
    require_turn(view)
    rules, names = view.rules, [f"seat {seat}" for seat in range(view.players)]
    names[view.seat] = "you"
    game = title(rules.game)
    if "order" in rules:
        game += f", in round {view.round_index + 1} of {len(rules.rounds)}: {title(view.round)}"
    left_of_dealer = (view.dealer + 1) % view.players
    sections = [
        [f"You are seat {view.seat} in the card game {game}. {aim(rules, view.round)}"],
        ["Rules", *(f"- {text}" for text in (*rules_in_full(rules, view.round), _NOTATION))],
        [
            "The round so far",
            f"Seat {view.dealer} dealt. Seats are numbered from 0, so seat {left_of_dealer} is to its left.",
            *(list(_moves(view, names)) or ["No move has been made."]),
        ],
        ["The position", *_position(view, names)],
        [_duty(view), legal_line(view), _HOW_TO_ANSWER],
    ]
    return "\n\n".join("\n".join(lines) for lines in sections)


def second_prompt(prompt: str, view: View, cause: str) -> str:
    """After an unclear reply. The function remembers nothing, so it gets the whole prompt again."""
    return (
        f"{prompt}\n\nYour last reply could not be used: {cause}.\n{legal_line(view)}\n"
        'Reply with the line "Move: X" alone.'
    )


def model_reply(action: Action) -> str:
    """The reply that the prompt asks for."""
    return f"Move: {card_name(action)}"


def legal_line(view: View) -> str:
    return f"Legal moves: {_written(view.legal_actions, view)}"


def _written(actions: Iterable[Action], view: View) -> str:
    """By suit, from the lowest card to the highest."""
    round = position_of(view).description
    is_ace_high = isinstance(round, TrickRound) or round.ace_high
    return " ".join(map(card_name, sorted(actions, key=lambda it: (it // 13, (it - is_ace_high) % 13))))


def _moves(view: View, names: list[str]) -> Iterator[str]:
    position = position_of(view)
    if isinstance(position.description, TrickRound):
        tricks = [(it.moves, f"taken by {names[it.taker]}") for it in taken_tricks(position)]
        tricks += [(view.trick, "not finished")] * bool(view.trick)
        for number, (moves, ending) in enumerate(tricks, 1):
            cards = ", ".join(f"{names[seat]} {card_name(card)}" for seat, card in moves)
            yield f"Trick {number}: {cards}; {ending}."
        return
    draws, stock = iter(view.draws), position.description.stock_size
    for number, move in enumerate(position.log, 1):
        drawn = ""
        if move.kind == "pass" and stock:
            stock -= 1
            drawn = f" and drew {card_name(next(draws)) if move.seat == view.seat else 'a card'}"
        yield f"{number}. {move_in_words(move, names)}{drawn}"


def _position(view: View, names: list[str]) -> Iterator[str]:
    position = position_of(view)
    round = position.description

    def by_seat(amounts: Iterable[int]) -> str:
        return ", ".join(f"{amount} for {name}" for name, amount in zip(names, amounts, strict=True))

    if not isinstance(round, TrickRound):
        for suit, row in enumerate(view.rows):
            if round.deck >> 13 * suit & (1 << 13) - 1:
                yield f"Row of {SUITS[suit]}: {' '.join(map(card_name, row)) or 'not begun'}"
        yield f"Cards in hand: {by_seat(view.hand_sizes)}"
        yield f"Passes: {by_seat(position.passes)}"
        if round.hand_size:
            yield f"Cards in the stock: {view.stock_size}"
    yield f"Points in this round: {by_seat(position.round_points)}"
    if "order" in view.rules:
        yield f"Totals, with this round: {by_seat(view.scores)}"
    yield f"Your hand: {_written(view.hand, view)}"


def _duty(view: View) -> str:
    if view.asking is not None:
        return f"Seat {view.asking} has passed. Choose the card that you give to it."
    if view.is_extra_turn:
        return f"You have an extra turn. Play a card, or decline with {card_name(PASS)}."
    return "It is your turn."
