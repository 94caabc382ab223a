"""An exported champion's size, and its time under onnxruntime on one thread, beside the agent's own."""

import statistics
import tempfile
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

from common import print_parts, rate

import fantan
from fantan.training.onnx.check import ask, every_preset, positions_for, session_for

HEADER = ("Agent", "MB", "ms for one move", "times the agent's", "ms for 1,000", "times the agent's")


def milliseconds(call: Callable[[], object]) -> float:
    def work() -> int:
        call()
        return 1

    return statistics.median(1000 / rate(work, 0.5) for _ in range(3))


def row(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as folder:
        model = fantan.export_model(name, Path(folder, "bot.onnx")).read_bytes()
    agent, session = fantan.load_agent(name), session_for(model)
    _, observations, masks = positions_for(agent, every_preset())
    cells = [f"`{name}`", f"{len(model) / 1e6:.1f}"]
    for size in (1, 1000):
        batches = cycle(
            [(observations[at : at + size], masks[at : at + size]) for at in range(0, 1000, size)]
        )
        exported = milliseconds(lambda batches=batches: ask(session, *next(batches)))
        own = milliseconds(lambda batches=batches: agent.act_batch(*next(batches)))
        cells += [f"{exported:.1f}", f"{exported / own:.0f}"]
    return cells


def rows() -> Iterator[list[str]]:
    return map(row, ("champion", "champion:goal=win", "champion-v1"))


if __name__ == "__main__":
    print_parts({"onnx": (HEADER, rows)})
