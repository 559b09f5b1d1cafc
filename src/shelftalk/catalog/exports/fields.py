"""What the known exports share: columns that are public, and options given as name and value."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.hints import Kind, read_header
from shelftalk.catalog.settings import Settings
from shelftalk.catalog.table import column_name
from shelftalk.catalog.words import name_key

Columns = dict[str, list[str]]

_PRIVATE = (Kind.PRIVATE, Kind.COST, Kind.STOCK)
_DESCRIPTIVE = (Kind.FACET, Kind.PEOPLE, Kind.SIZE, Kind.RATING, Kind.QUANTITY)


class Public(NamedTuple):
    role: Role
    label: str = ""
    measure: Measure | None = None
    on_shop_front: bool = True
    """Otherwise a server shows it only if its name is a public one."""


def is_private(name: str) -> bool:
    return read_header(name).suggests(*_PRIVATE)


def describes(name: str) -> bool:
    """Whether a column that the shopkeeper added is plainly meant for shoppers."""
    return read_header(name).suggests(*_DESCRIPTIVE) and not is_private(name)


def skus_of(products: Sequence[object], skus: Sequence[str]) -> list[str]:
    """For each row, the SKUs of all the rows of its product."""
    own: dict[object, dict[str, None]] = defaultdict(dict)
    for product, sku in zip(products, skus, strict=True):
        own[product][sku.removeprefix("'")] = None
    cells = {product: " ".join(filter(None, codes)) for product, codes in own.items()}
    return [cells[product] for product in products]


def arranged(
    columns: Columns, public: Mapping[str, Public], inferred: Iterable[str], noun: str
) -> tuple[Columns, Settings]:
    """The public columns first. Any that is neither public nor left to inference is ignored."""
    known = {name: use for name, use in public.items() if name in columns}
    left_open = set(inferred) - known.keys()
    roles = {name: Role.IGNORED for name in columns if name not in left_open}
    defaults = Settings(
        noun=noun,
        publish=tuple(name for name, use in known.items() if use.on_shop_front),
        roles=roles | {name: use.role for name, use in known.items()},
        labels={name: use.label for name, use in known.items() if use.label},
        measures={name: use.measure for name, use in known.items() if use.measure},
        separators={name: "" for name, use in known.items() if use.role is Role.FACET},
    )
    return {name: columns[name] for name in (*known, *columns)}, defaults


class Options:
    """A column for each option, whichever slot a product keeps it in and however it is spelt."""

    def __init__(self, rows: int, taken: Iterable[str]) -> None:
        self.columns: Columns = {}
        self._rows, self._taken = rows, set(taken)
        self._names: dict[str, str] = {}

    def fill(self, row: int, name: str, value: str) -> None:
        """A cell that is filled already stays as it is."""
        if name and value:
            column = self._column(name)
            column[row] = column[row] or value

    def fill_all(self, names: Sequence[str], values: Sequence[str]) -> None:
        for row, (name, value) in enumerate(zip(names, values, strict=True)):
            self.fill(row, name, value)

    def public(self, on_shop_front: bool = True) -> dict[str, Public]:
        use = Public(Role.FACET, on_shop_front=on_shop_front)
        return {name: use for name in self.columns if not is_private(name)}

    def _column(self, name: str) -> list[str]:
        key = name_key(name).replace("colour", "color")
        if key not in self._names:
            header = column_name(name)
            while header in self._taken:
                header += " option"
            self._taken.add(header)
            self._names[key], self.columns[header] = header, [""] * self._rows
        return self.columns[self._names[key]]
