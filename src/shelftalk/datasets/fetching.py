"""Downloading a data set. A file appears whole and checked, or not at all."""

import hashlib
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.error import HTTPError, URLError
from urllib.request import urlopen

from shelftalk.datasets.dataset import sha256
from shelftalk.datasets.sources import Download, Source
from shelftalk.errors import ShelftalkError, warn

_PATIENCE_SECONDS = 20
_MOST_BYTES = 500_000_000


class _FetchError(Exception):
    """Why one download is of no use."""


def fetch(
    source: Source, mirror: str | None = None, announce: Callable[[str], None] = lambda _: None
) -> None:
    """Download the files that are missing. Those that are there are never replaced."""
    mirror = mirror or os.environ.get("SHELFTALK_MIRROR")
    if mirror and not mirror.startswith(("http://", "https://", "file://")):
        raise ShelftalkError(
            f"The mirror {mirror!r} is not an address. Start it with https://, http:// or file://."
        )
    failures = []
    for download in source.downloads:
        if not download.missing(source.path):
            continue
        url = f"{mirror.rstrip('/')}/{source.folder}/{download.name}" if mirror else download.url
        try:
            _fetch_one(url, download, source.path, announce)
        except _FetchError as cause:
            failure = f"Cannot fetch {url}: {cause}. By hand, {download.by_hand(source.path)}."
            if download.optional:
                warn(f"{failure} The data set loads without it.")
            else:
                failures.append(failure)
    if failures:
        raise ShelftalkError(" ".join(failures))


def _fetch_one(url: str, download: Download, folder: Path, announce: Callable[[str], None]) -> None:
    wanted = download.missing(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder, prefix=".draft-") as scratch:
            announce(url)
            drafts = _checked_drafts(url, download, wanted, Path(scratch))
            for file, draft in drafts.items():
                (folder / file).parent.mkdir(exist_ok=True)
                draft.replace(folder / file)
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write to {folder}: {error.strerror}. Set SHELFTALK_DATA to a folder that you "
            f"can write to, or {download.by_hand(folder)}."
        ) from None
    unchecked = [file for file in wanted if file not in download.members]
    if unchecked and not (download.sha256 or download.git_blob):
        warn(f"No checksum is known for {', '.join(unchecked)}, so nothing was compared.")


def _checked_drafts(
    url: str, download: Download, wanted: list[str], scratch: Path
) -> dict[str, Path]:
    whole = scratch / "download"
    with whole.open("wb") as file:
        _download(url, file)
    _check(whole, download.sha256, "its checksum")
    _check(whole, download.git_blob, "its Git checksum", _git_blob)
    if not download.is_archive:
        return {wanted[0]: whole}
    drafts = {name: scratch / str(number) for number, name in enumerate(wanted)}
    _unpack(whole, drafts)
    for name, draft in drafts.items():
        _check(draft, download.members.get(name), f"the checksum of its {name}")
    return drafts


def _download(url: str, file: IO[bytes]) -> None:
    try:
        with urlopen(url, timeout=_PATIENCE_SECONDS) as response:
            _copy(response, file)
            if file.tell() < int(response.headers.get("Content-Length", 0)):
                raise _FetchError("the download was cut short")
    except HTTPError as error:
        error.close()
        raise _FetchError(f"the server answered {error.code}") from None
    except URLError as error:
        raise _FetchError(error.reason) from None
    except (OSError, HTTPException, ValueError) as error:
        raise _FetchError(error) from None


def _unpack(archive: Path, drafts: dict[str, Path]) -> None:
    """Only the wanted members are read, and their names never choose where they are written."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = {PurePosixPath(member).name: member for member in opened.namelist()}
            for name, draft in drafts.items():
                if name not in members:
                    raise _FetchError(f"the archive has no {name}")
                with opened.open(members[name]) as member, draft.open("wb") as file:
                    _copy(member, file)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise _FetchError("it is not a sound zip archive") from None


def _copy(stream: IO[bytes], file: IO[bytes]) -> None:
    while block := stream.read(2**20):
        file.write(block)
        if file.tell() > _MOST_BYTES:
            raise _FetchError(f"it has over {_MOST_BYTES:,} bytes, far more than was published")


def _check(
    path: Path, expected: str | None, what: str, checksum: Callable[[Path], str] = sha256
) -> None:
    if expected and (found := checksum(path)) != expected:
        raise _FetchError(f"{what} is {found}, not {expected}")


def _git_blob(path: Path) -> str:
    header = b"blob %d\0" % path.stat().st_size
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha1(header)).hexdigest()
