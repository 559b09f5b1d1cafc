"""Ready-made data, one module per data set."""

from shelftalk.datasets.dataset import SPLITS, Dataset, Split
from shelftalk.datasets.loading import dataset_catalog, load_dataset
from shelftalk.datasets.log_format import write_dialogues
from shelftalk.datasets.starter import starter_catalog

__all__ = [
    "SPLITS",
    "Dataset",
    "Split",
    "dataset_catalog",
    "load_dataset",
    "starter_catalog",
    "write_dialogues",
]
