"""Which of its possible readings a hand or a run of moves gets. None is ever guessed."""

import re

from fantan.engine.card_text.one_by_one import KD_NOTICE, SEPARATORS, NoCard, TypedMove, in_letters, in_words
from fantan.engine.card_text.suit_groups import read_groups
from fantan.engine.cards import HIDDEN, PASS, Action, card_name
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import tidy, warn

LONGEST_TEXT = 5000  # characters, or items in a list; no round needs a fifth of it

_MOVE_NUMBER = re.compile(r"(?<![^\s,;|])\(?([0-9]{1,3})[.):]")


def check_length(length: int) -> None:
    if length > LONGEST_TEXT:
        raise InputError(f"that is more than one round; the most is {LONGEST_TEXT:,} characters")


def moves_in(text: str) -> list[TypedMove]:
    """Cards and passes in order. They may be numbered, one by one or a trick at a time."""
    check_length(len(text))
    text = tidy(text)
    if (moves := in_letters(text)) is None:
        moves = _numbered_or_not(text)
    if "-" in text and (dashes := SEPARATORS.split(text).count("-")):
        shown = " ".join(map(str, moves[:12])) + " ..." * (len(moves) > 12)
        each = "the dash" if dashes == 1 else "each dash"
        warn(f"{each} is read as a pass, so the moves are {shown}; write pass, or leave it out")
    return moves


def hand_in(text: str) -> list[Action]:
    """Cards in order, each with its suit or grouped by suit. A pass among them is the caller's to refuse."""
    check_length(len(text))
    text = tidy(text)
    if (moves := in_letters(text)) is None:
        return _hand_in_words(text)
    cards = [move.action for move in moves]
    if PASS in cards or re.search(r"\b[dD]\b", text):
        groups = read_groups(text)
        if groups.has_named_suits and not groups.stopped_at and groups.cards != cards:
            if PASS in cards:  # a dash for an empty suit
                return groups.cards
            warn(f"a D on its own is read as diamonds, so the hand is {_names(cards)}; write a queen as Q")
    return cards


def _hand_in_words(text: str) -> list[Action]:
    groups = read_groups(text)
    is_grouped = not groups.stopped_at
    if not (is_grouped and groups.has_named_suits):
        try:
            cards = [move.action for move in in_words(text)]
            if HIDDEN in cards:
                raise NoCard(card_name(HIDDEN), cards.index(HIDDEN))
        except NoCard as error:
            if not is_grouped:
                raise NoCard(groups.stopped_at, 0) if len(groups.cards) > error.read else error from None
        else:
            if is_grouped and cards != groups.cards and len(set(groups.cards)) == len(groups.cards):
                raise InputError(
                    f"this may be {_names(cards)}, or {_names(groups.cards)}; write suits as symbols"
                )
            return cards
    if groups.doubt:
        raise InputError(
            f"{quoted(groups.doubt.upper())} may name a rank or a suit here; "
            "write the suits as symbols or words, and a space between ranks"
        )
    if groups.has_kd:
        warn(KD_NOTICE)
    return groups.cards


def _numbered_or_not(text: str) -> list[TypedMove]:
    """Only numbers that count up from the start are taken out, since a rank may stand before a stop too."""
    first = _MOVE_NUMBER.match(text)
    if first is None or int(first[1]) > 1:
        return in_words(text)
    due = int(first[1])

    def drop(number: re.Match[str]) -> str:
        nonlocal due
        if int(number[1]) != due:
            return number[0]
        due += 1
        return " "

    rest = _MOVE_NUMBER.sub(drop, text)
    try:
        return in_words(rest)
    except NoCard as error:
        if not _MOVE_NUMBER.search(rest):
            raise
        raise InputError(f"either the numbering skips {due}, or {error}") from None


def _names(cards: list[Action]) -> str:
    return " ".join(map(card_name, cards[:26]))
