"""The `allowed` argument of a ranker."""

import numpy as np

from shelftalk.catalog import Catalog, Mask
from shelftalk.errors import ShelftalkError


def checked_mask(allowed: Mask | None, catalog: Catalog) -> Mask:
    """One flag per row. None allows them all."""
    if allowed is None:
        return np.ones(len(catalog), np.bool_)
    if np.shape(allowed) != (len(catalog),):
        raise ShelftalkError(
            f"`allowed` has {np.size(allowed):,} flags for {len(catalog):,} items. "
            "Give one for each row of the method's catalogue."
        )
    return np.asarray(allowed, np.bool_)
