"""A config's keys and values as people type them, spelt as its pydantic model wants them."""

import math
from collections.abc import Mapping
from contextlib import suppress
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel

from fantan.configs.toml_text import WrittenFloat
from fantan.engine.options import OPTIONS
from fantan.support.errors import InputError, SettingError, quoted, under
from fantan.support.parsing import check_format, choose, fold, plain_number, truth, with_known_keys

CONFIG_FORMAT = 1


def tidy_table(values: Mapping[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    """The values under the model's own spellings of their keys and choices."""
    fields, hints = model.model_fields, getattr(model, "_KEY_HINTS", {})
    tidied: dict[str, Any] = {}
    # The format comes first, since a newer one may have keys that are unknown here.
    for key in sorted(values, key=lambda key: fold(str(key)) != "format"):
        with under(key):
            if (name := fold(str(key))) == "format":
                check_format(values[key], CONFIG_FORMAT, "config")
            if name in OPTIONS and name not in fields:
                raise InputError(f"{quoted(key)} is a rule option; put it under [rules]")
            if name in hints and name not in fields:
                raise InputError(f"unknown key {quoted(key)}; {hints[name]}")
            (name,) = with_known_keys({**tidied, key: None}, fields, "key").keys() - tidied
            limits = (getattr(it, bound, math.inf) for it in fields[name].metadata for bound in ("le", "lt"))
            high = min(limits, default=math.inf)
            tidied[name] = _tidy_value(values[key], fields[name].annotation, name, high)
    for key in tidied["rules"] if isinstance(tidied.get("rules"), Mapping) else ():
        if fold(str(key)) in fields.keys() - OPTIONS:
            raise SettingError(f"{quoted(key)} is no rule option; put it above [rules]", ("rules", key))
    return tidied


def _tidy_value(value: Any, kind: Any, name: str, high: float = math.inf) -> Any:
    """What does not fit its kind is left for pydantic to refuse."""
    origin, members = get_origin(kind), get_args(kind)
    if value is None:
        return None
    if origin in (Annotated, Union, UnionType):  # a kind with limits, or `kind | None`
        return _tidy_value(value, members[0], name, high)
    if origin is list and isinstance(value, list):
        return [_tidy_item(index, item, members[0], name) for index, item in enumerate(value)]
    if hasattr(kind, "model_fields") and isinstance(value, Mapping):
        return tidy_table(value, kind)
    if origin is Literal:
        return choose(value, members, name)
    if kind is bool:
        return truth(value, name)
    if kind is str and isinstance(value, str):
        return value.strip()
    if kind in (int, float) and isinstance(value, bool):  # which pydantic would take for 0 or 1
        raise InputError(f"{name} must be a number, not {str(value).lower()}")
    if kind in (int, float) and isinstance(value, str | WrittenFloat):
        text = plain_number(str(value), name, kind is int, high)
        with suppress(ValueError):
            return kind(text)
    return value


def _tidy_item(index: int, value: Any, kind: Any, name: str) -> Any:
    with under(index):
        return _tidy_value(value, kind, name)
