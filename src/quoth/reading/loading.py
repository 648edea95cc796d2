"""From a preset, a hub name or a folder to a reader."""

from dataclasses import dataclass
from pathlib import Path
from typing import get_args

from quoth.engine.checkpoint import Checkpoint, damaged, open_checkpoint
from quoth.engine.cores import allowed_cores
from quoth.engine.encoder import is_supported, longest_window
from quoth.engine.interface import Engine, Precision
from quoth.engine.transformer import Graphs
from quoth.engine.words import open_vectors, open_word_engine
from quoth.errors import InputError, ModelError, needs_extra
from quoth.reading.checks import check_count
from quoth.reading.deciding import RAW
from quoth.reading.ensemble import Ensemble
from quoth.reading.manifest import MANIFEST, Manifest
from quoth.reading.model import Model
from quoth.reading.places import ModelName, local_folder, locate, member_places, stored_manifest
from quoth.reading.presets import Place
from quoth.reading.reader import Reader
from quoth.reading.samples import sample_windows
from quoth.reading.subwords import SubwordTokenizer
from quoth.reading.tokenizer_files import open_tokenizer
from quoth.reading.windows import Windowing

QUESTIONS_PER_TURN_AND_CORE = 32


@dataclass(frozen=True, kw_only=True)
class Runtime:
    """How to run a model, as opposed to which."""

    precision: Precision | None = None
    threads: int | None = None
    device: str = "cpu"
    token: str | bool | None = None
    verbatim: bool = False
    cache: bool = True

    def __post_init__(self) -> None:
        if self.precision not in (None, *get_args(Precision)):
            raise InputError(f"precision must be 'int8' or 'float32', not {self.precision!r}")
        if self.threads is not None:
            check_count("threads", self.threads, most=1024)

    @property
    def cores(self) -> int:
        """How many threads to use."""
        return self.threads or allowed_cores()


def load(
    model: ModelName | None = None,
    *,
    precision: Precision | None = None,
    threads: int | None = None,
    device: str = "cpu",
    window: int | None = None,
    overlap: int | None = None,
    max_answer_tokens: int | None = None,
    raw: bool = False,
    revision: str | None = None,
    token: str | bool | None = None,
) -> Reader:
    """Open a preset, a hub model or a folder; by default the "fast" preset.

    `precision` is int8 unless the model's folder says otherwise. `threads` defaults to the cores
    that the process may use. `window`, `overlap` and `max_answer_tokens` replace the model's own.
    `raw` ignores a fitted threshold and calibration.
    `revision` and `token` are for the hub, which is contacted only for a model not yet cached.
    """
    runtime = Runtime(precision=precision, threads=threads, device=str(device), token=token)
    reader = open_reader(locate(model, revision), runtime)
    changes = {"window": window, "overlap": overlap, "max_answer_tokens": max_answer_tokens}
    return Reader(reader.model.rewindowed(**changes), RAW if raw else reader.decider)


def open_reader(place: Place, runtime: Runtime, tokenizer_folder: Path | None = None) -> Reader:
    """A reader with the model's own settings."""
    folder = local_folder(place, runtime.token)
    manifest = stored_manifest(place, folder)
    if manifest is not None and manifest.kind != "transformer":
        opener = _open_word_model if manifest.kind == "words" else _open_ensemble
        return Reader(opener(folder, manifest, runtime), manifest.decider)
    checkpoint = open_checkpoint(folder)
    require_answer_head(checkpoint, place)
    manifest = manifest or usual_manifest(checkpoint)
    tokenizer = SubwordTokenizer(
        open_tokenizer(tokenizer_folder or folder), verbatim=runtime.verbatim
    )
    if tokenizer.size > checkpoint.config.get("vocab_size", tokenizer.size):
        raise ModelError("the tokenizer has more tokens than the model; use the model's own")
    engine = _open_engine(checkpoint, manifest, tokenizer, runtime)
    model = Model(tokenizer, engine, manifest.windowing, longest_window(checkpoint.config))
    return Reader(model, manifest.decider)


def usual_manifest(checkpoint: Checkpoint) -> Manifest:
    """For a folder that has none: the usual settings, within the model's reach."""
    usual = Windowing()
    window = min(usual.window, longest_window(checkpoint.config) or usual.window)
    return Manifest(windowing=usual.changed(window=window))


def require_answer_head(checkpoint: Checkpoint, place: Place) -> None:
    """transformers would put a random head on such a model, and answer nonsense."""
    heads = ("qa_outputs.", "start_logits.", "splinter_qass.")
    if not any(name.startswith(heads) for name in checkpoint.tensors):
        raise ModelError(
            f"{place if isinstance(place, Path) else place.name} has no trained answer head; "
            "choose a model fine-tuned for question answering, such as 'fast'"
        )


def graphs_of(
    checkpoint: Checkpoint, manifest: Manifest, tokenizer: SubwordTokenizer, runtime: Runtime
) -> Graphs:
    """The ONNX graphs of a supported checkpoint."""
    window = usual_manifest(checkpoint).windowing.window
    return Graphs(
        checkpoint=checkpoint,
        head=manifest.head,
        threads=runtime.cores,
        cache=runtime.cache,
        samples=lambda: sample_windows(tokenizer, window),
    )


def _open_ensemble(folder: Path, manifest: Manifest, runtime: Runtime) -> Ensemble:
    if manifest.rule is None or not manifest.members:
        raise ModelError(
            f"{folder / MANIFEST} names no rule or no members; make the ensemble again"
        )
    manifest.rule.check(len(manifest.members))
    places = member_places(folder, manifest.members)
    return Ensemble(
        tuple(member.name for member in manifest.members),
        tuple(open_reader(place, runtime).model for place in places),
        manifest.rule,
        turn=QUESTIONS_PER_TURN_AND_CORE * runtime.cores,
    )


def _open_word_model(folder: Path, manifest: Manifest, runtime: Runtime) -> Model:
    from quoth.reading.words import VOCABULARY, WordTokenizer  # its patterns are slow to compile

    tokenizer = WordTokenizer.open(folder)
    if tokenizer.size != len(open_vectors(folder)):
        raise damaged(folder / VOCABULARY, ValueError("it does not match the vectors"))
    engine = open_word_engine(folder, runtime.precision or manifest.precision, runtime.cores)
    return Model(tokenizer, engine, manifest.windowing, longest_window=None)


def _open_engine(
    checkpoint: Checkpoint, manifest: Manifest, tokenizer: SubwordTokenizer, runtime: Runtime
) -> Engine:
    if runtime.device == "cpu" and is_supported(checkpoint.config):
        graphs = graphs_of(checkpoint, manifest, tokenizer, runtime)
        return graphs.open(runtime.precision or manifest.precision)
    architecture = f"a model of type {checkpoint.config.get('model_type')!r}"
    with needs_extra("train", architecture if runtime.device == "cpu" else repr(runtime.device)):
        from quoth.engine.fallback import TorchEngine
    return TorchEngine(
        checkpoint.folder, head=manifest.head, device=runtime.device, threads=runtime.cores
    )
