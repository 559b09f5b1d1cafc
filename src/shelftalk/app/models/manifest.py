"""What a model's folder says about itself."""

import json
from pathlib import Path
from typing import Any, Literal

import xxhash
from pydantic import BaseModel, ValidationError

from shelftalk import __version__
from shelftalk.catalog import Catalog
from shelftalk.errors import ShelftalkError
from shelftalk.storage import digest

FORMAT = 1
MANIFEST = "model.json"
_KIND: Literal["shelftalk model"] = "shelftalk model"


class EncoderNote(BaseModel):
    name: str
    probe: list[float]
    """The start of one sentence's vector. It identifies the encoder wherever that is kept."""


class Manifest(BaseModel):
    kind: Literal["shelftalk model"] = _KIND
    format: int = FORMAT
    shelftalk: str = __version__
    method: str
    config: dict[str, Any]
    seed: int
    encoder: EncoderNote | None
    dataset: str
    fingerprints: dict[str, str]
    items: str
    """The catalogue's `items_digest`."""
    notes: tuple[str, ...]
    seconds: float
    files: dict[str, str] = {}
    """The checksum of every other file in the folder."""
    dialogues: str | None = None
    """The `dialogue_key` of each that it was given, with spaces between. 0.1.0 kept none."""


def items_digest(catalog: Catalog) -> str:
    """The ids and titles in row order. While they stay, so do the rows that a model learnt."""
    arrays = (*catalog.ids.arrays().values(), *catalog.titles.arrays().values())
    return digest(*(array.tobytes() for array in arrays))


def write_manifest(folder: Path, manifest: Manifest) -> None:
    files = {name: _checksum(folder / name) for name in file_names(folder)}
    text = manifest.model_copy(update={"files": files}).model_dump_json(indent=2)
    (folder / MANIFEST).write_text(text + "\n", "utf-8")


def read_manifest(folder: Path) -> Manifest:
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
    except FileNotFoundError:
        raise _not_a_model(folder) from None
    except (OSError, ValueError, RecursionError):
        raise damaged(folder, f"{MANIFEST} is unreadable") from None
    if not isinstance(fields, dict) or fields.get("kind") != _KIND:
        raise _not_a_model(folder)
    if isinstance(found := fields.get("format"), int) and found > FORMAT:
        raise ShelftalkError(
            f"The model in {folder} has format {found}, and this shelftalk reads up to {FORMAT}. "
            "Upgrade shelftalk, or train the model again."
        )
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        key = error.errors()[0]["loc"][0]
        raise damaged(folder, f"{key!r} in {MANIFEST} is missing or wrong") from None


def check_files(folder: Path, manifest: Manifest) -> None:
    present = file_names(folder)
    for name, checksum in manifest.files.items():
        if name not in present:
            raise damaged(folder, f"{name} is missing")
        try:
            if _checksum(folder / name) != checksum:
                raise damaged(folder, f"{name} is not as it was saved")
        except OSError as error:
            raise damaged(folder, f"{name} cannot be read ({error.strerror})") from None


def file_names(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*") if not p.is_dir())


def damaged(folder: Path, fault: str) -> ShelftalkError:
    return ShelftalkError(
        f"The model in {folder} is damaged: {fault}. Copy it again, or train it again."
    )


def _not_a_model(folder: Path) -> ShelftalkError:
    return ShelftalkError(
        f"{folder} is not a model: it has no {MANIFEST} of shelftalk's. "
        "Give a folder that `shelftalk train` wrote, or a method's name."
    )


def _checksum(path: Path) -> str:
    hasher = xxhash.xxh3_128()
    with path.open("rb") as file:
        while block := file.read(1 << 18):
            hasher.update(block)
    return hasher.hexdigest()
