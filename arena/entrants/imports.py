"""The files that a Python script or module imports from its own folder, found without running it."""

import ast
import os
import sys
import sysconfig
import warnings
from collections.abc import Iterator
from pathlib import Path

is_file = os.path.isfile  # which never raises, whatever the name


def script_files(script: Path) -> list[Path]:
    """The script itself comes first."""
    return _with_imports([script], script.parent) if script.suffix == ".py" else [script]


def module_files(name: str) -> dict[str, Path]:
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
