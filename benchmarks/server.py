"""The server under concurrent clients, beside the library on the same questions and cores."""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from http.client import HTTPConnection

import quoth
from benchmarks import machine
from benchmarks.answering import ROUNDS
from quoth.evaluation.answering import pairs_of, read_labelled

SECONDS_BETWEEN_PROBES = 0.1


def call(address: str, path: str, body: object = None) -> float:
    """The seconds that one request takes, on a new connection."""
    began, connection = time.perf_counter(), HTTPConnection(address)
    headers = {"Content-Type": "application/json"}
    connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
    with connection.getresponse() as response:
        reply = response.read()
    connection.close()
    if response.status != 200:
        sys.exit(f"{path} replied {response.status}: {reply!r}")
    return time.perf_counter() - began


def under_load(address: str, path: str, bodies: list[object], clients: int) -> list[float]:
    """Send all the bodies, and meanwhile time /health."""
    probes = []
    with ThreadPoolExecutor(clients) as pool:
        sent = [pool.submit(call, address, path, body) for body in bodies]
        while wait(sent, SECONDS_BETWEEN_PROBES).not_done:
            probes.append(call(address, "/health"))
    for request in sent:
        request.result()
    return probes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", default=machine.default_data("dev"))
    parser.add_argument("--model", default="fast")
    parser.add_argument("--questions", type=int, default=1000)
    parser.add_argument("--clients", type=int, default=16)
    arguments = parser.parse_args()
    examples = random.Random(0).sample(read_labelled(arguments.data), arguments.questions)
    reader = quoth.load(arguments.model)
    serve = [sys.executable, "-m", "quoth", "serve", "--port", "0", "--model", arguments.model]
    seconds, probes = dict.fromkeys(("Library", "/v1/ask", "/predict"), 0.0), []
    with (
        subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(1) as listener,
    ):
        try:
            address = server.stderr.readline().strip().rpartition("//")[2]
            listener.submit(server.stderr.read)
            for turn in range(ROUNDS):
                pairs = list(pairs_of(examples[turn::ROUNDS]))
                own = [{"question": question, "context": context} for question, context in pairs]
                for way in seconds:
                    began = time.perf_counter()
                    if way == "Library":
                        list(reader.ask_many(pairs))
                    else:
                        bodies = own if way == "/v1/ask" else [{"inputs": pair} for pair in own]
                        probes += under_load(address, way, bodies, arguments.clients)
                    seconds[way] += time.perf_counter() - began
        finally:
            server.terminate()
    print(f"{machine.describe()}; {len(examples)} questions, {arguments.clients} clients\n")
    print("| | Questions a second | Of the library's |\n|---|--:|--:|")
    for way, spent in seconds.items():
        print(f"| {way} | {len(examples) / spent:.1f} | {seconds['Library'] / spent:.0%} |")
    median, worst = 1000 * statistics.median(probes), 1000 * max(probes)
    print(f"\n/health under that load: median {median:.0f} ms, worst {worst:.0f} ms")


if __name__ == "__main__":
    main()
