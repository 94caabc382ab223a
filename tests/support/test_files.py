"""A file is either whole or as it was."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from fantan.support.errors import InputError
from fantan.support.files import clear_partials, is_empty, replacing, write_atomically, write_or_warn
from fantan.support.paths import absolute_path, keeping_working_folder
from tests.platforms import needs_links, not_on_windows

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs /dev or resource limits")


def test_an_interrupted_write_leaves_the_old_file_and_no_litter(tmp_path):
    path = tmp_path / "result.json"
    write_atomically(path, "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"new")
        raise KeyboardInterrupt
    assert [(each.name, each.read_text()) for each in tmp_path.iterdir()] == [("result.json", "old")]


@needs_links
def test_a_link_stays_a_link(tmp_path):
    link, target = tmp_path / "link", tmp_path / "target"
    link.symlink_to(target)
    write_atomically(link, "ø")
    assert link.is_symlink()
    assert target.read_bytes() == "ø".encode()


@pytest.mark.parametrize("name", [".", "nowhere/file"])
def test_a_place_that_cannot_be_written_is_named(tmp_path, name):
    with pytest.raises(InputError, match="cannot write"):
        write_atomically(tmp_path / name, "")


@not_on_windows("has no such permission bits")
def test_a_private_file_stays_private(tmp_path):
    path = tmp_path / "result.json"
    path.touch(0o600)
    write_atomically(path, "new")
    assert path.stat().st_mode & 0o777 == 0o600


def test_the_longest_name_can_be_written(tmp_path):
    path = tmp_path / ("ø" * 127)
    write_atomically(path, "new")
    assert path.read_text() == "new"


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def python(code, **streams):
    program = f"from fantan.support.files import *\nfrom fantan.support.outputs import *\n{code}"
    return subprocess.run([sys.executable, "-c", program], timeout=60, check=False, **streams)


@posix_only
@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "log"])
def test_standard_output_is_added_to(here, name):
    Path("log").write_text("earlier\n")
    with Path("log").open("a") as log:
        python(f"print('before'); save_output({name!r}, 'rows\\n'); print('after')", stdout=log)
    assert Path("log").read_text() == "earlier\nbefore\nrows\nafter\n"


def test_a_killed_runs_partial_files_are_litter(here):
    python("with replacing('a'), scratch_folder('b') as folder: (folder / 'c').touch(); os._exit(9)")
    for name in (".DS_Store", ".lock"):
        Path(name).touch()
    assert len(list(here.iterdir())) == 4 and is_empty(here)
    clear_partials(here)
    write_atomically("whole", "")
    assert sorted(path.name for path in here.iterdir()) == [".DS_Store", ".lock", "whole"]
    assert not is_empty(here)


@posix_only
def test_a_failed_write_names_the_users_file(here):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))\n"
    for size in (100, 100_000):
        failed = python(f"{limit}write_atomically('mine.json', 'x' * {size})", capture_output=True, text=True)
        assert failed.stderr.endswith("File too large: 'mine.json'\n")
    assert not any(here.iterdir())


def test_a_log_that_cannot_be_replaced_is_a_warning(here, monkeypatch):
    write_or_warn("log.csv", "old")

    def refuse(partial, target):
        raise PermissionError(errno.EACCES, "Access is denied", str(partial))

    monkeypatch.setattr(Path, "replace", refuse)
    with pytest.warns(RuntimeWarning, match="cannot write log.csv: Access is denied"):
        write_or_warn("log.csv", "new")
    assert [(path.name, path.read_text()) for path in here.iterdir()] == [("log.csv", "old")]


def test_a_change_of_folder_moves_no_path(here):
    Path("elsewhere").mkdir()
    later = absolute_path("later")
    with keeping_working_folder(), replacing("open"):
        os.chdir("elsewhere")
        write_atomically(later, "")
    assert sorted(path.name for path in Path().iterdir()) == ["elsewhere", "later", "open"]
