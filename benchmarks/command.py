"""Runs the quoth command as a process of its own, for its time and its peak memory."""

import subprocess
import sys
import time
from dataclasses import dataclass

# contenders.py imports only the standard library.
PROGRAM = """
import atexit, sys
from benchmarks.contenders import peak_megabytes
from quoth.cli.app import main
atexit.register(lambda: print(peak_megabytes(), file=sys.stderr))
main()
"""


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: float
    output: str


def measure(*arguments: object) -> Measured:
    began = time.perf_counter()
    command = [sys.executable, "-c", PROGRAM, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    return Measured(time.perf_counter() - began, float(done.stderr.split()[-1]), done.stdout)
