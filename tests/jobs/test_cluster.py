import os
import signal
import socket

import pytest
from distributed import Client, LocalCluster

from tests.support.commands import assert_refused, run, start, wait_for_rows


@pytest.fixture
def cluster(fast):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as own, Client(own) as client:
        yield client


def test_a_cluster_gives_the_local_output_and_loads_once_for_each_worker(
    cluster, many_rows, tmp_path
):
    def loads():
        from quoth.jobs.cluster import _reader

        return _reader.cache_info().misses

    data, wanted = many_rows
    out = tmp_path / "out.jsonl"
    result = run("predict", data, "--out", out, "--scheduler", cluster.scheduler.address)
    assert result.returncode == 3, result.stderr
    assert out.read_bytes() == wanted
    assert list(cluster.run(loads).values()) == [1, 1]


def test_a_killed_worker_loses_nothing(cluster, many_rows, tmp_path):
    data, wanted = many_rows
    out, (victim, _) = tmp_path / "out.jsonl", cluster.run(os.getpid).values()
    with start("predict", data, "--out", out, "--scheduler", cluster.scheduler.address) as job:
        wait_for_rows(out, 60)
        os.kill(victim, signal.SIGKILL)
        assert not out.exists()
        assert job.wait(120) == 3, job.stderr.read()
    assert out.read_bytes() == wanted


def test_an_absent_scheduler(many_rows, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        result = run("predict", many_rows[0], "--out", tmp_path / "o.csv", "--scheduler", address)
    assert_refused(result, "cannot reach", address)
