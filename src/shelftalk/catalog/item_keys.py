"""Keys by which an item is known again after its file was edited, and never taken for another.

A key holds four hashes of a row, and says which combinations of them no other row had. Where ids
cannot be trusted, only such a combination may find the item: else a namesake could stand in for it.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from enum import IntFlag, auto
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from shelftalk.catalog.columns import Facet, Measure, Number, Text
from shelftalk.catalog.titles import work_key
from shelftalk.catalog.variants import Variants
from shelftalk.storage import Arrays

Hashes = NDArray[np.uint64]

_KEY = re.compile(r"([\da-f]{16})-([\da-f]{16})(?:-([\da-f]{8})-([\da-f]{8})-([\da-f]+))?", re.A)
_NUMBERED = re.compile(r"(\D*)(\d{1,15})")
_ODD = np.uint64(0x9E3779B97F4A7C15)
_DRIFTING = (Measure.RATING, Measure.POPULARITY)


class _Key(NamedTuple):
    title: int
    facts: int
    """Facets and years."""
    price: int | None = None
    """The first release's keys end before this."""
    details: int | None = None
    """Texts and the other numbers."""
    known_by: int = 0


class _By(IntFlag):
    """What told an item from all the others when its key was made."""

    FILE_ID = auto()
    FACTS = auto()
    DETAILS = auto()
    PRICE = auto()
    TITLE = auto()
    ALL_BUT_TITLE = auto()


_COMBINATIONS = {
    _By.FACTS: ("title", "facts"),
    _By.DETAILS: ("title", "facts", "details"),
    _By.PRICE: ("title", "price"),
    _By.TITLE: ("title",),
}
_ALL_BUT_TITLE = ("facts", "price", "details")


class ItemKeys:
    def __init__(self, arrays: Arrays) -> None:
        self._parts = _parts(arrays)
        self._known_by = arrays["keys.known_by"]
        self._ids_last = bool(arrays["keys.ids_last"][0])

    def of(self, row: int) -> str:
        title, facts, price, details = (int(part[row]) for part in self._parts.values())
        return f"{title:016x}-{facts:016x}-{price:08x}-{details:08x}-{self._known_by[row]:x}"

    def find(self, text: str, same_id: int | None) -> int | None:
        """The row of the item that had this key, given the row that has its id now."""
        if (key := _parsed(text)) is None:
            return same_id

        def agrees(*names: str) -> bool:
            return same_id is not None and all(
                int(self._parts[name][same_id]) == getattr(key, name) for name in names
            )

        is_old = key.price is None
        if self._ids_last and (is_old or key.known_by & _By.FILE_ID):
            kept = agrees("title") or agrees("facts") or agrees("price", "details")
            return same_id if kept else None
        whole = ("title", "facts") if is_old else tuple(self._parts)
        if agrees(*whole):
            return same_id
        if unchanged := self._rows_with(key, whole):
            return unchanged[0]
        for by, names in _COMBINATIONS.items():
            if key.known_by & by and len(rows := self._rows_with(key, names)) == 1:
                return rows[0]
        renamed = key.known_by & _By.ALL_BUT_TITLE and agrees(*_ALL_BUT_TITLE)
        return same_id if renamed or (is_old and agrees("title")) else None

    def _rows_with(self, key: _Key, names: Iterable[str]) -> list[int]:
        order, titles = self._by_title
        title = np.uint64(key.title)
        rows = order[titles.searchsorted(title) : titles.searchsorted(title, "right")]
        for name in names:
            rows = rows[self._parts[name][rows] == np.uint64(getattr(key, name))]
        return list(rows.tolist())

    @cached_property
    def _by_title(self) -> tuple[NDArray[np.intp], Hashes]:
        order = np.argsort(self._parts["title"], kind="stable")
        return order, self._parts["title"][order]


def same_title(one: str, other: str) -> bool:
    """Whether two keys are those of namesakes."""
    keys = _parsed(one), _parsed(other)
    return keys[0] is not None and keys[1] is not None and keys[0].title == keys[1].title


