"""A user's changes to a run: loading the code that a config names, and saying where it fails."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from fantan.agents.own_code import is_class, load_code
from fantan.support.errors import InputError
from fantan.support.paths import keeping_working_folder
from fantan.training.config import TrainConfig


def loaded(config: TrainConfig, setting: str) -> Any:
    """The object that a setting is, or names."""
    with keeping_working_folder():
        return load_code(getattr(config, setting), setting)


def hook(config: TrainConfig, setting: str) -> Callable[[Any], Any] | None:
    """The `loss`, `shaping` or `callback` as something to call. Of a class, that is an instance."""
    found = loaded(config, setting)
    with blamed(setting):
        return found() if is_class(found) else found  # type: ignore[no-any-return]


@contextmanager
def blamed(setting: str) -> Iterator[None]:
    """Say which of the user's changes failed, and at which of its lines."""
    try:
        yield
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        libraries = ("fantan", "torch", "numpy", "contextlib")
        places = [
            f" at {frame.f_code.co_filename}:{line}"
            for frame, line in traceback.walk_tb(error.__traceback__)
            if frame.f_globals.get("__name__", "").partition(".")[0] not in libraries
        ]
        cause = f"{type(error).__name__}: {str(error)[:300]}"
        raise InputError(f"the {setting} failed{''.join(places[-1:])} with {cause}") from error
