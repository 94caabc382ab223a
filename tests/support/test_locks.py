"""A folder belongs to one run at a time."""

import subprocess
import sys

import pytest

from fantan.support.errors import InputError
from fantan.support.files import is_empty
from fantan.support.locks import holding
from tests.platforms import kill

HOLDER = """
import pathlib, sys
from fantan.support.locks import holding
with holding(pathlib.Path(sys.argv[1])):
    print("held", flush=True)
    sys.stdin.read()
"""


def test_a_held_folder_is_refused_by_any_name_and_no_other_is(tmp_path):
    folder = tmp_path / "runs" / "blå"
    with holding(folder), holding(folder / "inner"), holding(tmp_path / "other"):
        for name in (folder, folder / "inner" / ".."):
            with pytest.raises(InputError, match="another run is using"), holding(name):
                pass
    assert not any(tmp_path.iterdir())


def test_the_lock_ends_with_a_killed_process(tmp_path):
    command = [sys.executable, "-c", HOLDER, tmp_path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        assert holder.stdout.readline().strip() == b"held"
        with pytest.raises(InputError, match="another run is using"), holding(tmp_path):
            pass
        kill(holder)
    with holding(tmp_path):
        assert is_empty(tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_file_in_the_way_is_named(tmp_path):
    (tmp_path / "taken").touch()
    with (
        pytest.raises(InputError, match=r"cannot make the output folder .*taken"),
        holding(tmp_path / "taken"),
    ):
        pass
