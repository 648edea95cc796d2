"""How often quoth.pipeline gives transformers 4.57's result, and which results differ."""

import argparse
import json
import random
import subprocess
from pathlib import Path

import quoth
from benchmarks import machine
from benchmarks.answering import ENVIRONMENT
from quoth.evaluation.answering import read_labelled
from quoth.reading.places import local_folder, locate

PEER = """
import json, sys, transformers
pipe = transformers.pipeline("question-answering", model=sys.argv[1], device="cpu")
json.dump(pipe(json.load(sys.stdin)), sys.stdout)
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, required=True, help="the peers' environment")
    parser.add_argument("--data", default=machine.default_data("dev"))
    parser.add_argument("--model", default="fast")
    parser.add_argument("--questions", type=int, default=1000)
    arguments = parser.parse_args()
    everything = read_labelled(arguments.data)
    examples = random.Random(0).sample(everything, min(arguments.questions, len(everything)))
    inputs = [{"question": example.question, "context": example.context} for example in examples]
    folder = local_folder(locate(arguments.model))
    command = [arguments.peers / "bin/python", "-c", PEER, folder]
    output = subprocess.check_output(command, input=json.dumps(inputs).encode(), env=ENVIRONMENT)

    for precision in ("float32", "int8"):
        ours = quoth.pipeline(model=folder, precision=precision)(inputs)
        rows = zip(examples, json.loads(output), ours, strict=True)
        differ = [(e, old, new) for e, old, new in rows if old["answer"] != new["answer"]]
        print(f"{precision}: the same answer on {len(examples) - len(differ)} of {len(examples)}")
        for example, old, new in differ:
            print(f"  {example.id}: {old} became {new}")


if __name__ == "__main__":
    main()
