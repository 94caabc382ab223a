"""Writing a job's reports, so that one that fails costs no other."""

from collections.abc import Callable, Iterable
from pathlib import Path

from fantan.support.errors import Incomplete, InputError


def save_each(saves: Iterable[tuple[Path | None, Callable[[Path], object]]]) -> None:
    """Call each function with its path, if it has one. Then raise Incomplete if any of them failed."""
    failures = []
    for path, save in saves:
        try:
            if path:
                save(path)
        except (OSError, InputError) as error:
            failures.append(f"the result is not in {path}: {getattr(error, 'strerror', error)}")
    if failures:
        raise Incomplete("\n".join(failures))
