"""Makes .venv and installs fantan into it with the given extra, unless that is done already.

    python scripts/install.py [train|web|cluster|openspiel|minari|onnx|all|dev]

These scripts need the standard library alone, and an old Python gets far enough to be told so.
"""

import hashlib
import os
import platform
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import TextIO

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
IS_INTEL_MAC = (sys.platform, platform.machine()) == ("darwin", "x86_64")
NO_TORCH = "PyTorch is no longer made for Intel Macs, nor for an Intel Python on Apple silicon"

_OLDEST_PYTHON = (3, 11)
_BAD_INPUT = 2


def install(extra: str) -> None:
    """An empty `extra` is the core alone."""
    if extra == "train" and IS_INTEL_MAC:
        _fail(f"{NO_TORCH}, so the train extra cannot be installed")
    if not set(filter(None, extra.lower().replace(" ", "").split(","))) <= set(_extras()):
        _fail(f"there is no extra {extra!r}; choose from {', '.join(_extras())}")
    stamp = VENV / f"installed-{extra or 'core'}"
    sources = [
        os.fsencode(ROOT),
        *((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt")),
    ]
    wanted = hashlib.sha256(b"".join(sources)).hexdigest().encode()
    if not PYTHON.exists():
        _make_venv()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    extras = f"[{extra}]" if extra else ""
    print(f"Installing fantan{extras} into .venv; the first time takes a few minutes.", file=sys.stderr)
    # Where a library's newest release has no wheel, as numba's for Intel Macs, an older one beats a build.
    pip = ["-m", "pip", "install", "--quiet", "--prefer-binary", "--constraint", "constraints.txt"]
    run([PYTHON, *pip, "--editable", f".{extras}"], stdout=sys.stderr)
    stamp.write_bytes(wanted)


def _extras() -> "list[str]":
    """pip would only warn of a misspelt one. An old Python has no tomllib."""
    table = (ROOT / "pyproject.toml").read_text("utf-8").partition("[project.optional-dependencies]")[2]
    return re.findall(r"^(\w+) = ", table.partition("\n[")[0], re.MULTILINE)


def _make_venv() -> None:
    if sys.version_info < _OLDEST_PYTHON:
        _fail(
            f"fantan needs Python 3.11 or newer, and this is {platform.python_version()}; run the script "
            "with a newer one, such as python3.12"
        )
    run([sys.executable, "-m", "venv", VENV])
    for stamp in VENV.glob("installed-*"):
        stamp.unlink()


def run(command: "list[str | Path]", stdout: "int | TextIO | None" = None) -> bytes:
    """Run it in the clone's root, and end as it did if it fails. Returns what a piped `stdout` got."""
    # Ctrl-C reaches the child too, which may need a while to save its work. A handler is not inherited.
    usual = signal.signal(signal.SIGINT, lambda number, frame: None)
    try:
        result = subprocess.run(command, cwd=ROOT, stdout=stdout)
    finally:
        signal.signal(signal.SIGINT, usual)
    if result.returncode:
        sys.exit(result.returncode if result.returncode > 0 else 128 - result.returncode)  # as a shell does
    return result.stdout


def become(command: "list[str | Path]") -> None:
    """The last step: run it in this process's place, so that whoever stops the script stops it."""
    if os.name == "nt":  # whose exec would return to the prompt at once
        run(command)
    else:
        os.chdir(ROOT)
        os.execv(command[0], tuple(command))


def _fail(message: str) -> None:
    print(message, file=sys.stderr)
    sys.exit(_BAD_INPUT)


if __name__ == "__main__":
    install(sys.argv[1] if len(sys.argv) > 1 else "train")
