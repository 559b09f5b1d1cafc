"""Running the reader's model: a small transformer that `training/` builds."""

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from shelftalk.dialogue import Action
from shelftalk.language.context import Context
from shelftalk.language.reading.labels import Act, Kind, Relation, Role
from shelftalk.language.reading.linking import Feature
from shelftalk.language.reading.proposals import Hint
from shelftalk.retrieval.encoder import open_session
from shelftalk.storage import cached, digest

Floats = NDArray[np.float32]

FOLDER = Path(__file__).parent.parent / "data" / "reader"
MODEL_FILE, VOCABULARY_FILE = "model.onnx", "vocabulary.txt"
WIDTH, COSINES, COSINE_SCALE = 384, 4, 10
_MOST_PIECES, _LONGEST_NAME = 5, 24
_SITUATIONS = {
    Action.RECOMMEND: "list",
    Action.ASK: "ask",
    Action.NO_MATCH: "offer",
    Action.ANSWER: "answer",
    Action.EXPLAIN: "answer",
    Action.CLOSE: "done",
}


class Heads(NamedTuple):
    """Where each part lies in a token's output."""

    acts: slice
    edges: slice
    """Outside a mention, at its start, or further into it."""
    kinds: slice
    roles: slice
    relations: slice
    weights: slice
    """Of a candidate's cosines, and then of its features."""
    column: slice
    value: slice
    words: slice
    """The pretrained embeddings, which training leaves as they are."""


_SIZES = len(Act), 3, len(Kind), len(Role), len(Relation), COSINES + len(Feature), *[WIDTH] * 3
HEADS = Heads(
    *(slice(end - size, end) for size, end in zip(_SIZES, accumulate(_SIZES), strict=True))
)


class Pieces(NamedTuple):
    ids: list[int]
    owners: list[int]
    """For each piece, the word that it is part of; -1 outside the message."""


class Vocabulary:
    def __init__(self, path: Path) -> None:
        from tokenizers import BertWordPieceTokenizer

        self._tokenizer = BertWordPieceTokenizer(str(path))
        self._start, self._end, self._unknown = map(
            self._tokenizer.token_to_id, ("[CLS]", "[SEP]", "[UNK]")
        )
        self._split = lru_cache(1 << 14)(self._ids)

    def message(self, last_turn: str, words: Sequence[str]) -> Pieces:
        opening = self.name(last_turn)
        parts = [self._split(word)[:_MOST_PIECES] for word in words]
        owners = [at for at, part in enumerate(parts) for _ in part]
        ids = [piece for part in parts for piece in part]
        return Pieces([*opening, *ids, self._end], [*[-1] * len(opening), *owners, -1])

    def fitting(self, words: Iterable[str], pieces: int) -> int:
        """How many of the first words have that many pieces or fewer."""
        totals = accumulate(len(self._split(word)[:_MOST_PIECES]) for word in words)
        return sum(1 for _ in takewhile(pieces.__ge__, totals))

    def name(self, text: str) -> list[int]:
        return [self._start, *self._split(text[:200])[:_LONGEST_NAME], self._end]

    def _ids(self, text: str) -> list[int]:
        # The tokenizer refuses lone surrogates.
        found = self._tokenizer.encode(text.encode(errors="replace").decode(), None, False, False)
        return found.ids or [self._unknown]


def last_turn(context: Context, label: str) -> str:
    """The last system turn as the model is told it. `label` names the column asked about."""
    otherwise = "answer" if context.listed else "start"
    return f"{_SITUATIONS.get(context.action or Action.OTHER, otherwise)} {label}".strip()


class Model:
    """Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        self.vocabulary = Vocabulary(folder / VOCABULARY_FILE)
        self._session = open_session(folder / MODEL_FILE)
        self._version = self._session.get_modelmeta().custom_metadata_map["version"]
        self._vector = lru_cache(1 << 10)(self._name_vector)

    def read(self, last: str, words: Sequence[str], hints: Floats) -> tuple[Floats, Floats]:
        """The mean output of the whole input, and that of each word."""
        ids, owners = self.vocabulary.message(last, words)
        outputs = self._run(ids, np.concatenate([hints, np.zeros((1, len(Hint)), "f4")])[owners])
        shares = (np.arange(len(words))[:, None] == owners).astype(np.float32)
        return outputs.mean(axis=0), (shares / shares.sum(axis=1, keepdims=True)) @ outputs

    def vectors(self, texts: Sequence[str], head: slice) -> Floats:
        """Each text's unit vectors by a head and by its words, and then zeros for no text."""

        def build() -> dict[str, Floats]:
            pairs = [[unit(v[head]), unit(v[HEADS.words])] for v in map(self._vector, texts)]
            return {"vectors": np.array([*pairs, np.zeros((2, WIDTH))], np.float32).swapaxes(0, 1)}

        return cached("links", digest(self._version, str(head), *texts), build)["vectors"]

    def _name_vector(self, text: str) -> Floats:
        # One at a time, as the int8 model's result depends on what else is in a batch.
        ids = self.vocabulary.name(text)
        vector: Floats = self._run(ids, np.zeros((len(ids), len(Hint)), np.float32)).mean(axis=0)
        return vector

    def _run(self, ids: list[int], hints: Floats) -> Floats:
        outputs: Floats = self._session.run(None, {"ids": [ids], "hints": hints[None]})[0][0]
        return outputs


@cache
def shipped_model() -> Model:
    return Model(FOLDER)


def unit(vector: Floats) -> Floats:
    return vector / max(float(np.linalg.norm(vector)), 1e-9)


def softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True))
    chances: Floats = odds / odds.sum(axis=-1, keepdims=True)
    return chances
