"""Cards and passes that are named one after another, each with its own suit."""

import re
from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from typing import NamedTuple

from fantan.engine.card_words import PASS_WORDS, plain_word
from fantan.engine.cards import HIDDEN, PASS, Action, Card, card_name, in_english_letters, parse_card
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import tidy, warn

SEPARATORS = re.compile(r"[\s,;|/.\[\]'\"]+")
KD_NOTICE = "KD is read as the king of diamonds; write the queen of clubs as QC or ♣D"

_DRAW = re.compile(r"(?:pass|p)\s*[:(=+]\s*([^\s,;|/()]+)\s*\)?", re.IGNORECASE)
_BEFORE_A_DRAW = re.compile(rf"\b(?:{'|'.join(sorted(PASS_WORDS))})\s*[:(=+]\s*", re.IGNORECASE)
_HIDDEN_WORDS = frozenset({"hidden", "?", "skjult", "dolt", "dold"})
_LONGEST_MOVE = 4  # words, as in `pass: 7 of hearts`


class TypedMove(NamedTuple):
    action: Action
    drawn: Card | None = None  # the card that came with a pass: in Domino a draw, otherwise a gift

    def __str__(self) -> str:
        return card_name(self.action) + ("" if self.drawn is None else f":{card_name(self.drawn)}")


class NoCard(InputError):
    """A word that is no card, after `read` moves that were."""

    def __init__(self, word: object, read: int) -> None:
        super().__init__(f"{quoted(word)} is not a card; write one like 7H, 10C, ♥7 or hjerter 7")
        self.read = read


def move_named(word: object) -> TypedMove | None:
    """One card, pass or hidden gift. A pass that brought the eight of hearts is `pass:8H`."""
    try:
        if isinstance(word, str):
            if (text := tidy(word)) == "-":
                return TypedMove(PASS)
            if start := _BEFORE_A_DRAW.match(text):
                drawn = _card_or_hidden(text[start.end() :].removesuffix(")"))
                return None if drawn == PASS else TypedMove(PASS, drawn)
        return TypedMove(_card_or_hidden(word))
    except InputError:
        return None


def _card_or_hidden(word: object) -> Action:
    if isinstance(word, str):
        return HIDDEN if plain_word(word) in _HIDDEN_WORDS else parse_card(word)
    return HIDDEN if isinstance(word, Integral) and int(word) == HIDDEN else parse_card(word)


def in_letters(text: str) -> list[TypedMove] | None:
    """The moves, if all are in English letters or symbols. Such a text has no other reading.

    A rank and a suit with a space between them are one card.
    """
    moves, half = [], ""
    for word in filter(None, SEPARATORS.split(_DRAW.sub(r" pass:\1 ", text))):
        move = _move_in_letters(half + word)
        if half and (move is None or move.action == PASS):
            return None
        half = word if move is None else ""
        moves += [] if move is None else [move]
    return None if half else moves


@lru_cache(maxsize=1024)
def _move_in_letters(word: str) -> TypedMove | None:
    if word in ("p", "P", "-"):
        return TypedMove(PASS)
    action = in_english_letters(card := word.removeprefix("pass:"))
    if action is None or (card != word and action == PASS):
        return None
    return TypedMove(action) if card == word else TypedMove(PASS, action)


def in_words(text: str) -> list[TypedMove]:
    """The moves, in any of the three languages. A move may take several words."""
    words = list(filter(None, SEPARATORS.split(_BEFORE_A_DRAW.sub(" pass: ", text))))
    readings: dict[int, list[tuple[TypedMove, ...]]] = {0: [()]}  # by the number of words that they use
    for start in range(len(words)):
        for end in range(start + 1, min(start + _LONGEST_MOVE, len(words)) + 1) if start in readings else ():
            if (move := _move_of(words[start:end])) is not None:
                found = [*readings.get(end, ()), *((*moves, move) for moves in readings[start])]
                readings[end] = list(dict.fromkeys(found))[:2]
    if (reached := max(readings)) < len(words):
        stop = words[reached : reached + (2 if words[reached] == "pass:" else 1)]
        raise NoCard("".join(stop), len(readings[reached][0]))
    moves, *others = readings[reached]
    if others:
        one, other = next(pair for pair in zip(moves, others[0], strict=False) if pair[0] != pair[1])
        raise InputError(f"this can be read with {one} or with {other}; write those cards in that way")
    plain = {plain_word(word) for word in words}
    if plain & {"kd", "dk"} and any(in_letters(word) is None for word in plain - {"pass:"} - _HIDDEN_WORDS):
        warn(KD_NOTICE)
    return list(moves)


def _move_of(words: Sequence[str]) -> TypedMove | None:
    """Passes and dashes stand alone, though `parse_card` would read `p ass` and `7 - H`."""
    move = move_named(" ".join(words))
    return None if len(words) > 1 and ("-" in words or move == TypedMove(PASS)) else move
