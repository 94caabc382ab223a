import json
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

import fantan
from tests.app.web.conftest import browser, no_browser  # noqa: F401 (a fixture)

EXAMPLE = Path(__file__).parents[3] / "examples" / "browser"


@pytest.fixture(scope="package")
def node():
    """Calls a function of jobs.mjs with JSON values."""
    path = shutil.which("node") or no_browser("there is no node on PATH")

    def call(job, *arguments):
        command = [path, Path(__file__).with_name("jobs.mjs"), job]
        done = subprocess.run(command, input=json.dumps(arguments).encode(), capture_output=True, timeout=400)
        assert done.returncode == 0, done.stderr.decode()[-2000:]
        return json.loads(done.stdout)

    return call


@pytest.fixture(scope="package")
def exported(tmp_path_factory):
    """Gives a policy's ONNX file, for onnxruntime-web."""
    if not (EXAMPLE / "node_modules" / "onnxruntime-web").is_dir():
        no_browser("examples/browser has no packages: scripts/test.py installs them if npm is on PATH")
    return cache(lambda name: fantan.export_model(name, tmp_path_factory.mktemp("bot") / "bot.onnx"))
