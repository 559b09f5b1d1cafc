"""Finding the variant rows of a file whose layout is not a known one."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile

from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.inference import infer_layout
from shelftalk.catalog.layout import Layout
from shelftalk.catalog.settings import Settings
from shelftalk.catalog.shops.availability import (
    availability_columns,
    hidden_rows,
    private_columns,
    status_columns,
    unused_prose,
)
from shelftalk.catalog.shops.sheet import Hidden, Sheet, first_rows, inherited, take
from shelftalk.catalog.shops.terms import has_price, mentioning, named
from shelftalk.catalog.table import Table
from shelftalk.catalog.words import words

_TRAILING = " -–—,:/|(["


def read_plain(table: Table, settings: Settings, owners: Sequence[int] | None) -> Sheet:
    """`owners` gives each row's product, where the file itself nests its variants."""
    private = private_columns(table) + ([] if settings.show_unavailable else status_columns(table))
    defaults = Settings(roles=dict.fromkeys(private, Role.IGNORED))
    warnings = [
        f"The column {name!r} may be private, so it is left out. If it describes the items to "
        f'shoppers, give it the role "text" in the settings.'
        for name in unused_prose(table, private)
        if name not in settings.roles
    ]
    table = replace(table, warnings=[*table.warnings, *warnings])
    sheet = Sheet(table, hidden_rows(table), defaults=defaults)
    if owners and settings.group_by is None:
        return _nested(sheet, owners)
    if settings.group_by is False or not (settings.group_by or _may_have_variants(table)):
        return sheet
    # The id that the settings name is that of the items, so the rows may repeat it.
    roles = {name: role for name, role in settings.roles.items() if role is not Role.ID}
    layout = infer_layout(table, "", settings.model_copy(update={"roles": defaults.roles | roles}))
    (title,) = (column.name for column in layout.with_role(Role.TITLE))
    key = settings.group_by or _key_column(table, title)
    if key and key != title:
        return _by_key(sheet, key, title)
    keys: Sequence[object] | None = _alike(table, layout, title)
    if key:
        keys = [cell.casefold() or row for row, cell in enumerate(table.columns[title])]
    return _by_name(sheet, keys, layout) if keys else sheet


def _nested(sheet: Sheet, owners: Sequence[int]) -> Sheet:
    """A variant's own name and id only repeat its options, and the names of those are no facts."""
    idle = [name for name in sheet.table.columns if name.startswith(("variant ", "options"))]
    roles = sheet.defaults.roles | dict.fromkeys(idle, Role.IGNORED)
    return replace(sheet, keys=owners, origins=owners, defaults=Settings(roles=roles))


def _may_have_variants(table: Table) -> bool:
    names = table.columns
    options, parents = mentioning("option", names), named("parent", names)
    products = [name for name in named("product", names) if "product" in name]
    return bool(options and (parents or products)) or (
        has_price(names) and bool(options or parents or products)
    )


def _key_column(table: Table, title: str) -> str | None:
    for name in named("parent", table.columns):
        if _repeats(table.columns[name]) or _parent_rows(table, name):
            return name
    repeating = (name for name in named("product", table.columns) if _repeats(table.columns[name]))
    return next((name for name in repeating if _names_agree(table, name, title)), None)


def _repeats(cells: Sequence[str]) -> bool:
    filled = list(filter(None, cells))
    return len(set(filled)) < len(filled)


def _names_agree(table: Table, key: str, title: str) -> bool:
    """Whether rows with one key have one name, but for words that their other cells hold."""
    keys, titles = table.columns[key], table.columns[title]
    others = [cells for name, cells in table.columns.items() if name != title]
    for row, first in enumerate(first_rows(keys)):
        if keys[row] and titles[row] and titles[row] != titles[first]:
            apart = (
                cells[at] for cells in others if cells[row] != cells[first] for at in (row, first)
            )
            explained = {word for cell in apart if len(cell.split()) < 4 for word in words(cell)}
            if not set(words(titles[row])) ^ set(words(titles[first])) <= explained:
                return False
    return True


def _parent_rows(table: Table, key: str) -> dict[str, int]:
    """The rows that other rows name as their parent."""
    keys = table.columns[key]
    wanted = set(keys) - {""}
    return {
        own: row
        for name in named("own", table.columns)
        if name != key
        for row, own in enumerate(table.columns[name])
        if own in wanted and not keys[row]
    }


