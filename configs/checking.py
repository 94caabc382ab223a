"""A table of typed values, spelt as a pydantic model wants them and then checked by it."""

import math
from collections.abc import Mapping
from contextlib import suppress
from types import UnionType
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic.fields import FieldInfo

from fantan.configs.toml_text import WrittenFloat
from fantan.engine.options import OPTIONS
from fantan.support.errors import InputError, Misfit, quoted, under
from fantan.support.parsing import check_format, choose, fold, plain_number, truth, with_known_keys

CONFIG_FORMAT = 1

M = TypeVar("M", bound=BaseModel)


def tidy_table(values: Mapping[str, Any], model: type[BaseModel]) -> dict[str, Any]:
    """The values under the model's own spellings of their keys and choices."""
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    is_config = {"format", "game", "rules"} <= fields.keys()
    for key, value in values.items():  # first, since a newer format may have keys that are unknown here
        if fold(str(key)) == "format" and is_config:
            with under(key):
                check_format(value, CONFIG_FORMAT, "config")
    hints = {key: hint for key, hint in getattr(model, "_KEY_HINTS", {}).items() if key not in fields}
    tidied: dict[str, Any] = {}
    for key, value in values.items():
        with under(key):
            if "rules" in fields and fold(str(key)) in set(OPTIONS) - set(fields):
                raise InputError(f"{quoted(key)} is a rule option; put it under [rules]")
            if hint := hints.get(fold(str(key))):
                raise InputError(f"unknown key {quoted(key)}; {hint}")
            (name,) = with_known_keys({**tidied, key: value}, fields, "key").keys() - tidied
            tidied[name] = tidy_field(value, fields[name], name)
    if isinstance(tidied.get("rules"), Mapping):
        for key in tidied["rules"]:
            if fold(str(key)) in set(fields) - set(OPTIONS):
                raise Misfit(f"{quoted(key)} is no rule option; put it above [rules]", ("rules", key))
    return tidied


def tidy_field(value: Any, field: FieldInfo, name: str) -> Any:
    limits = (getattr(rule, bound, math.inf) for rule in field.metadata for bound in ("le", "lt"))
    return _tidy_value(value, field.annotation, name, min(limits, default=math.inf))


def _allowed_types(annotation: Any) -> tuple[Any, ...]:
    """The types that an annotation allows, other than None."""
    if get_origin(annotation) is Annotated:
        return _allowed_types(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return tuple(kind for member in get_args(annotation) for kind in _allowed_types(member))
    return () if annotation is type(None) else (annotation,)


def _tidy_value(value: Any, annotation: Any, name: str, high: float = math.inf) -> Any:
    kinds = _allowed_types(annotation)
    if value is None:
        return value
    for kind in kinds:
        origin, members = get_origin(kind), get_args(kind)
        if origin is Literal and len(kinds) == 1 and all(isinstance(choice, str) for choice in members):
            return choose(value, members, name)
        if origin in (list, tuple) and isinstance(value, list) and len(set(members) - {...}) == 1:
            return [_tidy_member(at, item, members[0], name) for at, item in enumerate(value)]
        if origin in (dict, Mapping) and isinstance(value, Mapping):
            return {key: _tidy_member(key, item, members[1], name) for key, item in value.items()}
        if (
            isinstance(value, Mapping)
            and not origin
            and isinstance(kind, type)
            and issubclass(kind, BaseModel)
        ):
            return tidy_table(value, kind)
    if kinds == (bool,):
        return truth(value, name)
    if set(kinds) <= {int, float} and isinstance(value, bool):  # which pydantic would take for 0 or 1
        raise InputError(f"{name} must be a number, not {str(value).lower()}")
    if isinstance(value, str) and str in kinds:
        return value.strip()
    if isinstance(value, str | WrittenFloat) and (int in kinds or float in kinds):
        text = plain_number(getattr(value, "text", str(value)), name, float not in kinds, high)
        with suppress(ValueError):
            return float(text) if float in kinds else int(text)
    return value


def _tidy_member(key: object, value: Any, annotation: Any, name: str) -> Any:
    with under(key):
        return _tidy_value(value, annotation, name)


def validated(values: dict[str, Any], model: type[M], warn_as: str | None) -> M:
    """`warn_as` is the file to name in a warning of an option with no effect; None gives no such warning."""
    try:
        return model.model_validate(values, context={"warn_as": warn_as})
    except ValidationError as failure:
        error = failure.errors()[0]
    keys = error["loc"]
    name = ".".join(key for key in keys if isinstance(key, str))
    if isinstance(cause := error.get("ctx", {}).get("error"), ValueError):
        raise Misfit(str(cause), (*keys, *getattr(cause, "keys", ())))
    given = "" if error["type"] == "missing" else f" (got {quoted(error['input'])})"
    raise Misfit(f"{name}: {error['msg']}{given}", keys)
