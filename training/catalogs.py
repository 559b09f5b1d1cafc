"""Real catalogues made from the made-up descriptions, with columns renamed and parts left out."""

import random
from dataclasses import dataclass
from itertools import permutations

from shelftalk.catalog import Measure, Role, Settings, read_catalog
from shelftalk.catalog.table import column_name
from shelftalk.language.reading.linking import Linker
from shelftalk.language.reading.proposals import Proposer
from training.labels import Column, Schema

_ROLES = {"facets": Role.FACET, "flags": Role.FACET, "numbers": Role.NUMBER, "texts": Role.TEXT}
_SCORES = ("rating", "score", "review", "complexity")
_CURRENCIES = "$£€¥₹"
_LOST_COLUMNS, _LOST_VALUES = 0.06, (0.0, 0.05, 0.1, 0.3)


@dataclass(frozen=True, eq=False)
class Edition:
    proposer: Proposer
    linker: Linker
    names: dict[str, str]
    """From a column's name in the labels to its name here. A column left out has none."""


def edition(schema: Schema, number: int) -> Edition:
    """Edition 0 is the catalogue as described."""
    rng = random.Random(f"{schema.name} {number}")
    names: dict[str, str] = {}
    for column in schema.columns.values():
        name = column_name(rng.choice([column.name, *column.aliases]) if number else column.name)
        if name in (*schema.columns, *names.values(), "title"):
            name = column.name
        if not number or rng.random() > _LOST_COLUMNS:
            names[column.name] = name
    columns = [schema.columns[name] for name in names]
    size = max(len(schema.titles), *(len(column.values) for column in columns), 40)
    titles = [*schema.titles, *(f"zq{n}" for n in range(size))][:size]
    cells = {names[c.name]: _cells(c, size, rng, bool(number)) for c in columns}
    people = [names[column.name] for column in columns if column.people]
    for one, other in permutations(people if number else (), 2):
        # Some directors act, so that only the sentence tells the role.
        theirs = zip(cells[one], rng.sample(cells[other], size), strict=True)
        cells[one] = [f"{own}|{name}" if rng.random() < 0.3 else own for own, name in theirs]
    priced = [names[c.name] for c in columns if c.unit and c.unit in _CURRENCIES]
    settings = Settings(
        noun=schema.noun if not number or rng.random() < 0.6 else "item",
        roles={"title": Role.TITLE} | {names[c.name]: _ROLES[c.group] for c in columns},
        separators={names[c.name]: "|" for c in columns if c.group == "facets"},
        measures=dict.fromkeys(priced[:1] if priced[1:] else (), Measure.PRICE),
        group_by=False,
        show_unavailable=True,
    )
    rows = [{"title": t} | {n: cells[n][at] for n in cells} for at, t in enumerate(titles)]
    proposer = Proposer(read_catalog(rows, settings))
    return Edition(proposer, Linker(proposer), names)


def _cells(column: Column, size: int, rng: random.Random, varied: bool) -> list[str]:
    if column.group == "texts":
        return [f"text {at} of this column, in some words" for at in range(size)]
    if column.group == "flags":
        return [("yes", "no")[at % 2] for at in range(size)]
    if column.group == "numbers":
        low, high = column.range
        fine = any(word in column.name for word in _SCORES) or bool(low % 1 or high % 1)
        figures = [low, high, *(rng.uniform(low, high) for _ in range(size - 2))]
        shown = [f"{figure:.{int(fine)}f}" for figure in figures]
        unit = column.unit if not varied or rng.random() < 0.7 else ""
        return [f"{unit}{n}" if unit in _CURRENCIES else f"{n} {unit}" for n in shown]
    lost = rng.choice(_LOST_VALUES) if varied and len(column.values) > 5 else 0
    kept = [value for value in column.values if rng.random() >= lost] or list(column.values)
    cells = [*kept, *rng.choices(kept, k=size - len(kept))]
    return [f"{cell}|{rng.choice(kept)}" if column.many else cell for cell in cells]
