"""Copies a model into a folder that needs no network, no cache and nothing writable."""

import shutil
from dataclasses import replace
from pathlib import Path

from quoth.engine.checkpoint import SHARD_INDEX, WEIGHTS, open_checkpoint, weight_files
from quoth.engine.encoder import is_supported
from quoth.engine.words import GRAPH_FILES, VECTORS
from quoth.reading.hub import SMALL_FILES
from quoth.reading.loading import Runtime, graphs_of, local_folder, manifest_of, require_answer_head
from quoth.reading.manifest import MANIFEST, read_manifest, write_manifest
from quoth.reading.presets import HubModel
from quoth.reading.subwords import SubwordTokenizer
from quoth.reading.tokenizer_files import open_tokenizer
from quoth.reading.words import VOCABULARY
from quoth.storage import atomic_folder


def fetch(place: Path | HubModel, out: Path) -> None:
    """Write the model, with its int8 graph, to the new folder `out`."""
    with atomic_folder(out) as draft:
        source = local_folder(place)
        stored = read_manifest(source)
        if stored is not None and stored.kind == "words":
            for name in (MANIFEST, WEIGHTS, VOCABULARY, VECTORS, *GRAPH_FILES.values()):
                if (source / name).is_file():
                    shutil.copyfile(source / name, draft / name)
            return
        checkpoint = open_checkpoint(source)
        require_answer_head(checkpoint, place)
        manifest = manifest_of(checkpoint)
        if isinstance(place, HubModel):
            manifest = replace(manifest, source=f"{place.name}@{source.name}")
        for file in [
            *(source / name for name in (*SMALL_FILES, SHARD_INDEX)),
            *weight_files(source),
        ]:
            if file.is_file():
                shutil.copyfile(file, draft / file.name)
        write_manifest(draft, manifest)
        if is_supported(checkpoint.config):
            tokenizer = SubwordTokenizer(open_tokenizer(draft))
            graphs_of(open_checkpoint(draft), manifest, tokenizer, Runtime()).ship()
