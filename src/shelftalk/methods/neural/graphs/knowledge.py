"""The knowledge graph of a catalogue, from DBpedia or from the catalogue's own columns."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator

from shelftalk.catalog import Catalog, Facet, Measure
from shelftalk.catalog.cells import is_yes
from shelftalk.catalog.words import name_key
from shelftalk.datasets.graph_files import Subgraph, read_dbpedia
from shelftalk.errors import warn
from shelftalk.methods.neural.graphs.naming import Entity, entity_phrases

GraphSource = Literal["auto", "dbpedia", "columns", "both"]
"""`auto` is `both` where the data set has a DBpedia subgraph, and else `columns`."""

# The published rule keeps relations with over 1,000 of ReDial's 166,000 edges.
_LEAST_RELATION_SHARE = 0.006
_SOURCES = {
    "dbpedia": "DBpedia",
    "columns": "the catalogue's columns",
    "both": "DBpedia and the catalogue's columns",
}


class KnowledgeGraph(BaseModel):
    """Entity i is row i of the catalogue for i < `items`. The other entities follow."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    items: int
    names: list[str]
    """Of every entity, items included."""
    relations: list[str]
    heads: list[int]
    kinds: list[int]
    """Each edge's relation. An edge is listed once, and runs both ways."""
    tails: list[int]
    phrases: dict[str, list[int]]
    """What people call the entities that are not items."""
    note: str
    """For the user: where the graph came from, and what it leaves out."""

    @property
    def size(self) -> int:
        return len(self.names)

    @model_validator(mode="after")
    def _whole(self) -> Self:
        named = [entity for entities in self.phrases.values() for entity in entities]
        if not (
            len(self.heads) == len(self.kinds) == len(self.tails)
            and 0 <= self.items <= self.size
            and all_below(self.size, self.heads, self.tails, named)
            and all_below(len(self.relations), self.kinds)
        ):
            raise ValueError("its edges do not fit its entities")
        return self


def all_below(limit: int, *lists: list[int]) -> bool:
    return all(min(numbers) >= 0 and max(numbers) < limit for numbers in lists if numbers)


def build_graph(
    catalog: Catalog,
    side_data: Mapping[str, Path],
    graph: GraphSource = "auto",
    min_items: int = 0,
) -> KnowledgeGraph:
    """`min_items` prunes the entities tied to fewer items: at 2, all that tie nothing together."""
    if graph == "auto":
        graph = "both" if "dbpedia" in side_data else "columns"
    if graph != "columns" and "dbpedia" not in side_data:
        warn("This data set has no DBpedia subgraph, so the graph is built as with graph=columns.")
        graph = "columns"
    draft = _Draft(catalog)
    if graph != "dbpedia":
        draft.add_columns()
    if graph != "columns":
        draft.add_subgraph(read_dbpedia(side_data["dbpedia"]))
    return draft.finished(min_items, _SOURCES[graph])


class _Draft:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        self._entities = [Entity(title) for title in catalog.titles]
        self._numbers: dict[Hashable, int] = {}
        self._edges: dict[str, set[tuple[int, int]]] = defaultdict(set)

    def add_columns(self) -> None:
        for facet in self._catalog.facets.values():
            for code, value in enumerate(facet.values):
                if not facet.flag or is_yes(value):
                    entity = self._value(facet, value)
                    rows = facet.rows_with(code).tolist()
                    self._edges[facet.name].update((row, entity) for row in rows)
        if years := self._catalog.number(Measure.YEAR):
            for row in np.flatnonzero(np.isfinite(years.values)).tolist():
                decade = int(years.values[row]) // 10 * 10
                entity = self._number(("decade", decade), Entity(f"{decade}s", decade=decade))
                self._edges[years.name].add((row, entity))

    def add_subgraph(self, subgraph: Subgraph) -> None:
        places: dict[int, list[int]] = defaultdict(list)
        for item, number in subgraph.items.items():
            if (row := self._catalog.row(item)) is not None:
                places[number].append(row)

        def entities(number: int) -> list[int]:
            if number not in places:
                name = subgraph.names.get(number, "")
                # One who is in a column too stays one entity.
                known = self._numbers.get(("person", name_key(name.partition(" (")[0])))
                places[number] = [known or self._number(number, Entity(name))]
            return places[number]

        counts = Counter(relation for _, relation, _ in subgraph.triples)
        least = _LEAST_RELATION_SHARE * len(subgraph.triples)
        for head, relation, tail in subgraph.triples:
            if head != tail and counts[relation] > least:
                pairs = ((one, other) for one in entities(head) for other in entities(tail))
                self._edges[f"dbpedia {relation}"].update(pairs)

    def finished(self, min_items: int, source: str) -> KnowledgeGraph:
        items, size = len(self._catalog), len(self._entities)
        listed = [
            (min(pair), kind, max(pair))
            for kind, pairs in enumerate(self._edges.values())
            for pair in pairs
            if pair[0] != pair[1]
        ]
        heads, kinds, tails = np.unique(np.array(listed, np.int64).reshape(-1, 3), axis=0).T
        to_items = np.unique((heads * size + tails)[heads < items])
        ties = np.bincount(to_items % size, minlength=size)
        kept = (np.arange(size) < items) | (ties >= min_items)
        stays, renumbered = kept[heads] & kept[tails], np.cumsum(kept) - 1
        heads, tails = renumbered[heads[stays]], renumbered[tails[stays]]
        used, kinds = np.unique(kinds[stays], return_inverse=True)
        entities = [self._entities[number] for number in np.flatnonzero(kept)]
        alone = items - np.count_nonzero(np.union1d(heads, tails) < items)
        relations = list(self._edges)
        return KnowledgeGraph(
            items=items,
            names=[entity.name for entity in entities],
            relations=[relations[kind] for kind in used],
            heads=heads.tolist(),
            kinds=kinds.tolist(),
            tails=tails.tolist(),
            phrases=entity_phrases(self._catalog, entities, ties[kept].tolist()),
            note=f"The knowledge graph is from {source}: {len(entities):,} entities and "
            f"{len(heads):,} edges. Of {items:,} {self._catalog.plural}, {alone:,} with no edge.",
        )

    def _value(self, facet: Facet, value: str) -> int:
        """A person is one entity, in however many columns."""
        key = ("person", name_key(value) or value) if facet.people else ("value", facet.name, value)
        return self._number(key, Entity(facet.label if facet.flag else value, facet))

    def _number(self, key: Hashable, entity: Entity) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self._entities)
            self._entities.append(entity)
        return self._numbers[key]
