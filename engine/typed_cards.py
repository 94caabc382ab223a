"""A hand or a run of moves, as a list or as the text that a person types. `parse_card` reads each card."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from numbers import Integral
from typing import NamedTuple

import numpy as np

from fantan.engine.card_words import JOINING_WORDS, PASS_WORDS, RANK_WORDS, SUIT_WORDS, plain_word
from fantan.engine.cards import HIDDEN, PASS, Action, Card, card_name, in_english_letters, parse_card
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import tidy, warn

LONGEST_TEXT = 5000  # characters, or items in a list; no round needs a fifth of it
KD_NOTICE = "KD is read as the king of diamonds; write the queen of clubs as QC or ♣D"

_WORD = re.compile(r"[^\s,;|/.\[\]'\"]+")
_MOVE_NUMBER = re.compile(r"(?<![^\s,;|])\(?([0-9]{1,3})[.):]")
_BEFORE_A_DRAW = re.compile(rf"\b(?:{'|'.join(sorted(PASS_WORDS))})\s*[:(=+]\s*", re.IGNORECASE)
_HIDDEN_WORDS = frozenset({"hidden", "?", "skjult", "dolt", "dold"})
_LONGEST_MOVE = 4  # words, as in `pass: 7 of hearts`

_SYMBOLS = "".join(word for word in SUIT_WORDS if not word.isalpha())
_PART = re.compile(rf"[{_SYMBOLS}:]|[^{_SYMBOLS}:]+")
_SUIT_NAMES = SUIT_WORDS.keys() - {"c", "d", "h", "s", "k", "r", "hj"}  # which no card or rank can be
_RANK_IN_A_RUN = re.compile("10|kn|[2-9atjqkde]")
_VOID = ("-", "--", "—")

Pieces = Sequence[str | Card]  # each names one move


class TypedMove(NamedTuple):
    action: Action
    drawn: Card | None = None  # the card that came with a pass: in Domino a draw, otherwise a gift

    def __str__(self) -> str:
        return card_name(self.action) + ("" if self.drawn is None else f":{card_name(self.drawn)}")


class _NoCard(InputError):
    """A word that is no card, after `read` moves that were."""

    def __init__(self, word: object, read: int) -> None:
        super().__init__(f"{quoted(word)} is not a card; write one like 7H, 10C, ♥7 or hjerter 7")
        self.read = read


def read_moves(typed: object) -> list[TypedMove]:
    """Cards, passes and gifts in order. Text may number them. A pass that brought the eight is `pass:8H`."""
    try:
        if not isinstance(typed, str):
            return _moves(listed(typed, "moves"))
        pieces = _one_by_one(_without_numbers(_tidied(typed)))
    except _NoCard as error:
        raise InputError(f"move {error.read + 1}: {error}") from None
    moves = _moves(pieces)
    if "-" in pieces:
        shown = " ".join(map(str, moves[:12])) + " ..." * (len(moves) > 12)
        warn(f"a dash is read as a pass, so the moves are {shown}; write pass, or leave it out")
    _warn_of_kd(pieces)
    return moves


def read_cards(typed: object) -> list[Card]:
    """Cards in order. In text each has its own suit, or they are grouped by suit."""
    try:
        if isinstance(typed, str):
            _warn_of_kd(typed := _hand(_tidied(typed)))
        cards = _actions(listed(typed, "cards"))
    except _NoCard as error:
        raise InputError(str(error)) from None
    if cards and max(cards) >= PASS:
        raise InputError(f"{quoted(card_name(max(cards)))} is not a card")
    return cards


def listed(value: object, what: str) -> Sequence[object]:
    """The members of anything like a list, other than text."""
    if isinstance(value, np.ndarray) and value.ndim:
        return list(value)
    if isinstance(value, str | bytes) or not isinstance(value, Sequence | set | frozenset):
        raise InputError(f"{what} must be a list, not {quoted(value)}")
    return list(value)


def _hand(text: str) -> Pieces:
    """Where both readings fit and differ, English letters go one by one, and named suits in groups."""
    try:
        singly = _one_by_one(text)
    except _NoCard as error:
        try:
            return _by_suit(text)
        except _NoCard as other:
            raise max(error, other, key=lambda it: it.read) from None
    cards = _actions(singly)
    is_english = _are_english(singly) and PASS not in cards  # a dash may stand for a suit with no cards
    with suppress(InputError if is_english else _NoCard):
        grouped = _by_suit(text, refuses_doubt=PASS in cards)
        others, is_named = _actions(grouped), _names_suits(_parts(text)[0])
        if others == cards:
            return singly
        if is_english:
            if is_named and re.search(r"\b[dD]\b", text):
                warn(f"a D on its own is read as diamonds, so the hand is {_names(cards)}; a queen is Q")
        elif is_named or PASS in cards:
            return grouped
        elif len(set(others)) == len(others):
            raise InputError(f"this may be {_names(cards)}, or {_names(others)}; write suits as symbols")
    return singly


def _one_by_one(text: str) -> Pieces:
    """The text cut into pieces that each name a move. A piece may be several words."""
    words = _WORD.findall(_BEFORE_A_DRAW.sub(" pass: ", text))
    cuts: dict[int, list[tuple[str, ...]]] = {0: [()]}  # up to two ways to cut each number of words
    for start, word in enumerate(words):
        longest = 1 if _move_named(word) and word.lower() not in SUIT_WORDS else _LONGEST_MOVE
        for end in range(start + 1, min(start + longest, len(words)) + 1) if start in cuts else ():
            if _move_named(piece := " ".join(words[start:end])) and "-" not in words[start + 1 : end]:
                cuts[end] = [*cuts.get(end, ()), *((*pieces, piece) for pieces in cuts[start])][:2]
    if (reached := max(cuts)) < len(words):
        stop = words[reached : reached + (2 if words[reached] == "pass:" else 1)]
        raise _NoCard("".join(stop), len(cuts[reached][0]))
    pieces, *others = cuts[reached]
    if others:
        one, other = _moves(next(pair for pair in zip(pieces, *others, strict=False) if pair[0] != pair[1]))
        raise InputError(f"this can be read with {one} or with {other}; write those cards in that way")
    return pieces


def _by_suit(text: str, refuses_doubt: bool = True) -> Pieces:
    """`♣A 4 9 ♦2 7 K`, `spar: E K D`, `♠AKQ ♥-` or `A 4 9 of clubs`. Whole cards may stand among them.

    Where suits are letters, K may be klöver unless one is C, and D diamonds unless one is R. Such a letter is
    refused, or without `refuses_doubt` taken for a rank.
    """
    parts, direction = _parts(text)
    is_named = _names_suits(parts)
    initials = {part[0] for part in parts if part in SUIT_WORDS or _card_named(part) is not None}
    in_doubt = {
        letter for letter, sign in ("kc", "dr") if refuses_doubt and not is_named and sign not in initials
    }
    cards: list[str | Card] = []
    suit = waiting = None  # the suit in force, and its name until a rank or a dash has followed
    for part, following in zip(parts, [*parts[1:], ""], strict=False):
        card, ranks = _card_named(part), _ranks(part)
        if part == "hj" and following != ":":  # hjerter, or the jack of hearts
            is_suit = is_named and bool(_ranks(following) or following in _VOID)
        else:
            is_english_d = part == "d" and "c" in initials and not is_named
            is_suit = part in SUIT_WORDS and (not ranks or suit is None or following == ":" or is_english_d)
        if is_suit and not waiting:
            suit, waiting = SUIT_WORDS[part], part
            in_doubt.discard(part)
        elif not is_suit and suit is not None and ranks and (card is None or waiting):
            if not waiting and part[0] in in_doubt and part not in RANK_WORDS.keys() - {"k", "d"}:
                raise _rank_or_suit(part)
            cards += [13 * suit + rank for rank in ranks]
            waiting = None
        elif card is not None and not waiting:
            if ranks and is_named and in_english_letters(part) is None:
                raise _rank_or_suit(part)
            cards.append(part)
            is_suit_first = any(SUIT_WORDS.get(part[:end]) == card // 13 for end in range(len(part)))
            suit = card // 13 if is_suit_first else None
        elif part in _VOID and (waiting or following in SUIT_WORDS):
            waiting = None
        elif part != ":":
            raise _NoCard(waiting if is_suit else part, len(cards))
    if waiting:
        raise _NoCard(waiting, len(cards))
    return cards[::direction]


def _parts(text: str) -> tuple[list[str], int]:
    """Its suits, ranks and whole cards, and the direction in which each suit comes before its ranks."""
    words = [_PART.findall(word) for word in _WORD.findall(plain_word(text)) if word not in JOINING_WORDS]
    is_backward = words and words[-1][-1] in _SUIT_NAMES and words[0][0] not in SUIT_WORDS.keys() - {"k", "d"}
    direction = -1 if is_backward else 1
    parts: list[str] = []
    for word in words[::direction]:
        is_whole = word[::direction][-1] in _SUIT_NAMES and _card_named("".join(word)) is not None
        parts += ["".join(word)] if is_whole else word[::direction]
    return parts, direction


def _names_suits(parts: list[str]) -> bool:
    return any(part == ":" or part in _SUIT_NAMES for part in parts)


def _ranks(word: str) -> list[int]:
    """The rank that a word names, or those of a run such as `AK104`."""
    run = [word] if word in RANK_WORDS else _RANK_IN_A_RUN.findall(word)
    return [RANK_WORDS[rank] for rank in run] if "".join(run) == word else []


def _rank_or_suit(word: str) -> InputError:
    return InputError(
        f"{quoted(word.upper())} may name a rank or a suit here; "
        "write the suits as symbols or words, and a space between ranks"
    )


def _moves(items: Sequence[object]) -> list[TypedMove]:
    _check_length(len(items))
    moves: list[TypedMove] = []
    for item in items:
        is_short_text = isinstance(item, str) and len(item) < 100
        if (move := _move_named(item) if is_short_text else _move_of(item)) is None:
            raise _NoCard(item, len(moves))
        moves.append(move)
    return moves


def _move_of(item: object) -> TypedMove | None:
    """One card, pass or hidden gift."""
    if isinstance(item, str):
        item = tidy(item)
        if start := _BEFORE_A_DRAW.match(item):
            drawn = _move_of(item[start.end() :].removesuffix(")")[:100])
            return TypedMove(PASS, drawn.action) if drawn and drawn.action != PASS else None
        if item == "-" or plain_word(item) in _HIDDEN_WORDS:
            return TypedMove(PASS if item == "-" else HIDDEN)
    try:
        return TypedMove(HIDDEN if isinstance(item, Integral) and int(item) == HIDDEN else parse_card(item))
    except InputError:
        return None


_move_named = lru_cache(maxsize=4096)(_move_of)


def _card_named(word: str) -> Card | None:
    return move.action if (move := _move_named(word)) and move.action < PASS else None


def _actions(items: Sequence[object]) -> list[Action]:
    return [move.action for move in _moves(items)]


def _are_english(pieces: Pieces) -> bool:
    return all(
        action >= PASS or (isinstance(piece, str) and in_english_letters(piece) is not None)
        for piece, action in zip(pieces, _actions(pieces), strict=True)
    )


def _warn_of_kd(pieces: Pieces) -> None:
    """Among Nordic names it may have been meant for klöver dam."""
    if any(str(piece).lower() in ("kd", "dk") for piece in pieces) and not _are_english(pieces):
        warn(KD_NOTICE)


def _without_numbers(text: str) -> str:
    """Only numbers that count up from the start are taken out, since a rank may stand before a stop too."""
    first = _MOVE_NUMBER.match(text)
    if first is None or (due := int(first[1])) > 1:
        return text
    kept, start = [], 0
    for number in _MOVE_NUMBER.finditer(text):
        if int(number[1]) == due:
            kept.append(text[start : number.start()])
            start, due = number.end(), due + 1
    return " ".join([*kept, text[start:]])


def _tidied(text: str) -> str:
    _check_length(len(text))
    return tidy(text)


def _check_length(length: int) -> None:
    if length > LONGEST_TEXT:
        raise InputError(f"that is more than one round; the most is {LONGEST_TEXT:,} characters")


def _names(cards: list[Card]) -> str:
    return " ".join(map(card_name, cards[:26]))
