"""One sentence embedding per catalogue row. A text that was embedded before is not again."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from shelftalk import storage
from shelftalk.catalog import Catalog
from shelftalk.errors import ShelftalkError, warn
from shelftalk.progress import progress
from shelftalk.retrieval.encoder import Encoder, Vectors
from shelftalk.retrieval.item_texts import VERSION, ItemTexts
from shelftalk.retrieval.vector_files import (
    CHUNK_ROWS,
    NO_KEY,
    Keys,
    Saved,
    claimed_keys,
    read_saved,
    write_chunks,
)

SMALL_CATALOG = 20_000
"""Up to this many items, a chat waits for all the embeddings."""
FEW_ROWS = 1_000
"""In a larger catalogue, it waits for no more than these."""

_NOWHERE = -1


def item_vectors(catalog: Catalog, encoder: Encoder) -> Vectors | None:
    """The memory-mapped vectors of all rows; or None, with a warning, if they would take long."""
    folder, size = _folder(catalog, encoder), len(catalog)
    saved = read_saved(folder)
    if saved.count == size:
        storage.mark_used(folder)
        return saved.vectors[:size]
    if size > SMALL_CATALOG and size - (ready := _ready(catalog, folder, saved)) > FEW_ROWS:
        warn(
            f"Embeddings are ready for {ready:,} of {size:,} items ({ready * 100 // size}%), so "
            "this chat matches by words and facets only. To match by meaning too, run "
            "`shelftalk index CATALOG` with the same file and options, and then start again."
        )
        return None
    try:
        return _complete(catalog, encoder, folder)[0]
    except OSError:
        storage.warn_unwritable()
    plan = _Plan(catalog, folder, read_saved(folder))
    chunks = plan.chunks(encoder, list(range(-(-size // CHUNK_ROWS))))
    return np.concatenate([vectors for *_, vectors in chunks])


def build_vectors(catalog: Catalog, encoder: Encoder) -> int:
    """Save the vectors that are missing, however many. Gives the number of rows encoded."""
    folder = _folder(catalog, encoder)
    if read_saved(folder).count == len(catalog):
        storage.mark_used(folder)
        return 0
    try:
        return _complete(catalog, encoder, folder)[1]
    except OSError as error:
        raise ShelftalkError(
            f"Cannot save the embeddings in {storage.cache_folder()}: {error.strerror or error}. "
            "Set SHELFTALK_CACHE to a folder with room that you can write to."
        ) from None


class _Plan:
    """Where each row's vector comes from: a saved catalogue that has its text, or the encoder."""

    def __init__(self, catalog: Catalog, folder: Path, own: Saved) -> None:
        self._name, self._texts = catalog.name, ItemTexts(catalog)
        self._keys: Keys = storage.cached(
            "texts", f"{catalog.fingerprint}-{VERSION}", lambda: {"keys": self._texts.keys}
        )["keys"]
        self._donors: list[Saved] = []
        self._donor = np.full(len(catalog), _NOWHERE)
        self._place = np.zeros(len(catalog), np.int64)
        self.absorbed: list[Path] = []
        """The other catalogues of which this one holds at least half."""
        self._draw_on(own)
        for other in storage.entries(folder.parent):
            if other != folder and np.isin(claimed := claimed_keys(other), self._keys).any():
                self._draw_on(read_saved(other))
                if np.isin(claimed, self._keys).mean() >= 0.5:
                    self.absorbed.append(other)

    @property
    def to_encode(self) -> int:
        return int(np.count_nonzero(self._donor == _NOWHERE))

    def chunks(self, encoder: Encoder, numbers: list[int]) -> Iterator[tuple[int, Keys, Vectors]]:
        label, total = f"Indexing {self._name} by meaning", self.to_encode
        shown = progress(label, total) if total > CHUNK_ROWS else nullcontext(lambda _: None)
        with shown as advance:
            for number in numbers:
                rows = range(len(self._keys))[number * CHUNK_ROWS : (number + 1) * CHUNK_ROWS]
                yield number, self._keys[rows], self._vectors(encoder, np.array(rows))
                advance(int(np.count_nonzero(self._donor[rows] == _NOWHERE)))

    def _draw_on(self, donor: Saved) -> None:
        if not donor.count:
            return
        wanting = np.flatnonzero(self._donor == _NOWHERE)
        order, keys = np.argsort(donor.keys), self._keys[wanting]
        places = order.take(donor.keys[order].searchsorted(keys), mode="clip")
        found = donor.keys[places] == keys
        self._donor[wanting[found]], self._place[wanting[found]] = len(self._donors), places[found]
        self._donors.append(donor)

    def _vectors(self, encoder: Encoder, rows: NDArray[np.int64]) -> Vectors:
        groups, parts = [], []
        for donor in set(self._donor[rows].tolist()):
            groups.append(group := rows[self._donor[rows] == donor])
            if donor == _NOWHERE:
                parts.append(encoder.encode([self._texts[row] for row in group.tolist()]))
            else:
                parts.append(self._donors[donor].vectors[self._place[group]])
        return np.concatenate(parts, dtype=np.float32)[np.argsort(np.concatenate(groups))]


def _folder(catalog: Catalog, encoder: Encoder) -> Path:
    kind = storage.digest(VERSION, encoder.name)
    return storage.cache_folder() / "embeddings" / kind / catalog.fingerprint


def _ready(catalog: Catalog, folder: Path, saved: Saved) -> int:
    """How many rows need no encoding. Comparing texts takes time, so it needs a likely donor."""
    others = (other for other in storage.entries(folder.parent) if other != folder)
    if any(2 * len(claimed_keys(other)) >= len(catalog) for other in others):
        return len(catalog) - _Plan(catalog, folder, saved).to_encode
    return saved.count


def _complete(catalog: Catalog, encoder: Encoder, folder: Path) -> tuple[Vectors, int]:
    """All rows' vectors, once the missing chunks are saved, and the number of rows encoded."""
    with _only_builder(folder, catalog.name):
        saved = read_saved(folder)
        if saved.damaged:
            warn(f"Some saved embeddings in {folder} are damaged, so they are being rebuilt.")
        plan = _Plan(catalog, folder, saved)
        done = set(np.flatnonzero(saved.keys[::CHUNK_ROWS] != NO_KEY).tolist())
        missing = [number for number in range(-(-len(catalog) // CHUNK_ROWS)) if number not in done]
        write_chunks(folder, plan.chunks(encoder, missing))
        saved = read_saved(folder)
    if saved.count != len(catalog):
        raise OSError("they were removed while being written")
    storage.mark_used(folder)
    for donor in plan.absorbed:
        # An earlier version of this catalogue: nothing else of it is left in the cache.
        if not storage.entries_of(donor.name):
            storage.remove(donor)
    storage.prune(folder.parent)
    return saved.vectors[: len(catalog)], plan.to_encode


@contextmanager
def _only_builder(folder: Path, name: str) -> Iterator[None]:
    """The system frees the lock when its holder dies, and whoever waits takes over."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        print(f"Waiting for another process that is indexing {name}.", file=sys.stderr, flush=True)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()
