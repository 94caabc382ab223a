"""Which of a folder's files and subfolders are a contest's entries. This runs none of them."""

import ast
import os
import re
from contextlib import suppress
from pathlib import Path

from fantan.agents.loading import POLICY_FILE
from fantan.arena.entrants.finding import contents_of, is_file, own_imports, parsed
from fantan.support.errors import InputError, printable, quoted
from fantan.support.parsing import warn
from fantan.support.paths import absolute_path
from fantan.support.text import FilePath

BOT_FILE = "bot.toml"
_WHAT_AN_ENTRY_IS = f"an entry is a .py file with one bot in it, a policy file, or a folder with a {BOT_FILE}"
_MOST_NAMED = 30


def entries_in(folder: FilePath) -> dict[str, Path]:
    """By label, in the order of those. What is passed over is named, in case it was meant as an entry."""
    home = absolute_path(folder)
    if not os.fspath(folder) or not os.path.isdir(home):  # noqa: PTH112 (never raises)
        raise InputError(f"there is no folder {quoted(os.fspath(folder), 200)} of entries")
    paths = contents_of(home)
    scripts = [
        path for path in paths if path.suffix.lower() == ".py" and path.name[0] != "_" and is_file(path)
    ]
    imported = {home / file.relative_to(home).parts[0] for it in scripts for file in own_imports(it)}
    imported |= {home / f"{name}.py" for it in scripts if not parsed(it).body for name in _import_words(it)}
    helpers = [
        path for path in paths if path in imported and not (_shows_a_bot(path) or is_packed_entry(path))
    ]
    entries = [
        path
        for path in paths
        if path not in helpers and (path in scripts or is_packed_entry(path) or loose_bots(path))
    ]
    if not entries:
        raise InputError(f"{os.fspath(folder)} holds no entries; {_WHAT_AN_ENTRY_IS}")
    if helpers:
        warn(f"not entered, since entries import them: {_listed(helpers)}")
    if others := [path for path in paths if _is_worth_naming(path, [*entries, *helpers])]:
        warn(f"not entered: {_listed(others)}; {_WHAT_AN_ENTRY_IS}")
    return {printable(path.name): path for path in entries}


def is_packed_entry(path: Path) -> bool:
    """A policy, a training run's folder, or a folder that says how it is run."""
    is_policy = path.suffix == ".safetensors" and is_file(path)
    return is_policy or is_file(path / BOT_FILE) or is_file(path / POLICY_FILE)


def loose_bots(folder: Path) -> list[Path]:
    """Those in a subfolder with no bot.toml. It fails its check, so that its author is not overlooked."""
    return [] if folder.name[0] == "_" else sorted(filter(_shows_a_bot, folder.glob("[!.]*.py")))


def _import_words(script: Path) -> list[str]:
    """Of one with a syntax error, whose helpers must not take its place in the contest."""
    with suppress(OSError):
        lines = re.findall(r"(?m)^\s*(?:from|import) ([^#\n]*)", script.read_text("utf-8-sig", "replace"))
        return [word for line in lines for word in re.findall(r"\w+", line) if word != script.stem]
    return []


def _is_worth_naming(path: Path, known: list[Path]) -> bool:
    return path not in known and not path.name.lower().startswith(("__", "readme"))


def _shows_a_bot(path: Path) -> bool:
    """Importing a rival's file must not take it out of the contest."""
    for node in parsed(path).body:
        functions = node.body if isinstance(node, ast.ClassDef) else [node]
        wanted = "act" if isinstance(node, ast.ClassDef) else "choose"
        if any(isinstance(it, ast.FunctionDef) and it.name == wanted for it in functions):
            return True
    return False


def _listed(paths: list[Path]) -> str:
    more = f" and {len(paths) - _MOST_NAMED:,} more" if len(paths) > _MOST_NAMED else ""
    return ", ".join(path.name for path in paths[:_MOST_NAMED]) + more
