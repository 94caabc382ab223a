"""Speaking to a program."""

import sys
import threading
import time

import pytest

from fantan.agents.outside.process import BotFault, LineProcess
from tests.arena.common import is_running, wait_until
from tests.platforms import not_on_windows

PATIENCE = 120


@pytest.fixture
def start():
    threads, programs = set(threading.enumerate()), []

    def start(source, *arguments):
        script = "import os, subprocess, sys, time\n" + source
        programs.append(LineProcess([sys.executable, "-S", "-u", "-c", script, *map(str, arguments)]))
        return programs[-1]

    yield start
    for program in programs:
        program.close()
    wait_until(lambda: set(threading.enumerate()) <= threads, 30)


def test_lines_longer_than_a_pipe_arrive_whole_and_in_order(start):
    program = start("while True: print('\\r\\n', len(input()), len(input()))")
    for size in (1, 300_000, 2):
        program.queue(b"x" * size)
        assert program.ask(b"y" * 2 * size, PATIENCE).split() == [b"%d" % size, b"%d" % (2 * size)]


@pytest.mark.parametrize(
    ("source", "kind", "cause"),
    [
        ("time.sleep(120)", "timeout", "no answer in 0.2 s"),
        ("while True: os.write(2, b'x' * 4096)", "timeout", "no answer"),
        ("while True: os.write(1, b'x' * 4096)", "flood", "65,536 bytes"),
        ("os.write(2, b'x' * 200_000 + b'\\r\\nlast words\\r\\n'); os._exit(3)", "exit", "3: last words$"),
    ],
)
def test_a_program_that_reads_nothing_cannot_stall_us(start, source, kind, cause):
    request = b"x" if kind == "flood" else b"x" * 300_000  # its output is read once it has been asked
    with pytest.raises(BotFault, match=cause) as fault:
        start(source).ask(request, 0.2 if kind == "timeout" else PATIENCE)
    assert fault.value.kind == kind


def test_output_that_nobody_asked_for_waits_in_the_program(start, tmp_path):
    source = "print('first'); sys.stdout.buffer.write(b'x' * 2_000_000); open(sys.argv[1], 'w')"
    assert start(source, tmp_path / "written").ask(b"", PATIENCE).strip() == b"first"
    time.sleep(0.3)
    assert not (tmp_path / "written").exists()


def test_a_program_may_finish_its_work_when_its_input_ends(start, tmp_path):
    source = "print(); print(1); sys.stdin.read(); print('x' * 200_000); open(sys.argv[1], 'w').close()"
    program = start(source, tmp_path / "saved")
    program.ask(b"", PATIENCE)
    program.finish(10 * PATIENCE)
    assert (tmp_path / "saved").exists()


@not_on_windows("has no process group that outlives its leader")
def test_a_child_ends_with_the_program_though_its_parent_is_gone(start):
    program = start(
        "print(subprocess.Popen([sys.executable, '-S', '-c', 'import time; time.sleep(120)']).pid)"
    )
    child = int(program.ask(b"", PATIENCE))
    assert is_running(child)
    program.finish(0.1)
    wait_until(lambda: not is_running(child), 30)


def test_a_child_that_leaves_the_process_group_ends_too(start):
    sleeper = "[sys.executable, '-S', '-c', 'import time; time.sleep(120)'], start_new_session=True"
    program = start(f"print(subprocess.Popen({sleeper}).pid); time.sleep(120)")
    child = int(program.ask(b"", PATIENCE))
    program.close()
    wait_until(lambda: not is_running(child), 30)


def test_a_file_that_is_no_program_is_a_fault(tmp_path):
    (tmp_path / "bot.txt").write_text("no program")
    with pytest.raises(BotFault, match="could not be started"):
        LineProcess([str(tmp_path / "bot.txt")])
