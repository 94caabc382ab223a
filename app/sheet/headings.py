"""What a column's heading stands for, as people type it."""

import re
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache

from fantan.engine.card_words import plain_word
from fantan.engine.options import ALIASES, FEMKAMP_ROUNDS
from fantan.engine.rules import Rules, contracts_of
from fantan.support.parsing import fold


class Role(Enum):
    """A column that is no round."""

    SUM = "sum"
    NAME = "name"


Heading = str | Role | None  # text is a round's name

_LONGEST = 200  # characters of a cell that are looked at
_USUAL: dict[str, str | Role] = {
    **{fold(alias): round for alias, round in ALIASES.items() if round in FEMKAMP_ROUNDS},
    **{round: round for round in FEMKAMP_ROUNDS},
    **dict.fromkeys(["sjuan", "sjuer", "sjueren", "syver", "syveren", "sevens"], "fan_tan"),
    **dict.fromkeys(
        ["sum", "summa", "total", "totals", "totalt", "totalsum", "sammenlagt", "i_alt"], Role.SUM
    ),
    **dict.fromkeys(["check_sum", "checksum", "kontrollsum", "kontrollsumma"], Role.SUM),
    **dict.fromkeys(["name", "navn", "namn", "player", "spiller", "spelare"], Role.NAME),
}
ROUND_WORDS = (
    *("round", "rounds", "deal", "hand", "game", "no", "nr"),
    *("runde", "runda", "omgang", "omgång", "giv", "spill", "spel", "parti"),
)
_ROUND_NUMBER = re.compile(rf"(?:(?:{'|'.join(ROUND_WORDS)}|r|#)[._]*)?([0-9]{{1,5}})(?:[.,]00?)?[.:)]?")
_DATE_HEADINGS = ("date", "dato", "datum")
_NUMBERING = re.compile(r"^#? ?\d+(?:[.):] ?| )")
_REMARK = re.compile(r" ?(?:\([^()]*\))?[:* ]*$")


class Headings:
    """A contract's name comes first, since it may hold digits and brackets, or be a word such as Sevens."""

    def __init__(self, rules: Rules) -> None:
        self.rounds = rules.rounds
        self._only_round = None if "order" in rules else rules.game
        self._contracts = {_as_typed(name): name for name in contracts_of(rules)}
        spellings = [_letters(name) for name in (*contracts_of(rules), *_USUAL)]
        self._by_letters = {  # only where no other heading has the same
            _letters(name): name for name in contracts_of(rules) if spellings.count(_letters(name)) == 1
        }
        self._by_letters.pop("", None)
        self.of = lru_cache(maxsize=1024)(self._heading)

    def spellings(self, round: str) -> list[str]:
        return [text for text, kind in (_USUAL | self._contracts).items() if kind == round]

    def is_date(self, text: str) -> bool:
        return _without_remarks(text) in _DATE_HEADINGS and not self.of(text)

    def _heading(self, text: str) -> Heading:
        """Numbering and remarks, as in `3. Damer (+4)`, are passed over."""
        if self._only_round:
            role = _USUAL.get(_without_remarks(text))
            return role if isinstance(role, Role) else self._only_round if round_number(text) else None
        for name in _readings(text[:_LONGEST]) if self._contracts else ():
            if contract := self._contracts.get(_as_typed(name)) or self._by_letters.get(_letters(name)):
                return contract
        return _USUAL.get(_without_remarks(text))


def round_number(text: str) -> int | None:
    """From `3`, `3.` or `Giv 3`."""
    found = _ROUND_NUMBER.fullmatch(fold(text[:_LONGEST]).lstrip("'"))
    return int(found[1]) if found else None


def _readings(text: str) -> Iterator[str]:
    for name in (text, _NUMBERING.sub("", text)):
        yield name
        yield _REMARK.sub("", name, count=1)


def _as_typed(name: str) -> str:
    """An apostrophe may have been added, so that a spreadsheet takes the name for text."""
    return fold(re.sub("(^|;)'", r"\1", name))


def _letters(name: str) -> str:
    """`No kings!`, `NoKings` and `no_kings` are the same, and so are `Två` and `tva`."""
    return re.sub(r"[^\w,;|]|_", "", plain_word(name))  # a separator stays: this may be two cells


def _without_remarks(text: str) -> str:
    return fold(re.sub(r"\(.*|[\d.:*#]", " ", text[:100]))
