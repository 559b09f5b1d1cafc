"""From examples to tensors, through the same proposals and features that a chat uses."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.words import name_key
from shelftalk.language.context import Context
from shelftalk.language.reading.labels import Act, Kind, Relation, Role
from shelftalk.language.reading.linking import Candidates, Feature
from shelftalk.language.reading.model import Floats, Vocabulary
from shelftalk.language.reading.proposals import Hint
from shelftalk.language.reading.tokens import Token, tokenize
from shelftalk.preferences import Order, Preferences, Value, Want, Wish
from training.catalogs import Edition
from training.labels import Example, Mark

UNKNOWN = -100
_LONGEST_MESSAGE = 90
_RIVAL_VALUES = 44
"""How many wrong values a training batch is shown."""
_REVISING = {Act.INSTEAD, Act.MEANT}


@dataclass
class Link:
    span: int
    candidates: Candidates
    right: NDArray[np.bool_]


@dataclass
class Batch:
    """Messages, and then the texts of some columns and values of one catalogue."""

    ids: list[list[int]] = field(default_factory=list)
    hints: list[Floats] = field(default_factory=list)
    words: list[int] = field(default_factory=list)
    """For each piece of each message, its word's number in the batch, or -1."""
    acts: list[list[bool]] = field(default_factory=list)
    edges: list[int] = field(default_factory=list)
    spans: list[range] = field(default_factory=list)
    classes: list[tuple[int, int, int]] = field(default_factory=list)
    """Each span's kind, role and relation."""
    links: list[Link] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    """The words of each link, and then the texts of the columns and values."""
    columns: list[int] = field(default_factory=list)
    values: list[int] = field(default_factory=list)


class Batcher:
    """With `noisy`, the evidence is made as poor as it is in a large, untidy catalogue."""

    def __init__(self, vocabulary: Vocabulary, rng: random.Random, noisy: bool) -> None:
        self._vocabulary, self._rng, self._noisy = vocabulary, rng, noisy

    def batch(self, examples: Sequence[Example], edition: Edition) -> Batch:
        batch = Batch()
        for one in examples:
            self._add(batch, one, edition)
        self._add_texts(batch, edition)
        return batch

    def _add(self, batch: Batch, one: Example, edition: Edition) -> None:
        tokens = tokenize(one.text)[:_LONGEST_MESSAGE]
        spans = [(mark, span) for mark in one.marks if (span := _span(mark, tokens))]
        context, first = self._context(one, edition), len(batch.edges)
        label = next((a.label for a in edition.linker.attributes if a.column == context.asked), "")
        last = f"{one.situation} {label if context.asked else ''}".strip()
        ids, owners = self._vocabulary.message(last, [token.text for token in tokens])
        hints = edition.proposer.hints(tokens, ())
        self._add_hints(hints, one, tokens, spans)
        batch.ids.append(ids)
        batch.hints.append(np.concatenate([hints, np.zeros((1, len(Hint)), "f4")])[owners])
        batch.words += [owner if owner < 0 else first + owner for owner in owners]
        batch.acts.append([act in one.acts for act in Act])
        edges = [UNKNOWN if one.partial else 0] * len(tokens)
        for mark, span in spans:
            if mark.kind or mark.role is not Role.NONE:
                edges[span.start : span.stop] = [1] + [2] * (len(span) - 1)
            if mark.linked and mark.kind in (Kind.TERM, Kind.NUMBER, Kind.COLUMN):
                found = edition.linker.candidates(tokens, span.start, span.stop, mark.kind, context)
                right = _right(mark, one.text[mark.start : mark.end], found, edition)
                if right.any():
                    batch.links.append(Link(len(batch.spans), found, right))
                    batch.phrases.append(one.text[mark.start : mark.end])
                if self._noisy and self._rng.random() < 0.25:
                    found.features[found.features[:, Feature.WHOLE] == 0, Feature.SYNONYM :] = 0
            batch.spans.append(range(first + span.start, first + span.stop))
            batch.classes.append(
                (
                    _number(Kind, mark.kind),
                    _number(Role, mark.role),
                    _number(Relation, mark.relation),
                )
            )
        batch.edges += edges

    def _context(self, one: Example, edition: Edition) -> Context:
        """A state that the message might have been said in."""
        rng, held = self._rng, list[Wish]()
        if one.situation != "start":
            held += [Order(name, True) for name in edition.names.values() if rng.random() < 0.15]
        for mark in one.marks if one.situation != "start" else ():
            earlier = mark.role in (Role.DROP, Role.KEEP)
            chance = 0.85 if earlier or one.acts & _REVISING else 0.3
            if (name := edition.names.get(mark.column or "")) and rng.random() < chance:
                values = tuple(Value(name, value) for value in mark.values)
                same = values and (earlier or rng.random() < 0.3)
                held.append(Want(values) if same else Order(name, True))
        return Context(Preferences(tuple(held)), asked=edition.names.get(one.asked or ""))

    def _add_hints(
        self, hints: Floats, one: Example, tokens: list[Token], spans: list[tuple[Mark, range]]
    ) -> None:
        chance = self._rng.random
        for mark, span in spans:
            start, rest, whole = span.start, slice(span.start + 1, span.stop), list(span)
            if mark.kind is Kind.TITLE and chance() < (0.75 if one.style == "redial" else 0.4):
                hints[start, Hint.TITLE_START if len(span) > 1 else Hint.ONE_WORD_TITLE] = 1
                hints[rest, Hint.TITLE_REST] = 1
            elif not mark.linked and mark.kind in (None, Kind.TERM) and chance() < 0.6:
                hints[start, Hint.VALUE_START] = hints[rest, Hint.VALUE_REST] = 1
                hints[whole, Hint.PERSON] = len(span) > 1 and tokens[start].text[0].isupper()
            listed = 0.5 if mark.kind is Kind.TITLE else 0.15 * (mark.kind is Kind.TERM)
            if one.situation != "start" and chance() < listed:
                hints[whole, Hint.IN_LISTED_TITLE] = [len(tokens[at].key) > 3 for at in span]
        if not self._noisy or chance() < 0.45:
            return
        # Among thousands of titles and people, ordinary words often name one.
        for at, token in enumerate(tokens):
            if token.key and chance() < 0.22:
                hints[at, Hint.ONE_WORD_TITLE] = 1
            if len(token.key) > 2 and not hints[at, Hint.VALUE_START] and chance() < 0.15:
                hints[at, [Hint.PART_OF_NAME, Hint.PERSON]] = 1
            if token.key and at + 1 < len(tokens) and tokens[at + 1].key and chance() < 0.04:
                hints[at, Hint.TITLE_START] = hints[at + 1, Hint.TITLE_REST] = 1

    def _add_texts(self, batch: Batch, edition: Edition) -> None:
        linker, rng = edition.linker, self._rng
        columns = {at for link in batch.links for at in link.candidates.attributes.tolist()}
        values = set(range(len(linker.values)))
        if self._noisy:
            values = set(rng.sample(sorted(values), min(len(values), _RIVAL_VALUES)))
        for link in batch.links:
            named = link.candidates.features[
                :, [Feature.SHARED_WORD, *range(Feature.WHOLE, len(Feature))]
            ]
            needed = link.right | named.any(axis=1)
            values.update(link.candidates.vectors[needed].tolist())
        batch.columns, batch.values = sorted(columns - {-1}), sorted(values - {-1})
        column_texts, value_texts = linker.column_texts(), linker.value_texts()
        for text in (
            *(column_texts[at] for at in batch.columns),
            *(value_texts[at] for at in batch.values),
        ):
            batch.phrases.append(text)
            batch.ids.append(self._vocabulary.name(text))
            batch.hints.append(np.zeros((len(batch.ids[-1]), len(Hint)), np.float32))


