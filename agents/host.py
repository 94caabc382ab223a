"""A Python class or function as a `cmd:` bot, so that it has a process of its own and a time limit.

fantan match "cmd:python -m fantan.agents.host my_bot.py MyBot" random
"""

import io
import json
import os
import sys
from collections.abc import Iterable
from functools import partial
from typing import Any, TextIO

import numpy as np

from fantan.agents.driver import Driver, Way
from fantan.agents.faults import error_text
from fantan.agents.names import split_settings
from fantan.agents.outside.classes import load_class
from fantan.agents.outside.command import PROTOCOL, load_host_kernels
from fantan.engine.actions import legal_action
from fantan.engine.game import mover_view
from fantan.engine.rules import Rules
from fantan.support.errors import IllegalMove, InputError, quoted
from fantan.support.version import VERSION


def host(source: str, class_name: str, requests: Iterable[str], answers: TextIO) -> None:
    name, typed = split_settings(f"{source}:{class_name}")
    load_class(name, 0, typed)  # its imports and our kernels load in the time to start, not in a move's
    load_host_kernels()
    driver = Driver(partial(load_class, name, typed=typed), Way.VIEW)
    for line in requests:
        request = json.loads(line)
        if request["type"] == "hello":
            print(json.dumps({"protocol": PROTOCOL, "host": VERSION}), file=answers, flush=True)
        elif request["type"] == "reset":
            driver.begin(request["seed"])
        elif request["type"] == "act":
            print(
                json.dumps({"id": request["id"], "action": _ask(driver, request)}), file=answers, flush=True
            )


def _ask(driver: Driver, request: dict[str, Any]) -> int | str:
    if "state" not in request:
        raise InputError(f"this Python has fantan {VERSION}, and the match has another version")
    view, state = request["view"], np.array(request["state"], np.int64)
    rules = Rules.from_options(view["game"], view["players"], view["rules"])
    answer = driver.ready().act(mover_view(rules, state))
    try:
        return legal_action(state, answer)
    except IllegalMove:  # the referee counts it
        return answer if isinstance(answer, int | str) else quoted(answer)


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit("give a file or module, and a class: python -m fantan.agents.host my_bot.py MyBot")
    answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)  # what the class prints is no answer
    for stream in (sys.stdout, sys.stderr):  # or on Windows, printing a ♥ would be a fault
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        host(sys.argv[1], sys.argv[2], sys.stdin, answers)
    except InputError as error:
        sys.exit(str(error))
    except Exception as error:  # a match quotes only the last line
        sys.exit(" ".join(error_text(error).split()))


if __name__ == "__main__":
    main()
