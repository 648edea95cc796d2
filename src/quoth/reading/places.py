"""What a model's name stands for, and where its files and settings are."""

import os
from pathlib import Path

from quoth.errors import InputError, ModelError
from quoth.reading.hub import HUB_NAME, hub_folder, unknown_model
from quoth.reading.manifest import MANIFEST, Manifest, Member, read_manifest
from quoth.reading.presets import DEFAULT_PRESET, PRESETS, HubModel, Place

ModelName = str | os.PathLike[str]
MEMBERS = "members"


def locate(model: ModelName | None, revision: str | None = None) -> Place:
    """What a name stands for. A model's folder comes before a preset or hub model of its name."""
    if model is None:
        name = DEFAULT_PRESET
    elif not isinstance(model, str | os.PathLike):
        raise InputError(f"the model is {type(model).__name__}; pass a name or a folder")
    else:
        name, folder = os.fspath(model), Path(os.path.expanduser(model))
        is_name = isinstance(model, str) and bool(HUB_NAME.fullmatch(name))
        if holds_model(folder) or (name and os.path.isdir(folder) and name not in PRESETS):
            return folder
        if os.path.isfile(folder) and name not in PRESETS:
            raise ModelError(f"{folder} is a file; name the folder that holds the model")
        if not is_name:
            raise unknown_model(name)
    place = PRESETS.get(name, HubModel(name))
    if revision is None:
        return place
    if isinstance(place, Path):
        raise InputError(f"{name} pins its members' revisions; leave out the revision")
    return HubModel(place.name, revision)


def holds_model(folder: ModelName) -> bool:
    """Whether it is a folder of quoth's or of Hugging Face's."""
    return any(os.path.isfile(Path(folder, file)) for file in (MANIFEST, "config.json"))


def local_folder(place: Place, token: str | bool | None = None) -> Path:
    """The folder itself, or the hub model's, downloaded if need be."""
    return place if isinstance(place, Path) else hub_folder(place, token)


def stored_manifest(place: Place, folder: Path) -> Manifest | None:
    """The preset's manifest, or else that of the model's `folder`, if it has one."""
    return read_manifest((isinstance(place, HubModel) and place.settings) or folder)


def member_folder(ensemble: Path, number: int) -> Path:
    """Where an ensemble keeps a local member, counted from 1."""
    return ensemble / MEMBERS / str(number)


def member_places(ensemble: Path, members: tuple[Member, ...]) -> list[Place]:
    """Where each of an ensemble's members is."""
    places: list[Place] = []
    for number, member in enumerate(members, start=1):
        folder = member_folder(ensemble, number)
        if member.hub is None and not (folder / MANIFEST).is_file():
            raise ModelError(
                f"the ensemble lacks its member {member.name!r} ({folder}); copy it whole again"
            )
        places.append(folder if member.hub is None else HubModel(member.hub, member.revision))
    return places
