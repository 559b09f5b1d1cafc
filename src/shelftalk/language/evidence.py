"""Which passage of an item's row bears on a question, and whether it settles it.

A small cross-encoder, built by `training/evidence.py`, judges each passage by itself.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum, auto
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog import Catalog, Measure
from shelftalk.catalog.variants import Offer
from shelftalk.catalog.words import fold, unmarked
from shelftalk.language.reading.model import MODEL_FILE, VOCABULARY_FILE, Floats, softmax
from shelftalk.language.wording.terms import shortened, spanning
from shelftalk.retrieval.encoder import open_session
from shelftalk.retrieval.keywords import FUNCTION_WORDS
from shelftalk.retrieval.terms import spoken, stem

FOLDER = Path(__file__).parent / "data" / "evidence"
LONGEST_QUESTION, LONGEST_PASSAGE = 32, 64
"""In word pieces."""
_MOST_PASSAGES, _BATCH = 32, 8
_PASSAGE_CHARACTERS, _TEXT_CHARACTERS, _VALUES_AT_ONCE = 240, 20_000, 8
_SENTENCE_END = re.compile(r"(?<=[\w)%\"”®™]{2}[.!?])\s+(?=[^a-z])|\s*[\n•·]\s*")
_CLAUSE = re.compile(rf"\S.{{0,{_PASSAGE_CHARACTERS}}}(?:$|[,;]|\s)|\S{{1,{_PASSAGE_CHARACTERS}}}")
_SHARING, _UNSHARING = 0.4, 6.0
"""Factors on the odds that a passage is irrelevant, by whether it has a word of the question."""
_ECHOING = (0.05, 0.4)
"""Further factors, on `NONE` and `BEARS`, if it has them all."""
_INVERSION = re.compile(
    r"^(is|are|does|do|can|will|would|has|was) (it|they|these|this|that|there|i|we|you)\b", re.I
)
_ITEM_CHARACTERS = 160
_YES, _NO, _DOUBT, _BEARS = 0.88, 0.65, 0.5, 0.25
"""The chances at which a passage says yes, says no, contradicts another, and is worth quoting."""


class Bearing(IntEnum):
    NONE = 0
    BEARS = auto()
    YES = auto()
    NO = auto()


@dataclass(frozen=True)
class Passage:
    """A sentence of a row, word for word, or a cell with its column's label."""

    text: str
    label: str = ""

    def __str__(self) -> str:
        return f"{self.label}: {self.text}" if self.label else self.text


@dataclass(frozen=True)
class Finding:
    verdict: bool | None = None
    """None unless the row settles a question of yes or no."""
    quotes: tuple[Passage, ...] = ()


def find(question: str, passages: Sequence[Passage]) -> Finding:
    asked = content_stems(question)
    shared = {one: len(asked & content_stems(str(one))) for one in passages}
    if not (chosen := sorted(passages, key=shared.__getitem__, reverse=True)[:_MOST_PASSAGES]):
        return Finding()
    chances = shipped_model().chances(question, list(map(str, chosen)))
    chances[:, Bearing.NONE] *= [_SHARING if shared[one] else _UNSHARING for one in chosen]
    echoing = [shared[one] == len(asked) > 1 for one in chosen]
    chances[echoing, : Bearing.YES] *= _ECHOING
    return weigh(chances / chances.sum(axis=1, keepdims=True), chosen)


def content_stems(text: str) -> set[str]:
    return {stem(word) for word in spoken(text) if word not in FUNCTION_WORDS}


def suits(request: str, items: Sequence[str]) -> Floats:
    """For each item, the chance of each `Bearing` on a need. With none, it is the wrong kind."""
    texts = [shortened(item, _ITEM_CHARACTERS) for item in items]
    return shipped_model().chances(as_request(request), texts)


def as_request(text: str) -> str:
    """The sign tells the model that this is no question."""
    return f"{shortened(text, _ITEM_CHARACTERS)} ="


