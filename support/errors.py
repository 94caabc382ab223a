"""The errors that a user is shown, and users' text made safe for a message."""

from collections.abc import Iterator
from contextlib import contextmanager

LONGEST_NAME = 24

KeyPath = tuple[object, ...]


class InputError(ValueError):
    """A bad name, value or file. The message gives the cause and, where there is one, the remedy."""


class IllegalMove(InputError):
    """An action that the rules do not allow in this position. Nothing was changed."""


class Incomplete(Exception):
    """Some of a command's work has no result. Raise it last, once the rest is shown and saved: status 3."""


class SettingError(InputError):
    """A wrong value in nested tables, with the keys that lead to it. They find its line in a file."""

    def __init__(self, message: str, keys: KeyPath = ()) -> None:
        super().__init__(message)
        self.keys = keys


@contextmanager
def under(*keys: object, prefix: str = "") -> Iterator[None]:
    """Any InputError raised in here is about what lies under these keys."""
    try:
        yield
    except InputError as error:
        raise SettingError(f"{prefix}{error}", (*keys, *getattr(error, "keys", ()))) from None


def quoted(value: object, limit: int = 60) -> str:
    """A user's value for a message: control characters escaped, and cut short if long."""
    if isinstance(value, int) and value.bit_length() > 128:
        return "a huge number"
    try:
        text = repr(value)
    except (ValueError, RecursionError):  # it holds a huge number, or is nested too deep
        return f"a huge {type(value).__name__}"
    return text if len(text) <= limit else text[: limit - 3] + "..."


def printable(text: str) -> str:
    """A user's text for one line of a terminal, with its control characters escaped."""
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def short_name(name: str) -> str:
    """A player's name for a table: cut short, with `?` for each control character."""
    return "".join(sign if sign.isprintable() else "?" for sign in name[:LONGEST_NAME])
