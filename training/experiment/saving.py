"""Writing an experiment's reports, in its folder and where the user has asked for copies."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from fantan.arena.reports.saving import remove_earlier_output, save_each
from fantan.support.errors import InputError
from fantan.support.files import write_atomically
from fantan.support.outputs import check_outputs
from fantan.support.paths import absolute_path, real_path
from fantan.support.text import FilePath
from fantan.training.experiment.results import REPORTS, ExperimentResults
from fantan.training.experiment.store import PLAN_FILE, RUNS_FOLDER
from fantan.training.pictures import picture_kind

_IN_THE_FOLDER = {
    "json": "result.json",
    "html": "report.html",
    "csv": "methods.csv",
    "latex": "tables.tex",
    "plot": "curves.png",
}


def checked_copies(
    asked: Mapping[str, FilePath | None], folder: Path, inputs: Sequence[FilePath | None]
) -> dict[str, Path]:
    """The files to write besides the folder's own, by kind."""
    copies = {
        kind: absolute_path(path)
        for kind, path in asked.items()
        if path is not None and real_path(path) != real_path(folder / _IN_THE_FOLDER[kind])
    }
    if "plot" in copies:
        picture_kind(copies["plot"])
    for path in copies.values():
        if real_path(folder / RUNS_FOLDER) in real_path(path).parents:
            raise InputError(f"{path} lies among the experiment's runs; name another file")
    check_outputs(*copies.values(), inputs=inputs, folder=folder, own=(PLAN_FILE, RUNS_FOLDER, *REPORTS))
    return copies


def save_reports(results: ExperimentResults, folder: Path, copies: Mapping[str, Path]) -> None:
    """Raises Incomplete if any fails. No earlier report stays, where it would pass for the new one."""
    for name in REPORTS:
        with suppress(OSError):
            (folder / name).unlink()
    if not results.methods:
        for path in copies.values():
            remove_earlier_output(path)
        return

    def save_own(path: Path) -> None:
        write_atomically(path, REPORTS[path.name](results))

    has_sweep = any(each.tried for each in results.methods)
    own = [(folder / name, save_own) for name in REPORTS if has_sweep or name != "tuning.csv"]
    save_each([*own, *((path, getattr(results, f"save_{kind}")) for kind, path in copies.items())])
