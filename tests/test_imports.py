"""What starting costs: each way in imports what it needs and no more."""

import ast
import subprocess
import sys

import pytest

from tests.common import package_files

HEAVY = {"numpy", "numba", "gymnasium", "pettingzoo", "scipy", "pydantic", "PIL", "torch", "pyspiel"}


def heavy_imports(script):
    ending = "\nimport sys; print('\\n', *sys.modules)"
    result = subprocess.run([sys.executable, "-c", script + ending], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return HEAVY & set(result.stdout.splitlines()[-1].split())


def test_importing_fantan_and_every_help_page_need_nothing_heavy():
    script = """
import contextlib
from fantan.app.main import COMMANDS, main
for words in [["--help"], ["--version"], *([command, "--help"] for command in COMMANDS)]:
    with contextlib.suppress(SystemExit):
        main(words)
"""
    assert heavy_imports(script) <= {"pydantic"}  # typer's own choice


@pytest.mark.slow
def test_a_first_step_in_each_environment_imports_no_torch():
    script = """
import fantan, gymnasium
env = fantan.make(); env.reset(); env.step(32)
batch = fantan.make_batch(); batch.reset(); batch.step(batch.random_actions())
env = gymnasium.make("fantan/fan_tan-v0"); env.reset(); env.step(0)
"""
    # numba imports scipy when it is there.
    assert heavy_imports(script) - {"scipy"} == {"numpy", "numba", "gymnasium", "pettingzoo"}


@pytest.mark.parametrize("order", ["fantan, gymnasium, pettingzoo", "pettingzoo, gymnasium, fantan"])
def test_the_games_are_registered_whichever_is_imported_first(order):
    script = f"""
import {order}
for game in fantan.GAMES:
    assert f"fantan/{{game}}-v0" in gymnasium.registry and f"fantan/{{game}}-v0" in pettingzoo.aec_registry
"""
    assert "numba" not in heavy_imports(script)


@pytest.mark.slow
def test_outside_the_engine_only_kernels_read_a_states_words():
    paths = [path for name, path in package_files().items() if not name.startswith("fantan.engine")]
    assert len(paths) > 100
    for path in paths:
        tree = ast.parse(path.read_bytes())
        kernels = {"kernel", "bulk_kernel", "inner", "inlined"}
        for top in tree.body:
            if not kernels & {getattr(it, "id", "") for it in getattr(top, "decorator_list", ())}:
                words = [
                    node.attr
                    for node in ast.walk(top)
                    if isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "s"
                ]
                assert not [word for word in words if word.isupper()], path
