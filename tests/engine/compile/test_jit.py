"""The cache of compiled kernels. A copy of the package gets tiny kernels, so that compiling is quick."""

import ast
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import fantan
from fantan.engine.compile.cache import sources_of
from fantan.engine.compile.jit import kernel
from tests.common import package_files, package_folders
from tests.platforms import not_on_windows

pytestmark = pytest.mark.slow

PACKAGE = Path(fantan.__file__).parent
KEPT = "fantan: compiling for this machine; this takes some seconds, and is kept\n"

DEEP = "fantan.engine.trial.deep"
LIMIT = "engine/trial/deep/limit.py"
KERNEL = """
from fantan.engine.compile.jit import kernel
{}

@kernel
def probe(numbers):
    return numbers[{}]
"""
FILES = {
    "engine/trial/__init__.py": "",
    "engine/trial/deep/__init__.py": "",
    LIMIT: "LIMIT = 1\n",
    "engine/trial/front/__init__.py": f"from {DEEP}.limit import LIMIT as LIMIT\n",
    "engine/trial/callee.py": f"""
from fantan.engine.compile.jit import inner
from {DEEP} import limit

@inner
def place():
    return limit.LIMIT
""",
    "engine/probe.py": KERNEL.format("from fantan.engine.trial.callee import place", "place()"),
}
IMPORTS = [
    (f"from {DEEP} import limit", "limit.LIMIT"),
    (f"from {DEEP}.limit import LIMIT", "LIMIT"),
    (f"import {DEEP}.limit", f"{DEEP}.limit.LIMIT"),
    (f"import os, {DEEP}.limit as other", "other.LIMIT"),
    ("from fantan.engine.trial.front import LIMIT", "LIMIT"),
    ("from fantan.engine.trial import front", "front.LIMIT"),
    (
        f"from {DEEP} import (  # (a remark)\n    __name__ as name,  # )\n    limit as other,\n)",
        "other.LIMIT",
    ),
    (f"from {DEEP} \\\n    import __name__ as name, \\\n    limit", "limit.LIMIT"),
    (f"import os; from {DEEP} import limit", "limit.LIMIT"),
    (f"if True:\n    from {DEEP} import limit", "limit.LIMIT"),
]


@pytest.fixture
def site(tmp_path):
    folder = tmp_path / "sted med ø" / "fantan"
    folder.mkdir(parents=True)
    for file in PACKAGE.glob("*.py*"):
        shutil.copy(file, folder)
    for source in package_folders().values():
        shutil.copytree(
            source, folder / source.name, ignore=shutil.ignore_patterns("__pycache__", "*.safetensors")
        )
    for name, source in FILES.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(source)
    return folder


def run(site, script, **variables):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("NUMBA_")}
    path = os.pathsep.join([str(site.parent), *filter(None, sys.path)])
    environment = inherited | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"} | variables
    return subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)


def probe(site, first="", modules=("probe",), **variables):
    """What each module's kernel reads from 10, 11, 12 in a new process, and what that process says."""
    calls = [
        f"from fantan.engine.{name} import probe; print(probe(numpy.arange(10, 20)[:3]))" for name in modules
    ]
    result = run(site, "\n".join(["import numpy", first, *calls]), **variables)
    return " ".join(result.stdout.split()), result.stderr


def change_limit(site):
    """Neither the size nor the time of the file gives the change away."""
    times = (site / LIMIT).stat()
    (site / LIMIT).write_text("LIMIT = 5\n")
    os.utime(site / LIMIT, ns=(times.st_atime_ns, times.st_mtime_ns))


def kept_files(site):
    return list((site / "engine/__pycache__").iterdir())


def test_a_kernel_is_kept_until_anything_that_it_was_made_from_changes(site):
    assert probe(site) == ("11", KEPT)
    (site / "engine/trial/front/__init__.py").write_text("")
    assert probe(site) == ("11", "")
    change_limit(site)
    assert probe(site) == ("15", KEPT)
    assert "IndexError" in probe(site, NUMBA_BOUNDSCHECK="1")[1]
    assert probe(site) == ("15", "")
    assert probe(site, "import numba; numba.__version__ += '.1'") == ("15", KEPT)


def test_every_form_of_import_is_followed(site):
    modules = [f"form_{number}" for number in range(len(IMPORTS))]
    for name, form in zip(modules, IMPORTS, strict=True):
        (site / f"engine/{name}.py").write_text(KERNEL.format(*form))
    assert probe(site, modules=modules)[0].split() == ["11"] * len(IMPORTS)
    change_limit(site)
    assert probe(site, modules=modules)[0].split() == ["15"] * len(IMPORTS)


