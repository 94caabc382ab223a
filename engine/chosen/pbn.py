"""The deals in a file of Portable Bridge Notation 2.1. Only its Deal and Dealer tags are read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fantan.engine.cards import FULL_DECK, card_set, names_in, parse_card
from fantan.engine.deals import Deal, read_deal
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import tidy, warn
from fantan.support.text import FilePath, blaming, place, read_lines

SEATS = ("NORTH", "EAST", "SOUTH", "WEST")  # clockwise, so each sits at the left of the one before
LONGEST_LINE = 1_000_000
MOST_BOARDS = 500_000

_BRIDGE = Rules("no_tricks", 4)  # any game that deals the whole deck to four
_SEAT_CALLED = {name: seat for seat, word in enumerate(SEATS) for name in (word, word[0])}
_SUITS = "SHDC"
_HAND = re.compile(r"(?:[AKQJT2-9]*|-)(?:\.(?:[AKQJT2-9]*|-)){3}")
_UNKNOWN = ("", "?", "-")
_TOKEN = re.compile(
    r"""
      ^%.* | ;.* | \{[^}]*+\}                                     # comments
    | (?P<unclosed>\{)
    | \[\s*+(?P<name>\w++)\s*+["“”](?P<value>.*?)["“”]\s*+\]       # not all writers escape a quote
    | (?P<broken>\[\s*+(?i:deal|dealer)\b.*) | \[.*
    | "[^"\n]*+"?                                                 # text in a table, which may hold a brace
    | (?P<gap>\n\s*\n)
    """,
    re.MULTILINE | re.VERBOSE,
)


class _Tag(NamedTuple):
    line: int
    value: str


def pbn_deals(path: FilePath) -> Iterator[Deal]:
    """Each board that gives all its cards. North is seat 0, and East seat 1."""
    partial = []
    for tags in _boards(path):
        line, text = tags["deal"]
        with blaming(place(path, line)):
            deal = _read_board(text, tags["dealer"].value if "dealer" in tags else "")
        if deal:
            yield deal
        else:
            partial.append(line)
    if partial:
        others = f", like {len(partial) - 1:,} more" * (len(partial) > 1)
        warn(f"{place(path, partial[0])}: this board does not give all its cards, and is left out{others}")


def _boards(path: FilePath) -> Iterator[dict[str, _Tag]]:
    """The tags of each board with a deal. Some files have no empty lines, and some one after each tag."""
    board: dict[str, _Tag] = {}
    lasting: dict[str, _Tag] = {}  # what a `##` gives to the later boards that lack the tag
    latest: dict[str, str] = {}  # what a `#` stands for
    is_after_gap = False
    for name, tag in _tags(path):
        if "deal" in board and (not name or name in board):
            yield lasting | board
            board = {}
        if name and (name not in board or is_after_gap):
            latest[name] = latest.get(name, "") if tag.value == "#" else tag.value.removeprefix("##")
            board[name] = _Tag(tag.line, latest[name])
            if tag.value.startswith("##"):
                lasting[name] = board[name]
        is_after_gap = not name
    if "deal" in board:
        yield lasting | board


def _tags(path: FilePath) -> Iterator[tuple[str, _Tag]]:
    """Each Deal and Dealer tag, by its name in lower case. An empty line comes as a tag with no name."""
    text = "\n".join(line for _, line in read_lines(path, LONGEST_LINE))
    if text.count("[Deal ") > MOST_BOARDS:  # now, since checking so many takes a minute
        raise InputError(f"{place(path)}: a PBN file may have at most {MOST_BOARDS:,} boards")
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        name = (token["name"] or "").lower()
        if token.lastgroup is None or name not in ("", "deal", "dealer"):
            continue
        line, counted = line + text.count("\n", counted, token.start()), token.start()
        if token["unclosed"]:
            raise InputError(f"{place(path, line)}: this comment has no }} to end it")
        if token["broken"]:
            raise InputError(
                f'{place(path, line)}: a tag is written [Name "value"], not {quoted(token["broken"])}'
            )
        yield name, _Tag(line, tidy(token["value"] or "").upper())


def _read_board(text: str, dealer: str) -> Deal | None:
    """None for a board with two or more hands missing, or for a position in mid-play."""
    if text in _UNKNOWN:
        return None
    named, colon, rest = text.partition(":")
    if not colon or len(rest.split()) != len(SEATS):
        raise InputError(f"a deal is a seat, a colon and four hands, as in N:AK2.Q.., not {quoted(text)}")
    first = _seat(named, "the seat before the colon")
    hands = [_cards(hand) for hand in rest.split()]
    held = [hand for hand in hands if hand]
    if len(held) < len(SEATS) - 1 or {len(hand) for hand in held} in [{size} for size in range(13)]:
        return None
    if len(held) < len(SEATS):
        given = card_set(parse_card(card) for hand in held for card in hand)
        hands[hands.index([])] = names_in(FULL_DECK & ~given)
    entry = {
        "dealer": first if dealer in _UNKNOWN else _seat(dealer, "the dealer"),
        "hands": [hands[(seat - first) % len(SEATS)] for seat in range(len(SEATS))],
    }
    return read_deal(_BRIDGE, _BRIDGE.game, entry)


def _seat(text: str, what: str) -> int:
    if text.strip() not in _SEAT_CALLED:
        raise InputError(f"{what} must be N, E, S or W, not {quoted(text)}")
    return _SEAT_CALLED[text.strip()]


def _cards(hand: str) -> list[str]:
    if hand == "-":
        return []
    if not _HAND.fullmatch(ranks := hand.replace("10", "T")):
        raise InputError(
            f"a hand is its spades, hearts, diamonds and clubs, as in AK2.QT98..J65432, not {quoted(hand)}"
        )
    suits = zip(_SUITS, ranks.replace("-", "").split("."), strict=True)
    return [rank + suit for suit, held in suits for rank in held]
