"""Fetch an encoder's files from the Hugging Face Hub, once."""

import hashlib
import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from shelftalk.errors import ShelftalkError
from shelftalk.storage import cache_folder, digest

MODEL_FILE = "onnx/model.onnx"
TOKENIZER_FILE = "tokenizer.json"
POOLING_FILE = "1_Pooling/config.json"

_PATIENCE_SECONDS = 5


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str | None = None
    sha256: Mapping[str, str] = field(default_factory=dict)
    """By file."""


def fetch(model: HubModel) -> Path:
    """The local folder of an ONNX model, whose checksums hold.

    The files stay in the hub's own cache. A note of where and how they were spares later starts
    the network, the checksums and the import of the hub's client.
    """
    note = cache_folder() / "encoders" / digest(repr(model))
    with suppress(OSError, ValueError):
        place, stamps = json.loads(note.read_text("utf-8"))
        if _stamps(Path(place)) == stamps:
            return Path(place)
    folder = _downloaded(model) or _download(model)
    for name, expected in model.sha256.items():
        _check(folder / name, expected)
    # Without the note, the next start is only a little slower.
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps([str(folder.absolute()), _stamps(folder)]), "utf-8")
    return folder


def _stamps(folder: Path) -> list[list[int]]:
    files = ((folder / name).stat() for name in (MODEL_FILE, TOKENIZER_FILE))
    return [[file.st_size, file.st_mtime_ns] for file in files]


def _check(path: Path, expected: str) -> None:
    try:
        with path.open("rb") as file:
            found = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise ShelftalkError(f"{path} is unreadable: {error.strerror}") from None
    if found != expected:
        raise ShelftalkError(f"{path.resolve()} has the wrong checksum; delete it to fetch it anew")


def _downloaded(model: HubModel) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    with suppress(OSError, ValueError):
        found = try_to_load_from_cache(model.repository, TOKENIZER_FILE, revision=model.revision)
        if isinstance(found, str) and (Path(found).parent / MODEL_FILE).is_file():
            return Path(found).parent
    return None


def _download(model: HubModel) -> Path:
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    try:
        return _download_files(model.repository, model.revision)
    except HFValidationError:
        cause = "it is neither a folder nor a model's name"
    except HfHubHTTPError as error:
        cause = f"the hub answered {error.response.status_code} for {MODEL_FILE}"
    except Exception as error:
        # The client's transport errors share no base class.
        cause = f"the download failed with {type(error).__name__}: {error}".splitlines()[0]
    raise ShelftalkError(cause)


def _download_files(repository: str, revision: str | None) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    # Unlike a download, this does not retry, so a machine with no network learns it at once.
    url = hf_hub_url(repository, MODEL_FILE, revision=revision)
    model = get_hf_file_metadata(url, timeout=_PATIENCE_SECONDS)
    size = f" ({model.size / 1e6:.0f} MB)" if model.size else ""
    print(f"Downloading the encoder {repository}{size}. This happens once.", file=sys.stderr)
    with suppress(EntryNotFoundError, HfHubHTTPError):
        hf_hub_download(repository, POOLING_FILE, revision=revision)
    hf_hub_download(repository, MODEL_FILE, revision=revision)
    return Path(hf_hub_download(repository, TOKENIZER_FILE, revision=revision)).parent
