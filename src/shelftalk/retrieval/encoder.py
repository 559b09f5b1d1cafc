"""Sentence encoders: text in, unit vectors out."""

import json
import os
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from shelftalk.errors import ShelftalkError
from shelftalk.retrieval.hub import MODEL_FILE, POOLING_FILE, TOKENIZER_FILE, HubModel, fetch
from shelftalk.storage import digest

Vectors = NDArray[np.float32]

DEFAULT_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"

DEFAULT_SOURCE = HubModel(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        MODEL_FILE: "759c3cd2b7fe7e93933ad23c4c9181b7396442a2ed746ec7c1d46192c469c46e",
        TOKENIZER_FILE: "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0",
    },
)
"""Its weights, exported to ONNX."""
_MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * _MAX_TOKENS
_BATCH_TOKENS = 512
"""Larger batches are no faster on a CPU, and the runtime keeps the memory that they take."""
_MAX_WORKERS = 8
_REMEMBERED_QUERIES = 512


class Encoder(Protocol):
    name: str
    """Keys cached vectors, so two encoders with one name must give the same vectors."""

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One unit vector per text."""
        ...


class OnnxEncoder:
    """A sentence-transformers model exported to ONNX. It is safe to share between threads."""

    def __init__(self, name: str, folder: Path) -> None:
        self.name = name
        try:
            self._tokenizer = _open_tokenizer(folder / TOKENIZER_FILE)
            self._session = open_session(_model_in(folder))
            self._first_token_only = _pools_first_token(folder / POOLING_FILE)
        except Exception as error:
            # Both libraries raise bare exceptions.
            if _was_interrupted(error):
                raise KeyboardInterrupt from None
            raise ShelftalkError(f"the files in {folder} are unreadable: {error}") from error
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        self._output = self._session.get_outputs()[0].name
        self._encode_query = lru_cache(_REMEMBERED_QUERIES)(
            lambda text: self._run([self._tokens(text)])
        )

    def encode(self, texts: Sequence[str]) -> Vectors:
        if len(texts) == 1:
            return self._encode_query(texts[0][:_MAX_CHARACTERS]).copy()
        if not texts:
            return self._encode_query("")[:0].copy()
        tokens = [self._tokens(text[:_MAX_CHARACTERS]) for text in texts]
        order = np.argsort([-len(ids) for ids in tokens], kind="stable")
        with ThreadPoolExecutor(_workers()) as pool:
            batches = list(pool.map(self._run, _batches([tokens[at] for at in order])))
        return np.concatenate(batches)[np.argsort(order)]

    def _tokens(self, text: str) -> list[int]:
        # The tokenizer refuses lone surrogates.
        return list(self._tokenizer.encode(text.encode(errors="replace").decode()).ids)

    def _run(self, batch: list[list[int]]) -> Vectors:
        lengths = np.array([len(ids) for ids in batch])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(batch)
        given = {"input_ids": ids, "attention_mask": mask.astype(np.int64)}
        feed = {name: given.get(name, np.zeros_like(ids)) for name in self._inputs}
        (states,) = self._session.run([self._output], feed)
        if states.ndim == 3:
            states = states[:, 0] if self._first_token_only else (states * mask[..., None]).sum(1)
        norms = np.linalg.norm(states, axis=1, keepdims=True)
        return np.asarray(states / np.maximum(norms, 1e-12), np.float32)


def load_encoder(name: str = DEFAULT_ENCODER) -> Encoder | None:
    """Open an encoder by its name on the Hugging Face Hub, from a folder, or on a server.

    Only "none" gives None.
    """
    if name.casefold() == "none":
        return None
    if is_remote(name):
        from shelftalk.retrieval.remote import RemoteEncoder

        return RemoteEncoder(name)
    try:
        return _open(name)
    except ShelftalkError as error:
        raise ShelftalkError(
            f"Cannot load the encoder {name} ({error}). Check the network connection, give "
            f"--encoder a folder that holds {MODEL_FILE} and {TOKENIZER_FILE}, or match by words "
            "and facets only with --encoder none."
        ) from error


def is_remote(name: str) -> bool:
    return name.startswith("api:")


def _open(name: str) -> OnnxEncoder:
    folder = Path(name)
    if not folder.is_dir():
        return OnnxEncoder(
            name, fetch(DEFAULT_SOURCE if name == DEFAULT_ENCODER else HubModel(name))
        )
    model = _model_in(folder)
    if not model.is_file():
        raise ShelftalkError("the folder has no ONNX model")
    # A model that is replaced in its folder must not inherit the old one's cached vectors.
    version = digest(str(model.stat().st_size), str(model.stat().st_mtime_ns))[:8]
    return OnnxEncoder(f"{folder.resolve()}@{version}", folder)


def _was_interrupted(error: BaseException | None) -> bool:
    """Ctrl-C during the import of a compiled module arrives wrapped in an ImportError."""
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def _model_in(folder: Path) -> Path:
    beside_tokenizer = folder / "model.onnx"
    return beside_tokenizer if beside_tokenizer.is_file() else folder / MODEL_FILE


def _open_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.enable_truncation(_MAX_TOKENS)
    return tokenizer


def open_session(path: Path) -> Any:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # The runtime's own pool spins while idle. Whole batches are run in parallel instead.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])


def _pools_first_token(path: Path) -> bool:
    return path.is_file() and bool(json.loads(path.read_bytes()).get("pooling_mode_cls_token"))


def _batches(longest_first: list[list[int]]) -> Iterator[list[list[int]]]:
    start = 0
    while start < len(longest_first):
        size = _BATCH_TOKENS // max(len(longest_first[start]), 1)
        yield longest_first[start : start + size]
        start += size


def _workers() -> int:
    limit = os.environ.get("OMP_NUM_THREADS", "")
    if limit.isdecimal() and int(limit) > 0:
        return int(limit)
    return min(usable_cores(), _MAX_WORKERS)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1
