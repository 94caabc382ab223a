"""The settings that follow an agent's name, as in `runs/first:temperature=1` or `my_bot.py:MyBot:depth=3`."""

import inspect
import math
import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from inspect import Parameter
from typing import Any

from fantan.support.errors import InputError, quoted
from fantan.support.parsing import fold, plain_number, truth, with_known_keys

Typed = Mapping[str, str]  # settings, as text

TEXT = "text:"

_SETTINGS_BEGIN = re.compile(r":(?=\s*[^\W\d][\w -]{0,100}=)")
_WHOLE = re.compile(r"[+-]?[0-9](?:_?[0-9]){0,99}")
_BY_NAME = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)


def split_settings(name: str) -> tuple[str, Typed]:
    """The policy or class that a name begins with, and its settings. Paths may hold colons themselves."""
    colons = [found.start() for found in _SETTINGS_BEGIN.finditer(name[:5_000])]
    if not colons or _is_on_disk(name):
        return name, {}
    colon = next((colon for colon in reversed(colons) if _is_on_disk(name[:colon])), colons[0])
    return name[:colon].rstrip(), read_settings(name[colon + 1 :], name[:colon])


def text_function_in(head: str) -> str | None:
    """What follows `text:` in a name without settings. `text:Bot` is a class in the module `text`."""
    is_text = head[: len(TEXT)].lower() == TEXT and ":" in head[len(TEXT) :] and not _is_on_disk(head)
    return head[len(TEXT) :].strip() if is_text else None


def parted_text_settings(typed: Typed) -> tuple[Typed, Typed]:
    """Those that say how a `text:` agent is asked, which change no move, and those of its function."""
    own = {fold(key): text for key, text in typed.items() if fold(key) in ("calls", "transcript")}
    return own, {key: text for key, text in typed.items() if fold(key) not in own}


def read_settings(text: str, owner: str) -> Typed:
    """`NAME=VALUE`, with commas between."""
    settings: dict[str, str] = {}
    last = ""
    for part in filter(str.strip, text.split(",")):
        key, equals, value = (piece.strip() for piece in part.partition("="))
        if not equals and key[:1].isdigit() and last[-1:].isdigit():
            raise InputError(
                f"a comma parts two settings, so {quoted(f'{last},{key}')} cannot be read; "
                "write decimals with a point, and thousands with no mark"
            )
        if not equals or key in settings:
            raise InputError(f"give {key[:60]} once, as in {owner}:{key[:60]}=VALUE")
        if re.match(r"[\d.+-]+[:; ]+\w+=", value):
            raise InputError(f"put commas between the settings in {quoted(part)}")
        settings[key], last = value, f"{key}={value}"
    return settings


def keywords_for(function: Callable[..., Any], typed: Typed, owner: str, skip: int = 0) -> dict[str, Any]:
    """Settings as the function's keywords, apart from its first `skip`. Numbers and truth arrive as such."""
    if not typed:
        return {}
    if "seed" in map(fold, typed):
        raise InputError(f"seed is no setting of {owner}: an agent's seed comes from that of the match")
    parameters = list(inspect.signature(function).parameters.values())[skip:]
    known = {it.name: it for it in parameters if it.kind in _BY_NAME and it.name != "seed"}
    takes_any = any(it.kind is it.VAR_KEYWORD for it in parameters)
    if not known and not takes_any:
        raise InputError(f"{owner} has no settings")
    named = with_known_keys(typed, known, f"setting of {owner}", keep_others=takes_any)
    return {key: _value(key, text, known.get(key)) for key, text in named.items()}


def in_effect(function: Callable[..., Any], keywords: Mapping[str, Any]) -> list[str]:
    """The keywords that differ from their defaults, spelt so that equal settings are equal text."""
    defaults = (
        {it.name: it.default for it in inspect.signature(function).parameters.values()} if keywords else {}
    )
    return [
        f"{key}={int(value) if isinstance(value, float) and value.is_integer() else value}"
        for key, value in sorted(keywords.items())
        if not (isinstance(defaults.get(key), int | float | str) and defaults[key] == value)
    ]


def _value(key: str, text: str, parameter: Parameter | None) -> object:
    hints = (type(parameter.default), parameter.annotation) if parameter else ()
    if bool in hints or "bool" in hints:
        return truth(text, key)
    number = plain_number(text, key, is_whole=False)
    if _WHOLE.fullmatch(number):
        return int(number)
    with suppress(ValueError):
        if not math.isnan(float(number)):
            return float(number)
    if fold(text) in ("true", "false") or not (str in hints or "str" in hints):  # language=no is no truth
        with suppress(InputError):
            return truth(text, key)
    return text


def _is_on_disk(name: str) -> bool:
    """Whether it names a path that exists, or a class in a file that does."""
    source, _, member = name.rpartition(":")
    paths = [name.rstrip(), source] if source.endswith(".py") and "=" not in member else [name.rstrip()]
    return any(os.path.exists(os.path.expanduser(path)) for path in paths)  # noqa: PTH110, PTH111 (never raise)
