"""Calling a small kernel without numba's look at the types of its arguments, which takes half of the call."""

from collections.abc import Callable
from copy import deepcopy
from typing import Any, Generic, TypeVar, cast

import numba
import numpy as np

F = TypeVar("F", bound=Callable[..., Any])


class Direct(Generic[F]):
    """`call` is the kernel's machine code for the types of the first call, and checks nothing.

    So every call must give those types, and the arrays that it writes must be writable.
    """

    def __init__(self, kernel: F) -> None:
        self._kernel: Any = kernel
        self.call = cast(F, self._first_call)

    def _first_call(self, *arguments: object) -> object:
        self.call = self._kernel.compile(tuple(map(numba.typeof, arguments)))
        return self.call(*arguments)


class OwnsArrays:
    """For an object whose arrays a `Direct` writes. They may be unpickled as read-only shared memory."""

    def __setstate__(self, saved: Any) -> None:
        if other_way := getattr(super(), "__setstate__", None):  # a subclass has mixed in `EzPickle`, say
            other_way(saved)
            return
        parts = (saved[0] | saved[1]) if isinstance(saved, tuple) else saved  # a pair if there are slots
        is_own = all(part.flags.writeable for part in parts.values() if isinstance(part, np.ndarray))
        for name, part in (parts if is_own else deepcopy(parts)).items():
            object.__setattr__(self, name, part)
