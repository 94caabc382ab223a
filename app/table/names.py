"""The seats' names, short enough for a table and still different."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from fantan.support.errors import LONGEST_NAME, short_name

_GLANCE = 8  # characters that even a phone's table shows of a name
_UP_TO_LAST_WORD = re.compile(r".*[\s/\\:,]", re.DOTALL)
_YOU_AS_OBJECT = re.compile(r"\b(to|give) You\b")


def addressed(text: str) -> str:
    """A person without a name has the seat `You`, which does not fit into a sentence as a name does."""
    return _YOU_AS_OBJECT.sub(r"\1 you", text).replace("\nYou wins.", "\nYou win!")


def seat_names(labels: Sequence[str]) -> list[str]:
    """Short, printable names. Those that several seats share get the seat's number."""
    names = shortened([label.strip() for label in labels], LONGEST_NAME)
    return [
        name if name and names.count(name) == 1 else f"{name or 'Seat'} {seat}"
        for seat, name in enumerate(names)
    ]


def shortened(labels: Sequence[str], longest: int) -> list[str]:
    """A label that is too long, and begins like another, is shown from the word in which they differ."""

    def telling_part(label: str) -> str:
        shared = max((_first_difference(label, other) for other in labels if other != label), default=0)
        if len(label) <= longest or shared < _GLANCE:
            return label
        words = _UP_TO_LAST_WORD.match(label[:shared])
        return ".." + label[max(words.end() if words else 0, shared - _GLANCE) :]

    return [short_name(telling_part(label)[:longest]) for label in labels]


def _first_difference(one: str, other: str) -> int:
    return next(at for at, (left, right) in enumerate(zip_longest(one, other)) if left != right)
