"""quoth predict"""

from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

from quoth.cli import options
from quoth.cli.terminal import note, with_progress


def predict(
    data: options.Data,
    out: Annotated[Path, Option(help="Where to write {id: answer text}.")],
    model: options.Model = None,
    na_probs: Annotated[
        Path | None, Option(help="Also write {id: probability of no answer} here.")
    ] = None,
    threshold: options.Threshold = None,
    always_answer: options.AlwaysAnswer = False,
    precision: options.Precision = None,
    threads: options.Threads = None,
    device: options.Device = "cpu",
    window: options.Window = None,
    overlap: options.Overlap = None,
    max_answer_tokens: options.MaxAnswerTokens = None,
) -> None:
    """Answer every question in a file, and write the official predictions file.

    Example:
      quoth predict squad2:dev --out predictions.json
    """
    from quoth.data.named import squad_file
    from quoth.data.predictions import write_by_id
    from quoth.data.squad import read_squad
    from quoth.evaluation.answering import pairs_of
    from quoth.storage import atomic_file

    options.refuse_overwriting([data], [out, *([na_probs] if na_probs else [])])
    examples = read_squad(squad_file(data))
    pairs = pairs_of(examples)
    reader = options.load_reader(
        model,
        precision,
        threads=threads,
        device=device,
        window=window,
        overlap=overlap,
        max_answer_tokens=max_answer_tokens,
    )
    # The outputs are opened first, so that a bad path fails before the work and not after it.
    with atomic_file(out) as file, ExitStack() as stack:
        doubts = stack.enter_context(atomic_file(na_probs)) if na_probs else None
        results = reader.ask_many(pairs, threshold=threshold, always_answer=always_answer)
        ids = [example.id for example in examples]
        answers = dict(zip(ids, with_progress(results, len(ids)), strict=True))
        write_by_id(file, {name: answer.text for name, answer in answers.items()})
        if doubts:
            write_by_id(doubts, {name: a.no_answer_probability for name, a in answers.items()})
    note(f"answered {sum(map(bool, answers.values()))} of {len(ids)} questions; wrote {out}")
