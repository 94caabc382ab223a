"""Installs the npm packages of examples/browser, which its tests need."""

import shutil
import subprocess
import sys

from install import ROOT

_FOLDER = ROOT / "examples" / "browser"


def install_node_packages() -> None:
    """Unless that is done already. Without them those tests skip, so a failure does not stop the others."""
    npm, lock = shutil.which("npm"), _FOLDER / "package-lock.json"
    stamp = _FOLDER / "node_modules" / "installed-lock.json"
    if npm is None or (stamp.exists() and stamp.read_bytes() == lock.read_bytes()):
        return
    print("Installing onnxruntime-web into examples/browser.", file=sys.stderr)
    command = [npm, "ci", "--no-audit", "--no-fund"]
    if subprocess.run(command, cwd=_FOLDER, stdout=sys.stderr).returncode == 0:
        shutil.copy(lock, stamp)
