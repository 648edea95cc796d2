"""quoth predict"""

from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option

from quoth.cli import options
from quoth.cli.terminal import note, with_progress
from quoth.errors import InputError


def predict(
    data: options.Data,
    out: Annotated[Path | None, Option(help="Where to write {id: answer text}.")] = None,
    candidates: Annotated[
        Path | None,
        Option(help="Also save what ensembles and reports need, as JSON Lines (.gz to compress)."),
    ] = None,
    model: options.Model = None,
    na_probs: Annotated[
        Path | None, Option(help="Also write {id: probability of no answer} here.")
    ] = None,
    threshold: options.Threshold = None,
    always_answer: options.AlwaysAnswer = False,
    raw: options.Raw = False,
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
    from quoth.evaluation.answering import read_all, short_names
    from quoth.evaluation.saved import write_saved
    from quoth.reading.presets import DEFAULT_PRESET
    from quoth.reading.reader import Reader
    from quoth.storage import atomic_file

    if out is None and candidates is None:
        raise InputError("there is nowhere to write; give --out, --candidates or both")
    outputs = [path for path in (out, na_probs, candidates) if path]
    options.refuse_overwriting([data], outputs)
    examples = read_squad(squad_file(data))
    reader = options.load_reader(
        model,
        precision,
        raw=raw,
        threads=threads,
        device=device,
        window=window,
        overlap=overlap,
        max_answer_tokens=max_answer_tokens,
    )
    reader = Reader(reader.model, reader.deciding(threshold, always_answer))
    with ExitStack() as stack:
        # The outputs are opened first, so that a bad path fails before the work and not after it.
        files = {path: stack.enter_context(atomic_file(path)) for path in outputs}
        (name,) = short_names([model or DEFAULT_PRESET])
        saved = read_all(reader, name, examples, with_progress)
        answers = {e.id: reader.decider.decide(saved.readings[e.id], e.question) for e in examples}
        if out:
            write_by_id(files[out], {key: answer.text for key, answer in answers.items()})
        if na_probs:
            write_by_id(files[na_probs], {k: a.no_answer_probability for k, a in answers.items()})
        if candidates:
            results = ({"result": asdict(answer)} for answer in answers.values())
            write_saved(
                files[candidates], saved, compress=candidates.suffix == ".gz", extras=results
            )
    note(f"answered {sum(map(bool, answers.values()))} of {len(answers)} questions")
    if doubtful := sum(answer.needs_review for answer in answers.values()):
        note(f"{doubtful} results need review; a --candidates file marks which")
