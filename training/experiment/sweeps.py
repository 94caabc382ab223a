"""A method's `sweep`: lists of values, and the config that each combination of them makes."""

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, product
from typing import Any

import numpy as np

from fantan.agents.names import split_settings
from fantan.agents.own_code import configured
from fantan.configs.checking import tidy_table
from fantan.configs.reading import laid_over
from fantan.support.errors import InputError, SettingError, quoted, under
from fantan.support.parsing import fold
from fantan.training.config import BUILT_IN_NETWORKS, CODE_SETTINGS, TrainConfig, shown
from fantan.training.parts import Values

Sweep = dict[str, list[Any]]  # by a key such as "learning_rate", "rules.free_passes" or "loss.weight"

_MOST_VALUES = 1000
_EXAMPLE = "sweep = { learning_rate = [0.005, 0.02] }"


def read_sweep(table: object) -> Sweep:
    if not isinstance(table, Mapping):
        raise InputError(f"sweep must list values for some keys, as in {_EXAMPLE}")
    sweep: Sweep = {}
    for path, values in _leaves(table):
        with under(*path):
            key = _spelt(".".join(map(str, path)))
            if fold(key) in map(fold, sweep):
                raise InputError(f"the sweep has {quoted(key)} twice")
            sweep[key] = _read_values(key, values)
    return sweep


def config_key(key: str) -> str:
    """The key of a config that a sweep's key changes."""
    return key.partition(".")[0]


def is_set_in(values: Values, key: str) -> bool:
    """Whether these values of a config give what a sweep's key stands for."""
    head, dot, setting = key.partition(".")
    given = values.get(head)
    if not dot:
        return head in values
    names = split_settings(given)[1] if isinstance(given, str) else given
    return isinstance(names, Mapping) and fold(setting) in (fold(str(name)) for name in names)


def refuse_stray_lists(values: Values) -> None:
    """A list in the place of a number was meant for a sweep."""
    for key, value in values.items():
        if isinstance(value, list) and TrainConfig.model_fields[key].annotation in (int, float):
            raise SettingError(
                f"{key} takes one number; to try each, write sweep = {{ {key} = [...] }}", (key,)
            )


def size_of(sweep: Sweep) -> int:
    return math.prod(map(len, sweep.values()))


def combinations(sweep: Sweep) -> list[Values]:
    """An empty sweep has one, which changes nothing."""
    return [dict(zip(sweep, values, strict=True)) for values in product(*sweep.values())]


def as_plain(combination: Values) -> Values:
    """As JSON holds it."""
    return {key: json.loads(as_text(value)) for key, value in combination.items()}


def as_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=shown)


def in_words(combination: Values) -> str:
    """The same however its keys are ordered, since its runs are stored under this."""
    return ", ".join(f"{key}={as_text(combination[key])}" for key in sorted(combination))


def config_changes(combination: Values) -> Values:
    """All but the settings of the user's own code."""
    changes: Values = {}
    for key, value in combination.items():
        if not _is_of_code(key):
            for part in reversed(key.split(".")):
                value = {part: value}
            changes = laid_over(changes, value)
    return changes


def with_code_settings(values: Values, combination: Values) -> Values:
    """The config's values, with the combination's settings given to its network, loss and so on."""
    changed = dict(values)
    for what in CODE_SETTINGS:
        typed = {
            key.partition(".")[2]: value if isinstance(value, str) else as_text(value)
            for key, value in combination.items()
            if key.startswith(f"{what}.")
        }
        if typed:
            with under(what):
                changed[what] = _with_settings(values.get(what), typed, what)
    return changed


def _with_settings(code: Any, typed: dict[str, str], what: str) -> Any:
    if code is None or code in BUILT_IN_NETWORKS:
        raise InputError(f'{what}.{min(typed)} is a setting of your own {what}; add {what} = "my.py:NAME"')
    if not isinstance(code, str):
        return configured(code, typed, what) if callable(code) else code
    head, given = split_settings(code)
    kept = {name: text for name, text in given.items() if fold(name) not in map(fold, typed)}
    return f"{head}:{','.join(f'{name}={text}' for name, text in (kept | typed).items())}"


def _leaves(table: Mapping[Any, Any]) -> Iterator[tuple[tuple[object, ...], object]]:
    """TOML reads `loss.weight` without quotes as a table within a table."""
    for key, value in table.items():
        if isinstance(value, Mapping) and value:
            yield from (((key, *path), leaf) for path, leaf in _leaves(value))
        else:
            yield (key,), value


def _spelt(key: str) -> str:
    head, dot, setting = key.partition(".")
    (head,) = tidy_table({head: None}, TrainConfig)
    if dot and not (head == "rules" or (head in CODE_SETTINGS and setting.replace("-", "_").isidentifier())):
        raise InputError(
            f"unknown key {quoted(key)}; a dot is for names such as loss.weight and rules.points"
        )
    return head + dot + setting


def _is_of_code(key: str) -> bool:
    return "." in key and config_key(key) in CODE_SETTINGS


def _read_values(key: str, given: Any) -> list[Any]:
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    values = list(islice(given, _MOST_VALUES + 1)) if is_list else []
    if not 0 < len(values) <= _MOST_VALUES:
        raise InputError(f"{key} needs a list of 1 to {_MOST_VALUES:,} values, as in {_EXAMPLE}")
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if "." not in key:
        values = [tidy_table({key: value}, TrainConfig)[key] for value in values]
    seen = set()
    for value in values:
        if _is_of_code(key) and not _fits_in_a_name(value):
            raise InputError(f"{key} takes numbers, true, false or text without commas, not {quoted(value)}")
        if as_text(value) in seen:
            raise InputError(f"the sweep has {key} = {as_text(value)[:100]} twice")
        seen.add(as_text(value))
    return values


def _fits_in_a_name(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int) or (isinstance(value, str) and "," not in value)
