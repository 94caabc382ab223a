"""Cutting names short, so that they still differ."""

import re
from collections.abc import Sequence
from itertools import zip_longest

from fantan.support.errors import LONGEST_NAME, short_name

_GLANCE = 8  # characters that even a phone's table shows of a name
_UP_TO_LAST_WORD = re.compile(r".*[\s/\\:,]", re.DOTALL)


def table_names(labels: Sequence[str]) -> list[str]:
    """Short and printable."""
    return [short_name(name) for name in shortened(labels, LONGEST_NAME)]


def shortened(labels: Sequence[str], longest: int) -> list[str]:
    """A label that is too long, and begins like another, is shown from the word in which they differ."""

    def telling_part(label: str) -> str:
        shared = max((_first_difference(label, other) for other in labels if other != label), default=0)
        if len(label) <= longest or shared < _GLANCE:
            return label
        words = _UP_TO_LAST_WORD.match(label[:shared])
        return ".." + label[max(words.end() if words else 0, shared - _GLANCE) :]

    return [telling_part(label)[:longest] for label in labels]


def _first_difference(one: str, other: str) -> int:
    return next(at for at, (left, right) in enumerate(zip_longest(one, other)) if left != right)
