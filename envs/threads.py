"""Tables are moved by one thread at a time. Kernels run beside other threads, so two would corrupt them."""

from collections.abc import Callable
from functools import wraps
from threading import get_ident
from typing import Any, TypeVar, cast

from fantan.support.errors import InputError

F = TypeVar("F", bound=Callable[..., Any])
Claim = dict[str, int]  # an object's `_claim` names the thread that is moving its tables, while one is


def exclusive(method: F) -> F:
    """Marks a method that moves tables. It raises while another thread is in such a method of the object.

    The quickest steps write this out, since a call through it would show in their benchmarks.
    """

    @wraps(method)
    def claimed(self: Any, *arguments: object, **keywords: object) -> object:
        if self._claim.setdefault("thread", thread := get_ident()) != thread:  # one atomic step
            raise two_threads_error()
        try:
            return method(self, *arguments, **keywords)
        finally:
            self._claim.clear()

    return cast(F, claimed)


def require_still(claim: Claim) -> None:
    """For a method that only reads. Any number of threads may do that at once."""
    if claim.get("thread", thread := get_ident()) != thread:
        raise two_threads_error()


def two_threads_error() -> InputError:
    return InputError("another thread is stepping this environment; give each thread one of its own")
