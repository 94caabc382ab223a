"""Finding the cards that running text names, without taking ordinary words for cards."""

import re
from collections.abc import Collection, Iterable

from fantan.engine.card_words import JOINING_WORDS, RANK_WORDS, SUIT_WORDS, plain_word
from fantan.engine.cards import PASS, SUIT_SYMBOLS, Action, parse_card
from fantan.support.parsing import tidy

_FIRST_TOKEN = 0xE000  # of Unicode's private characters, one for each action
TOKEN = f"[{chr(_FIRST_TOKEN)}-{chr(_FIRST_TOKEN + PASS)}]"


def token(action: Action) -> str:
    return chr(_FIRST_TOKEN + action)


def actions_in(text: str) -> list[Action]:
    return [ord(found) - _FIRST_TOKEN for found in re.findall(TOKEN, text)]


def _pictured_cards() -> dict[int, str]:
    """Unicode has a character for each card, and a knight between the jack and the queen."""
    suits = zip((0x1F0D1, 0x1F0C1, 0x1F0B1, 0x1F0A1), range(4), strict=True)
    return {ace + rank + (rank > 10): token(13 * suit + rank) for ace, suit in suits for rank in range(13)}


def _any_of(words: Iterable[str]) -> str:
    return "|".join(sorted(words, key=len, reverse=True))


_SIGNS: dict[int, str | int] = {
    **dict.fromkeys(range(_FIRST_TOKEN, _FIRST_TOKEN + PASS + 1), " "),
    **_pictured_cards(),
    **str.maketrans("♧♢♡♤❤’_", SUIT_SYMBOLS + "♥' "),
    **dict.fromkeys(map(ord, "*`$"), ""),  # Markdown's and TeX's marks
}
_TEX_SUIT = re.compile(r" ?\\(club|diamond|heart|spade)(?:suit)?\b")
_TEX_COMMAND = re.compile(r"\\(?:text|math)[a-z]{0,6}\{([^{}]{0,40})\}")

_BEGINS, _ENDS = r"(?<![A-Za-zÀ-ÿ0-9])(?<![0-9][.,])", r"(?![A-Za-zÀ-ÿ0-9])"  # Chinese has no spaces
_NUMBER, _SYMBOL = "(?:10|[2-9])", f"[{SUIT_SYMBOLS}]"
_IN_CAPITALS = re.compile(rf"{_BEGINS}(?:(?:10|[2-9TJQKA])[CDHS]|[CDHS]{_NUMBER}){_ENDS}")
_SUIT_NAMES = _any_of(word for word in SUIT_WORDS if len(word) > 2)
_NORDIC_SUITS = _any_of(
    w for w in SUIT_WORDS if len(w) > 2 and not re.fullmatch("(club|diamond|heart|spade)s?", w)
)
_RANK_NAMES = _any_of(word for word in RANK_WORDS if len(word) > 1 or word.isdigit())
_SPELLINGS = (
    rf"(?:{_NUMBER}|kn|[jqk]) ?(?:{_SYMBOL})(?![0-9])",
    rf"(?:[atde])(?:{_SYMBOL})",
    rf"(?:{_SYMBOL}) ?(?:{_NUMBER}|kn|[jqk])",
    rf"(?:{_SYMBOL})(?:[atde])",
    rf"(?:{_RANK_NAMES}|[ajqkt])[ -](?:{_any_of(JOINING_WORDS)})[ -](?:{_SUIT_NAMES}|{_SYMBOL})",
    rf"(?:{_NORDIC_SUITS})[ -]?(?:{_RANK_NAMES})",  # and not `three hearts`, which is a count
    rf"(?:{_NUMBER}|[jqk])(?:[cdh])",
)
_CERTAIN = [re.compile(_BEGINS + spelling + _ENDS) for spelling in _SPELLINGS]
# `7s` may be the sevens, and a pass may be anyone's. `as`, `ah` and `ad` are left for words.
_DOUBTFUL = re.compile(rf"{_BEGINS}(?:(?:{_NUMBER}|[jqkt])s|t[cdh]|ac|pass(?:ar|er)?){_ENDS}")


def with_tokens(text: str, legal: Collection[Action]) -> str:
    """The text in small plain letters, with one `token` in the place of each card or pass that it names."""
    text = _TEX_COMMAND.sub(r"\1", tidy(text)).translate(_SIGNS)
    text = _TEX_SUIT.sub(lambda found: SUIT_SYMBOLS[SUIT_WORDS[found[1]]], text)
    text = plain_word(_IN_CAPITALS.sub(lambda found: token(parse_card(found[0])), text))
    for pattern in _CERTAIN:
        text = pattern.sub(lambda it: token(parse_card(it[0])), text)
    return _DOUBTFUL.sub(lambda it: token(card) if (card := parse_card(it[0])) in legal else it[0], text)