def same_price(one: str, other: str) -> bool:
    """False also where the first key does not tell."""
    keys = _parsed(one), _parsed(other)
    return keys[0] is not None and keys[1] is not None and keys[0].price == keys[1].price


def key_arrays(
    titles: Sequence[str],
    facets: Iterable[Facet],
    numbers: Sequence[Number],
    texts: Iterable[Text],
    price: Number | None,
    variants: Variants | None,
    file_ids: Sequence[str] | None,
    origins: Sequence[int],
) -> Arrays:
    """Hashes are summed, so that neither the order of columns nor their names alter a key."""
    facts, details = np.zeros((2, len(titles)), np.uint64)
    for facet in facets:
        owners = np.repeat(np.arange(len(titles)), np.diff(facet.row_offsets))
        np.add.at(facts, owners, _hashes(facet.values)[facet.row_codes])
    for number in numbers:
        if number.measure is Measure.YEAR:
            facts += np.nan_to_num(number.values).view(np.uint64)
        elif number.measure not in (Measure.PRICE, *_DRIFTING):
            details += _mixed(number)
    for text in texts:
        details += _hashes(text.values)
    prices = details if price is None else _mixed(price)
    if price and variants and price.name in variants.numbers:
        prices = np.add.reduceat(_mixed(variants.numbers[price.name]), variants.offsets[:-1])
    arrays: Arrays = {
        "title_keys": _hashes(map(work_key, titles)),
        "fact_keys": facts,
        "keys.price": prices.astype(np.uint32),
        "keys.details": details.astype(np.uint32),
    }
    parts = _parts(arrays).__getitem__
    known_by = np.full(len(titles), 0 if file_ids is None else _By.FILE_ID, np.uint8)
    for by, names in (*_COMBINATIONS.items(), (_By.ALL_BUT_TITLE, _ALL_BUT_TITLE)):
        # Only where variants sell out can facts and price change together in the same item.
        if by is not _By.TITLE or variants:
            known_by[_is_unique(parts, names)] |= np.uint8(by)
    ids_last = file_ids is not None and not _are_running_numbers(file_ids, origins)
    return arrays | {"keys.known_by": known_by, "keys.ids_last": np.array([ids_last])}


def _are_running_numbers(ids: Sequence[str], origins: Sequence[int]) -> bool:
    """Whether they count the file's rows without a gap, as if given anew at every export."""
    first, numbers = _NUMBERED.fullmatch(ids[0]), []
    for found in map(_NUMBERED.fullmatch, ids):
        if not (first and found and found[1] == first[1]):
            return False
        numbers.append(int(found[2]))
    lowest, rows = min(numbers), max(origins) + 1
    steps = np.array(numbers) - lowest
    # A code such as SK100 is the shop's own, unless it counts from the first row.
    from_top = ids[0].isdecimal() or lowest <= min(origins) + 1
    return from_top and int(steps.max()) < rows * max(1, int(np.gcd.reduce(steps)))


def _parts(arrays: Arrays) -> Arrays:
    names = ("title_keys", "fact_keys", "keys.price", "keys.details")
    return {part: arrays[name] for part, name in zip(_Key._fields, names, strict=False)}


def _parsed(text: str) -> _Key | None:
    found = _KEY.fullmatch(text)
    return _Key(*(int(part, 16) for part in found.groups() if part)) if found else None


def _is_unique(part: Callable[[str], Hashes], names: Sequence[str]) -> NDArray[np.bool_]:
    joint = np.zeros(len(part(names[0])), np.uint64)
    for name in names:
        joint = joint * _ODD + part(name)
    _, groups, counts = np.unique(joint, return_inverse=True, return_counts=True)
    return np.asarray(counts[groups] == 1)


def _hashes(texts: Iterable[str]) -> Hashes:
    return np.fromiter((xxh3_64_intdigest(t.encode(errors="replace")) for t in texts), np.uint64)


def _mixed(number: Number) -> Hashes:
    """The bits of a round number differ only at the top, and a key keeps the bottom."""
    bits, half = np.nan_to_num(number.values).view(np.uint64), np.uint64(32)
    return ((bits ^ bits >> half) * _ODD) >> half
