"""A change in what an object holds is noticed, and the same object made again is not taken for another."""

import copy
import sys

import pytest

from fantan.training.object_state import object_state

CODE = """
import argparse, dataclasses, functools, logging, pathlib, random
import fantan
import numpy as np
WEIGHT, SETTINGS, LOG, CALLS = {weight}, dict(weight={weight}, log=[]), [], 0
WEIGHTS = [1, {weight}]
ARGUMENTS = argparse.Namespace(weight={weight}, resume=False)

class Holder:
    def __init__(self, weight):
        self.weight, self.me, self.names = weight, self, set("abcdef")
        self.logger, self.path = logging.getLogger("mine"), pathlib.Path("x")
        self.rng = random.Random()
    def __call__(self, batch):
        return self.weight

class Shared:
    weight = {weight}

class Listing:
    weights, log = [{weight}], []
    def __call__(self, batch):
        self.log.append(batch)

class Heir(Shared):
    pass

@dataclasses.dataclass(slots=True)
class Slotted:
    weight: float

def closed(weight):
    return lambda batch: weight

def helper():
    return WEIGHT

def logging_loss(batch):
    global CALLS
    CALLS += 1
    LOG.append(batch)
    SETTINGS["log"].append(batch)
    return ARGUMENTS.weight
"""


def made(expression, weight, module=__name__):
    space = {"__name__": module}
    exec(CODE.format(weight=weight), space)
    return eval(expression.format(weight=weight), space)


@pytest.mark.parametrize(
    "expression",
    [
        "Holder(WEIGHT)",
        "Holder([1, WEIGHT])",
        "Holder(np.full(2000, WEIGHT))",
        "Holder(WEIGHT).__call__",
        "Slotted(WEIGHT)",
        "Heir",
        "Heir()",
        "closed(WEIGHT)",
        "functools.partial(closed, weight=WEIGHT)",
        "lambda batch: {weight}",
        "lambda batch, weight=WEIGHT: weight",
        "lambda batch: helper()",
        "lambda batch: SETTINGS['weight']",
        "lambda batch: LOG.append(batch) or WEIGHTS[1]",
        "Listing",
        "logging_loss",
        "fantan.load_agent('champion-v1:temperature={weight}')",
        "Holder([fantan.load_agent('pimc'), WEIGHT])",
    ],
)
def test_a_changed_value_is_noticed(expression):
    first, again, other = (object_state(made(expression, weight)) for weight in (0.1, 0.1, 0.2))
    assert first == again != other


def test_what_a_function_logs_to_and_what_it_does_not_read_are_no_change():
    loss = made("logging_loss", 0.1)
    before = object_state(loss)
    loss("batch")
    loss.__globals__["ARGUMENTS"].resume = True
    assert object_state(loss) == before


def test_a_classes_own_log_is_no_change():
    loss = made("Listing()", 0.1)
    before = object_state(loss)
    loss("batch")
    assert object_state(loss) == before


def test_a_scripts_class_is_the_same_in_a_worker_whose_main_module_is_a_librarys(monkeypatch):
    def state(weight, main_file):
        monkeypatch.setattr(sys.modules["__main__"], "__file__", main_file, raising=False)
        return object_state(made("Heir()", weight, "__main__"))

    assert state(0.1, "mine.py") == state(0.1, "site-packages/loky.py") != state(0.2, "site-packages/loky.py")


def test_a_networks_weights_count():
    torch = pytest.importorskip("torch")
    teacher = torch.nn.Linear(2, 2)

    def loss(batch):
        return teacher(batch)

    before = {object_state(teacher), object_state(loss)}
    assert before == {object_state(copy.deepcopy(teacher)), object_state(loss)}
    shapes = object_state(teacher, with_parameters=False)
    teacher.weight.data += 1
    assert object_state(teacher, with_parameters=False) == shapes
    assert not before & {object_state(teacher), object_state(loss)}
