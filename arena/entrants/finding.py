"""The files that a path or a module's name stands for, found without running any of them."""

import ast
import os
import re
import sys
import sysconfig
import warnings
from collections.abc import Iterator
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
            files = _with_imports(files, root, name.partition(".")[0] if is_library else None)
            return {str(path.relative_to(root)): path for path in files}
    return {}


def _with_imports(files: list[Path], root: Path, package: str | None = None) -> list[Path]:
    known = set(files)
    for file in files:  # which grows meanwhile
        for name in _imported_names(file, root):
            if package not in (None, name.partition(".")[0]):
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


def _imported_names(file: Path, root: Path) -> Iterator[str]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (OSError, SyntaxError, ValueError, RecursionError, MemoryError):
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            package = file.relative_to(root).parts[: -node.level] if node.level else ()
            yield from (".".join([*package, node.module or "", alias.name]) for alias in node.names)
