"""Release 0.2 stored this tournament. It guessed at two programs' files, and played on for a retired bot."""

import json
import shutil
from hashlib import sha256
from pathlib import Path

import pytest

import fantan
from fantan.arena.entrants.entrant import enter
from fantan.arena.entrants.fingerprints import change_since
from fantan.arena.execution import workers
from tests.common import FIXTURES
from tests.platforms import not_on_windows

pytestmark = not_on_windows("has no sh")

IN_A_SHELL = "cmd:sh -c 'exec python3 -S program.py place.txt'"
WITH_A_LOG = "cmd:logs=notes.txt python3 -S program.py place.txt notes.txt"
AGENTS = (IN_A_SHELL, WITH_A_LOG, "flaky.py:choose")
TERMS = {"players": 2, "move_time": 120, "start_time": 120}


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "tournament_v1_guessed", tmp_path / "here"))


@pytest.mark.slow
def test_it_resumes_and_plays_the_retired_bots_matches_again(monkeypatch):
    expected = fantan.tournament(AGENTS, deals=1, seed=0, **TERMS)
    played, play_block = [], workers.play_block
    monkeypatch.setattr(workers, "play_block", lambda *job: played.append(job[0].lineup) or play_block(*job))
    resumed = fantan.tournament(AGENTS, out="run", resume=True, **TERMS)
    assert (resumed.ranking, resumed.matches) == (expected.ranking, expected.matches)
    assert played == [(0, 2), (1, 2), (2, 0), (2, 1)]


@pytest.mark.parametrize("changed", ["program.py", "helper.py", "place.txt"])
def test_a_change_in_a_file_that_it_guessed_is_still_noticed(changed):
    stored = json.loads(Path("run/plan.json").read_text())["agents"][0]
    bare = {"fingerprint": stored["fingerprint"]}  # as an experiment's plan has it
    names = IN_A_SHELL, IN_A_SHELL.replace("cmd:", "cmd:files=place.txt;program.py ")
    assert not any(change_since(form, enter(name)) for form in (stored, bare) for name in names)
    Path(changed).write_text(Path(changed).read_text() + "\n")
    assert all(change_since(form, enter(name)) for form in (stored, bare) for name in names)


@pytest.mark.parametrize("command", ["env A=1 my_program", "sh program.py my_program"])
def test_a_program_that_it_found_behind_a_launcher_is_still_compared(command, tmp_path, monkeypatch):
    program = tmp_path / "my_program"
    program.write_text("#!/bin/sh")
    program.chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    entrant = enter(f"cmd:{command}")
    assert entrant.fingerprint is None  # so a new run must declare it
    files = entrant.source.named.digests | {"my_program": sha256(b"#!/bin/sh").hexdigest()}
    stored = {"fingerprint": "sha256:", "recipe": entrant.recipe, "files": files}
    assert change_since(stored, entrant) is None
    program.write_text("#!/bin/sh -e")
    assert "my_program" in change_since(stored, enter(f"cmd:{command}"))
