"""A run small enough to take a fraction of a second."""

import signal

from fantan.agents.neural.policy import load_network
from fantan.training.config import TrainConfig

TINY = {"game": "no_queens", "tables": 16, "n_steps": 16, "batch_size": 128, "width": 16, "threads": 1}
TINY |= {"steps": 1024, "evaluations": 2, "evaluation_deals": 4}


def tiny(**changes):
    return TrainConfig(**{name: value for name, value in (TINY | changes).items() if value is not None})


def tiny_file(folder, **changes):
    path = folder / "tiny.toml"
    path.write_text("".join(f"{name} = {value!r}\n" for name, value in (TINY | changes).items()))
    return path


def weights_of(run):
    return load_network(run / "last.safetensors")[0].weights


def same_weights(first, second):
    return first.keys() == second.keys() and all((first[name] == second[name]).all() for name in first)


def interrupt_at(steps, number=signal.SIGINT):
    def watch(share, status):
        if status.steps == steps:
            signal.raise_signal(number)
        assert status.steps <= steps, "the run went on, and may never end"

    return watch
