"""The deals in a file of Portable Bridge Notation 2.1. Only a board's Deal and Dealer are read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fantan.engine.cards import CARDS, FULL_DECK, card_set, names_in, parse_card
from fantan.engine.damage import sound_only
from fantan.engine.deals import Deal, read_deal
from fantan.engine.rules import Rules
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import tidy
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
    | \[\s*+(?P<name>\w++)\s*+["“”]
        (?P<value>(?:[^"“”\\\n]|\\.)*+|.*?)["“”]\s*+\]             # not all writers escape a quote
    | (?P<broken>\[\s*+(?P<meant>(?i:deal|dealer))\b.*) | \[.*
    | "[^"\n]*+"?                                                 # text in a table, which may hold a brace
    | (?P<gap>\n\s*\n)
    """,
    re.MULTILINE | re.VERBOSE,
)
_TAGS_WITHOUT_A_GAP = re.compile(r"\][ \t]*+\n?[ \t]*+\[")
_TAGS = ("event", "board", "dealer", "deal")  # the first two only show where a board begins


class _Tag(NamedTuple):
    line: int
    value: str
    is_broken: bool = False


def pbn_deals(path: FilePath) -> Iterator[Deal]:
    """Each board that gives a whole deal. North is seat 0, and East seat 1. Others get a warning."""
    return sound_only(_deals_or_faults(path), path)


def _deals_or_faults(path: FilePath) -> Iterator[Deal | InputError]:
    for board, repeats in _boards(path):
        try:
            with blaming(place(path, board["deal"].line)):
                deal = _read_board(board)
        except InputError as error:
            yield error
        else:
            yield deal
        for tag in repeats:
            yield InputError(f"{place(path, tag.line)}: a board has one Deal; part boards by an empty line")


def _boards(path: FilePath) -> Iterator[tuple[dict[str, _Tag], list[_Tag]]]:
    """The tags of each board with a deal, and its further Deal tags, which the standard says to ignore."""
    text = "\n".join(line for _, line in read_lines(path, LONGEST_LINE))
    if text.count("[Deal ") > MOST_BOARDS:  # now, since checking so many takes a minute
        raise InputError(f"{place(path)}: a PBN file may have at most {MOST_BOARDS:,} boards")
    is_double_spaced = not _TAGS_WITHOUT_A_GAP.search(text)  # as a wrong change of line ends leaves it
    board: dict[str, _Tag] = {}
    repeats: list[_Tag] = []
    lasting: dict[str, _Tag] = {}  # what a `##` gives to the later boards that lack the tag
    latest: dict[str, str] = {}  # what a `#` stands for
    for name, tag in _tags(text, path):
        if _begins_a_board(name, board) or (not name and ("deal" in board or not is_double_spaced)):
            if "deal" in board:
                yield lasting | board, repeats
            board, repeats = {}, []
        if name and name not in board:
            latest[name] = latest.get(name, "") if tag.value == "#" else tag.value.removeprefix("##")
            board[name] = tag._replace(value=latest[name])
            if tag.value.startswith("##"):
                lasting[name] = board[name]
        elif name == "deal" and tag.value != board[name].value:
            repeats.append(tag)
    if "deal" in board:
        yield lasting | board, repeats


def _begins_a_board(name: str, board: dict[str, _Tag]) -> bool:
    """Some files have no empty lines, and some are a bare list of Deal tags."""
    if name == "deal":
        return next(iter(board), None) == "deal"
    return name in board and (name != "dealer" or "deal" in board)


def _tags(text: str, path: FilePath) -> Iterator[tuple[str, _Tag]]:
    """Each of `_TAGS`, by its name in lower case. An empty line comes as a tag with no name."""
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        name = (token["name"] or token["meant"] or "").lower()
        if name in _TAGS or token["gap"] or token["unclosed"]:
            line, counted = line + text.count("\n", counted, token.start()), token.start()
            if token["unclosed"]:
                raise InputError(f"{place(path, line)}: this comment has no }} to end it")
            broken = token["broken"]
            yield name, _Tag(line, broken or tidy(token["value"] or "").upper(), bool(broken))


def _read_board(board: dict[str, _Tag]) -> Deal:
    for tag in board.values():
        if tag.is_broken:
            raise InputError(f'a tag is written [Name "value"], not {quoted(tag.value)}')
    text, dealer = board["deal"].value, board["dealer"].value if "dealer" in board else ""
    named, colon, rest = text.partition(":")
    if text not in _UNKNOWN and not (colon and len(rest.split()) == len(SEATS)):
        raise InputError(f"a deal is a seat, a colon and four hands, as in N:AK2.Q.., not {quoted(text)}")
    hands = [_cards(hand) for hand in rest.split()]
    if sorted(map(len, hands)) == [0, 13, 13, 13]:
        given = card_set(parse_card(card) for hand in hands for card in hand)
        hands[hands.index([])] = names_in(FULL_DECK & ~given)
    if (cards := sum(map(len, hands))) < CARDS:
        raise InputError(f"this board does not give all its cards, but {cards}")
    first = _seat(named, "the seat before the colon")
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
