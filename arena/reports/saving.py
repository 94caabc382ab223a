"""Writing a job's reports, so that one that fails costs no other."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from fantan.support.errors import Incomplete, InputError
from fantan.support.outputs import check_outputs
from fantan.support.paths import absolute_path, is_stream, real_path


def save_each(saves: Iterable[tuple[Path | None, Callable[[Path], object]]]) -> None:
    """Call each function with its path, if it has one. Then raise Incomplete if any of them failed."""
    failures = []
    for path, save in saves:
        if path is None:
            continue
        try:
            save(path)
        except (OSError, InputError) as error:
            remove_earlier_output(path)
            older = "; what is there is older" if absolute_path(path).is_file() else ""
            failures.append(f"the result is not in {path}: {getattr(error, 'strerror', error)}{older}")
    if failures:
        raise Incomplete("\n".join(failures))


def remove_earlier_output(path: Path) -> None:
    """It would pass for the new result. A file that is other work stays."""
    with suppress(OSError, InputError):
        check_outputs(path)
        if not is_stream(absolute_path(path)):
            real_path(path).unlink(missing_ok=True)
