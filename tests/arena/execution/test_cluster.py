"""A real dask scheduler and real workers, on loopback alone."""

import socket
from concurrent.futures import ThreadPoolExecutor, wait

import pytest

from fantan.arena import plan
from fantan.arena.entrants.entrant import Kind
from tests.arena.common import (
    ROOT,
    address_in,
    class_file,
    match,
    python_command,
    random_policy,
    refusal,
    tournament,
    wait_until,
)

cluster = pytest.importorskip("fantan.arena.execution.cluster")


@pytest.mark.slow
def test_a_cluster_gives_the_local_result_though_a_worker_is_killed(start_dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 120)
    monkeypatch.setitem(plan._BLOCK_ROUNDS, Kind.USER_MOVES, 2)
    scheduler = start_dask("scheduler", "--port", 0, "--scheduler-file", tmp_path / "scheduler.json")
    address = address_in(tmp_path / "scheduler.json")
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 0.1)
    assert "has no workers" in refusal("match", "heuristic", "random", "--scheduler", address)
    monkeypatch.setattr(cluster, "WORKER_SECONDS", 180)
    workers = [start_dask("worker", address, "--nthreads", 1, "--no-nanny") for _ in range(2)]

    home = tmp_path / "home"
    stalling = f"""
import contextlib, os, time
class Bot:
    def act(self, view):
        with contextlib.suppress(FileNotFoundError):  # only the first worker to come here finds it
            os.rename({str(tmp_path / "stall")!r}, {str(tmp_path / "stalled-")!r} + str(os.getpid()))
            time.sleep(300)
        return view.legal_actions[0]
"""
    agents = [class_file(home, stalling), python_command(home / "program.py"), home / "policy.safetensors"]
    (home / "program.py").write_bytes((ROOT / "examples" / "bot.py").read_bytes())
    random_policy(home / "policy.safetensors")
    options = {"players": 2, "deals": 6, "move_time": 120, "start_time": 120, "strict": True}
    expected = tournament(agents, **options, records=tmp_path / "local.jsonl")

    def remove_the_files(done, total):
        for path in home.glob("*.*"):  # so that the workers have only what is carried to them
            path.unlink()

    def kill_the_stalled_worker():
        wait_until(lambda: any(tmp_path.glob("stalled-*")))
        (stalled,) = (worker for worker in workers if (tmp_path / f"stalled-{worker.pid}").exists())
        stalled.kill()

    with cluster.distributed.Client(address, timeout=120, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=180)
    (tmp_path / "stall").touch()
    with ThreadPoolExecutor(1) as pool:
        killing = pool.submit(kill_the_stalled_worker)
        found = tournament(
            agents, **options, records=tmp_path / "remote.jsonl", scheduler=address, progress=remove_the_files
        )
        killing.result()
    assert found.to_dict() == expected.to_dict()
    assert (tmp_path / "remote.jsonl").read_bytes() == (tmp_path / "local.jsonl").read_bytes()

    with monkeypatch.context() as patch:
        patch.setattr(cluster, "VERSION", "0.0.1")
        assert "install fantan 0.0.1 there" in refusal("match", "heuristic", "random", "--scheduler", address)

    def kill_the_scheduler(done, total):
        if done:
            scheduler.kill()

    options = {"deals": 30_000, "out": tmp_path / "run"}
    with pytest.raises(ValueError, match="the scheduler is gone"):
        match("heuristic", "random", **options, scheduler=address, progress=kill_the_scheduler)
    assert match("heuristic", "random", **options, resume=True) == match("heuristic", "random", deals=30_000)


@pytest.mark.slow
def test_work_that_was_given_up_does_not_hold_up_the_next(start_dask, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 120)
    monkeypatch.setattr(cluster, "_check_workers", lambda client: None)  # so that the jobs stay pending
    start_dask("scheduler", "--port", 0, "--scheduler-file", tmp_path / "scheduler.json")
    address = address_in(tmp_path / "scheduler.json")
    for jobs in range(2, 22):
        with cluster.cluster_workers(address) as workers:
            given_up = [workers.call(int) for _ in range(jobs)]
        assert not wait(given_up, 30).not_done


@pytest.mark.slow
def test_an_unreachable_scheduler_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.create_server(("127.0.0.1", 0)) as freed:
        address = f"tcp://127.0.0.1:{freed.getsockname()[1]}"
    message = refusal("match", "heuristic", "random", "--scheduler", address, "--out", tmp_path / "run")
    assert "cannot reach the scheduler" in message and not (tmp_path / "run").exists()
