"""Runs that are stopped, killed, or shared between processes."""

import resource
import signal
import socket
import subprocess
import sys
import time

import pytest
import torch
from safetensors.torch import load_file

import quoth
from tests.support.toy import as_flags, read_log

RECIPE = "qanet-stochastic-depth"


@pytest.fixture(scope="module")
def settings(toy_settings):
    """With every source of randomness and state: dropout, skipped layers, Adam and the average."""
    lively = {"dropout": 0.1, "stochastic_depth": 0.5, "batch_size": 5, "checkpoint_minutes": 0}
    return toy_settings(RECIPE, **lively, max_steps=80, evaluations=2)


@pytest.fixture(scope="module")
def unbroken(settings, toy_file, tmp_path_factory):
    out = tmp_path_factory.mktemp("unbroken")
    return quoth.train(RECIPE, train=toy_file, dev=toy_file, out=out, **settings).folder


def arguments(recipe, data, out, settings):
    files = ["--train", data, "--dev", data, "--out", out]
    return ["-m", "quoth", "train", recipe, *files, *as_flags(settings)]


def fill_the_disk(process):
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (50_000, 50_000))


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
@pytest.mark.parametrize(
    ("mishap", "status", "said"),
    [
        (lambda process: process.send_signal(signal.SIGINT), 130, "continue with --resume"),
        (lambda process: process.kill(), -signal.SIGKILL, ""),
        (fill_the_disk, 1, "error: cannot write"),
    ],
    ids=["ctrl-c", "sigkill", "full disk"],
)
def test_a_resumed_run_equals_an_unbroken_one(
    settings, unbroken, toy_file, tmp_path, mishap, status, said
):
    command = [sys.executable, *arguments(RECIPE, toy_file, tmp_path, settings)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        log = tmp_path / "log.jsonl"
        while process.poll() is None and not (log.exists() and log.stat().st_size):
            time.sleep(0.005)
        mishap(process)
        _, errors = process.communicate()
    assert process.returncode == status
    assert said in errors and "Traceback" not in errors

    again = {"train": toy_file, "dev": toy_file, "out": tmp_path} | settings
    with pytest.raises(quoth.DataError, match="--resume"):
        quoth.train(RECIPE, **again)
    with pytest.raises(quoth.DataError, match="seed was 0"):
        quoth.train(RECIPE, **again, seed=1, resume=True)
    quoth.train(RECIPE, **again, resume=True)
    resumed, wanted = (load_file(folder / "model.safetensors") for folder in (tmp_path, unbroken))
    torch.testing.assert_close(resumed, wanted, atol=0, rtol=0)
    for split in ("train", "dev"):
        logs = [[(e["step"], e["loss"]) for e in read_log(f, split)] for f in (tmp_path, unbroken)]
        assert logs[0] == logs[1]
    assert {p.name for p in tmp_path.iterdir()} == {p.name for p in unbroken.iterdir()}


def test_two_processes_train_as_one_does(toy_settings, toy_file, tmp_path, monkeypatch):
    # 16 windows in batches of 5: shares are uneven, and in the last batch one process has none.
    settings = toy_settings("bidaf", max_steps=12, batch_size=5, evaluations=2, tokens_per_pass=40)
    quoth.train("bidaf", train=toy_file, dev=toy_file, out=tmp_path / "one", **settings)
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo" if sys.platform == "linux" else "lo0")
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--master-addr=127.0.0.1", f"--master-port={port}"]
    command = [*torchrun, *arguments("bidaf", toy_file, tmp_path / "two", settings)]
    result = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert result.returncode == 0, result.stderr
    assert "2 processes" in result.stderr and result.stdout.count("Wrote") == 1
    one, two = (load_file(tmp_path / name / "model.safetensors") for name in ("one", "two"))
    torch.testing.assert_close(one, two, atol=1e-5, rtol=0)
