"""The seats' names, short enough for a table and still different."""

import re
from collections.abc import Sequence

from fantan.render.names import table_names

_YOU_AS_OBJECT = re.compile(r"\b(to|give) You\b")


def addressed(text: str) -> str:
    """A person without a name has the seat `You`, which does not fit into a sentence as a name does."""
    return _YOU_AS_OBJECT.sub(r"\1 you", text).replace("\nYou wins.", "\nYou win!")


def seat_names(labels: Sequence[str]) -> list[str]:
    """Short, printable names. Those that several seats share get the seat's number."""
    names = table_names([label.strip() for label in labels])
    return [
        name if name and names.count(name) == 1 else f"{name or 'Seat'} {seat}"
        for seat, name in enumerate(names)
    ]
