"""The published data sets: their terms, their files and where those come from."""

import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from shelftalk.datasets.dataset import MissingFileError
from shelftalk.storage import data_folder


class Download(BaseModel):
    """One file, or a zip archive of several."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    url: str
    files: tuple[str, ...]
    sha256: str | None = None
    git_blob: str | None = None
    """What `git hash-object` gives, for a file whose SHA-256 is unknown."""
    members: dict[str, str] = {}
    """The checksums of files in an archive whose own is unknown."""
    optional: bool = False

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    @property
    def is_archive(self) -> bool:
        return self.name.endswith(".zip")

    def missing(self, folder: Path) -> list[str]:
        return [file for file in self.files if not (folder / file).is_file()]

    def by_hand(self, folder: Path) -> str:
        """What to do in place of fetching."""
        if not self.is_archive:
            return f"save {self.url} as {folder / self.files[0]}"
        return f"unpack {self.url} and put {', '.join(self.missing(folder))} in {folder}"


class Source(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    folder: str
    about: str
    licence: str
    credit: str
    downloads: tuple[Download, ...]

    @property
    def path(self) -> Path:
        return data_folder() / self.folder

    @property
    def files(self) -> list[str]:
        return [file for download in self.downloads for file in download.files]

    def need(self, file: str, folder: Path | None = None) -> Path:
        """The path of one of its files, which must be there."""
        folder = folder or self.path
        if not (folder / file).is_file():
            download = next(download for download in self.downloads if file in download.files)
            raise MissingFileError(
                f"The data set {self.name} lacks {file}. Run 'shelftalk data {self.name} --fetch', "
                f"or {download.by_hand(folder)}."
            )
        return folder / file


@cache
def sources() -> Mapping[str, Source]:
    text = (Path(__file__).parent / "data" / "sources.toml").read_text("utf-8")
    return {name: Source(name=name, **fields) for name, fields in tomllib.loads(text).items()}
