"""One contender of the answering benchmark, in a process and an environment of its own.

Each imports only what a user's program would, since start-up and memory are measured.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

Pair = tuple[str, str]
Contender = tuple[Callable[[str, str], str], Callable[[list[Pair]], list[str]]]

MAX_ANSWER_TOKENS = 30


def open_quoth(model: str, longest: str = "") -> Contender:
    """Given the `longest` answer in tokens, it never abstains. So it is with the pipeline."""
    import quoth

    reader = quoth.load(model, raw=True, max_answer_tokens=int(longest or MAX_ANSWER_TOKENS))
    reader = reader.asking(always_answer=bool(longest))
    return lambda q, c: reader.ask(q, c).text, lambda pairs: [
        a.text for a in reader.ask_many(pairs)
    ]


def open_pipeline(folder: str, longest: str = "") -> Contender:
    from transformers import pipeline

    pipe = pipeline("question-answering", model=folder, device="cpu")
    options = {
        "handle_impossible_answer": not longest,
        "max_answer_len": int(longest or MAX_ANSWER_TOKENS),
    }

    def many(pairs: list[Pair]) -> list[str]:
        # Batches are slower than this on a CPU, because of their padding.
        inputs = [{"question": question, "context": context} for question, context in pairs]
        return [result["answer"] for result in pipe(inputs, **options)]

    return lambda q, c: pipe(question=q, context=c, **options)["answer"], many


def open_export(folder: str, graph: str) -> Contender:
    """The leanest program around an export: no transformers, no padding, default threads."""
    import numpy as np
    import onnxruntime
    from tokenizers import Tokenizer

    session = onnxruntime.InferenceSession(graph)
    tokenizer = Tokenizer.from_file(f"{folder}/tokenizer.json")
    tokenizer.enable_truncation(384, stride=128, strategy="only_second")

    def one(question: str, context: str) -> str:
        best, text, null = 0.0, "", 1.0
        first = tokenizer.encode(question, context)
        for window in [first, *first.overflowing]:
            ids = np.array([window.ids])
            slots = [0, *(at for at, part in enumerate(window.sequence_ids) if part == 1)]
            logits = session.run(None, {"input_ids": ids, "attention_mask": np.ones_like(ids)})
            start, end = (np.exp(x[0, slots] - np.logaddexp.reduce(x[0, slots])) for x in logits)
            null = min(null, start[0] * end[0])
            spans = np.tril(np.triu(np.outer(start[1:], end[1:])), MAX_ANSWER_TOKENS - 1)
            if spans.max() > best:
                left, right = np.unravel_index(spans.argmax(), spans.shape)
                left, right = (
                    window.offsets[slots[left + 1]][0],
                    window.offsets[slots[right + 1]][1],
                )
                best, text = spans.max(), context[left:right]
        return text if best >= null else ""

    return one, lambda pairs: [one(*pair) for pair in pairs]


def export(folder: str, graph: str) -> None:
    """torch.onnx.export, then ONNX Runtime's dynamic int8 with its defaults."""
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForQuestionAnswering

    ids = torch.ones(1, 16, dtype=torch.long) * 5
    inputs, outputs = ["input_ids", "attention_mask"], ["start_logits", "end_logits"]
    exact = Path(graph).with_suffix(".float32.onnx")
    torch.onnx.export(
        AutoModelForQuestionAnswering.from_pretrained(folder).eval(),
        (ids, torch.ones_like(ids)),
        exact,
        input_names=inputs,
        output_names=outputs,
        dynamic_axes={name: {0: "batch", 1: "tokens"} for name in inputs + outputs},
        dynamo=False,
    )
    quantize_dynamic(exact, graph)
    exact.unlink()


def peak_megabytes() -> float:
    """This process's peak resident memory. On Linux, getrusage can report the parent's."""
    if sys.platform == "linux":
        status = Path("/proc/self/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def serve(contender: Contender) -> None:
    """Do each task that arrives on stdin, and report on stdout."""
    one, many = contender
    for line in sys.stdin:
        task = json.loads(line)
        answers, seconds = [], []
        for pairs in [task["pairs"]] if task["together"] else [[pair] for pair in task["pairs"]]:
            began = time.perf_counter()
            answers += many(pairs) if task["together"] else [one(*pairs[0])]
            seconds.append(time.perf_counter() - began)
        report = {"answers": answers, "seconds": seconds, "megabytes": peak_megabytes()}
        print(json.dumps(report), flush=True)


if __name__ == "__main__":
    role, *arguments = sys.argv[1:]
    if role == "prepare":
        export(*arguments)
    else:
        openers = {"quoth": open_quoth, "pipeline": open_pipeline, "export": open_export}
        serve(openers[role](*arguments))
