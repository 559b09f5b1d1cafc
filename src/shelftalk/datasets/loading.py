"""From a name or a folder to a data set."""

import os

from shelftalk.catalog import Catalog, Settings
from shelftalk.datasets.dataset import Dataset
from shelftalk.datasets.redial import Redial
from shelftalk.errors import ShelftalkError
from shelftalk.storage import data_folder


def load_dataset(source: str | os.PathLike[str], settings: Settings | None = None) -> Dataset:
    if source != "redial":
        raise ShelftalkError(f"There is no data set {source!r}. Use redial.")
    return Redial("redial", data_folder() / "redial", settings)


def dataset_catalog(name: str, settings: Settings | None = None) -> Catalog | None:
    return load_dataset(name, settings).catalog if name == "redial" else None
