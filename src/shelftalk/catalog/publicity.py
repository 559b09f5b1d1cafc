"""Which columns are known to be meant for anyone. No list of private names could be complete."""

import tomllib
from collections.abc import Collection, Set
from functools import cache
from importlib.resources import files

from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.hints import Kind, Phrase, listed, load_hints, phrase, read_header
from shelftalk.catalog.layout import Column
from shelftalk.catalog.prices import Tier, is_selling_price, tier_of
from shelftalk.catalog.words import words

_LONGEST_PHRASE = 3
_LONGEST_HEADER = 8


def unvetted_columns(columns: Collection[Column], named: Collection[str]) -> list[str]:
    """The columns that are in use, but neither plainly public nor `named` as such."""
    # Beside a handle, a vendor is Shopify's word for the brand. Elsewhere it may be the supplier.
    brands = ["vendor"] if any(column.name == "handle" for column in columns) else []
    return [
        column.name
        for column in columns
        if column.role is not Role.IGNORED
        and column.name not in (*named, *brands)
        and not _is_public(column)
    ]


def is_public_name(name: str) -> bool:
    header, (attributes, qualifiers) = read_header(name), _vocabulary()
    parts = phrase(word for word in header.words if not word.isdigit())
    if not parts:
        return bool(header.unit) and header.unit not in {"%", *load_hints().currencies}
    if len(parts) > _LONGEST_HEADER or qualifiers.issuperset(parts):
        return "".join(parts) in attributes
    return _is_made_of(parts, attributes | qualifiers)


def _is_public(column: Column) -> bool:
    if column.role in (Role.ID, Role.TITLE) or column.derived or is_selling_price(column.name):
        return True
    if column.measure is Measure.PRICE:
        return column.main or tier_of(column.name) < Tier.UNKNOWN
    # "Note" and "score" are doubtful names, until the cells show them to be the item's rating.
    is_rating = column.measure is Measure.RATING and len(words(column.name)) == 1
    return is_public_name(column.name) or (
        is_rating and read_header(column.name).suggests(Kind.RATING)
    )


def _is_made_of(parts: Phrase, known: Set[str]) -> bool:
    sizes = range(1, min(len(parts), _LONGEST_PHRASE) + 1)
    return not parts or any(
        "".join(parts[:size]) in known and _is_made_of(parts[size:], known) for size in sizes
    )


@cache
def _vocabulary() -> tuple[frozenset[str], frozenset[str]]:
    """The attributes and the qualifiers. A phrase is glued, as a header may be: `ageGroup`."""
    lists = tomllib.loads(files(__package__).joinpath("data/public.toml").read_text("utf-8"))
    kinds = listed(lists.pop("kinds"))
    glued = {
        name: frozenset("".join(phrase(words(entry))) for entry in listed(text))
        for name, text in lists.items()
    }
    hinted = {
        "".join(run)
        for run, hints in load_hints().kinds.items()
        if any(hint.kind in kinds for hint in hints)
    }
    return glued["attributes"] | (hinted - glued["doubtful"]), glued["qualifiers"]
