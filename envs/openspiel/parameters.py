"""Rule options as OpenSpiel's parameters, which are flat and have a fixed set of names.

So `points` has a parameter for each entry, as in `points.queen`. A list or any other table is one text, as in
`order=grand;fan_tan`, `card_points=H:1;QS:13` and `contracts=no_kings.card_points.K:4`.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import unquote

from fantan.engine.options import TABLES
from fantan.support.errors import InputError, quoted

_SEPARATOR = ";"  # OpenSpiel splits a game's string at commas
_BY_DECK = 0  # stands for the default hand_size, since a parameter cannot be None
_MOST_KEYS = 3  # as in no_kings.card_points.K
# In a contract's name: our own signs and OpenSpiel's, and the start of what it would not take for text.
_RESERVED = re.compile(r"[%;:.,=()]|^[-+0-9]|^[tf](?=rue$|alse$)", re.IGNORECASE)


def parameters_of(options: Mapping[str, Any]) -> dict[str, Any]:
    flat = dict(options)
    flat |= {f"points.{kind}": points for kind, points in flat.pop("points", {}).items()}
    if "order" in flat:
        flat["order"] = _SEPARATOR.join(map(_escaped, flat["order"]))
    if "hand_size" in flat:
        flat["hand_size"] = flat["hand_size"] or _BY_DECK
    if "contracts" in flat:
        flat["contracts"] = {_escaped(name): contract for name, contract in flat["contracts"].items()}
    return flat | {name: _SEPARATOR.join(_entries(flat[name])) or "none" for name in flat.keys() & TABLES}


def options_of(parameters: Mapping[str, Any]) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for name, value in parameters.items():
        table, dot, kind = name.partition(".")
        if dot:
            options.setdefault(table, {})[kind] = value
        elif name == "order":
            options[name] = list(map(unquote, value.split(_SEPARATOR)))
        elif name in TABLES:
            options[name] = _table(name, value)
        elif (name, value) != ("hand_size", _BY_DECK):
            options[name] = value
    return options


def _escaped(name: str) -> str:
    return _RESERVED.sub(lambda sign: f"%{ord(sign[0]):02X}", name)


def _entries(table: Mapping[str, Any], above: str = "") -> Iterator[str]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _entries(value, f"{above}{key}.")
        else:
            yield f"{above}{key}:{value}"


def _table(name: str, text: str) -> dict[str, Any]:
    top: dict[str, Any] = {}
    for entry in () if text == "none" else filter(str.strip, text.split(_SEPARATOR)):
        path, colon, value = entry.partition(":")
        *above, last = (unquote(key.strip()) for key in path.split(".", _MOST_KEYS - 1))
        if not colon:
            raise InputError(f"{name} takes KEY:VALUE, with semicolons between, not {quoted(entry)}")
        table: Any = top
        for key in above:
            table = table.setdefault(key, {}) if isinstance(table, dict) else None
        if not isinstance(table, dict) or last in table:
            raise InputError(f"{name} sets {quoted(path)} twice")
        table[last] = value
    return top
