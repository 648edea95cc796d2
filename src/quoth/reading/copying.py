"""Writes a model, or an ensemble of models, into a folder of its own."""

import filecmp
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from quoth.engine.checkpoint import SHARD_INDEX, WEIGHTS, open_checkpoint, weight_files
from quoth.engine.encoder import is_supported
from quoth.engine.words import GRAPH_FILES, VECTORS
from quoth.reading.hub import SMALL_FILES
from quoth.reading.loading import Runtime, graphs_of, require_answer_head, usual_manifest
from quoth.reading.manifest import MANIFEST, Manifest, Member, write_manifest
from quoth.reading.places import local_folder, member_folder, member_places, stored_manifest
from quoth.reading.presets import HubModel, Place
from quoth.reading.subwords import SubwordTokenizer
from quoth.reading.tokenizer_files import open_tokenizer
from quoth.reading.words import VOCABULARY

MODEL_FILES = (WEIGHTS, SHARD_INDEX, VECTORS, VOCABULARY, *GRAPH_FILES.values(), *SMALL_FILES)


def model_files(folder: Path) -> list[Path]:
    """What a single model answers with, apart from its manifest and its graphs."""
    files = {*(folder / name for name in MODEL_FILES), *weight_files(folder)}
    return sorted(file for file in files if file.is_file() and file.name != MANIFEST)


def copy_model(place: Place, target: Path, *, offline: bool) -> Manifest:
    """Copy what a model needs to answer, and none of its logs, into the empty folder `target`.

    An ensemble's hub members are copied too if it is to work `offline`; otherwise they are named.
    """
    source = local_folder(place)
    manifest = stored_manifest(place, source)
    if manifest is not None and manifest.kind == "ensemble":
        names = [member.name for member in manifest.members]
        members = copy_members(
            names, member_places(source, manifest.members), target, offline=offline
        )
        manifest = replace(manifest, members=members)
    else:
        for file in model_files(source):
            shutil.copyfile(file, target / file.name)
        if manifest is None or manifest.kind == "transformer":
            manifest = _add_graph(place, source, target, manifest)
    if isinstance(place, HubModel):
        manifest = replace(manifest, source=f"{place.name}@{source.name}")
    write_manifest(target, manifest)
    return manifest


def copy_members(
    names: Sequence[str], places: Sequence[Place], ensemble: Path, *, offline: bool
) -> tuple[Member, ...]:
    """Put members in an ensemble's folder, and return their entries for its manifest."""
    members = []
    for number, (name, place) in enumerate(zip(names, places, strict=True), start=1):
        if isinstance(place, HubModel) and not offline:
            members.append(Member(name, place.name, revision=local_folder(place).name))
        else:
            member_folder(ensemble, number).mkdir(parents=True)
            copy_model(place, member_folder(ensemble, number), offline=offline)
            members.append(Member(name))
    _store_once(ensemble)
    return tuple(members)


def _add_graph(place: Place, source: Path, target: Path, stored: Manifest | None) -> Manifest:
    checkpoint = open_checkpoint(source)
    require_answer_head(checkpoint, place)
    manifest = stored or usual_manifest(checkpoint)
    if is_supported(checkpoint.config) and manifest.precision == "int8":
        tokenizer = SubwordTokenizer(open_tokenizer(source))
        graphs_of(checkpoint, manifest, tokenizer, Runtime()).ship(target)
    return manifest


def _store_once(ensemble: Path) -> None:
    """Make identical files hard links to one. Unlike symbolic links, these survive any copy."""
    seen: list[Path] = []
    for file in sorted(ensemble.rglob("*")):
        if not file.is_file() or file.name == MANIFEST:
            continue
        twin = next((s for s in seen if s.name == file.name and filecmp.cmp(s, file, False)), None)
        if twin is None:
            seen.append(file)
        elif not twin.samefile(file):
            with suppress(OSError):  # a file system without links keeps both
                link = file.with_name(f"{file.name}.link")
                link.hardlink_to(twin)
                link.replace(file)
