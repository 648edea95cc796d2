"""One training run, from the user's files to a model folder."""

import json
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
import torch

from quoth.data.example import Example
from quoth.data.labelled import DataFile
from quoth.data.labels import Finding
from quoth.errors import DataError, InputError
from quoth.evaluation.calibrating import fit_and_judge
from quoth.reading.deciding import RAW
from quoth.reading.manifest import write_manifest
from quoth.reading.places import local_folder, locate, stored_manifest
from quoth.reading.windows import Windowing
from quoth.storage import atomic_file
from quoth.training.batches import Plan
from quoth.training.checkpoints import changing_tensors, load_into, read_facts
from quoth.training.corpus import read_corpus, summarise
from quoth.training.devices import Hardware, set_up, unusable_gpu
from quoth.training.export import Exporter
from quoth.training.learner import Learner
from quoth.training.loop import Loop
from quoth.training.monitor import Monitor, Outcome
from quoth.training.recipe import Recipe
from quoth.training.run_folder import RunFolder
from quoth.training.scoring import Judge
from quoth.training.targets import label_windows
from quoth.training.transformer_learner import TransformerLearner
from quoth.training.word_learner import WordLearner


@dataclass(frozen=True, kw_only=True)
class Request:
    """The arguments of `quoth.train`."""

    recipe: Recipe
    train: DataFile
    dev: DataFile | None
    out: Path
    resume: bool
    overwrite: bool


def run(request: Request, monitor: Monitor) -> Outcome | None:
    """Train and export. Under torchrun, only the first process has an outcome."""
    folder = RunFolder(request.out)
    folder.check(resume=request.resume, overwrite=request.overwrite)
    with set_up(request.recipe) as hardware:
        if hardware.rank > 0:
            monitor = Monitor()
        for message in filter(None, (hardware.describe(), unusable_gpu())):
            monitor.note(message)
        loop, exporter, dev = _prepare(request, folder, hardware, monitor)
        loop.run()
    return _finish(loop, exporter, dev) if hardware.rank == 0 else None


def make_learner(recipe: Recipe, examples: Sequence[Example]) -> Learner:
    """The recipe's network, at its starting weights."""
    torch.manual_seed(recipe.seed)
    if not recipe.continues and recipe.network.get("kind") != "transformer":
        if recipe.encoder:
            raise InputError(f"{recipe.name} has no encoder; to continue from a model use finetune")
        return WordLearner.new(recipe, examples)
    if recipe.encoder is None or recipe.word_vectors:
        raise InputError(f"{recipe.name} starts from an encoder and takes no word vectors")
    place = locate(recipe.encoder)
    source = local_folder(place)
    stored = stored_manifest(place, source)
    if stored is not None and stored.kind == "ensemble":
        raise InputError(f"{recipe.encoder} is an ensemble; train its members one at a time")
    if recipe.continues and stored is not None and stored.kind == "words":
        return WordLearner.continued(recipe, source, stored)
    return TransformerLearner(recipe, source, stored)


def choose_windowing(recipe: Recipe, learner: Learner, examples: Sequence[Example]) -> Windowing:
    """The recipe's windows. If it sets no longest answer, that grows to fit the labels."""
    windowing = learner.manifest.windowing.changed(
        window=recipe.window,
        overlap=recipe.overlap,
        max_question_tokens=recipe.max_question_tokens,
        max_answer_tokens=recipe.max_answer_tokens,
    )
    windowing.check(learner.tokenizer, learner.longest_window)
    if recipe.max_answer_tokens is not None:
        return windowing
    lengths = [len(learner.tokenizer.split(a.text)) for e in examples for a in e.labels or ()]
    needed = int(np.percentile(lengths or [0], 99, method="higher"))
    return replace(windowing, max_answer_tokens=max(windowing.max_answer_tokens, needed))


def _prepare(
    request: Request, folder: RunFolder, hardware: Hardware, monitor: Monitor
) -> tuple[Loop, Exporter, list[Example]]:
    recipe = request.recipe
    corpus = read_corpus(recipe, request.train, request.dev, monitor.note)
    identity = recipe.model_dump(mode="json") | {"data": corpus.fingerprint()}
    resuming = request.resume and folder.state.exists()
    if hardware.sum(resuming)[0] not in (0, hardware.processes):
        raise DataError(f"not every machine has {folder.state}; put --out on a shared disk")
    if resuming:
        folder.check_same_run(identity)

    learner = make_learner(recipe, corpus.train)
    learner.network.to(hardware.device)
    windowing = choose_windowing(recipe, learner, corpus.train)
    questions = list(label_windows(corpus.train, learner.tokenizer, windowing))
    findings = corpus.findings + [
        Finding(example.id, "left out", "no window holds its whole answer; raise the overlap")
        for example, items in zip(corpus.train, questions, strict=True)
        if items[0].target is None
    ]
    for message in summarise(findings):
        monitor.note(message)
    if not any(item.target and item.target[0] for items in questions for item in items):
        raise DataError("no window holds a whole answer; raise the window and the overlap")
    plan = Plan(
        questions,
        batch_size=recipe.batch_size,
        empty_windows=recipe.empty_windows,
        seed=recipe.seed,
    )
    monitor.note(
        f"{len(questions)} questions make {plan.windows} windows and "
        f"{plan.steps_per_epoch} steps an epoch"
    )

    dev = random.Random(0).sample(corpus.dev, len(corpus.dev))
    judge = Judge(dev[: recipe.evaluation_questions], learner, windowing, hardware)
    settings = recipe.model_dump(mode="json") | (learner.manifest.recipe or {})
    manifest = replace(learner.manifest, windowing=windowing, recipe=settings)
    exporter = Exporter(learner, manifest, judge, recipe.threads)
    hardware.wait_for_all()
    if hardware.rank == 0:
        folder.begin(afresh=not resuming)
        with atomic_file(folder.path / "labels.jsonl") as file:
            file.writelines(json.dumps(asdict(finding)).encode() + b"\n" for finding in findings)
        exporter.write(folder.work / "trial")  # so that the export cannot fail after hours
        shutil.rmtree(folder.work / "trial")
    hardware.wait_for_all()
    loop = Loop(
        recipe=recipe,
        learner=learner,
        plan=plan,
        judge=judge,
        hardware=hardware,
        folder=folder,
        monitor=monitor,
        identity=identity,
    )
    return loop, exporter, dev


def _finish(loop: Loop, exporter: Exporter, dev: list[Example]) -> Outcome:
    folder, position = loop.folder, loop.position
    load_into(folder.best, changing_tensors(loop.learner.network))
    best_step, trained = read_facts(folder.best)["step"], loop.best or loop.judge.judge()
    if best_step == 0:
        loop.monitor.note("training did not improve on the starting weights, so those are kept")
    draft = folder.work / "model"
    exporter.write(draft)
    precision, readings = exporter.choose_precision(draft, dev, trained, loop.monitor.note)
    calibrated = fit_and_judge(dev, readings, RAW if best_step else exporter.manifest.decider)
    for message in calibrated.notes:
        loop.monitor.note(f"calibration: {message}")
    write_manifest(
        draft, replace(exporter.manifest, precision=precision).deciding_by(calibrated.decider)
    )
    folder.finish(draft)
    return Outcome(
        folder=folder.path,
        steps=position.step,
        examples_seen=position.examples,
        minutes=position.seconds / 60,
        best_step=best_step,
        precision=precision,
        before=position.before,
        after=trained.scores,
        exported=calibrated.raw,
        calibrated=calibrated.cross_validated,
    )
