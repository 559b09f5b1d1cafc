"""A sentence encoder on a server that follows OpenAI's protocol."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shelftalk.errors import ShelftalkError
from shelftalk.llm import LLMSettings, Usage
from shelftalk.llm.server import Server

_NAME = re.compile(r"api:(?P<model>.+?)(?:@(?P<url>\w+://.*))?")
_BATCH = 96
"""Gemini takes at most 100 texts at once."""
_MAX_CHARACTERS = 1024
_REMEMBERED_QUERIES = 512


class RemoteEncoder:
    """Named api:MODEL or api:MODEL@URL. It is safe to share between threads."""

    def __init__(self, name: str) -> None:
        # Any other @ with a colon after it is a URL that lacks its scheme, and may hold a password.
        if not (found := _NAME.fullmatch(name)) or re.search("@.*:", found["model"]):
            raise ShelftalkError(
                "An encoder on a server is named api:MODEL or api:MODEL@URL, "
                "as in api:nomic-embed-text@http://localhost:11434/v1."
            )
        self._settings = LLMSettings(model=found["model"], base_url=found["url"], concurrency=4)
        self._server = Server(self._settings, Usage())
        self.name = f"api:{found['model']}@{self._server.address}"
        self._width: int | None = None
        self._encode_query = lru_cache(_REMEMBERED_QUERIES)(lambda text: self._fetch([text]))

    def encode(self, texts: Sequence[str]) -> NDArray[np.float32]:
        if len(texts) <= 1:
            return self._encode_query("".join(texts))[: len(texts)].copy()
        batches = [texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH)]
        with ThreadPoolExecutor(self._settings.concurrency) as pool:
            return np.concatenate(list(pool.map(self._fetch, batches)))

    def _fetch(self, texts: Sequence[str]) -> NDArray[np.float32]:
        # Servers refuse an empty text.
        sent = [t[:_MAX_CHARACTERS].encode(errors="replace").decode().strip() or "-" for t in texts]
        with self._server.call() as deadline:
            body = {"model": self._settings.model, "input": sent}
            answer = self._server.post("/embeddings", body, deadline)
        try:
            vectors = self._vectors(answer, len(texts))
        except (KeyError, TypeError, ValueError, AttributeError):
            raise ShelftalkError(
                f"{self.name} did not give one vector of the same size for each text. "
                "Check that it is an embedding model."
            ) from None
        norms = np.linalg.norm(vectors, axis=1, keepdims=True)
        return np.asarray(vectors / np.maximum(norms, 1e-12), np.float32)

    def _vectors(self, answer: dict[str, Any], count: int) -> NDArray[np.float32]:
        entries = sorted(answer["data"], key=lambda entry: entry.get("index") or 0)
        vectors = np.array([entry["embedding"] for entry in entries], np.float32)
        rows, width = vectors.shape
        self._width = self._width or width
        if not width or (rows, width) != (count, self._width) or not np.isfinite(vectors).all():
            raise ValueError("not one vector for each text")
        return vectors
