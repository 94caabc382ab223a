"""The files that a path or a module's name stands for, found without running any of them."""

import ast
import os
import re
import site
import sys
import sysconfig
import warnings
from collections.abc import Callable, Iterator
from importlib.machinery import PathFinder
from itertools import islice
from pathlib import Path

MOST_IN_A_FOLDER = 2_000
_LITTER = re.compile(r"\..*|__pycache__|node_modules|Thumbs\.db|desktop\.ini", re.DOTALL)
_NO_PART_OF_A_BOT = {"blocks.sqlite", "pyvenv.cfg"}  # these mark a match's own folder, and libraries

Found = dict[str, Path]  # files by label: their paths as the user would write them

is_file = os.path.isfile  # which never raises, whatever the name


def absolute(path: str | Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 (without `..`, and with links left as they are)


def files_at(name: str) -> Found | None:
    """A file with what it imports from its folder, or a folder's files. None for one that holds much else."""
    if is_file(name) and os.access(name, os.R_OK) and not name.startswith(("/dev/", "/proc/")):
        script = Path(name).resolve()
        imported = _with_imports([script], script.parent)[1:] if script.suffix == ".py" else []
        beside = {str(Path(name).parent / path.relative_to(script.parent)): path for path in imported}
        return {name: absolute(name), **beside}
    if not os.path.isdir(name) or Path.cwd().is_relative_to(Path(name).resolve()):  # noqa: PTH112
        return None
    paths = list(islice(_walk(name), MOST_IN_A_FOLDER + 1))
    if len(paths) > MOST_IN_A_FOLDER:
        return None
    return {str(path): absolute(path) for path in paths if is_file(path) and path.stat().st_size}


def _walk(folder: str) -> Iterator[Path]:
    for place, folders, names in os.walk(folder):
        if _NO_PART_OF_A_BOT.intersection(names):
            names, folders[:] = [], []
        folders[:] = sorted(name for name in folders if not _LITTER.fullmatch(name))
        yield from (Path(place, name) for name in sorted(names) if not _LITTER.fullmatch(name))


def module_files(name: str) -> Found:
    """What `python -m name` runs, by its path from the folder that it is found in. None of fantan's."""
    if not all(map(str.isidentifier, name.split("."))) or name.partition(".")[0] == "fantan":
        return {}
    folders = ["", *os.environ.get("PYTHONPATH", "").split(os.pathsep), *sys.path]
    for root in (Path(folder).absolute() for folder in folders if folder != sysconfig.get_path("stdlib")):
        if files := list(_files_of(f"{name}.__main__", root)):
            is_library = root.name.endswith("-packages")  # what lies beside it is other libraries
            files = _with_imports(files, root, name.partition(".")[0].__eq__ if is_library else None)
            return {str(path.relative_to(root)): path for path in files}
    return {}


def contents_of(folder: Path) -> list[Path]:
    """Without what tools leave there, such as `.DS_Store` and `__pycache__`."""
    paths = (path for path in folder.iterdir() if not _LITTER.fullmatch(path.name))
    return sorted(paths, key=lambda path: (path.name.casefold(), path.name))


def own_imports(script: Path) -> list[Path]:
    """What a hosted bot imports from its folder. A library comes first, so a rival's `random.py` is none."""

    def is_own(name: str) -> bool:
        libraries = [*site.getsitepackages(), site.getusersitepackages()]
        is_library = getattr(PathFinder.find_spec(name, libraries), "origin", None) is not None
        return not (is_library or name == "fantan" or name in sys.stdlib_module_names)

    return _with_imports([script], script.parent, is_own)[1:]


def _with_imports(files: list[Path], root: Path, counts: Callable[[str], bool] | None = None) -> list[Path]:
    """`counts` is asked about each top-level name."""
    known = set(files)
    for file in files:  # which grows meanwhile
        for name in _imported_names(file, root):
            if counts and not counts(name.partition(".")[0]):
                continue
            new = [path for path in _files_of(name, root) if path not in known]
            files += new
            known.update(new)
    return files


def _files_of(name: str, root: Path) -> Iterator[Path]:
    """A module's file, after those of the packages around it."""
    place = root
    for step in filter(None, name.split(".")):
        place /= step
        yield from filter(is_file, (place / "__init__.py", place.parent / f"{place.name}.py"))


def parsed(file: Path) -> ast.Module:
    """An empty module, if the file is no Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def _imported_names(file: Path, root: Path) -> Iterator[str]:
    for node in ast.walk(parsed(file)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = file.relative_to(root).parts[: -node.level] if node.level else ()
            yield from (".".join([*package, node.module or "", alias.name]) for alias in node.names)
