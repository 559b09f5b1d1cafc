"""Fetch an encoder's files from the Hugging Face Hub, once."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from shelftalk.errors import ShelftalkError
from shelftalk.storage import cache_folder, digest

MODEL_FILE = "onnx/model.onnx"
TOKENIZER_FILE = "tokenizer.json"
POOLING_FILE = "1_Pooling/config.json"

_PATIENCE_SECONDS = 5


def fetch(repositories: Sequence[str]) -> Path:
    """The local folder of the first of these equivalent repositories that has an ONNX model.

    The files stay in the hub's own cache. A note of where they are spares later starts both the
    network and the import of the hub's client.
    """
    note = cache_folder() / "encoders" / digest(*repositories)
    with suppress(OSError, ValueError):
        folder = Path(note.read_text("utf-8"))
        if folder.is_absolute() and _complete(folder):
            return folder
    folder = _downloaded(repositories) or _download(repositories)
    # Without the note, the next start is only a little slower.
    with suppress(OSError):
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(str(folder.absolute()), "utf-8")
    return folder


def _complete(folder: Path) -> bool:
    return (folder / MODEL_FILE).is_file() and (folder / TOKENIZER_FILE).is_file()


def _downloaded(repositories: Sequence[str]) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    for repository in repositories:
        with suppress(OSError, ValueError):
            found = try_to_load_from_cache(repository, TOKENIZER_FILE)
            if isinstance(found, str) and _complete(Path(found).parent):
                return Path(found).parent
    return None


def _download(repositories: Sequence[str]) -> Path:
    from huggingface_hub.errors import HfHubHTTPError, HFValidationError

    for repository in repositories:
        try:
            return _download_one(repository)
        except HFValidationError:
            cause = "it is neither a folder nor a model's name"
        except HfHubHTTPError as error:
            cause = f"the hub answered {error.response.status_code} for {MODEL_FILE}"
        except Exception as error:
            # The client's transport errors share no base class. No other repository would help.
            cause = f"the download failed with {type(error).__name__}: {error}".splitlines()[0]
            break
    raise ShelftalkError(cause)


def _download_one(repository: str) -> Path:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    # Unlike a download, this does not retry, so a machine with no network learns it at once.
    model = get_hf_file_metadata(hf_hub_url(repository, MODEL_FILE), timeout=_PATIENCE_SECONDS)
    size = f" ({model.size / 1e6:.0f} MB)" if model.size else ""
    print(f"Downloading the encoder {repository}{size}. This happens once.", file=sys.stderr)
    with suppress(EntryNotFoundError, HfHubHTTPError):
        hf_hub_download(repository, POOLING_FILE)
    hf_hub_download(repository, MODEL_FILE)
    return Path(hf_hub_download(repository, TOKENIZER_FILE)).parent