def _span(mark: Mark, tokens: Sequence[Token]) -> range | None:
    inside = [at for at, t in enumerate(tokens) if t.start < mark.end and t.end > mark.start]
    return range(inside[0], inside[-1] + 1) if inside else None


def _number(classes: type[Kind | Role | Relation], one: object) -> int:
    return UNKNOWN if one is None else list(classes).index(one)


def _right(mark: Mark, said: str, found: Candidates, edition: Edition) -> NDArray[np.bool_]:
    """Which candidates are right, in an edition that may have lost the column or the value."""
    nothing = np.arange(len(found.values)) == 0
    if mark.column is None:
        return nothing
    attributes, lexicon = edition.linker.attributes, edition.proposer.lexicon
    bare = np.array([value is None for value in found.values])
    name = edition.names.get(mark.column)
    if name is None:
        if mark.kind is Kind.TERM and not mark.relation:
            # Another column may have the value too, and then the label says nothing.
            return nothing & (not found.matches)
        labels = [lexicon.kind_of(a.column) if a.column else a.label for a in attributes]
        same = np.isin(found.attributes, [at for at, x in enumerate(labels) if x == mark.column])
        if (bare & same).any() or mark.kind is Kind.COLUMN:
            return bare & same if (bare & same).any() else nothing
        return nothing | np.isin(
            found.attributes, [at for at, a in enumerate(attributes) if not a.column]
        )
    own = np.isin(found.attributes, [at for at, a in enumerate(attributes) if a.column == name])
    whole = (found.features[:, [Feature.WHOLE, Feature.SYNONYM]].any(axis=1)) & (
        found.features[:, [Feature.INNER, Feature.MISSPELT]].sum(axis=1) == 0
    )
    if mark.kind is Kind.TERM and mark.relation in (Relation.LOW, Relation.HIGH) and whole.any():
        # Where there is a price band beside the price, "cheap" means the band.
        return whole
    keys = set(map(name_key, mark.values))
    right = own & np.array([v is not None and name_key(v.name) in keys for v in found.values])
    facet = edition.proposer.catalog.facets.get(name)
    if right.any() or (facet and any(facet.code(value) is not None for value in mark.values)):
        return right
    described = bool(keys) and name_key(said) not in keys and not (facet and facet.people)
    return (own & bare) | (nothing & described)
