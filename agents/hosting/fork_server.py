"""A process that has loaded fantan once, and forks a host for each bot. forking.py speaks to it.

Its standard input is a socket. A request with two pipes starts a host on them, and is answered with its
process id. A request with that id ends the host, and is answered with its exit status.
"""

import gc
import json
import os
import signal
import socket
import sys
from contextlib import suppress
from typing import NoReturn

from fantan.agents.host import Host, keep_streams_from_bot
from fantan.agents.hosting.forking import NUMBER
from fantan.agents.outside.command import load_host_kernels

assert sys.platform != "win32"


def main() -> None:
    control, hosts = socket.socket(fileno=os.dup(0)), set[int]()
    load_host_kernels()
    gc.freeze()  # or a host's collector would make it copy all this memory
    with suppress(OSError):
        while True:
            request, pipes, *_ = socket.recv_fds(control, NUMBER.size, 2)
            if not request:  # the match has ended, however that came about
                break
            if pipes:
                if not (answer := os.fork()):
                    control.close()
                    _host(*pipes)
                hosts.add(answer)
                for pipe in pipes:
                    os.close(pipe)
            else:
                [host] = NUMBER.unpack(request)
                hosts.remove(host)
                answer = _end(host)
            control.sendall(NUMBER.pack(answer))
    for host in hosts:
        _end(host)
    os._exit(0)


def _host(reading: int, writing: int) -> NoReturn:
    try:
        os.setsid()
        keep_streams_from_bot(os.open(os.devnull, os.O_WRONLY))
        requests = os.fdopen(reading, "rb")
        folder, environment, arguments = json.loads(requests.readline())
        os.chdir(folder)
        for name in os.environ.keys() - environment.keys():
            del os.environ[name]
        os.environ.update(environment)
        Host(os.fdopen(writing, "wb"), *arguments).serve(requests)
    finally:
        os._exit(1)


def _end(host: int) -> int:
    """With all that it has started. Its id cannot be used again until we have waited for it."""
    for kill in (os.kill, os.killpg):
        with suppress(ProcessLookupError, PermissionError):
            kill(host, signal.SIGKILL)
    return os.waitstatus_to_exitcode(os.waitpid(host, 0)[1])


if __name__ == "__main__":
    main()
