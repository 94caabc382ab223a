"""One run on several processes. Each process costs seconds, so each test checks much."""

import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from queue import Queue

import numpy as np
import pytest
import torch
import torch.distributed as dist

import fantan
from fantan.engine import state as s
from fantan.training.checkpoint import read_checkpoint
from fantan.training.logs import read_log
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.workers import Workers
from tests.platforms import not_on_windows
from tests.training.common import interrupt_at, same_weights, tiny, tiny_file


def test_workers_share_out_the_tables_of_one_run():
    config = tiny(self_play=0.5, opponents=["random"])
    whole, *parts = (SelfPlayTables(config, worker=at, workers=size) for at, size in ((0, 1), (0, 2), (1, 2)))
    for tables in (whole, *parts):
        tables.reset()
    for at, part in enumerate(parts):
        assert (part.states[:, s.KEY] == whole.states[at::2, s.KEY]).all()
        assert (part.rivals.seated == whole.rivals.seated[at::2]).all()


@pytest.mark.parametrize("lengths", [(1,), (1, 9), (4, 3, 1)])
def test_partners_do_half_of_the_work_each_and_get_the_whole(lengths, monkeypatch):
    stacks = [torch.randn(length, 2, 3 + at) for at, length in enumerate(lengths)]
    boxes, done = (Queue(), Queue()), ([], [])

    def swapped(workers, given, length):
        boxes[1 - workers.rank].put(given)
        return boxes[workers.rank].get(timeout=10).view(length)

    def share(worker):
        return Workers(worker, 3).map_in_pairs(lambda half: done[worker].append(len(half)) or -half, stacks)

    monkeypatch.setattr(Workers, "_swapped", swapped)
    with ThreadPoolExecutor(2) as pool:
        results = [*pool.map(share, (0, 1)), Workers(2, 3).map_in_pairs(torch.neg, stacks)]
    assert all(
        torch.equal(-stack, it) for result in results for stack, it in zip(stacks, result, strict=True)
    )
    assert sorted(map(sum, done)) == [sum(lengths) // 2, (sum(lengths) + 1) // 2]


@pytest.mark.slow
def test_every_workers_gradient_counts_and_a_dead_worker_ends_the_run_at_its_checkpoint(tmp_path):
    leader = os.getpid()

    def loss(batch):  # the leader pushes one way, and the other worker harder the other way
        return batch.network.passing.bias.sum() * (1 if os.getpid() == leader else -3)

    class WithIdleLayer(fantan.SuitActor):
        def __init__(self, width):
            super().__init__(width)
            self.idle = torch.nn.Parameter(torch.ones(16, 16))

    def callback(update):
        if update.worker and update.steps == 768:
            os._exit(9)

    config = tiny(workers=2, network=WithIdleLayer, loss=loss, callback=callback)
    with pytest.raises(fantan.InputError, match=r"worker.*died.*--resume"):
        fantan.train(config, tmp_path)
    stored = read_checkpoint(tmp_path)
    assert stored.status.steps == 512
    assert stored.arrays["weights.actor.passing.bias"] > 0.01
    assert (stored.arrays["weights.actor.idle"] == 1).all()
    assert (stored.arrays["games_dealt"] > 0).all()
    assert not dist.is_initialized()

    fantan.train(config.model_copy(update={"workers": 1}), tmp_path, resume=True)
    assert read_log(tmp_path)["steps"] == [512, 1024]


@pytest.mark.slow
@not_on_windows("cannot hand torch a socket that listens on the loopback alone")
def test_run_after_run_joins_the_processes_that_torchrun_starts_and_resumes_exactly(tmp_path, monkeypatch):
    """torchrun's store listens on every interface, so this test is the launcher, on the loopback alone."""
    listener = socket.create_server(("127.0.0.1", 0))
    port = listener.getsockname()[1]
    store = dist.TCPStore("127.0.0.1", port, None, True, master_listen_fd=listener.detach(), use_libuv=False)
    place = {"WORLD_SIZE": "2", "MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(store.port)}
    place |= {"TORCHELASTIC_RUN_ID": "test", "TORCHELASTIC_USE_AGENT_STORE": "True", "RANK": "0"}
    for name, value in (place | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)}).items():
        monkeypatch.setenv(name, value)
    config = tiny_file(tmp_path, algorithm="nfsp", anticipatory=1.0)
    twice = f"import fantan\nfor _ in range(2): fantan.train({str(config)!r}, 'unused')\n"
    then = f"from fantan.app.main import main\nmain(['train', {str(config)!r}, '--out', 'unused'])"
    command = [sys.executable, "-c", twice + then]
    with subprocess.Popen(command, env=os.environ | {"RANK": "1"}, cwd=tmp_path) as follower:
        try:
            fantan.train(config, tmp_path / "unbroken")
            with pytest.raises(KeyboardInterrupt):
                fantan.train(config, tmp_path / "resumed", watch=interrupt_at(256))
            fantan.train(config, tmp_path / "resumed", resume=True)
            assert follower.wait(60) == 0
        finally:
            follower.kill()
    unbroken, resumed = (read_checkpoint(tmp_path / name).arrays for name in ("unbroken", "resumed"))
    assert unbroken["offered"] == np.array(1024)  # the moves of both
    assert same_weights(resumed, unbroken)
    assert not (tmp_path / "unused").exists()


def test_too_many_workers_are_refused(tmp_path):
    with pytest.raises(fantan.InputError, match="tables = 17"):
        fantan.train(tiny(workers=17), tmp_path)
