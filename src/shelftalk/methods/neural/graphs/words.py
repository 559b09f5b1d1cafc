"""The graph of words: from ConceptNet, or else from what is said together."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import BaseModel, ConfigDict, model_validator
from scipy import sparse

from shelftalk.catalog.hints import load_hints
from shelftalk.catalog.words import singular, words
from shelftalk.datasets.graph_files import read_conceptnet
from shelftalk.methods.neural.graphs.knowledge import all_below

_NEIGHBOURS = 5
_FEWEST_MEETINGS = 3
_LEAST_LIFT = 2


class WordGraph(BaseModel):
    """Its edges have no type. Each is listed once, and runs both ways."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    version: Literal[1] = 1
    words: list[str]
    heads: list[int]
    tails: list[int]
    note: str

    @property
    def size(self) -> int:
        return len(self.words)

    def nodes(self, said: Iterable[str]) -> list[int]:
        """Those of the words that are in the graph, whatever their plural."""
        places = self._places
        return [places[stem] for stem in map(singular, said) if stem in places]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {word: place for place, word in enumerate(self.words)}

    @model_validator(mode="after")
    def _whole(self) -> Self:
        if len(self.heads) != len(self.tails) or not all_below(self.size, self.heads, self.tails):
            raise ValueError("its edges do not fit its words")
        return self


def build_word_graph(
    lines: Iterable[Sequence[str]], side_data: Mapping[str, Path], most_words: int | None = None
) -> WordGraph:
    """`lines` holds the words of each line of training. `most_words` prunes to the most said."""
    fillers = load_hints().fillers
    stems = [{singular(w) for w in line if w not in fillers} for line in lines]
    counts = Counter(stem for line in stems for stem in line)
    vocabulary = sorted(counts, key=lambda stem: (-counts[stem], stem))[:most_words]
    if "conceptnet" in side_data:
        source = "ConceptNet"
        terms = read_conceptnet(side_data["conceptnet"])
        pairs = [(_term(one), _term(other)) for one, other in terms]
        if most_words is None:
            vocabulary = sorted({term for pair in pairs for term in pair} - set(fillers))
    else:
        source = "words said together in the training dialogues"
        pairs = _said_together(stems, vocabulary)
    places = {word: place for place, word in enumerate(vocabulary)}
    known = ((places[one], places[other]) for one, other in pairs if {one, other} <= places.keys())
    edges = sorted({(min(edge), max(edge)) for edge in known if edge[0] != edge[1]})
    return WordGraph(
        words=vocabulary,
        heads=[head for head, _ in edges],
        tails=[tail for _, tail in edges],
        note=f"The word graph is from {source}: {len(places):,} words and {len(edges):,} edges.",
    )


def _term(text: str) -> str:
    return " ".join(map(singular, words(text)))


def _said_together(lines: list[set[str]], vocabulary: list[str]) -> list[tuple[str, str]]:
    """Each word with those that share its lines most beyond chance."""
    places = {word: place for place, word in enumerate(vocabulary)}
    cells = [(row, places[w]) for row, line in enumerate(lines) for w in line if w in places]
    if not cells:
        return []
    said = sparse.csr_array((np.ones(len(cells)), tuple(np.array(cells).T)))
    meetings, counts = (said.T @ said).tocsr().sorted_indices(), said.sum(axis=0)
    pairs: list[tuple[str, str]] = []
    for place, word in enumerate(vocabulary):
        own = slice(*meetings.indptr[place : place + 2])
        others, met = meetings.indices[own], meetings.data[own]
        lift = met * len(lines) / (counts[place] * counts[others])
        fit = (others != place) & (met >= _FEWEST_MEETINGS) & (lift >= _LEAST_LIFT)
        best = np.argsort(-(met * np.log(lift))[fit], kind="stable")[:_NEIGHBOURS]
        pairs += [(word, vocabulary[other]) for other in others[fit][best]]
    return pairs
