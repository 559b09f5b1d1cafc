"""Building the arrays of `Postings`."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, pairwise

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Facet, Role
from shelftalk.catalog.packed import Lookup, Strings
from shelftalk.retrieval.terms import GAP, pieces, stem, terms
from shelftalk.storage import Arrays, nest

VERSION = "4"
_K1, _B = 0.6, 0.3
"""Below BM25's usual values: in a short blurb, repeats and length say little about the subject."""
_TITLE_BESIDE_DESCRIPTION, _PRODUCT_NAME = 0.3, 4
_CODE_BYTES = 4


class _Coder(dict[str, bytes]):
    """From a piece of text to its terms' packed codes. Each distinct piece is analysed once."""

    def __init__(self) -> None:
        self.codes: defaultdict[str, int] = defaultdict(count(1).__next__, {GAP: 0})

    def __missing__(self, piece: str) -> bytes:
        packed = self[piece] = array("i", map(self.codes.__getitem__, terms(piece))).tobytes()
        return packed

    def cell(self, text: str) -> bytes:
        return b"".join(map(self.__getitem__, pieces(text)))

    def facet(self, facet: Facet) -> Iterator[bytes]:
        values = list(map(self.cell, facet.values))
        held = list(map(values.__getitem__, facet.row_codes.data))
        return (b"".join(held[start:end]) for start, end in pairwise(facet.row_offsets.data))


def build_postings(catalog: Catalog) -> Arrays:
    stream, lengths, codes = _coded(catalog)
    weights = np.repeat(_cell_weights(catalog, lengths.shape).ravel(), lengths.ravel())
    ordered = {"stream": stream, "row_offsets": np.append(0, lengths.sum(axis=1).cumsum())}
    return {
        **ordered,
        "name_lengths": lengths[:, : 1 + len(_closed(catalog))].sum(axis=1).astype(np.int32),
        **_invert(ordered, weights, len(codes)),
        **nest("terms", Strings.of(codes).arrays()),
        **nest("by_term", Lookup.of(codes).arrays()),
        **nest("by_stem", Lookup.of(map(stem, codes)).arrays()),
    }


def _coded(catalog: Catalog) -> tuple[NDArray[np.int32], NDArray[np.int64], list[str]]:
    """All rows' codes in order, how many each cell has (title, facets, prose), and the terms."""
    coder, stream, sizes = _Coder(), bytearray(), array("q")
    prose = [text.values for text in catalog.texts.values() if text.role is Role.TEXT]
    columns = [
        map(coder.cell, catalog.titles),
        *map(coder.facet, _facets(catalog)),
        *(map(coder.cell, cells) for cells in prose),
    ]
    for cells in zip(*columns, strict=True):
        stream += b"".join(cells)
        sizes.extend(map(len, cells))
    lengths = np.asarray(sizes).reshape(len(catalog), -1) // _CODE_BYTES
    return np.frombuffer(stream, np.int32), lengths, list(coder.codes)


def _closed(catalog: Catalog) -> list[Facet]:
    return [facet for facet in catalog.facets.values() if not facet.loose]


def _facets(catalog: Catalog) -> list[Facet]:
    return [*_closed(catalog), *(facet for facet in catalog.facets.values() if facet.loose)]


def _cell_weights(catalog: Catalog, shape: tuple[int, ...]) -> NDArray[np.float32]:
    """How much a word in each cell says about the item's subject."""
    weights = np.ones(shape, np.float32)
    if catalog.description is not None and catalog.lists_products:
        weights[:, : 1 + len(_closed(catalog))] = _PRODUCT_NAME
    elif catalog.description is not None:
        weights[np.diff(catalog.description.values.offsets) > 0, 0] = _TITLE_BESIDE_DESCRIPTION
    weights[:, [at for at, facet in enumerate(_facets(catalog), 1) if facet.people]] = 0
    return weights


def _invert(ordered: Arrays, weights: NDArray[np.float32], vocabulary: int) -> Arrays:
    from scipy.sparse import csr_array

    offsets = ordered["row_offsets"]
    lengths = np.diff(offsets)
    # With wide offsets, SciPy would widen the whole stream too.
    narrow = offsets.astype(np.int32) if offsets[-1] < 2**31 else offsets
    cells = (weights, ordered["stream"], narrow)
    counts = csr_array(cells, shape=(len(lengths), vocabulary)).tocsc()
    counts.sum_duplicates()
    damping = (_K1 * (1 - _B + _B * lengths / lengths.mean())).astype(np.float32)
    return {
        "term_offsets": counts.indptr.astype(np.int64),
        "rows": counts.indices.astype(np.int32, copy=False),
        "strengths": counts.data * (_K1 + 1) / (counts.data + damping[counts.indices]),
    }
