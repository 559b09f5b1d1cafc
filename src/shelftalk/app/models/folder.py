"""Writing a model's folder whole or not at all, and opening it again."""

import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from shelftalk.app.models.manifest import (
    MANIFEST,
    EncoderNote,
    Manifest,
    check_files,
    damaged,
    file_names,
    items_digest,
    read_manifest,
    write_manifest,
)
from shelftalk.app.models.saved_catalog import open_saved_catalog, save_catalog
from shelftalk.catalog import Catalog
from shelftalk.dialogue import Learner
from shelftalk.errors import ShelftalkError
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder, load_encoder
from shelftalk.retrieval.encoder import is_remote
from shelftalk.storage import digest

_LEARNT, _CATALOG = "learnt", "catalog"
_PROBE, _PROBE_SIZE, _PROBE_TOLERANCE = "Something light for a rainy evening.", 8, 1e-3
_UNREADABLE = (OSError, ValueError, KeyError, TypeError, EOFError)


@dataclass(frozen=True)
class SavedModel:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> Self:
        manifest = read_manifest(folder)
        check_files(folder, manifest)
        return cls(folder, manifest)

    def catalog(self) -> Catalog:
        files = self.manifest.files
        content = digest(*(files[name] for name in files if name.startswith(f"{_CATALOG}/")))
        try:
            return open_saved_catalog(self.folder / _CATALOG, content)
        except _UNREADABLE as error:
            raise damaged(self.folder, f"its catalogue cannot be read ({error})") from None

    def check_catalog(self, catalog: Catalog) -> None:
        if items_digest(catalog) != self.manifest.items:
            raise self.other_items(catalog)

    def other_items(self, catalog: Catalog) -> ShelftalkError:
        return ShelftalkError(
            f"The model in {self.folder} was trained on the catalogue of "
            f"{self.manifest.dataset}, and {catalog.name} has other items or another order. "
            "Train it again on this data or, to chat with its own, give no catalogue."
        )

    def encoder(self, asked: str | Encoder | None) -> Encoder | None:
        """The encoder that it was trained with. Another name may say where that is kept now."""
        note = self.manifest.encoder
        if note is None:
            return None
        if asked == DEFAULT_ENCODER and is_remote(note.name):
            # A folder may come from anyone, so it cannot choose where text and keys are sent.
            asked = None
        elif asked == DEFAULT_ENCODER:
            # The name of an encoder in a folder ends in @ and a version.
            asked = note.name.rpartition("@")[0] or note.name
        encoder = load_encoder(asked) if isinstance(asked, str) else asked
        if encoder is None or not _alike(encoder_note(encoder).probe, note.probe):
            raise ShelftalkError(
                f"The model in {self.folder} was trained with the encoder {note.name}, and works "
                "with no other. Give that one with --encoder, or train the model again."
            )
        return encoder

    def restore(self, method: object) -> None:
        if isinstance(method, Learner):
            try:
                method.load(self.folder / _LEARNT)
            except _UNREADABLE as error:
                raise damaged(self.folder, f"its method cannot load it ({error})") from error


def encoder_note(encoder: Encoder) -> EncoderNote:
    return EncoderNote(name=encoder.name, probe=encoder.encode([_PROBE])[0, :_PROBE_SIZE].tolist())


def check_destination(folder: Path) -> None:
    """Only nothing, an empty folder or a model with nothing added to it may be replaced."""
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    try:
        foreign = set(file_names(folder)) - {MANIFEST, *read_manifest(folder).files}
    except ShelftalkError:
        raise ShelftalkError(
            f"{folder} exists and is not a model that can be replaced. "
            "Choose a new or empty folder, or remove this one yourself."
        ) from None
    if foreign:
        raise ShelftalkError(
            f"{folder} holds {min(foreign)}, which is not part of its model and would be lost. "
            "Move that away, or choose another folder."
        )


def save_model(folder: Path, manifest: Manifest, method: object, catalog: Catalog | None) -> None:
    """A failure leaves what was there before."""
    folder = folder.resolve()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".draft-") as scratch:
        draft, former = Path(scratch) / "new", Path(scratch) / "old"
        (draft / _LEARNT).mkdir(parents=True)
        if isinstance(method, Learner):
            method.save(draft / _LEARNT)
        if catalog is not None:
            save_catalog(catalog, draft / _CATALOG)
        write_manifest(draft, manifest)
        check_destination(folder)
        try:
            if folder.exists():
                folder.rename(former)
            draft.rename(folder)
        finally:
            if former.exists() and not folder.exists():
                former.rename(folder)


def _alike(one: list[float], other: list[float]) -> bool:
    return len(one) == len(other) and np.allclose(one, other, atol=_PROBE_TOLERANCE)
