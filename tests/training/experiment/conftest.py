import json

import pytest

from fantan.training.experiment.results import REPORTS
from tests.common import run_cli
from tests.training.experiment.common import experiment_file


@pytest.fixture
def no_pictures(monkeypatch):
    """They take longer than the runs, and test_reports.py draws them."""
    monkeypatch.setitem(REPORTS, "curves.png", lambda summary: b"")


@pytest.fixture(scope="session")
def first(tmp_path_factory):
    """The folder of a finished experiment, and its JSON."""
    home = tmp_path_factory.mktemp("first")
    result = run_cli("experiment", experiment_file(home), "--out", home / "out", "--json", home / "it.json")
    assert result.status == 0, result.err
    assert "slow" in result.out and "4 of 4" in result.err
    return home / "out", json.loads((home / "it.json").read_text())
