"""From the rows of a file to the items on offer: variants joined, the unavailable left out."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain

from shelftalk.catalog.columns import Role
from shelftalk.catalog.exports import read_export
from shelftalk.catalog.settings import Settings
from shelftalk.catalog.shops.availability import tracks_stock
from shelftalk.catalog.shops.grouping import read_plain
from shelftalk.catalog.shops.links import LINK, fill_links
from shelftalk.catalog.shops.nested import unnested
from shelftalk.catalog.shops.sections import without_headings
from shelftalk.catalog.shops.sheet import Hidden, Sheet, take
from shelftalk.catalog.table import Table, report
from shelftalk.errors import ShelftalkError

_SINGLE_ROLES = {Role.ID, Role.TITLE, Role.POPULARITY}
_SHOW_THEM = "set show_unavailable = true to show such rows"


@dataclass(frozen=True)
class Listing:
    items: Table
    """Each cell is the first that the item's variants fill."""
    settings: Settings
    """The user's, over what the layout of the file tells."""
    origins: Sequence[int]
    """Each item's position among the rows of the file."""
    variants: Table
    """Only the columns that differ within some item, if any."""
    variant_counts: Sequence[int] = ()
    hides_sold_out: bool = False
    sale_days: Collection[date] = ()


def list_items(table: Table, settings: Settings) -> Listing:
    settings.check_roles()
    sheet = read_export(table)
    if sheet is None:
        table, rows = without_headings(table)
        table, owners = unnested(table)
        _check_group_by(settings, table)
        sheet = read_plain(table, settings, owners)
        # An id that is a row number counts the headings too.
        sheet.origins = [rows[row] for row in sheet.origins] if sheet.origins else rows
    else:
        sheet = _regrouped(sheet, settings)
    if settings.link:
        sheet = _linked(sheet, settings.link)
    settings.check_columns(sheet.table.columns)
    if settings.show_unavailable:
        sheet = replace(sheet, hidden={})
    items, origins, variants, counts = _gathered(sheet)
    knows_stock = Hidden.SOLD_OUT in sheet.hidden.values() or tracks_stock(sheet.table)
    hides, chosen = (
        knows_stock and not settings.show_unavailable,
        _over(sheet.defaults, settings, items),
    )
    return Listing(items, chosen, origins, variants, counts, hides, sheet.sale_days)


def _check_group_by(settings: Settings, table: Table) -> None:
    if settings.group_by and settings.group_by not in table.columns:
        raise ShelftalkError(
            f"The setting group_by names a column {settings.group_by!r} that the catalogue does "
            f"not have. Use false or one of: {', '.join(map(repr, table.columns))}."
        )


def _regrouped(sheet: Sheet, settings: Settings) -> Sheet:
    """A known export, grouped as the settings say where that is not its own way."""
    _check_group_by(settings, sheet.table)
    roles, key = sheet.defaults.roles, settings.group_by
    if key is None or (roles.get(key) is Role.ID if key else sheet.keys is None):
        return sheet
    keys = [cell or row for row, cell in enumerate(sheet.table.columns[key])] if key else None
    roles = {name: Role.LINK if role is Role.ID else role for name, role in roles.items()}
    return replace(sheet, keys=keys, defaults=sheet.defaults.model_copy(update={"roles": roles}))


def _linked(sheet: Sheet, template: str) -> Sheet:
    table, links = sheet.table, fill_links(template, sheet.table)
    missing = [line for line, link in zip(table.lines, links, strict=True) if not link]
    warnings = [*table.warnings, *report(missing, "had no link, as a cell that it needs is empty")]
    roles = sheet.defaults.roles | {LINK: Role.LINK}
    return replace(
        sheet,
        table=replace(table, columns=table.columns | {LINK: links}, warnings=warnings),
        defaults=sheet.defaults.model_copy(update={"roles": roles}),
    )


def _gathered(sheet: Sheet) -> tuple[Table, Sequence[int], Table, Sequence[int]]:
    table, origins = sheet.table, sheet.origins or range(len(sheet.table))
    if len(sheet.hidden) == len(table):
        raise ShelftalkError(
            "Nothing in the catalogue is for sale: every row is a draft, archived or sold out. "
            f"Check its status and stock columns, or {_SHOW_THEM}."
        )
    if sheet.keys is None and not sheet.hidden:
        return table, origins, Table(), ()
    groups = defaultdict(list)
    for row, key in enumerate(sheet.keys or range(len(table))):
        groups[key].append(row)
    # An item keeps its place and its row number when its first variant sells out.
    shown = {rows[0]: [row for row in rows if row not in sheet.hidden] for rows in groups.values()}
    shown = {first: rows for first, rows in shown.items() if rows}
    items = take(table, [rows[0] for rows in shown.values()])
    items.warnings = [*table.warnings, *_hidden_warnings(sheet)]
    varying = {}
    for name, cells in table.columns.items():
        if any(cells[row] != cells[first] for first, *rows in shown.values() for row in rows):
            varying[name] = cells
            filled = (filter(None, map(cells.__getitem__, rows)) for rows in shown.values())
            items.columns[name] = [next(found, "") for found in filled]
    variants = take(replace(table, columns=varying), list(chain.from_iterable(shown.values())))
    return items, [origins[first] for first in shown], variants, list(map(len, shown.values()))


def _hidden_warnings(sheet: Sheet) -> list[str]:
    lines: dict[Hidden, set[int]] = {cause: set() for cause in Hidden}
    for row, cause in sheet.hidden.items():
        lines[cause].add(sheet.table.lines[row])
    return [
        warning
        for cause, found in lines.items()
        for warning in report(sorted(found), f"hidden as {cause.value}; {_SHOW_THEM}")
    ]


def _over(defaults: Settings, given: Settings, items: Table) -> Settings:
    """The given settings, and the defaults for filled columns that those leave open."""
    taken = _SINGLE_ROLES & set(given.roles.values())
    decided = {*given.roles, *given.measures, *given.separators}
    filled = {name for name in defaults.roles if name not in decided and any(items.columns[name])}
    roles = {
        name: role if name in filled and role not in taken else Role.IGNORED
        for name, role in defaults.roles.items()
        if name not in decided
    }
    return given.model_copy(
        update={
            "noun": given.noun or defaults.noun,
            "publish": (*defaults.publish, *given.columns),
            "roles": roles | given.roles,
            "labels": defaults.labels | given.labels,
            "measures": defaults.measures | given.measures,
            "separators": defaults.separators | given.separators,
        }
    )
