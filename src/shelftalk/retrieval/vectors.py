"""One sentence embedding per catalogue row, cached by content."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, nullcontext
from itertools import islice
from pathlib import Path

import numpy as np

from shelftalk.catalog import Catalog
from shelftalk.catalog.columns import Facet, Role
from shelftalk.errors import warn
from shelftalk.progress import progress
from shelftalk.retrieval.encoder import Encoder, Vectors
from shelftalk.storage import cache_folder, cached, digest

_VERSION = "1"
_CHUNK_ROWS = 256
_VALUES_PER_FACET = 6
_COMMONPLACE_SHARE = 0.6
_LOCK_SECONDS = 30


def item_vectors(catalog: Catalog, encoder: Encoder) -> Vectors:
    """The memory-mapped vectors of all rows. Only text that is new to this encoder is encoded."""
    key = digest(_VERSION, catalog.fingerprint, encoder.name)
    return cached("vectors", key, lambda: {"vectors": _build(catalog, encoder)})["vectors"]


def _build(catalog: Catalog, encoder: Encoder) -> Vectors:
    path = cache_folder() / "embeddings" / f"{digest(_VERSION, encoder.name)}.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return _embed(catalog, encoder, path)
    except (OSError, sqlite3.DatabaseError) as error:
        warn(
            f"Cannot use the saved embeddings in {path} ({error}), so every item is encoded anew. "
            "Delete that file, or set SHELFTALK_CACHE to a folder that you can write to."
        )
        # An empty name gives a temporary database.
        return _embed(catalog, encoder, "")


def _embed(catalog: Catalog, encoder: Encoder, path: Path | str) -> Vectors:
    size = len(catalog)
    vectors = np.empty((size, encoder.encode([catalog.noun]).shape[1]), np.float32)
    texts = _texts(catalog)
    label = f"Indexing {catalog.name} by meaning"
    shown = progress(label, size) if size > _CHUNK_ROWS else nullcontext(lambda _: None)
    with closing(sqlite3.connect(path, timeout=_LOCK_SECONDS)) as store, shown as advance:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB)")
        for start in range(0, size, _CHUNK_ROWS):
            chunk = list(islice(texts, _CHUNK_ROWS))
            vectors[start : start + len(chunk)] = _embed_chunk(chunk, encoder, store)
            advance(len(chunk))
    return vectors


def _embed_chunk(texts: list[str], encoder: Encoder, store: sqlite3.Connection) -> Vectors:
    """Each chunk is saved as soon as it is encoded, so an interrupted build resumes."""
    keys = [digest(text) for text in texts]
    slots = ",".join("?" * len(keys))
    known = dict(store.execute(f"SELECT key, vector FROM vectors WHERE key IN ({slots})", keys))
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        encoded = encoder.encode(list(new.values())).astype("<f2")
        fresh = {key: vector.tobytes() for key, vector in zip(new, encoded, strict=True)}
        with store:
            store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
        known |= fresh
    halves = np.frombuffer(b"".join(known[key] for key in keys), "<f2")
    return halves.reshape(len(keys), -1).astype(np.float32)


def _texts(catalog: Catalog) -> Iterator[str]:
    """What each row is about: its title, kinds and prose.

    Names of people blur a description, so they are given only where there is none.
    """
    facets = [facet for facet in catalog.facets.values() if not _commonplace(facet, len(catalog))]
    main = catalog.description
    others = [t for t in catalog.texts.values() if t.role is Role.TEXT and t is not main]
    for row in range(len(catalog)):
        title = catalog.titles[row]
        description = main.values[row] if main else ""
        kinds = [
            ", ".join(facet.values_of(row)[:_VALUES_PER_FACET])
            for facet in facets
            if not (facet.people and description)
        ]
        notes = [note for text in others if (note := text.values[row]) not in title]
        yield ". ".join(filter(None, [title, *kinds, description, *notes]))


def _commonplace(facet: Facet, size: int) -> bool:
    """Whether most rows share one value, as with a language code."""
    return bool(np.diff(facet.code_offsets).max(initial=0) > _COMMONPLACE_SHARE * size)
