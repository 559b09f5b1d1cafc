"""The graphs that come beside a data set: parts of DBpedia and of ConceptNet."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from shelftalk.datasets.lines import json_entries, text_lines
from shelftalk.errors import ShelftalkError

_RESOURCE = re.compile(r"<\w+://dbpedia\.org/resource/(.*)>")


@dataclass(frozen=True, slots=True)
class Subgraph:
    """Entities and relations go by the files' own numbers."""

    names: dict[int, str]
    items: dict[str, int]
    """From an item's id to its entity. Items that were never linked are missing."""
    triples: list[tuple[int, int, int]]
    """Head, relation and tail."""


def read_dbpedia(folder: Path) -> Subgraph:
    numbers = json_entries(folder / "entity2id.json", int)
    # Whatever its name says, this file is one object. An item without a resource has null.
    resources = json_entries(folder / "id2entity.jsonl", str)
    edges_file = folder / "dbpedia_subkg.json"
    edges = json_entries(edges_file, _edges)
    if not all(map(str.isdecimal, edges)):
        raise ShelftalkError(f"{edges_file}: a key is not an entity's number. Fetch it again.")
    return Subgraph(
        {number: _name(resource) for resource, number in numbers.items()},
        {item: numbers[resource] for item, resource in resources.items() if resource in numbers},
        [(int(head), *edge) for head, own in edges.items() for edge in own],
    )


def read_conceptnet(folder: Path) -> list[tuple[str, str]]:
    """Pairs of related terms. How they are related is dropped."""
    return text_lines(folder / "conceptnet_one_hop_edges.txt", _terms)


def _edges(pairs: Any) -> list[tuple[int, int]]:
    return [(int(relation), int(tail)) for relation, tail in pairs]


def _name(resource: str) -> str:
    match = _RESOURCE.fullmatch(resource)
    return unquote(match[1]).replace("_", " ") if match else ""


def _terms(line: str) -> tuple[str, str]:
    cells = line.split()
    if len(cells) != 3:
        raise ValueError("it is not a relation and two terms")
    return cells[1].replace("_", " "), cells[2].replace("_", " ")
