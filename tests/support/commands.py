"""Runs the real command in a process of its own."""

import json
import os
import subprocess
import sys
import time

GUARD = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        import os
        print("tried to use the network", file=sys.stderr, flush=True)
        os._exit(9)
sys.addaudithook(refuse)
for name in ("torch", "transformers"):
    sys.modules[name] = None
from quoth.cli.app import main
main()
"""


def run(*arguments, stdin=b"", env=None, core_only=False):
    """With `core_only`, torch cannot be imported and any use of the network is fatal."""
    entry = ["-c", GUARD] if core_only else ["-m", "quoth"]
    result = subprocess.run(
        [sys.executable, *entry, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | {name: str(value) for name, value in (env or {}).items()},
        timeout=600,
    )
    result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
    return result


def run_json(*arguments, **options):
    result = run(*arguments, "--json", **options)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def assert_refused(result, *words):
    assert result.returncode == 1, result.stderr
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert line.startswith("error: ")
    assert all(word in line for word in words), line


def start(*arguments, env=None):
    """The command, left running."""
    return subprocess.Popen(
        [sys.executable, "-m", "quoth", *map(str, arguments)],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | (env or {}),
    )


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def wait_for_rows(out, count):
    """Until the job that writes `out` has done that many."""
    journal = out.with_name(f".{out.name}.partial")
    wait_until(lambda: journal.exists() and journal.read_bytes().count(b"\n") > count)
    return journal