def test_following_imports_imports_nothing(site):
    script = f"""
import pathlib, sys
from fantan.engine.compile.cache import sources_of
before = set(sys.modules)
found = sources_of(pathlib.Path({str(site / "engine/probe.py")!r}))
print("limit.py" in [file.name for file in found], set(sys.modules) - before)
"""
    assert run(site, script).stdout.split() == ["True", "set()"]


@pytest.mark.skipif(not hasattr(signal, "SIGXFSZ"), reason="needs a limit on the size of files")
@pytest.mark.parametrize(("handler", "outcome"), [("SIG_IGN", "15"), ("SIG_DFL", "")], ids=["fails", "kills"])
def test_a_write_that_is_cut_short_leaves_no_old_code_behind(site, handler, outcome):
    ulimit = f"""
import resource, signal
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (3072, 3072))
signal.signal(signal.SIGXFSZ, signal.{handler})
"""
    assert probe(site) == ("11", KEPT)
    change_limit(site)
    assert probe(site, ulimit) == (outcome, KEPT)
    assert probe(site) == ("15", KEPT)
    assert probe(site) == ("15", "")


def test_a_damaged_or_misplaced_file_is_compiled_again(site):
    probe(site)
    old_code = kept_files(site)[0].read_bytes()
    change_limit(site)
    probe(site)
    (file,) = kept_files(site)
    one_bit_wrong = bytearray(file.read_bytes())
    one_bit_wrong[len(one_bit_wrong) // 4] ^= 1
    for content in (b"", one_bit_wrong, old_code):
        file.write_bytes(content)
        assert probe(site) == ("15", KEPT)
    assert probe(site) == ("15", "")


def test_the_files_of_a_modules_older_versions_are_removed(site):
    probe(site)
    for name in ("probe.gone-7.py311.nbi", "probe.gone-7.py311.1.nbc", "probe.cpython-311.pyc"):
        (site / "engine/__pycache__" / name).touch()
    source = site / "engine/probe.py"
    source.write_text("\n" + source.read_text())
    assert probe(site) == ("11", KEPT)
    assert sorted(file.suffix for file in kept_files(site)) == [".nbc", ".pyc"]


@not_on_windows("names the user's cache itself, whatever HOME says")
def test_a_read_only_install_uses_the_users_cache_or_compiles_each_time(site, tmp_path):
    """A file in a folder's place stops the superuser too, whom permissions would not."""
    blocked = site / "engine/__pycache__"
    blocked.touch()
    answer, message = probe(site, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert answer == "11" and "set NUMBA_CACHE_DIR to a writable folder" in message
    assert len(message.splitlines()) == 1
    home = tmp_path / "home"
    assert probe(site, HOME=str(home), XDG_CACHE_HOME=str(home)) == ("11", KEPT)
    assert list(home.rglob("probe.*.nbc"))


# Imports numba as a later release might have it: with one word replaced in its cache and the cache's users.
RENAMED = """
import re
from importlib.machinery import SourceFileLoader as Loader

def get_code(self, name, usual=Loader.get_code):
    if name.startswith("numba.") and "FunctionCache" in (source := self.get_source(name)):
        return compile(re.sub(r"\\b{}\\b", "renamed", source), self.path, "exec")
    return usual(self, name)

Loader.get_code = get_code
"""


@pytest.mark.parametrize(
    "word", ["FunctionCache", "_cache", "load_overload", "save_overload", "_impl", "_index_key", "reduce"]
)
def test_kernels_still_compile_when_numbas_private_names_change(site, word):
    shutil.copy(site / "engine/probe.py", site / "engine/second.py")
    answers, message = probe(site, RENAMED.format(word), ["probe", "second"])
    assert answers == "11 11"
    (notice,) = message.removeprefix(KEPT).splitlines()
    assert "cannot be kept with numba" in notice


def test_kernels_count_no_references_unless_numba_drops_that_option(site):
    with pytest.raises(Exception, match="NRT"):
        kernel(lambda: np.empty(1))()
    assert probe(site, "import numba; del numba.core.cpu._options_mixin._nrt") == ("11", KEPT)


def imported_names(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file}: the cache does not follow relative imports"
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_the_stamp_of_every_module_covers_all_that_it_imports():
    files = package_files()
    assert {"fantan", kernel.__module__, sources_of.__module__} <= files.keys()
    imports = {name: set(imported_names(file)) & files.keys() for name, file in files.items()}
    for name, file in files.items():
        reached = {name}
        while more := set().union(*(imports[module] for module in reached)) - reached:
            reached |= more
        covered = {source.resolve() for source in sources_of(file)}
        assert [module for module in reached if files[module].resolve() not in covered] == [], name
