"""Rules as `--rule` takes them: `NAME=VALUE`, with dots between the keys of a table."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from fantan.engine.options import DEFAULT_POINTS, OPTIONS, SPECS, TABLES
from fantan.engine.rules import Rules, contracts_of, every_option, idle_options
from fantan.support.errors import InputError, quoted
from fantan.support.parsing import choose

_PLAIN_KEY = re.compile(r'[^.="]+')
_KEY = re.compile(rf'\s*(?:("(?:[^"\\]|\\["\\])*")\s*|({_PLAIN_KEY.pattern}))([.=])')
_MOST_KEYS = 4  # as in contracts.no_kings.card_points.K


def rule_flags(rules: Rules, with_idle: bool = False) -> list[str]:
    """The options that differ from the game's defaults and have an effect."""
    idle = tuple(f"{name}." for name in (() if with_idle else idle_options(rules)))
    entries = _entries(chosen_options(rules))
    return [f"{_dotted(keys)}={text}" for keys, text in entries if not f"{'.'.join(keys)}.".startswith(idle)]


def rule_texts(rules: Rules) -> dict[str, str]:
    """Every option's name and value."""
    return {_dotted(keys): text for keys, text in _entries(every_option(rules))}


def chosen_options(rules: Rules) -> dict[str, Any]:
    """`rules.options` without those that have their default value."""
    usual = (
        SPECS["tricks"].defaults if rules.game == "tricks" else every_option(Rules(rules.game, rules.players))
    )
    chosen = {name: value for name, value in rules.options.items() if value != usual[name]}
    if "points" in chosen:
        chosen["points"] = {kind: n for kind, n in chosen["points"].items() if n != DEFAULT_POINTS[kind]}
    if "contracts" in chosen:
        contracts = contracts_of(rules).items()
        chosen["contracts"] = {name: {"game": one.game, **chosen_options(one)} for name, one in contracts}
    return chosen


def _entries(table: Mapping[str, Any], *above: str) -> Iterator[tuple[tuple[str, ...], str]]:
    for key, value in table.items():
        if isinstance(value, Mapping):
            yield from _entries(value, *above, key)
        else:
            yield (*above, key), ",".join(value) if isinstance(value, list) else json.dumps(value).strip('"')


def _dotted(keys: tuple[str, ...]) -> str:
    return ".".join(key if _PLAIN_KEY.fullmatch(key) else json.dumps(key, ensure_ascii=False) for key in keys)


def rule_options(flags: list[str] | None) -> dict[str, Any]:
    """`--rule` flags as the keywords of `Rules`."""
    options: dict[str, Any] = {}
    for flag in flags or ():
        keys, value = _keys_and_value(flag)
        keys[0] = choose(keys[0], OPTIONS, "rule option")
        if len(keys) > 1 and keys[0] not in TABLES:
            raise InputError(f"{keys[0]} is not a table; write --rule {keys[0]}=VALUE")
        if len(keys) > 1 and keys[0] == "points":
            keys[1] = choose(keys[1], DEFAULT_POINTS, "kind of points")
        table: Any = options
        for key in keys[:-1]:
            table = table.setdefault(key, {}) if isinstance(table, dict) else None
        if not isinstance(table, dict) or keys[-1] in table:
            raise InputError(f"--rule sets {quoted('.'.join(keys))} twice")
        table[keys[-1]] = value
    return options


def _keys_and_value(flag: str) -> tuple[list[str], str]:
    keys: list[str] = []
    at = 0
    while len(keys) < _MOST_KEYS and (found := _KEY.match(flag, at)):
        keys.append(json.loads(found[1], strict=False) if found[1] else found[2].strip())
        at = found.end()
        if found[3] == "=":
            return keys, flag[at:]
    raise InputError(f"--rule takes NAME=VALUE, as in opening=7C or points.queen=5, not {quoted(flag)}")
