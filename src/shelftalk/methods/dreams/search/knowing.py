"""The chance that a user can answer a question about a column, judged by what the column holds."""

import math
import re
from functools import cache

from shelftalk.catalog.columns import Facet, Measure, Number
from shelftalk.language.lexicon import table
from shelftalk.methods.dreams.search.config import SearchConfig

# Everyone wants the best and the best known, so ratings and popularity are not asked about.
_BY_MEASURE = {Measure.PRICE: 0.7, Measure.YEAR: 0.5, Measure.MINUTES: 0.25, Measure.OTHER: 0.2}
_SHORT_MENU, _SHORT_MENU_CHANCE = 30, 0.9
_LOSS_PER_TENFOLD = 0.35
_LONG_MENU_CHANCE = 0.15
_ONE_NAME_CHANCE, _ANY_NAME_CHANCE = 0.2, 0.35
_SAMPLE = 20

_CODE_WORDS = frozenset(
    {"id", "ids", "code", "codes", "key", "sku", "isbn", "ean", "upc", "zip"}
) | {
    *("postcode", "postal", "phone", "telephone", "address"),
}
_BOOKKEEPING_WORDS = _CODE_WORDS | {
    *("count", "counts", "votes", "ratings", "reviews", "views", "sales", "stock", "quantity"),
    *("rank", "index", "timestamp", "lat", "latitude", "lon", "lng", "longitude"),
}
_CODE = re.compile(r"[^\W\d]*[-_#]?\d{3,}[-_]?[A-Z\d]*|[0-9a-f-]{12,}")


def chance_of_knowing(column: Facet | Number, config: SearchConfig) -> float:
    if column.name in config.knows:
        return config.knows[column.name]
    return facet_chance(column) if isinstance(column, Facet) else _number_chance(column)


def facet_chance(facet: Facet) -> float:
    if facet.loose or _holds_codes(facet):
        return 0.0
    if facet.people:
        # It is easier to name one of an item's several people than its only one.
        several = len(facet.row_codes) >= 2 * (len(facet.row_offsets) - 1)
        return _ANY_NAME_CHANCE if several else _ONE_NAME_CHANCE
    tenfolds = math.log10(max(1, len(facet.values) / _SHORT_MENU))
    return max(_LONG_MENU_CHANCE, _SHORT_MENU_CHANCE - _LOSS_PER_TENFOLD * tenfolds)


def _number_chance(number: Number) -> float:
    if number.measure is Measure.OTHER and _everyday_numbers().isdisjoint(name_words(number.name)):
        return 0.0
    return _BY_MEASURE.get(number.measure, 0.0)


@cache
def _everyday_numbers() -> frozenset[str]:
    """Words for the quantities that people choose by. Nobody has a torque figure in mind."""
    entries = (e for e in table("attributes")["attribute"] if "units" in e)
    names = (
        name
        for e in entries
        if e["label"] not in ("popularity", "box office")
        for name in e["columns"]
    )
    singulars = {name for name in names if " " not in name}
    return frozenset({*singulars, *(f"{name}s" for name in singulars)} - _BOOKKEEPING_WORDS)


def name_words(name: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", name.lower()))


def _holds_codes(facet: Facet) -> bool:
    sample = [facet.values[code] for code in range(min(_SAMPLE, len(facet.values)))]
    coded = sum(_CODE.fullmatch(value) is not None for value in sample)
    return bool(name_words(facet.name) & _CODE_WORDS) or 2 * coded > len(sample)
