"""One run on several processes. Each process costs seconds, so each test checks much."""

import os
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from multiprocessing import active_children
from queue import Queue
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import torch.distributed as dist

import fantan
from fantan.engine import state as s
from fantan.training.checkpoint import read_checkpoint
from fantan.training.launch import started_workers
from fantan.training.logs import read_log
from fantan.training.self_play.tables import SelfPlayTables
from fantan.training.workers import WorkerLost, Workers, parent_of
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


def side_by_side(size, work):
    """Each worker's result, from threads that are linked as the processes are."""

    def link(inbox, outbox):
        return SimpleNamespace(send_bytes=outbox.put, recv_bytes=lambda: inbox.get(timeout=60))

    links = [{} for _ in range(size)]
    for rank in range(1, size):
        up, down = Queue(), Queue()
        links[rank][parent_of(rank)], links[parent_of(rank)][rank] = link(down, up), link(up, down)
    with ThreadPoolExecutor(size) as pool:
        return list(pool.map(lambda rank: work(Workers(rank, size, links[rank])), range(size)))


@pytest.mark.parametrize("size", [1, 2, 3, 7, 8])
def test_any_number_of_workers_hear_each_other(size):
    def exchange(workers):
        rank, layer = workers.rank, torch.nn.BatchNorm1d(2)
        layer.num_batches_tracked += 5 + rank
        layer.weight.grad = torch.full([2], float(rank))
        workers.average_gradients([layer.weight, layer.bias])
        workers.copy_from_leader(layer)
        assert layer.weight.grad.tolist() == pytest.approx([(size - 1) / 2] * 2) and layer.bias.grad is None
        assert layer.num_batches_tracked == 5
        assert workers.everywhere(True) and not workers.everywhere(rank < size - 1)
        return workers.broadcast(rank), workers.gathered(rank), workers.total(np.ones(1)).item()

    assert side_by_side(size, exchange) == [(0, list(range(size)), size)] * size


@pytest.mark.parametrize("lengths", [(1,), (1, 9), (4, 3, 1)])
def test_partners_do_half_of_the_work_each_and_get_the_whole(lengths):
    stacks = [torch.randn(length, 2, 3 + at) for at, length in enumerate(lengths)]
    done = ([], [], [])

    def share(workers):
        return workers.map_in_pairs(lambda half: done[workers.rank].append(len(half)) or -half, stacks)

    results = side_by_side(3, share)
    assert all(
        torch.equal(-stack, it) for result in results for stack, it in zip(stacks, result, strict=True)
    )
    assert sorted(map(sum, done[:2])) == [sum(lengths) // 2, (sum(lengths) + 1) // 2]


@pytest.mark.slow
def test_a_worker_that_dies_in_the_middle_of_a_message_is_noticed_and_one_that_fails_is_heard():
    others = set(active_children())

    def follow(workers):
        workers.everywhere(True)
        if workers.rank == 2:
            raise fantan.InputError("its own cause")
        threading.Timer(0.2, os._exit, [9]).start()
        workers.gathered(bytes(10_000_000))  # more than a pipe holds

    with pytest.raises(WorkerLost, match=r"worker 2.*its own cause"), started_workers(3, follow) as workers:
        workers.everywhere(True)
        deadline = time.monotonic() + 60
        while set(active_children()) - others:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        workers.gathered(b"")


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
    # torchrun would end this process if the other died.
    monkeypatch.setattr("fantan.training.launch._PATIENCE", timedelta(minutes=5))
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
