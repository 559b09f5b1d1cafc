"""The headings of a price list, which name the items below them and are none themselves."""

from collections.abc import Sequence
from dataclasses import replace

from shelftalk.catalog.hints import Kind, read_header
from shelftalk.catalog.shops.sheet import take
from shelftalk.catalog.shops.terms import has_price, plain
from shelftalk.catalog.table import Table, report

_ORNAMENTS = "-–—=*#_~•>[]<: "


def without_headings(table: Table) -> tuple[Table, Sequence[int]]:
    """The items, each with its heading as a category, and the row that each had."""
    headings = _headings(table) if table.is_grid and has_price(table.columns) else {}
    if not headings:
        return table, range(len(table))
    rows = [row for row in range(len(table)) if row not in headings]
    sections: list[str] = []
    for row in range(len(table)):
        sections.append(headings.get(row, "").strip(_ORNAMENTS) or "".join(sections[-1:]))
    columns = dict(table.columns)
    if not all(_is_repeated(table, row, text) for row, text in headings.items()):
        columns.setdefault("subcategory" if "category" in columns else "category", sections)
    lines = [table.lines[row] for row in headings]
    warnings = [*table.warnings, *report(lines, "held the heading of a section, and no item")]
    return take(replace(table, columns=columns, warnings=warnings), rows), rows


def _headings(table: Table) -> dict[int, str]:
    """An item may have a name and nothing else, so a heading must show more than that."""
    cells = zip(*table.columns.values(), strict=True)
    alone = {row: "".join(c) for row, c in enumerate(cells) if c.count("") == len(c) - 1}
    last = next((row for row in reversed(range(len(table))) if row not in alone), 0)
    alone = {row: text for row, text in alone.items() if row < last and _is_wording(text)}
    if not alone or 2 * len(alone) > len(table):
        return {}
    headers = {name: read_header(name) for name in table.columns}
    named = (n for kind in (Kind.TITLE, Kind.CAPTION) for n in headers if headers[n].suggests(kind))
    titles = table.columns[next(named, next(iter(headers)))]
    items_shout = any(title.isupper() for title in [titles[last], titles[max(alone) + 1]])
    evident = {
        row: text
        for row, text in alone.items()
        if not titles[row]
        or text.strip(_ORNAMENTS) != text
        or (text.isupper() and not items_shout)
        or _is_repeated(table, row, text)
    }
    opens_list = 0 in alone and (len(alone) > 1 or len(headers) > 2)
    return alone if opens_list and 0 not in evident else evident


def _is_wording(text: str) -> bool:
    """A lone code or number is what is left of an item."""
    return any(word.isalpha() for word in plain(text).split()) and (
        " " in text or not any(map(str.isdigit, text))
    )


def _is_repeated(table: Table, row: int, text: str) -> bool:
    """Whether the next row says the same in a column of its own, such as its type."""
    return any(
        plain(cells[row + 1]) == plain(text)
        for name, cells in table.columns.items()
        if read_header(name).rank(Kind.TITLE, Kind.CAPTION) is None
    )
