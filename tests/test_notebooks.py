from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

FOLDER = Path(__file__).parent.parent / "notebooks"
NOTEBOOKS = sorted(FOLDER.glob("*.ipynb"))
DRAW_A_GAME = {"1_first_steps", "2_training", "4_hidden_hands"}
QUOTES_ITS_FIGURES = "5_luck_and_sevens"

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", ())]


def pictures(notebook):
    return [kind for output in outputs(notebook) for kind in output.get("data", ()) if "image/" in kind]


def printed(notebook):
    return "".join(output.text for output in outputs(notebook) if output.get("name") == "stdout")


@pytest.mark.slow
@each_notebook
def test_a_notebook_runs_and_draws_what_is_stored(path, tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND", raising=False)
    stored, fresh = nbformat.read(path, 4), nbformat.read(path, 4)
    NotebookClient(fresh, startup_timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    assert pictures(fresh) == pictures(stored)
    assert "image/png" in pictures(fresh)
    assert ("image/svg+xml" in pictures(fresh)) == (path.stem in DRAW_A_GAME)
    assert not any(tmp_path.iterdir())
    if path.stem == QUOTES_ITS_FIGURES:
        assert printed(fresh) == printed(stored)


@each_notebook
def test_a_stored_notebook_is_small_and_holds_no_warning_or_path(path):
    notebook = nbformat.read(path, 4)
    assert path.stat().st_size < 200_000
    assert not [output for output in outputs(notebook) if output.get("name") == "stderr" or "ename" in output]
    assert "/" not in printed(notebook)


def test_the_readme_lists_every_notebook():
    readme = (FOLDER / "README.md").read_text()
    assert len(NOTEBOOKS) == readme.count(".ipynb)") > 0
    assert all(f"({path.name})" in readme for path in NOTEBOOKS)
