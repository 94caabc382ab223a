"""The picture that `fantan plot` draws, and what an experiment's picture shares with it."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from fantan.support.errors import InputError
from fantan.support.outputs import check_outputs, save_output
from fantan.training.logs import read_log

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AXES = {"steps": "decisions learned from", "minutes": "minutes", "cpu_minutes": "CPU-minutes"}


def picture_kind(out: Path) -> str:
    kind = out.suffix.lower().lstrip(".")
    if kind not in ("png", "svg", "pdf"):
        raise InputError(f"cannot draw to {out}: its name must end in .png, .svg or .pdf")
    return kind


def picture_bytes(figure: "Figure", kind: str) -> bytes:
    from matplotlib import rc_context

    file = io.BytesIO()
    with rc_context({"pdf.fonttype": 42}):  # TrueType, since many publishers refuse the default, Type 3
        figure.savefig(file, format=kind)
    return file.getvalue()


def plot_runs(runs: Sequence[Path], out: Path, axis: str) -> None:
    """Draw each run's margin in its evaluations, with its 95% interval, and its NashConv if it has one."""
    from matplotlib.figure import Figure

    kind = picture_kind(out)
    check_outputs(out, inputs=runs)
    logs = list(map(read_log, runs))
    is_exact = any("nash_conv" in log for log in logs)
    figure = Figure(figsize=(7, 6.4 if is_exact else 4.2), dpi=130, layout="constrained")
    panels = figure.subplots(1 + is_exact, sharex=True, squeeze=False)[:, 0]
    margins, lowest, lines = panels[0], panels[-1], []
    for log in logs:
        lines += margins.plot(log[axis], log["margin"], marker="o", markersize=3)
        colour = lines[-1].get_color()
        margins.fill_between(log[axis], log["margin_low"], log["margin_high"], color=colour, alpha=0.15)
        if "nash_conv" in log:
            lowest.plot(log[axis], log["nash_conv"], color=colour, marker="o", markersize=3)
    for panel, title in zip(panels, ("margin in the evaluation (95% interval)", "NashConv"), strict=False):
        panel.axhline(0, color="grey", linewidth=0.8)
        panel.set_ylabel(title)
        panel.grid(alpha=0.25)
    lowest.set_xlabel(AXES[axis])
    for label in margins.legend(lines, [str(run) for run in runs]).get_texts():
        label.set_parse_math(False)
    save_output(out, picture_bytes(figure, kind), runs)
