"""A hand grouped by suit: `♣A 4 9 ♦2 7 K`, `spar: E K D`, `♠AKQ ♥-` or `A 4 9 of clubs`."""

import re
from typing import NamedTuple

from fantan.engine.card_text.one_by_one import SEPARATORS, move_named
from fantan.engine.card_words import JOINING_WORDS, RANK_WORDS, SUIT_WORDS, plain_word
from fantan.engine.cards import PASS, Card, in_english_letters

_SYMBOLS = "".join(word for word in SUIT_WORDS if not word.isalpha())
_PARTS = re.compile(rf"[{_SYMBOLS}:]|[^{_SYMBOLS}:]+")
_RANK_IN_A_RUN = re.compile("10|kn|[2-9atjqkde]")
_VOID = ("-", "--", "—")


class Groups(NamedTuple):
    cards: list[Card]
    stopped_at: str | None  # the word that fits no group, if there is one
    doubt: str | None  # a word that may name a rank or a suit
    has_named_suits: bool  # whether suits are symbols or words, so that K and D are ranks
    has_kd: bool  # whether KD or DK was taken for one card


def read_groups(text: str) -> Groups:
    words = [word for word in SEPARATORS.split(plain_word(text)) if word and word not in JOINING_WORDS]
    ends = [*_PARTS.findall(words[0])[:1], *_PARTS.findall(words[-1])[-1:]] if words else ["", ""]
    step = -1 if _is_named_suit(ends[1]) and ends[0] not in SUIT_WORDS.keys() - {"k", "d"} else 1
    reader = _Reader([part for word in words[::step] for part in _parts(word, step)])
    stopped_at = reader.read()
    return Groups(reader.cards[::step], stopped_at, reader.doubt, reader.has_named_suits, reader.has_kd)


def _parts(word: str, step: int) -> list[str]:
    """The word's suits and ranks, each suit before its ranks. A card written the other way round is whole."""
    parts = _PARTS.findall(word)[::step]
    return [word] if len(parts) == 2 and _is_named_suit(parts[1]) and _card(word) is not None else parts


def _is_named_suit(word: str) -> bool:
    return word in SUIT_WORDS and word not in ("c", "d", "h", "s", "k", "r", "hj")  # HJ is also a jack


def _card(word: str) -> Card | None:
    move = move_named(word)
    return None if move is None or move.action >= PASS else move.action


def _ranks(word: str) -> list[int]:
    """The rank that a word names, or those of a run such as `AK104`."""
    run = [word] if word in RANK_WORDS else _RANK_IN_A_RUN.findall(word)
    return [RANK_WORDS[rank] for rank in run] if "".join(run) == word else []


class _Reader:
    def __init__(self, parts: list[str]) -> None:
        self.cards: list[Card] = []
        self.doubt: str | None = None
        self.has_named_suits = ":" in parts or any(map(_is_named_suit, parts))
        self.has_kd = False
        self._parts = parts
        self._initials = {part[0] for part in parts if part in SUIT_WORDS or _card(part) is not None}
        self._suit: int | None = None
        self._waiting: str | None = None  # a suit that has neither ranks nor a dash yet
        self._suits_seen: set[int] = set()

    def read(self) -> str | None:
        """Returns the word at which the reading had to stop, if any."""
        for part, following in zip(self._parts, [*self._parts[1:], ""], strict=False):
            if self._begins_a_suit(part, following):
                if self._waiting:
                    return self._waiting
                self._suit, self._waiting = SUIT_WORDS[part], part
                self._suits_seen.add(self._suit)
            elif part in _VOID and (self._waiting or following in SUIT_WORDS):
                self._waiting = None
            elif part != ":" and not self._add(part):
                return part
        return self._waiting

    def _begins_a_suit(self, part: str, following: str) -> bool:
        if part not in SUIT_WORDS or following == ":":
            return part in SUIT_WORDS
        if part == "hj":
            return self.has_named_suits and bool(_ranks(following) or following in _VOID)
        if part not in RANK_WORDS or self._suit is None:
            return True
        return part == "d" and "c" in self._initials and not self.has_named_suits  # English has no dame

    def _add(self, part: str) -> bool:
        card, ranks = _card(part), _ranks(part)
        if self._suit is not None and ranks and (card is None or self._waiting):
            if (
                not self._waiting
                and self._may_be_a_suit(part[0])
                and part not in RANK_WORDS.keys() - {"k", "d"}
            ):
                self.doubt = part
            self.cards += [13 * self._suit + rank for rank in ranks]
        elif card is not None and not self._waiting:
            if ranks and self.has_named_suits and in_english_letters(part) is None:
                self.doubt = part
            self.cards.append(card)
            self.has_kd |= part in ("kd", "dk")
            is_suit_first = any(SUIT_WORDS.get(part[:end]) == card // 13 for end in range(1, len(part)))
            self._suit = card // 13 if is_suit_first else None
        else:
            return False
        self._waiting = None
        return True

    def _may_be_a_suit(self, letter: str) -> bool:
        """K is the king or klöver, and D a dame or diamonds, unless the other suits show the language."""
        if letter not in "kd" or self.has_named_suits or SUIT_WORDS[letter] in self._suits_seen:
            return False
        return {"k": "c", "d": "r"}[letter] not in self._initials
