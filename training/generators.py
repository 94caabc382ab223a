"""The global generators of `random`, numpy and torch, which new layers and users' code draw from.

A run seeds them, so that it can be repeated, and leaves them as it found them.
"""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import torch

# ruff: noqa: NPY002


@contextmanager
def borrowed_generators(seed: int, device: torch.device) -> Iterator[None]:
    of_python, of_numpy = random.getstate(), np.random.get_state()
    try:
        with torch.random.fork_rng([device] if device.type == "cuda" else []):
            seed_generators(seed, device)
            yield
    finally:
        random.setstate(of_python)
        np.random.set_state(of_numpy)


def seed_generators(seed: int, device: torch.device) -> None:
    seed %= 2**32
    random.seed(seed)
    np.random.seed(seed)
    torch.default_generator.manual_seed(seed)  # torch.manual_seed would reach the other devices too
    if device.type == "cuda":
        torch.cuda.set_rng_state(torch.Generator(device).manual_seed(seed).get_state(), device)
