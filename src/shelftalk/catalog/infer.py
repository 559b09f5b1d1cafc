"""Deciding what each column is for."""

from shelftalk.catalog.cells import parse_quantity
from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.layout import Column, Layout
from shelftalk.catalog.settings import Settings
from shelftalk.catalog.table import Table

_PEOPLE = {"cast": "actor", "directors": "director", "director": "director", "authors": "author"}


def infer_layout(table: Table, name: str, settings: Settings) -> Layout:
    columns = tuple(_column(header, cells) for header, cells in table.columns.items())
    noun = settings.noun or name.removesuffix("s").replace("catalogue", "item")
    return Layout(columns, noun, f"{noun}s")


def _column(name: str, cells: list[str]) -> Column:
    filled = [cell for cell in cells[:2000] if cell]
    if name in ("id", "book_id", "movieid", "sku"):
        return Column(name, Role.ID, name)
    if name in ("title", "name"):
        return Column(name, Role.TITLE, name)
    if name in ("mentions", "popularity", "ratings_count"):
        return Column(name, Role.POPULARITY, name, Measure.POPULARITY, main=True)
    if name in ("plot", "description"):
        return Column(name, Role.TEXT, name, main=True)
    if any(word in name for word in ("_id", "isbn", "count", "ratings_", "url", "_title")):
        return Column(name, Role.IGNORED, name)
    if all(map(parse_quantity, filled)):
        measure = next((measure for measure in Measure if measure in name), Measure.OTHER)
        label = name if measure is Measure.OTHER else measure.value
        unit = "$" if measure is Measure.PRICE else ""
        return Column(name, Role.NUMBER, label, measure, unit, main=True)
    separator = next((mark for mark in "|;," if any(mark in cell for cell in filled)), "")
    label = _PEOPLE.get(name, name.removesuffix("s"))
    return Column(name, Role.FACET, label, separator=separator, people=name in _PEOPLE)
