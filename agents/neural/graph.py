"""A network's steps as plain data, and how to follow them. training/tracing.py writes them.

A step is [operation, arguments, keywords, type of the result], and the last step gives the logits. Among the
arguments, {"step": 3}, {"input": "features"} and {"weights": "cards.weight"} stand for arrays, {"number":
"-inf"} for a number that JSON lacks, and {"rows": [a, b]} for a + b times the number of rows in the batch.
"""

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np

from fantan.agents.neural.operations import OPERATIONS, Array, size_made
from fantan.support.errors import InputError, quoted

Steps = list[list[Any]]

MOST_NUMBERS = 2**24  # that a step may ask for, for each row
TYPES = {name: np.dtype(name) for name in ("bool", "int8", "uint8", "int32", "int64", "float32", "float64")}


class Graph:
    def __init__(self, steps: Steps, weights: Mapping[str, Array]) -> None:
        self._steps, self._weights = steps, weights
        for operation, *_ in steps:
            if operation not in OPERATIONS:
                raise InputError(f"its network uses the operation {quoted(operation)}, which is unknown here")
        last_use = {used: number for number, step in enumerate(steps) for used in _steps_in(step)}
        self._spent: list[list[int]] = [[] for _ in steps]  # the results that no step needs after each
        for number in range(len(steps) - 1):
            self._spent[last_use.get(number, number)].append(number)
        self._largest_weights = max((array.size for array in weights.values()), default=0)

    def __call__(self, inputs: Mapping[str, Array], rows: int) -> Array:
        most = MOST_NUMBERS * rows + self._largest_weights
        numbers = count()

        def run(operation: str, arguments: list[Any], keywords: Mapping[str, Any], dtype: Any) -> Any:
            number = next(numbers)
            if size_made(operation, arguments) > most:
                raise InputError(f"its step {number} makes over {MOST_NUMBERS:,} numbers for a decision")
            return run_step(operation, arguments, keywords, dtype)

        return np.asarray(self.follow(inputs, rows, run))

    def follow(self, inputs: Mapping[str, Any], rows: Any, run: Callable[..., Any]) -> Any:
        """The last step's result, where `run` does each step, as `run_step` does in numpy."""
        results: dict[int, Any] = {}
        arrays: dict[str, Mapping[Any, Any]] = {"step": results, "input": inputs, "weights": self._weights}

        def value(argument: Any) -> Any:
            if not isinstance(argument, dict):
                return list(map(value, argument)) if isinstance(argument, list) else argument
            ((kind, name),) = argument.items()
            if kind == "rows":
                return int(name[0]) + int(name[1]) * rows
            return float(name) if kind == "number" else arrays[kind][name]

        with np.errstate(all="ignore"):  # masked attention works with infinities
            for number, (operation, arguments, keywords, dtype) in enumerate(self._steps):
                named = {name: value(it) for name, it in keywords.items()}
                results[number] = run(operation, value(arguments), named, TYPES[dtype] if dtype else None)
                for spent in self._spent[number]:
                    del results[spent]
        return results[len(self._steps) - 1]


def run_step(operation: str, arguments: list[Any], keywords: Mapping[str, Any], dtype: Any) -> Any:
    result = OPERATIONS[operation](*arguments, **keywords)
    return result if dtype is None else np.asarray(result, dtype)


def _steps_in(argument: object) -> Iterator[int]:
    if isinstance(argument, dict) and "step" in argument:
        yield argument["step"]
    elif isinstance(argument, dict | list):
        for part in argument.values() if isinstance(argument, dict) else argument:
            yield from _steps_in(part)
