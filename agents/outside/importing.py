"""Importing a user's file or module, and keeping track of the code and the data that this loads."""

import hashlib
import inspect
import os
import sys
import threading
from collections import defaultdict
from contextlib import AbstractContextManager
from importlib import import_module, invalidate_caches, util
from pathlib import Path
from types import ModuleType
from typing import Any

from fantan.agents.names import Typed
from fantan.agents.outside.reading import noting_reads
from fantan.support.errors import InputError
from fantan.support.parsing import choose
from fantan.support.paths import keeping_working_folder, working_folder

_IMPORTING = threading.RLock()  # sys.path is changed meanwhile
_SOURCES: dict[str, dict[Path, bytes]] = {}  # by module: its file, then those from beside it, with digests
# The data that was read while a module was imported, and while each class of it was built with its settings.
_READ: defaultdict[tuple[object, ...], set[Path]] = defaultdict(set)
_FOLDERS: dict[str, Path] = {}  # by module: where it went, if it changed the working folder


def load_member(name: str) -> Any:
    """What `my_bot.py:MyBot` or `my.module:MyBot` names. This runs the module's code."""
    source, _, member = name.rpartition(":")
    return member_of(import_source(source), source, member)


def member_of(module: ModuleType, source: str, member: str) -> Any:
    if not hasattr(module, member):
        own = {key: value for key, value in vars(module).items() if not key.startswith("_")}
        names = [
            key for key, it in own.items() if inspect.isfunction(it) and it.__module__ == module.__name__
        ]
        names += [key for key, it in vars(module).items() if hasattr(it, "act")]
        if not names:
            raise InputError(f"{source} has no class with a method act(self, view), and no function")
        member = choose(member, names, f"class or function in {source}")
    return getattr(module, member)


def source_files(name: str) -> list[Path]:
    """The file of a class that has been loaded, and the files that it imported from its own folder."""
    with keeping_working_folder():
        module = import_source(name.rpartition(":")[0])
    file = getattr(module, "__file__", None)
    sources = _SOURCES.get(module.__name__, [Path(file)] if file else [])
    return [path for path in sources if path not in _READ[module.__name__,]]


def noting_reads_of(module: ModuleType, member: str, settings: Typed) -> AbstractContextManager[None]:
    """For the block that builds this class with these settings."""
    folder = Path(file).parent if (file := getattr(module, "__file__", None)) else Path.cwd()
    return noting_reads(_READ[module.__name__, member, *settings.items()], folder)


def files_read(name: str, settings: Typed) -> dict[str, Path]:
    """The data that a class or function has read as it was loaded, by its path from the working folder."""
    source, _, member = name.rpartition(":")
    with keeping_working_folder():
        module = import_source(source).__name__
    read = sorted(filter(Path.is_file, _READ[module,] | _READ[module, member, *settings.items()]))
    here = Path.cwd()
    return {str(path.relative_to(here) if path.is_relative_to(here) else path): path for path in read}


def import_source(source: str) -> ModuleType:
    with _IMPORTING:
        home = working_folder()
        if source.endswith(".py"):
            module = _import_file(Path(source).expanduser().resolve())
        else:
            if str(Path.cwd()) not in sys.path:  # as under `python -m`; last, so that it shadows nothing
                sys.path.append(str(Path.cwd()))
            with noting_reads(_READ[source,], Path.cwd()):
                module = import_module(source)
        if (folder := working_folder()) and folder != home:
            _FOLDERS[module.__name__] = folder
        elif module.__name__ in _FOLDERS:  # it counts on being there, and a match has gone back since
            os.chdir(_FOLDERS[module.__name__])
        return module


def _import_file(path: Path) -> ModuleType:
    """Import a file once for each content, under a name that can shadow no other module."""
    if not path.is_file():
        raise InputError(f"there is no file {path}")
    source = path.read_bytes()
    name = "fantan_bot_" + hashlib.sha256(bytes(path) + source).hexdigest()[:16]
    known = _SOURCES.get(name, {})
    if name in sys.modules and known == _digests(list(known)):
        return sys.modules[name]
    _SOURCES.pop(name, None)
    spec = util.spec_from_file_location(name, path)
    assert spec
    sys.modules[name] = module = util.module_from_spec(spec)
    earlier = set(sys.modules)
    sys.path.append(str(path.parent))
    invalidate_caches()
    try:
        with noting_reads(_READ[name,], path.parent):
            exec(compile(source, path, "exec"), module.__dict__)  # a .pyc can miss a quick edit
    except BaseException:
        del sys.modules[name]
        raise
    finally:
        neighbours = _forget_neighbours(path.parent, set(sys.modules) - earlier)
    _SOURCES[name] = _digests([path, *neighbours, *_READ[name,]])
    return module


def _digests(paths: list[Path]) -> dict[Path, bytes]:
    return {path: hashlib.sha256(path.read_bytes()).digest() for path in paths if path.is_file()}


def _forget_neighbours(folder: Path, imported: set[str]) -> list[Path]:
    """Unlist what a bot imported from its folder, so that two bots can each have a `utils.py`."""
    sys.path.reverse()
    sys.path.remove(str(folder))
    sys.path.reverse()
    files = []
    for name in sorted(imported):
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        place = folder.joinpath(*name.split("."))
        if file and Path(file) in (place.with_suffix(".py"), place / "__init__.py"):
            files.append(Path(file))
            if str(folder) not in sys.path:
                del sys.modules[name]
    return files
