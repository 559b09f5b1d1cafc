"""How often the training dialogues mention each item."""

import json
from collections import Counter

import numpy as np

from shelftalk.datasets import Dataset
from shelftalk.datasets.dataset import MissingFileError
from shelftalk.datasets.derived import code_version
from shelftalk.errors import warn
from shelftalk.storage import Arrays, cached, digest


def training_mentions(dataset: Dataset) -> Counter[str]:
    """Cached, since reading the training split takes longer than scoring a simple method."""

    def count() -> Arrays:
        counts = dataset.training_mentions()
        # Ties keep the catalogue's order, as they do in the popularity method.
        ids = list(dict.fromkeys([*dataset.item_ids, *sorted(counts)]))
        return {"ids": np.array(ids), "counts": np.array([counts[item] for item in ids])}

    # Data sets that are parts of one another have the same files.
    key = digest(code_version(), dataset.name, json.dumps(dataset.fingerprints, sort_keys=True))
    try:
        arrays = cached("mentions", key, count)
    except MissingFileError:
        warn(f"{dataset.name} has no training dialogues, so popularity is not measured.")
        return Counter()
    return +Counter(dict(zip(arrays["ids"].tolist(), arrays["counts"].tolist(), strict=True)))
