"""What the long commands share: showing how far a job has come, how to resume it, and saving its result."""

import json
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from fantan.arena.progress import Reporter
from fantan.arena.reports.saving import save_each
from fantan.support.outputs import save_output

_QUIET_SECONDS = 2  # a stage that is over sooner needs no line in a log


def save_json(path: Path, result: Mapping[str, object]) -> None:
    """Call it last, once the result has been shown."""
    save_each([(path, lambda path: save_output(path, json.dumps(result, indent=2) + "\n"))])


@contextmanager
def resumable(stored: Path) -> Iterator[None]:
    """After an interrupt, say how to go on, if this file or folder has been made."""
    try:
        yield
    except KeyboardInterrupt:
        if stored.exists():
            print("fantan: stopped; add --resume to go on from here", file=sys.stderr)
        raise


@contextmanager
def stage_progress() -> Iterator[Reporter]:
    """Takes a stage's name and the share of it that is done. A terminal gets a bar, and a log each tenth."""
    if not sys.stderr.isatty():
        began: dict[str, float] = {}
        shown: set[tuple[str, int]] = set()

        def log(stage: str, share: float) -> None:
            is_slow = time.monotonic() - began.setdefault(stage, time.monotonic()) > _QUIET_SECONDS
            if is_slow and (stage, int(10 * share)) not in shown:
                shown.add((stage, int(10 * share)))
                print(f"{stage} {share:.0%}", file=sys.stderr, flush=True)

        yield log
        return

    from rich.console import Console
    from rich.progress import Progress, TaskID

    console = Console(stderr=True)
    with Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
        tasks: dict[str, TaskID] = {}

        def draw(stage: str, share: float) -> None:
            if stage not in tasks:
                for task in tasks.values():
                    bar.update(task, visible=False)
                tasks[stage] = bar.add_task(stage, total=1)
            bar.update(tasks[stage], completed=share)

        yield draw
