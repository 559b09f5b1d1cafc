"""A settings file that says how a catalogue was read, for its owner to edit."""

import re
from collections.abc import Iterator, Mapping

from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.columns import Facet, Number
from shelftalk.catalog.settings import Settings

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_OPENING = [
    "# How shelftalk reads this catalogue. Edit it, then check with `shelftalk inspect`.",
    "# Whatever you delete is inferred again.",
]
# Each setting's explanation, and an example to show while it is unset.
_GUIDE = {
    "noun": ("What replies call one item.", ""),
    "plural": ("Its plural, if that is irregular.", 'plural = "knives"'),
    "currency": ("A code or a sign, if the prices do not show it.", 'currency = "EUR"'),
    "decimal": ("The decimal mark, for numbers such as 1.234.", 'decimal = ","'),
    "link": ("A template for each item's link.", 'link = "https://shop.example/p/{id}"'),
    "publish": ("Columns that a server may show, besides those named below.", 'publish = ["fit"]'),
    "roles": ("id, title, facet, number, text, popularity, image, link or ignored.", ""),
    "labels": ("What replies call each column.", 'supplier = "maker"'),
    "measures": ("What a number is: year, price, rating, minutes or other.", 'amount = "price"'),
    "separators": ('What splits a facet\'s cells; "" keeps them whole.', 'colour = "/"'),
    "synonyms": ("What users say = the facet value that it means.", 'sneakers = "Trainers"'),
}


def draft_settings(catalog: Catalog, given: Settings) -> str:
    """TOML that gives this catalogue again: what it was read with, and what was inferred."""
    labelled: dict[str, Facet | Number] = {**catalog.facets, **catalog.numbers}
    values = {name: getattr(Settings(), name) for name in _GUIDE}
    values |= given.model_dump(mode="json", exclude_defaults=True)
    values["noun"], values["roles"] = catalog.noun, {**catalog.roles, **given.roles}
    values["labels"] = {
        name: labelled[name].label for name in catalog.roles if name in labelled
    } | given.labels
    # To name a column is to publish it, which is for its owner to decide.
    for name in catalog.unvetted:
        del values["roles"][name]
        values["labels"].pop(name, None)
    # TOML wants plain keys before any table.
    ordered = sorted(values, key=lambda name: isinstance(values[name], Mapping))
    sections = ["\n".join(_section(name, values[name])) for name in ordered]
    return "\n\n".join(["\n".join(_OPENING), *sections]) + "\n"


def _section(name: str, value: object) -> Iterator[str]:
    explanation, example = _GUIDE.get(name, ("", ""))
    if explanation:
        yield f"# {explanation}"
    if isinstance(value, Mapping):
        yield f"[{name}]"
        yield from map(_pair, value.keys(), value.values())
    elif value not in (None, ()):
        yield _pair(name, value)
    if not value and example:
        yield f"# {example}"


def _pair(key: str, value: object) -> str:
    return f"{key if _BARE_KEY.fullmatch(key) else _written(key)} = {_written(value)}"


def _written(value: object) -> str:
    match value:
        case str():
            return f'"{"".join(map(_escaped, value))}"'
        case list() | tuple():
            return f"[{', '.join(map(_written, value))}]"
        case dict():
            return f"{{ {', '.join(map(_pair, value.keys(), value.values()))} }}"
    return str(value).lower()


def _escaped(character: str) -> str:
    """Control characters too, so that printing the file cannot restyle a terminal."""
    if character in '"\\':
        return f"\\{character}"
    return character if character.isprintable() else f"\\U{ord(character):08x}"