def weigh(chances: Floats, passages: Sequence[Passage]) -> Finding:
    """A row that says both yes and no settles nothing, and both passages are quoted."""
    yes, no = (chances[:, bearing] for bearing in (Bearing.YES, Bearing.NO))
    for_it, against = passages[int(yes.argmax())], passages[int(no.argmax())]
    if min(yes.max(), no.max()) >= _DOUBT:
        return Finding(None, (for_it, against))
    if yes.max() >= _YES:
        return Finding(True, (for_it,))
    if no.max() >= _NO:
        return Finding(False, (against,))
    best = int(chances[:, Bearing.NONE].argmin())
    return Finding(None, (passages[best],) if 1 - chances[best, Bearing.NONE] >= _BEARS else ())


def passages_of(catalog: Catalog, offer: Offer, cells: bool = True) -> list[Passage]:
    found = [Passage(catalog.titles[offer.row], "name")]
    for name, facet in catalog.facets.items():
        values = offer.values[name]
        # A part of a list of sizes would deny the rest.
        step = _VALUES_AT_ONCE if facet.loose else max(len(values), 1)
        parts = (values[at : at + step] for at in range(0, len(values), step))
        found += [Passage(", ".join(part), facet.label) for part in parts]
    for name, number in catalog.numbers.items():
        if (span := offer.spans[name]) and number.measure is not Measure.POPULARITY:
            found.append(Passage(spanning(number, span, labelled=False), number.label))
    found = found if cells else [one for one in found if one.label in ("name", "tag")]
    for name, text in catalog.texts.items():
        if text.is_prose:
            label = "" if text is catalog.description else text.label
            found += [Passage(one, label) for one in sentences(offer.texts[name])]
    return list(dict.fromkeys(found))


def sentences(text: str) -> Iterator[str]:
    """Sentences, lines and bullets. A long one is cut between words."""
    for sentence in _SENTENCE_END.split(text[:_TEXT_CHARACTERS]):
        parts = (part.strip(" \t\r-*") for part in _CLAUSE.findall(sentence))
        yield from (part for part in parts if any(map(str.isalnum, part)))


class Vocabulary:
    """A file of pieces and their log chances. The first four are padding, start, end, unknown."""

    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer, models, pre_tokenizers

        lines = (line.split("\t") for line in path.read_text("utf-8").splitlines())
        self._tokenizer = Tokenizer(models.Unigram([(p, float(s)) for p, s in lines], 3, False))
        self._tokenizer.pre_tokenizer = pre_tokenizers.Metaspace()

    def pair(self, question: str, passage: str) -> list[int]:
        # The backbone learnt to judge statements.
        claim = _INVERSION.sub(r"\2 \1", question).rstrip("?. ")
        asked, said = self._ids(claim)[-LONGEST_QUESTION:], self._ids(passage)[:LONGEST_PASSAGE]
        return [1, *said, 2, *asked, 2]

    def _ids(self, text: str) -> list[int]:
        plain = " ".join(fold(unmarked(text[:1000])).replace("’", "'").split())
        # The tokenizer refuses lone surrogates.
        return list(self._tokenizer.encode(plain.encode(errors="replace").decode()).ids)


class Model:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self._vocabulary = Vocabulary(folder / VOCABULARY_FILE)
        self._session = open_session(folder / MODEL_FILE)

    def chances(self, question: str, passages: Sequence[str]) -> Floats:
        """For each passage, the chance of each `Bearing`."""
        pairs = [self._vocabulary.pair(question, passage) for passage in passages]
        order = np.argsort(list(map(len, pairs)), kind="stable")
        logits = np.empty((len(pairs), len(Bearing)), np.float32)
        for places in np.split(order, range(_BATCH, len(order), _BATCH)):
            (logits[places],) = self._session.run(None, {"ids": padded([pairs[n] for n in places])})
        return softmax(logits)


def padded(pairs: Sequence[Sequence[int]], step: int = 1) -> NDArray[np.int64]:
    width = -(-max(map(len, pairs)) // step) * step
    return np.array([[*pair, *[0] * (width - len(pair))] for pair in pairs], np.int64)


@cache
def shipped_model() -> Model:
    return Model(FOLDER)
