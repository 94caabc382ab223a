"""A further version of `champion`, to which the plain name moves in the middle of a test."""

from contextlib import contextmanager

import pytest

from fantan.agents.loading import BUILT_IN, NEWEST

NEXT = "champion-v99"


def move_champion(monkeypatch):
    """The new one is no policy and has no settings, and no other process knows it."""
    monkeypatch.setitem(BUILT_IN, NEXT, "baselines:RandomAgent")
    monkeypatch.setitem(NEWEST, "champion", NEXT)


def notice(version):
    return f"champion goes on as {version}, with which this run began; in a new run it is {NEXT}"


@contextmanager
def going_on_as(version):
    with pytest.warns(UserWarning, match="goes on as") as heard:
        yield
    assert [str(it.message) for it in heard if "goes on as" in str(it.message)] == [notice(version)]
