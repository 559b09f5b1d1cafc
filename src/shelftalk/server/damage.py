"""The signs that a catalogue's new version is an accident, and so must not replace the old one."""

from collections.abc import Iterator
from enum import StrEnum

import numpy as np

from shelftalk.catalog import Catalog, Measure, Number, Role

_SAMPLED_ITEMS = 2000
_MOST_BROKEN = 0.1
_WILD_FACTOR = 8
"""A slipped decimal mark changes a price tenfold or more, and no sale does."""


class Damage(StrEnum):
    """Anyone can read these at /healthz, so they name no file, column or item."""

    UNREADABLE = "The new catalogue cannot be loaded."
    CUT_SHORT = "The file seems cut short."
    ROWS_LOST = "A third or more of the rows are gone."
    COLUMNS_LOST = "None of the old columns is left."
    PRICES_BROKEN = "The prices seem broken."
    COLUMN_EXPOSED = "A hidden column would turn visible."
    ROWS_EXPOSED = "A column that hid rows is gone."


Finding = tuple[Damage, str]
"""With the particulars, for the log."""


def find_damage(old: Catalog, new: Catalog) -> Iterator[Finding]:
    before, now = old.outline, new.outline
    if _is_cut_short(old, new):
        yield Damage.CUT_SHORT, "It stops in mid-line. If it is whole, end it with a line break."
    if (lost := before.rows - now.rows) > 1 and 3 * lost >= before.rows:
        yield Damage.ROWS_LOST, f"It had {before.rows:,}, and has {now.rows:,}."
    if old.roles.keys().isdisjoint(new.roles):
        yield Damage.COLUMNS_LOST, "It may be an error page, or another file."
    if fault := _price_fault(old, new):
        yield Damage.PRICES_BROKEN, fault
    if names := _exposed_columns(old, new):
        yield Damage.COLUMN_EXPOSED, f"Shoppers would see {', '.join(map(repr, names))}."
    if now.unlisted < before.unlisted and (names := _lost_gates(old, new)):
        lacking = ", ".join(map(repr, names))
        yield Damage.ROWS_EXPOSED, f"Without {lacking}, drafts or sold-out rows would be shown."


def _is_cut_short(old: Catalog, new: Catalog) -> bool:
    """Many editors write no last line break, so its lack counts only beside another sign."""
    before, now = old.outline, new.outline
    if not now.unended:
        return False
    if now.last_row == before.last_row:
        newly_lacking = now.lacks_cells and not before.lacks_cells
        return newly_lacking or now.last_length < before.last_length
    if now.lacks_cells or (now.ends_short and now.last_length != before.last_length):
        return True
    if now.rows >= before.rows:
        return False
    last = new.item(len(new) - 1)
    row = old.row(last.ref)
    return not before.unended or row is None or old.item(row).fields != last.fields


def _price_fault(old: Catalog, new: Catalog) -> str:
    before, now = old.number(Measure.PRICE), new.number(Measure.PRICE)
    if before is None:
        return ""
    if now is None:
        return f"{before.name!r} gives no prices any more."
    chosen = now.name in new.outline.chosen and now.name not in old.outline.chosen
    if now.name != before.name and now.name in old.roles and not chosen:
        return f"{now.name!r} would be quoted in place of {before.name!r}."
    newly_unpriced = _unpriced(now) - _unpriced(before) * len(new) / len(old)
    if newly_unpriced > max(1, _MOST_BROKEN * len(new)):
        return f"{_unpriced(now):,} items have no price above zero in {now.name!r}."
    sample = range(0, len(old), len(old) // _SAMPLED_ITEMS + 1)
    found = ((row, new.row(old.ref(row))) for row in sample)
    pairs = [(before.values[row], now.values[at]) for row, at in found if at is not None]
    priced = (sorted(pair) for pair in pairs if pair[0] > 0 and pair[1] > 0)
    wild = sum(high > _WILD_FACTOR * low for low, high in priced)
    if wild > max(1, _MOST_BROKEN * len(pairs)):
        return f"Many in {now.name!r} rose or fell more than {_WILD_FACTOR}-fold."
    return ""


def _unpriced(price: Number) -> int:
    return int(np.count_nonzero(~(price.values > 0)))


def _exposed_columns(old: Catalog, new: Catalog) -> list[str]:
    """A column that comes as a hidden one goes may be that one, renamed."""
    hidden = _ignored(old) - set(old.outline.blank)
    if hidden - new.roles.keys():
        hidden |= new.roles.keys() - old.roles.keys()
    # Once its last draft is published, a status is read as a facet. It tells nothing new.
    for name, states in new.outline.availability.items():
        if name in new.facets and set(states) <= set(old.outline.availability.get(name, ())):
            hidden.discard(name)
    shown = (name for name, role in new.roles.items() if role not in (Role.IGNORED, Role.ID))
    return [name for name in shown if name in hidden and name not in new.outline.chosen]


def _lost_gates(old: Catalog, new: Catalog) -> list[str]:
    """A column that only marks the drafts is rightly empty once the last is published."""
    before, gates = old.outline, _ignored(old) | set(old.outline.availability)
    emptied = gates - set(new.outline.filled) - set(before.sparse)
    # A status with a word that is not understood hides nothing, and becomes an ordinary column.
    reworded = {
        name
        for name in {*new.withheld} - {*old.withheld}
        if {*new.outline.availability.get(name, ())} - {*before.availability.get(name, ())}
    }
    lost = emptied | reworded | (gates - new.roles.keys())
    return [name for name in before.filled if name in lost]


def _ignored(catalog: Catalog) -> set[str]:
    return {name for name, role in catalog.roles.items() if role is Role.IGNORED}
