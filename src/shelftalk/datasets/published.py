"""A data set whose files come from a publisher."""

from pathlib import Path

from shelftalk.catalog import Settings
from shelftalk.datasets.dataset import Dataset
from shelftalk.datasets.sources import Source


class Published(Dataset):
    def __init__(self, source: Source, settings: Settings | None = None) -> None:
        super().__init__(source.name, source.path, settings)
        self._source = source

    def _need(self, file: str) -> Path:
        return self._source.need(file, self.folder)

    def _files(self) -> list[Path]:
        return [self.folder / file for file in self._source.files]
