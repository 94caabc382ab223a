"""Names and small values, read as people type them."""

import math
import re
import sys
import unicodedata
import warnings
from collections.abc import Iterable, Mapping
from decimal import Decimal
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

from fantan.support.errors import InputError, quoted

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\ufe0e\ufe0f\u200b"))  # byte-order mark, emoji selectors
_DASHES = dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), "-")
_TRUTH = {
    **dict.fromkeys(("true", "yes", "on", "1", "ja", "sann", "sant", "på"), True),
    **dict.fromkeys(
        ("false", "no", "off", "0", "nei", "nej", "usann", "usant", "falsk", "falskt", "av"), False
    ),
}
_LONGEST_NAME = 100
_MOST_LISTED = 20  # names in one message
_LONGEST_NUMBER = 100

# 1.500 and 1,500: which is a thousand and a half depends on the writer's country.
_THOUSANDS_OR_DECIMALS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = re.compile(r"([+-]?[1-9][0-9]{0,2}([ '’.,])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")
_DECIMAL_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+(?:[eE][+-]?[0-9]+)?")
# But not with just three decimals: 1000.000 may be a million.
_WITH_DECIMALS_OR_EXPONENT = re.compile(
    r"[+-]?(?![1-9][0-9]*\.[0-9]{3}$)[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]{1,2})?"
)


def warn(message: str) -> None:
    """Warn of input that is used, but may not be what was meant. The line shown is the user's own."""
    frame, level = sys._getframe(), 1
    while frame.f_back and str(frame.f_globals.get("__name__")).partition(".")[0] in ("fantan", "pydantic"):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def tidy(text: str) -> str:
    """The text without invisible marks or outer spaces, and with plain hyphens."""
    return unicodedata.normalize("NFKC", text).translate(_INVISIBLE | _DASHES).strip()


def fold(text: str) -> str:
    """The form in which names are compared: `Fan-Tan`, `fan tan` and `fan_tan` are the same."""
    return re.sub(r"[\s_-]+", "_", tidy(text).casefold().replace("ø", "o"))


def choose(value: object, names: Iterable[str], what: str, aliases: Mapping[str, str] | None = None) -> str:
    """The one of `names` that `value` spells, or an error that gives the nearest."""
    names = list(names)
    if type(value) is str and value in names:  # folding every name takes longer than dealing a game
        return value
    known = {fold(alias): name for alias, name in (aliases or {}).items() if name in names}
    known |= {fold(name): name for name in names}
    typed = fold(value[:_LONGEST_NAME]) if isinstance(value, str) else ""
    if typed in known:
        return known[typed]
    nearest = get_close_matches(typed, known, n=1)
    listed = ", ".join(names[:_MOST_LISTED]) + " and others" * (len(names) > _MOST_LISTED)
    hint = f"did you mean '{known[nearest[0]]}'?" if nearest else f"choose from {listed}"
    raise InputError(f"unknown {what} {quoted(value)}; {hint}")


def plain_number(text: str, what: str, is_whole: bool, high: float = math.inf) -> str:
    """A typed number as Python spells it: `10 000` gives `10000`, and `0,5` gives `0.5`. Other text stays.

    For a whole number, `3.0` gives `3`, and a spreadsheet's `2E+00` gives `2`.
    `1,500` and `1.500` can each be read in two ways, and are refused. But where decimals are allowed, `1.500`
    is what it is in Python and TOML, with a warning unless the other reading lies above `high`.
    """
    text = tidy(text)
    if len(text) > _LONGEST_NUMBER:
        return text
    if _THOUSANDS_OR_DECIMALS.fullmatch(text):
        small, large = f"{float(text.replace(',', '.')):g}", re.sub("[.,]", "", text)
        if is_whole:
            remedy = f"write {large}" if "." in small else f"write {large} or {small}"
            raise InputError(f"{what}: the mark in {text} may set off thousands or decimals; {remedy}")
        if int(large) > high:
            return small
        if "," in text:
            raise InputError(f"{what}: {text} may mean {large} or {small}; write one of those")
        warn(f"{what}: {text} is read as {small}; if you meant {large}, write it without the point")
        return text
    if grouped := _GROUPED.fullmatch(text):
        text = grouped[1].replace(grouped[2], "") + (f".{grouped[3]}" if grouped[3] else "")
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if is_whole and _WITH_DECIMALS_OR_EXPONENT.fullmatch(text) and Decimal(text) == int(Decimal(text)):
        return str(int(Decimal(text)))
    return text


def whole_number(value: object, what: str, low: int, high: int) -> int:
    """A whole number, or its text, from `low` to `high` inclusive."""
    number = value
    if isinstance(value, str):
        text = plain_number(value, what, is_whole=True)
        if re.fullmatch(r"[+-]?[0-9](?:_?[0-9]){0,39}", text):
            number = int(text)
    elif isinstance(value, float) and value.is_integer() and abs(value) <= 2**53:  # as JSON reads `2E+00`
        number = int(value)
    if isinstance(number, Integral) and not isinstance(number, bool) and low <= int(number) <= high:
        return int(number)
    span = f"{low}" if low == high else f"a whole number from {low:,} to {high:,}"
    raise InputError(f"{what} must be {span}, not {quoted(value)}")


def real_number(value: object, what: str, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number, or its text with a decimal point or comma, from `low` to `high` inclusive."""
    typed = plain_number(value, what, is_whole=False, high=high) if isinstance(value, str) else value
    try:
        number = float(typed) if isinstance(typed, str | Real) and not isinstance(typed, bool) else math.nan
    except (ValueError, OverflowError):
        number = math.nan
    if math.isfinite(number) and low <= number <= high:
        return number
    span = f" from {low:,}" * math.isfinite(low) + f" up to {high:,}" * math.isfinite(high)
    raise InputError(f"{what} must be a number{span}, not {quoted(value)}")


def truth(value: object, what: str) -> bool:
    """A bool, or its text in English, Swedish or Norwegian."""
    text = fold(str(value)) if isinstance(value, str) or value in (0, 1) else ""
    if text not in _TRUTH:
        raise InputError(f"{what} must be true or false, not {quoted(value)}")
    return _TRUTH[text]


def switch(value: object, what: str) -> bool:
    """A Python argument that is on or off. Text is read as by `truth`, and anything else as by `if`."""
    return truth(value, what) if isinstance(value, str) and value else bool(value)


def with_known_keys(
    table: Mapping[Any, Any], names: Iterable[str], what: str, keep_others: bool = False
) -> dict[str, Any]:
    """The table with its keys spelt as in `names`. Other keys are refused, unless `keep_others`."""
    names = list(names)
    spellings = {fold(name): name for name in names} if table.keys() - names else {}
    tidied: dict[str, Any] = {}
    for key, value in table.items():
        if key not in names:
            key = (
                spellings.get(fold(str(key)[:_LONGEST_NAME]), key)
                if keep_others
                else choose(key, names, what)
            )
        if key in tidied:
            raise InputError(f"the {what} {quoted(key)} is given twice")
        tidied[key] = value
    return tidied


def check_format(value: object, newest: int, what: str) -> int:
    """A stored file's format number, if this release can read it."""
    number = whole_number(value, "format", 1, 10**9)
    if number > newest:
        raise InputError(
            f"this {what} has format {number}, and this fantan reads up to format {newest}; upgrade fantan"
        )
    return number
