"""Which rows of a file are drafts, archived or sold out, going by its status and stock columns."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from shelftalk.catalog.cells import is_yes, is_yes_or_no, parse_number
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.hints import read_header
from shelftalk.catalog.shops.sheet import Hidden
from shelftalk.catalog.shops.terms import has_price, named, says
from shelftalk.catalog.table import Table

_FLAGS = ("published", "draft", "listed", "unlisted")
_WORDED = ("status", "published", "listed")


def is_no(cell: str) -> bool:
    return bool(cell) and is_yes_or_no(cell) and not is_yes(cell)


def count_in(cell: str) -> float:
    """NaN where the cell is no number. Exports guard a minus sign with an apostrophe."""
    return parse_number(cell.removeprefix("'"), Measure.OTHER)


def hidden_rows(table: Table) -> dict[int, Hidden]:
    """Outside a shop only the unpublished count: an "inactive" volcano belongs in its catalogue."""
    drafts = _saying(table, "draft") | _flagged(table, "draft", is_yes)
    hidden = dict.fromkeys(_flagged(table, "published", is_no), Hidden.UNLISTED)
    hidden |= dict.fromkeys(drafts, Hidden.DRAFT)
    if not _is_shop(table):
        return hidden
    unlisted = _saying(table, "unlisted") | _rows(table, "unlisted", is_yes)
    unlisted |= _flagged(table, "status", is_no) | _rows(table, "draft", is_yes)
    for kind in ("published", "listed"):
        unlisted |= _rows(table, kind, lambda cell: is_no(cell) or count_in(cell) == -1)
    # Magento writes 2 for a product that is disabled.
    unlisted.update(_where(table.columns.get("product_online", ()), lambda cell: cell == "2"))
    sold_out = dict.fromkeys(_sold_out(table), Hidden.SOLD_OUT)
    return sold_out | dict.fromkeys(unlisted, Hidden.UNLISTED) | hidden


def private_columns(table: Table) -> list[str]:
    """A shop's remarks, and the columns that say how many are left."""
    if not _is_shop(table):
        return []
    counts = [name for name in named("stock", table.columns) if _has_counts(table.columns[name])]
    # In a list of used cars, the notes are all the description there is.
    return counts + (named("remarks", table.columns) if counts or _is_described(table) else [])


def unused_prose(table: Table, ignored: Sequence[str]) -> list[str]:
    """Ignored remarks that may be the only description of most items."""
    remarks = (name for name in named("remarks", table.columns) if name in ignored)
    filled = [name for name in remarks if 2 * sum(map(bool, table.columns[name])) > len(table)]
    return [] if _is_described(table) else filled


def tracks_stock(table: Table) -> bool:
    columns = (name for kind in ("stock", "available") for name in named(kind, table.columns))
    cells = {cell for name in columns for cell in table.columns[name] if cell}
    return _is_shop(table) and any(is_yes_or_no(cell) or count_in(cell) >= 0 for cell in cells)


def status_columns(table: Table) -> list[str]:
    """The columns that only the shopkeeper reads."""
    found = [name for kind in _FLAGS for name in _flags(table, kind)]
    for name in (name for kind in _WORDED for name in named(kind, table.columns)):
        cells = set(table.columns[name])
        if any(says(kind, cell) for cell in cells for kind in ("draft", "unlisted")):
            found.append(name)
    return found if _is_shop(table) else []


def availability_columns(table: Table) -> set[str]:
    kinds = ("status", *_FLAGS, "available", "sold_out", "backorder", "stock")
    return {name for kind in kinds for name in named(kind, table.columns)}


def _is_shop(table: Table) -> bool:
    return has_price(table.columns) or any(
        "stock" in name for name in named("stock", table.columns)
    )


def _is_described(table: Table) -> bool:
    return any(read_header(name).words[-1:] == ("description",) for name in table.columns)


def _has_counts(cells: Sequence[str]) -> bool:
    return any(count_in(cell) >= 0 for cell in set(cells))


def _sold_out(table: Table) -> set[int]:
    rows, ordered = _run_out(table), _rows(table, "backorder", is_yes)
    for kind in ("status", "available", "stock", "backorder"):
        rows |= _rows(table, kind, lambda cell: says("sold_out", cell))
        ordered |= _rows(table, kind, lambda cell: says("backorder", cell))
    rows |= _flagged(table, "sold_out", is_yes)
    rows |= _rows(table, "stock", lambda cell: is_no(cell) and not cell.isdigit())
    return (rows - ordered) | _rows(table, "available", is_no)


def _run_out(table: Table) -> set[int]:
    """Rows with a count, and none above zero. An empty count is stock that nobody tracks."""
    none_left = _rows(table, "stock", lambda cell: count_in(cell) <= 0)
    # The 1 of `is_in_stock` is a yes, which may be out of date, and no count.
    counts = set(named("stock", table.columns)) - set(_flags(table, "available"))
    left = (_where(table.columns[name], lambda cell: count_in(cell) > 0) for name in counts)
    return none_left.difference(*left)


def _rows(table: Table, kind: str, test: Callable[[str], bool]) -> set[int]:
    """The rows that pass the test in any column of that kind."""
    return {row for name in named(kind, table.columns) for row in _where(table.columns[name], test)}


def _saying(table: Table, value: str) -> set[int]:
    return {row for kind in _WORDED for row in _rows(table, kind, partial(says, value))}


def _flags(table: Table, kind: str) -> list[str]:
    """Only those that say yes or no throughout: "sold" may count sales, "published" be a year."""
    names = named(kind, table.columns)
    return [name for name in names if all(map(is_yes_or_no, set(table.columns[name]) - {""}))]


def _flagged(table: Table, kind: str, test: Callable[[str], bool]) -> set[int]:
    return {row for name in _flags(table, kind) for row in _where(table.columns[name], test)}


def _where(cells: Sequence[str], test: Callable[[str], bool]) -> Iterator[int]:
    passing = {cell for cell in set(cells) if cell and test(cell)}
    return (row for row, cell in enumerate(cells) if cell in passing)
