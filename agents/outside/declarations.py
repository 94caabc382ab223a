"""What a bot's name declares of its files: `files=` that it reads, and `logs=` that it only writes."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

KEYS = ("files", "logs")


@dataclass(frozen=True)
class Declared:
    files: tuple[str, ...] | None = None  # None if nothing is said; empty to say that there are no others
    logs: tuple[str, ...] = ()


def read_declared(typed: Mapping[str, str]) -> Declared:
    """From the text after each of the KEYS."""
    lists = {key: [name.strip() for name in re.split("[;,]", text)] for key, text in typed.items()}
    return Declared(**{key: tuple(map(os.path.expanduser, filter(None, lists[key]))) for key in lists})
