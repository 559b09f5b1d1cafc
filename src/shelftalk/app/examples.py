"""Ways to open a conversation, drawn from the catalogue so that each finds something."""

import re

import numpy as np

from shelftalk.catalog import Catalog

_CANDIDATES = 50
_EASY_TO_TYPE = re.compile(r"\w+( \w+){1,4}")


def opening_examples(catalog: Catalog) -> list[str]:
    """Messages that name the first facet's commonest value and a popular item."""
    examples = []
    if facet := next((facet for facet in catalog.facets.values() if len(facet.values)), None):
        commonest = int(np.diff(facet.code_offsets).argmax())
        examples.append(f"I like {facet.values[commonest]}")
    return [*examples, f"something like {_popular_title(catalog)}"]


def _popular_title(catalog: Catalog) -> str:
    rows = np.argsort(-catalog.popularity, kind="stable")[:_CANDIDATES]
    titles = [catalog.titles[row] for row in rows.tolist()]
    return next(filter(_EASY_TO_TYPE.fullmatch, titles), titles[0])
