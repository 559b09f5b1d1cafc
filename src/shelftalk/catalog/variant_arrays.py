"""Packing the columns that differ among an item's variants, and opening them again."""

from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Facet, Role
from shelftalk.catalog.layout import Layout
from shelftalk.catalog.shops.sheet import as_list
from shelftalk.catalog.typed import open_columns, pack_facet
from shelftalk.catalog.variants import Variants
from shelftalk.storage import Arrays

VARYING_ROLES = (Role.FACET, Role.NUMBER, Role.IMAGE, Role.LINK)


def variant_layout(layout: Layout, varying: Sequence[str]) -> Layout:
    columns = (column for column in layout.with_role(*VARYING_ROLES) if column.name in varying)
    return replace(layout, columns=tuple(columns), warnings=())


def open_variants(arrays: Arrays) -> Variants | None:
    if not arrays:
        return None
    return Variants(arrays["offsets"], *open_columns(Layout.unpack(arrays["layout"]), arrays))


def variants_ignoring(arrays: Arrays, names: Container[str]) -> Arrays:
    if not arrays:
        return {}
    return arrays | {"layout": Layout.unpack(arrays["layout"]).ignoring(names).pack()}


def item_arrays(variants: Variants, column: str) -> Arrays:
    """The items' own column: every value of their variants, or the lowest number."""
    if facet := variants.facets.get(column):
        # A dress has one colour even if it is sold in three, so "in blue" still replaces "red".
        single = {"multivalued": np.array([facet.multivalued])}
        return pack_facet(_joined_cells(facet, variants.offsets), "") | single
    return {"numbers": np.fmin.reduceat(variants.numbers[column].values, variants.offsets[:-1])}


def _joined_cells(facet: Facet, offsets: NDArray[np.int64]) -> list[str]:
    values, codes = list(facet.values), facet.row_codes.tolist()
    spans = pairwise(facet.row_offsets[offsets].tolist())
    return [as_list(values[code] for code in codes[start:end]) for start, end in spans]
