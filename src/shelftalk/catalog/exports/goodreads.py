"""Goodreads' library export. What the reader wrote, and when they read, stays private."""

from collections.abc import Set
from dataclasses import replace

from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.exports.fields import Public, arranged
from shelftalk.catalog.shops.sheet import Sheet, as_list, column
from shelftalk.catalog.table import Table

_YEAR = "original publication year"
_PUBLIC = {
    "title": Public(Role.TITLE),
    "bookshelves": Public(Role.FACET, "shelf"),
    "author": Public(Role.FACET),
    "average rating": Public(Role.NUMBER, "rating", Measure.RATING),
    "my rating": Public(Role.NUMBER, "my rating", Measure.OTHER),
    "number of pages": Public(Role.NUMBER, "pages", Measure.OTHER),
    _YEAR: Public(Role.NUMBER, "year", Measure.YEAR),
    "publisher": Public(Role.FACET),
    "binding": Public(Role.FACET),
}
_ZERO_IS_UNKNOWN = ("my rating", "average rating", "number of pages")


def recognises(headers: Set[str]) -> bool:
    telling = {"author l-f", "exclusive shelf", "bookshelves"}
    return {"book id", "title", "author"} <= headers and not headers.isdisjoint(telling)


def read(table: Table) -> Sheet:
    columns = dict(table.columns)
    authors = zip(columns["author"], column(table, "additional authors"), strict=True)
    columns["author"] = [as_list([" ".join(one.split()), *_split(more)]) for one, more in authors]
    shelves = zip(column(table, "bookshelves"), column(table, "exclusive shelf"), strict=True)
    columns["bookshelves"] = [as_list([*_split(own), status]) for own, status in shelves]
    years = zip(column(table, _YEAR), column(table, "year published"), strict=True)
    columns[_YEAR] = [first or edition for first, edition in years]
    for name in columns.keys() & _ZERO_IS_UNKNOWN:
        columns[name] = [cell if cell.strip("0.,") else "" for cell in columns[name]]
    for name in columns.keys() & {"isbn", "isbn13"}:
        columns[name] = [cell.removeprefix("=").strip('"') for cell in columns[name]]
    columns, defaults = arranged(columns, _PUBLIC, ["book id"], "book")
    return Sheet(replace(table, columns=columns), defaults=defaults)


def _split(cell: str) -> list[str]:
    return [" ".join(part.split()) for part in cell.split(",")]
