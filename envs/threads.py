"""Tables are moved by one thread at a time. Kernels run beside other threads, so two would corrupt them."""

from collections.abc import Callable
from functools import wraps
from threading import get_ident
from typing import Any, TypeVar, cast

from fantan.support.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])
_USERS: dict[int, int] = {}  # by an object's id, the thread that is moving its tables


def exclusive(method: F) -> F:
    """Marks a method that moves tables. It raises while another thread is in such a method of the object."""

    @wraps(method)
    def claimed(self: object, *arguments: object, **keywords: object) -> object:
        claim(self)
        try:
            return method(self, *arguments, **keywords)
        finally:
            release(self)

    return cast(F, claimed)


def claim(tables: object) -> None:
    """The claim is kept outside the object, so that can be pickled, and its attributes stay quick to read."""
    thread = get_ident()
    if _USERS.setdefault(id(tables), thread) != thread:  # one atomic step
        raise two_threads_error()


def release(tables: object) -> None:
    _USERS.pop(id(tables), None)


def require_still(tables: object) -> None:
    """For a method that only reads. Any number of threads may do that at once."""
    if _USERS and (thread := _USERS.get(id(tables))) is not None and thread != get_ident():
        raise two_threads_error()


def two_threads_error() -> InputError:
    return InputError("another thread is stepping this environment; give each thread one of its own")