def _by_key(sheet: Sheet, key: str, title: str) -> Sheet:
    """A parent row, or else a product's first row, fills the gaps of the others."""
    table, parents = sheet.table, _parent_rows(sheet.table, key)
    keys, titles = _filled_keys(table, key), table.columns[title]
    firsts = first_rows(keys)
    from_parent = [parents.get(cell, row) for row, cell in enumerate(keys)]
    donors = [
        parent if parent != row or titles[row] else firsts[row]
        for row, parent in enumerate(from_parent)
    ]
    own = {*availability_columns(table), *mentioning("reduction", table.columns)}
    options = mentioning("option", table.columns)
    columns = {
        name: cells if name in own else inherited(cells, from_parent if name in options else donors)
        for name, cells in table.columns.items()
    }
    names = _shared_names(keys, columns[title])
    names |= {cell: titles[row] for cell, row in parents.items() if titles[row]}
    columns |= {key: keys, title: [names[cell] for cell in keys]}
    rows = sorted(set(range(len(table))) - set(parents.values()))
    causes = (_cause(sheet, row, donors[row]) for row in rows)
    return Sheet(
        take(replace(table, columns=columns), rows),
        {at: cause for at, cause in enumerate(causes) if cause},
        [keys[row] for row in rows],
        Settings(roles=sheet.defaults.roles | {key: Role.ID, title: Role.TITLE}),
        rows,
    )


def _filled_keys(table: Table, key: str) -> list[str]:
    """A product with no variants often has no key, and then goes by its own id or its row."""
    keys = list(table.columns[key])
    ids = [table.columns[name] for name in named("own", table.columns) if name != key]
    taken = set(keys)
    for row in (row for row, cell in enumerate(keys) if not cell):
        free = (cells[row] for cells in ids if cells[row] not in taken)
        keys[row] = next(free, f"row-{row + 1}")
        taken.add(keys[row])
    return keys


def _cause(sheet: Sheet, row: int, donor: int) -> Hidden | None:
    """A draft hides its variants with it, but each has its own stock."""
    above = sheet.hidden.get(donor)
    return (None if above is Hidden.SOLD_OUT else above) or sheet.hidden.get(row)


def _shared_names(keys: Sequence[str], titles: Sequence[str]) -> dict[str, str]:
    """ "Tee - Red" and "Tee - Blue" make a "Tee"."""
    groups = defaultdict(list)
    for key, title in zip(keys, titles, strict=True):
        groups[key].append(title)
    return {key: _shared_name(list(filter(None, names))) for key, names in groups.items()}


def _shared_name(titles: Sequence[str]) -> str:
    if len(set(titles)) < 2:
        return "".join(titles[:1])
    parts = [title.split() for title in titles]
    agreed = takewhile(lambda found: len(set(found)) == 1, zip(*parts, strict=False))
    opening = " ".join(found[0] for found in agreed).rstrip(_TRAILING)
    common = (word for word in parts[0] if all(word in others for others in parts))
    return opening or " ".join(common).strip(_TRAILING) or titles[0]


def _alike(table: Table, layout: Layout, title: str) -> list[int] | None:
    """Keys for rows that differ in size or colour, and otherwise only in what follows from that."""
    options = mentioning("option", table.columns)
    if not options or title in options:
        return None
    free = {*options, *mentioning("incidental", table.columns), *availability_columns(table)}
    fixed = [
        column.name
        for column in layout.with_role(Role.TITLE, Role.FACET, Role.NUMBER, Role.TEXT)
        if not column.derived and column.measure is not Measure.PRICE and column.name not in free
    ]
    # Products of one name stay apart where the file gives each its own key.
    fixed += named("parent", table.columns)
    fixed += [name for name in named("product", table.columns) if "product" in name]
    firsts, choices = first_rows(_cells(table, fixed)), list(_cells(table, options))
    # Rows without a name have nothing to show that they are one product.
    differing = (first for row, first in enumerate(firsts) if choices[row] != choices[first])
    varied = {first for first in differing if table.columns[title][first]}
    return (
        [first if first in varied else row for row, first in enumerate(firsts)] if varied else None
    )


def _cells(table: Table, names: Iterable[str]) -> Iterable[tuple[str, ...]]:
    return zip(*(table.columns[name] for name in names), strict=True)


def _by_name(sheet: Sheet, keys: Sequence[object], layout: Layout) -> Sheet:
    """An item takes the lowest id of its rows, whatever their order or their stock."""
    columns = dict(sheet.table.columns)
    for column in layout.with_role(Role.ID):
        lowest: dict[object, str] = {}
        for key, cell in sorted(zip(keys, columns[column.name], strict=True), key=lambda p: p[1]):
            lowest.setdefault(key, cell)
        columns[column.name] = [lowest[key] for key in keys]
    return replace(sheet, table=replace(sheet.table, columns=columns), keys=keys)
