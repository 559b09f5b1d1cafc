"""The form that a model fills in for a message, built from a catalogue's columns."""

from enum import StrEnum
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field, create_model

from shelftalk.catalog import Catalog, Facet
from shelftalk.language.meaning import Intent
from shelftalk.language.wording.terms import shortened
from shelftalk.retrieval.ranking import highest

_MOST_NOTES = 8
_MOST_VALUES, _EXAMPLES = 30, 3
_LONGEST_VALUE = 40
_INTENTS = tuple(intent.value for intent in Intent if intent not in (Intent.FOREIGN, Intent.UNDO))


class Kind(StrEnum):
    """What a note says. prompts/understand.md defines each."""

    WANT = "want"
    AVOID = "avoid"
    MIN = "min"
    MAX = "max"
    MORE = "more"
    LESS = "less"
    MOST = "most"
    LEAST = "least"
    DROP = "drop"
    LIKED = "liked"
    SEEN = "seen"
    REJECTED = "rejected"
    ITEM = "item"
    ASKS = "asks"
    COUNT = "count"


class Note(BaseModel):
    said: str
    kind: Kind
    column: str
    value: str


class Form(BaseModel):
    language: str
    intent: str
    notes: list[Note]


def form_for(catalog: Catalog) -> type[Form]:
    """Plain strings and enums only: servers differ in what else of JSON Schema they take."""
    note = create_model("Note", __base__=Note, column=_one_of("none", *describe_columns(catalog)))
    notes: Any = list[note]  # type: ignore[valid-type]
    return create_model(
        "Form",
        __base__=Form,
        intent=_one_of(*_INTENTS),
        notes=(notes, Field(max_length=_MOST_NOTES)),
    )


def describe_columns(catalog: Catalog) -> dict[str, str]:
    """What a model is told of each column. Ignored ones are in none of these tables."""
    described = {name: _describe_facet(facet) for name, facet in catalog.facets.items()}
    for name, number in catalog.numbers.items():
        described[name] = f"number {number.unit}".strip()
    if catalog.description:
        described[catalog.description.name] = "text"
    return described


def _describe_facet(facet: Facet) -> str:
    counts = np.diff(facet.code_offsets).astype(float)
    codes = highest(counts, _EXAMPLES if facet.people else _MOST_VALUES).tolist()
    names = [shortened(facet.values[code], _LONGEST_VALUE) for code in codes]
    return ", ".join(names) + ", ..." * (len(codes) < len(counts))


def _one_of(*names: str) -> Any:
    return Literal[names], ...
