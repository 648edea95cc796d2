"""Finds a hub model in Hugging Face's cache, and downloads it only if it is not there."""

import re
from collections.abc import Collection
from fnmatch import fnmatch
from pathlib import Path

from quoth.engine.checkpoint import PICKLES, SHARD_INDEX, WEIGHTS, only_pickled, weight_files
from quoth.errors import ModelError, QuothError, first_line
from quoth.reading.manifest import MANIFEST
from quoth.reading.presets import PRESETS, HubModel
from quoth.reading.tokenizer_files import TOKENIZER_FILES, VOCABULARIES

HUB_NAME = re.compile(r"(\w[\w.-]*/)?\w[\w.-]*", re.ASCII)
SMALL_FILES = (MANIFEST, "config.json", *TOKENIZER_FILES)
_SECONDS_TO_ANSWER = 20


def hub_folder(model: HubModel, token: str | bool | None, *, weights: bool = True) -> Path:
    """The model's local folder. Without `weights`, only its tokenizer need be there."""
    folder = _cached_folder(model)
    if _is_complete(folder, weights):
        return folder
    from huggingface_hub import errors

    try:
        return _download(model, token, weights)
    except QuothError:
        raise
    except errors.GatedRepoError as error:
        raise ModelError(
            f"{model.name} is gated; accept its terms on huggingface.co and set HF_TOKEN"
        ) from error
    except errors.RevisionNotFoundError as error:
        raise ModelError(
            f"{model.name} has no revision {model.revision!r}; name a branch, tag or commit"
        ) from error
    except Exception as error:  # the hub's client lets its HTTP library's errors through
        status = getattr(getattr(error, "response", None), "status_code", None)
        if status in (401, 403, 404) or isinstance(error, errors.HFValidationError):
            raise unknown_model(model.name) from error
        raise ModelError(
            f"cannot download {model.name} ({first_line(error)}); check the network, "
            "or name a folder written by 'quoth fetch'"
        ) from error


def unknown_model(name: str) -> ModelError:
    """The error for a name that leads nowhere."""
    return ModelError(
        f"no model {name!r}: it is not a preset ({', '.join(PRESETS)}), a folder or a public hub "
        "model; check the name, or set HF_TOKEN if it is private"
    )


def _cached_folder(model: HubModel) -> Path:
    """Follows the cache's documented layout: the hub's own look-up takes 0.2 s to import."""
    from huggingface_hub import constants

    repository = Path(constants.HF_HUB_CACHE, "models--" + model.name.replace("/", "--"))
    revision = model.revision or "main"
    reference = repository / "refs" / revision
    commit = reference.read_text(encoding="utf-8").strip() if reference.is_file() else revision
    return repository / "snapshots" / commit


def _is_complete(folder: Path, weights: bool) -> bool:
    if not any((folder / name).is_file() for name in VOCABULARIES):
        return False
    needed = weight_files(folder)
    return not weights or (
        bool(needed) and all(f.is_file() for f in [*needed, folder / "config.json"])
    )


def _download(model: HubModel, token: str | bool | None, weights: bool) -> Path:
    from huggingface_hub import hf_hub_download, model_info

    about = model_info(model.name, revision=model.revision, token=token, timeout=_SECONDS_TO_ANSWER)
    offered = {file.rfilename for file in about.siblings or []}
    # The weights come last, so that an interrupted download never looks complete.
    wanted = [name for name in SMALL_FILES if name in offered]
    if weights:
        wanted += _weight_names(model.name, offered)
    if not wanted:
        raise ModelError(f"{model.name} has no tokenizer; name a model that has one")
    paths = [hf_hub_download(model.name, f, revision=model.revision, token=token) for f in wanted]
    return Path(paths[0]).parent


def _weight_names(model: str, offered: Collection[str]) -> list[str]:
    if WEIGHTS in offered:
        return [WEIGHTS]
    if SHARD_INDEX in offered:
        return [SHARD_INDEX, *sorted(f for f in offered if fnmatch(f, "model-*.safetensors"))]
    if any(fnmatch(name, pattern) for name in offered for pattern in PICKLES):
        raise only_pickled(model)
    raise ModelError(f"{model} has no {WEIGHTS}; choose a model that is saved as safetensors")
