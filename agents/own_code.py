"""A user's network, loss, shaping or callback with its settings, as in `my.py:guess:weight=0.3`."""

import inspect
from collections.abc import Mapping
from functools import partial, update_wrapper
from typing import Any

from fantan.agents.names import Typed, keywords_for, split_settings
from fantan.agents.outside.classes import load_named, own_settings
from fantan.support.errors import InputError, quoted


def load_code(given: Any, what: str, trained_as: object = None) -> Any:
    """What a name with settings stands for, or else the object.

    `trained_as` is the name that a policy file has for its network. Nothing is loaded by it, but a class that
    is given without settings gets those in it.
    """
    typed: Typed = {}
    if isinstance(given, str):
        head, typed = split_settings(given)
        given = load_named(head, what)
    if not typed and isinstance(trained_as, str) and not is_built(given):
        typed = split_settings(trained_as)[1]
    return configured(given, typed, what)


def configured(code: Any, typed: Typed, what: str) -> Any:
    if not (typed := own_settings(code, typed)):
        return code
    owner = f"the {what} {getattr(code, '__name__', '')}".strip()
    if is_built(code):
        raise InputError(f"{owner} is already built, so it cannot take {quoted(min(typed))}; give its class")
    takes_input = what != "network" and not is_class(code)  # the batch, the step or the update
    keywords = keywords_for(code, typed, owner, skip=int(takes_input))
    _require_numbers(code, keywords, owner)
    return update_wrapper(partial(code, **keywords), code, ("__module__", "__qualname__"), updated=())


def is_class(code: object) -> bool:
    return is_class(code.func) if isinstance(code, partial) else isinstance(code, type)


def is_built(code: object) -> bool:
    return hasattr(code, "state_dict") and not isinstance(code, type)


def _require_numbers(code: Any, keywords: Mapping[str, Any], owner: str) -> None:
    for name, parameter in inspect.signature(code).parameters.items():
        hints = (type(parameter.default), parameter.annotation)
        is_number = any(kind in hints for kind in (int, float, "int", "float"))
        if is_number and isinstance(keywords.get(name), str | bool):
            raise InputError(f"the setting {name} of {owner} must be a number, not {quoted(keywords[name])}")
