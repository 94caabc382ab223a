"""A folder or file belongs to one run at a time. The lock ends with the process, even a killed one."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from fantan.support.errors import InputError

LOCK_FILE = ".lock"


@contextmanager
def holding(folder: Path) -> Iterator[None]:
    """Make the folder and lock it. If it is new and nothing is put in it, it is removed at the end."""
    place = folder.absolute()  # users' code may change the working folder
    new_folders = [it for it in (place, *place.parents) if not it.exists()]
    try:
        place.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the output folder {folder}: {error.strerror}") from None
    try:
        with _locked(place / LOCK_FILE, folder):
            yield
    finally:
        with suppress(OSError):
            for new in new_folders:
                new.rmdir()


@contextmanager
def holding_file(file: Path) -> Iterator[None]:
    """Lock a file that need not exist yet, and that may be replaced meanwhile."""
    place = file.resolve()
    if not place.parent.is_dir():
        raise InputError(f"cannot write {file}: there is no folder {file.parent}")
    with _locked(place.with_name(f".{place.name}{LOCK_FILE}"), file):
        yield


@contextmanager
def _locked(lock_file: Path, shown: Path) -> Iterator[None]:
    from filelock import FileLock, Timeout  # only now, since it is slow to import

    lock = FileLock(lock_file)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"another run is using {shown}; wait for it to end") from None
    except OSError as error:
        raise InputError(f"cannot write {shown}: {error.strerror}") from None
    try:
        yield
    finally:
        with suppress(OSError):  # on Windows it cannot go while it is open, and `release` removes it
            lock_file.unlink()
        lock.release()
