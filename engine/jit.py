"""The decorators that compile kernels, and a cache of them that cannot go stale."""

import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

_IMPORT = re.compile(rb"^from (fantan[\w.]*) import (\w+)", re.MULTILINE)


def inner(function: F) -> F:
    """A piece of a kernel, for other compiled code to call. It may not allocate arrays.

    It stays a plain function for Python callers, so a formula can serve both sides.
    """
    return cast(F, register_jitable(_nrt=False, error_model="numpy", no_cfunc_wrapper=True)(function))


def kernel(function: F) -> F:
    """An entry point from Python. It may not allocate arrays, which spares all reference counting."""
    return _compile(function, _nrt=False)


def bulk_kernel(function: F) -> F:
    """A `kernel` that runs long enough to be worth letting other threads run beside it."""
    return _compile(function, _nrt=False, nogil=True)


def allocating_kernel(function: F) -> F:
    """A `bulk_kernel` that makes its own working arrays."""
    return _compile(function, _nrt=True, nogil=True)


def _compile(function: F, **options: bool) -> F:
    dispatcher = numba.njit(error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    with suppress(RuntimeError, OSError):  # no folder is writable: compile in each process instead
        dispatcher._cache = _KernelCache(function)
    return cast(F, dispatcher)


class _KernelCache(FunctionCache):  # type: ignore[misc]
    """numba stamps a cached kernel with its own file alone, and so misses a change in a callee."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file._source_stamp = source_stamp(function.__module__)

    def _index_key(self, signature: object, codegen: object) -> object:
        return super()._index_key(signature, codegen), bool(numba.config.BOUNDSCHECK)

    def load_overload(self, signature: object, context: object) -> object:
        compiled = super().load_overload(signature, context)
        if compiled is None:
            _announce_compilation()
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # a full disk costs the next process a compilation, and nothing more
            super().save_overload(signature, compiled)


@cache
def _announce_compilation() -> None:
    print("fantan: compiling for this machine; this takes some seconds, and is kept", file=sys.stderr)


@cache
def source_stamp(module: str) -> str:
    """A digest of a module's source and of every fantan module that it imports, however indirectly."""
    found, pending = {module}, [module]
    while pending:
        imports = _digest_and_imports(pending.pop())[1] - found
        found |= imports
        pending += imports
    return hashlib.sha256(b"".join(_digest_and_imports(name)[0] for name in sorted(found))).hexdigest()


@cache
def _digest_and_imports(module: str) -> tuple[bytes, set[str]]:
    spec = find_spec(module)
    source = Path(spec.origin).read_bytes() if spec and spec.origin else b""
    imports = set()
    for parent, name in _IMPORT.findall(source):
        is_folder = parent.count(b".") == 1
        imports.add((parent + b"." + name if is_folder else parent).decode())
    return hashlib.sha256(source).digest(), imports
