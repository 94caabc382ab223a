"""Cards as numbers, sets of cards as bits, and their notation."""

from collections.abc import Iterable
from numbers import Integral

from fantan.engine.card_words import PASS_WORDS, cards_called, plain_word
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import tidy

Card = int  # 13 * suit + rank
Action = int  # a card, or PASS
CardSet = int  # bit c is set when card c is in the set; bit PASS may be set in a set of actions
Seat = int

CARDS = 52
PASS = 52
ACTIONS = 53
NO_ACTION = -1
HIDDEN = 63  # in a seat's history, a card that one other seat gave to another

RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"
SUIT_SYMBOLS = "♣♦♥♠"
SEVEN, QUEEN, KING = 6, 11, 12

CLUBS: CardSet = (1 << 13) - 1
ACES: CardSet = 1 | 1 << 13 | 1 << 26 | 1 << 39
SEVENS: CardSet = ACES << SEVEN
QUEENS: CardSet = ACES << QUEEN
KINGS: CardSet = ACES << KING
FULL_DECK: CardSet = (1 << CARDS) - 1
PASS_BIT: CardSet = 1 << PASS

_NAMES = (*(rank + suit for suit in SUIT_LETTERS for rank in RANK_LETTERS), "pass")
_AS_WRITTEN = {name: action for action, name in enumerate(_NAMES)}
_SPELLINGS = {name.upper(): action for action, name in enumerate(_NAMES)}
_SPELLINGS |= {name[::-1]: card for card, name in enumerate(_NAMES[:CARDS])}
_SYMBOLS_TO_LETTERS = str.maketrans(SUIT_SYMBOLS + "♧♢♡♤❤", SUIT_LETTERS * 2 + "H")


def card_name(action: object) -> str:
    """`7H`, `TC` or `pass`; and `hidden` for a gift between two other seats."""
    return "hidden" if isinstance(action, Integral) and int(action) == HIDDEN else _NAMES[parse_card(action)]


def parse_card(value: object) -> Action:
    """The number of a card or of pass, from a number or from text such as `7H`, `10c` or `hjerter 7`."""
    if isinstance(value, str):
        if value in _AS_WRITTEN:
            return _AS_WRITTEN[value]
        if (action := in_english_letters(value)) is not None:  # first, so that KD is the king of diamonds
            return action
        if plain_word(value) in PASS_WORDS:
            return PASS
        if len(cards := cards_called(value)) == 1:
            return cards.pop()
        if cards:
            raise InputError(f"{quoted(value)} may be {' or '.join(names_in(card_set(cards)))}; write that")
    elif isinstance(value, int | Integral) and not isinstance(value, bool) and 0 <= int(value) <= PASS:
        return int(value)
    elif getattr(value, "shape", None) == () and hasattr(value, "item"):  # as `model.predict` returns
        return parse_card(value.item())
    raise InputError(
        f"{quoted(value)} is not a card: write one like 7H, TC or pass, or a number from 0 to 52"
    )


def in_english_letters(text: str) -> Action | None:
    """The action, if the text is `pass`, or a rank's letter or number with a suit's letter or symbol."""
    letters = "".join(tidy(text).upper().translate(_SYMBOLS_TO_LETTERS).split())
    return _SPELLINGS.get(letters.replace("10", "T"))


def cards_in(cards: CardSet) -> list[Action]:
    """The members of a set, in rising order."""
    members = []
    while cards:
        lowest = cards & -cards
        members.append(lowest.bit_length() - 1)
        cards ^= lowest
    return members


def card_set(cards: Iterable[Action]) -> CardSet:
    return sum(1 << card for card in set(cards))


def names_in(cards: CardSet) -> list[str]:
    return [_NAMES[card] for card in cards_in(cards)]
