"""A fingerprint of the values that a Python object holds, the same in any process. It needs no torch."""

import dis
import hashlib
import json
import random
import sys
from collections.abc import Iterator, Mapping, Set
from contextlib import suppress
from dataclasses import is_dataclass
from itertools import pairwise
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from fantan.agents.protocol import BatchedAgent

_PLAIN = (type(None), bool, int, float, complex, str, bytes, np.generic)
_GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)  # often seeded by the clock


def object_state(given: object, reads_outside: bool = True, with_parameters: bool = True) -> str:
    """Covers its attributes and weights, its code, and the outer variables that this code reads.

    Outer variables are shared with the runs, which may log to them. So those that the code assigns or appends
    to are passed over, and of a dict or an object only the parts count that the code names. Without
    `reads_outside`, only numbers, strings, tuples and functions count there. Without `with_parameters`,
    torch's parameters count by their shapes alone.
    """
    described = _Describer(reads_outside, with_parameters).value(given)
    return "sha256:" + hashlib.sha256(json.dumps(described).encode()).hexdigest()


class _Describer:
    def __init__(self, reads_outside: bool, with_parameters: bool) -> None:
        self._reads_outside, self._with_parameters = reads_outside, with_parameters
        self._seen: dict[int, object] = {}  # kept alive, so that no id is used again
        self._logs: set[str] = set()  # the names of the lists that its code appends to

    def value(self, value: Any) -> Any:
        if isinstance(value, _PLAIN):
            return repr(value)
        if isinstance(value, np.ndarray) and value.dtype != object:
            return [value.shape, hashlib.sha256(value.tobytes()).hexdigest()]
        if isinstance(value, Set):
            return sorted((self.value(item) for item in value), key=json.dumps)
        if isinstance(value, tuple):
            return [self.value(item) for item in value]
        if id(value) in self._seen:
            return "seen"
        self._seen[id(value)] = value
        if isinstance(value, list):
            return [self.value(item) for item in value]
        if isinstance(value, dict):
            return [self.value(item) for item in value.items()]
        if isinstance(value, MethodType):
            return [self.value(value.__func__), self.value(value.__self__)]
        if isinstance(value, type | FunctionType) and _is_users(value):
            return self._class(value) if isinstance(value, type) else self._function(value)
        if isinstance(value, type | FunctionType | ModuleType):
            return value.__name__
        if _is_tensor(value):
            if not self._with_parameters and isinstance(value, sys.modules["torch"].nn.Parameter):
                return list(value.shape)
            return self.value(value.detach().cpu().double().numpy())
        if isinstance(value, _GENERATORS):
            return type(value).__name__
        if isinstance(value, BatchedAgent):
            return self.value((type(value), _settings_of(value)))
        try:
            return self.value(_copied_parts(value))
        except Exception:  # it cannot be copied either, as an open file
            return type(value).__name__

    def _class(self, given: type) -> Any:
        members = {name: getattr(it, "__func__", getattr(it, "fget", it)) for name, it in vars(given).items()}
        # The dunder attributes that are no methods are Python's own, and some appear only later.
        own = {
            name: it for name, it in members.items() if callable(it) or not name.startswith(("__", "_abc"))
        }
        for method in own.values():
            self._logs |= _appended_to(method) if isinstance(method, FunctionType) else set()
        return [self.value(given.__bases__), self._outer(own, own.keys())]

    def _function(self, function: FunctionType) -> Any:
        self._logs |= _appended_to(function)
        steps = list(_steps_of(function.__code__))
        words = {step.argval for step in steps if isinstance(step.argval, str)}
        read = {step.argval for step in steps if step.opname == "LOAD_GLOBAL"}
        outer = {name: function.__globals__[name] for name in read & function.__globals__.keys()}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):  # not yet assigned
                outer[name] = cell.cell_contents
        for step in steps:
            if step.opname in ("STORE_GLOBAL", "STORE_DEREF"):  # such as a counter of its calls
                outer.pop(step.argval, None)
        # Not its source, which a worker may lack, and which may have been edited since it was imported.
        code = [(step.opname, step.argval) for step in steps if not isinstance(step.argval, CodeType)]
        defaults = (function.__defaults__, function.__kwdefaults__)
        return [self.value(code), self.value(defaults), self._outer(outer, words)]

    def _outer(self, variables: Mapping[str, Any], words: Set[str], depth: int = 3) -> Any:
        return [
            [name, self._shared(variables[name], words, depth)]
            for name in sorted(words & variables.keys())
            if not (name in self._logs and isinstance(variables[name], list))
        ]

    def _shared(self, value: Any, words: Set[str], depth: int) -> Any:
        if isinstance(value, (*_PLAIN, tuple, frozenset, type, FunctionType)):
            return self.value(value)
        if not (self._reads_outside and depth) or (isinstance(value, ModuleType) and not _is_users(value)):
            return None
        if isinstance(value, list | np.ndarray) or _is_tensor(value):
            return self.value(value)
        if hasattr(type(value), "state_dict") and hasattr(type(value), "forward"):  # a torch module
            return self.value(dict(value.state_dict(keep_vars=True)))
        parts = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
        return self._outer(parts, words, depth - 1)


def _settings_of(agent: BatchedAgent) -> dict[str, Any]:
    """Without its random key, or what a search keeps between moves."""
    kinds = (*_PLAIN, tuple, BatchedAgent)
    kept = {name: it for name, it in vars(agent).items() if isinstance(it, kinds) or is_dataclass(it)}
    weights = getattr(getattr(agent, "network", None), "weights", {})
    return kept | {"_key": None, "_moves": None, "weights": sorted(weights.items())}


def _copied_parts(value: object) -> tuple[Any, ...]:
    """What `copy` and `pickle` make it from."""
    parts = value.__reduce_ex__(4)
    return tuple(tuple(part) if isinstance(part, Iterator) else part for part in parts)


def _steps_of(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _steps_of(constant)


def _appended_to(function: FunctionType) -> set[str]:
    words = (step.argval for step in _steps_of(function.__code__) if isinstance(step.argval, str))
    return {name for name, method in pairwise(words) if method in ("append", "extend")}


def _is_tensor(value: object) -> bool:
    return "torch" in sys.modules and isinstance(value, sys.modules["torch"].Tensor)


def _is_users(defined: type | FunctionType | ModuleType) -> bool:
    """Not Python's, fantan's or an installed library's, whose upgrade is no change of method."""
    module = defined.__name__ if isinstance(defined, ModuleType) else defined.__module__ or ""
    if module.partition(".")[0] in {*sys.stdlib_module_names, "fantan"}:
        return False
    if module == "__main__":  # in a worker, that module's file is the launcher's
        return True
    return "-packages" not in (getattr(sys.modules.get(module), "__file__", None) or "")
