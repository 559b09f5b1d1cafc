"""Nested dataclasses of arrays, saved as one JSON outline and one .npz file. No pickle."""

import json
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, TypeVar, get_args, get_type_hints

import numpy as np
from scipy import sparse

from shelftalk.storage import Arrays

T = TypeVar("T")

_FORMAT = 1


def write(value: object, stem: Path) -> None:
    arrays: Arrays = {}
    outline = {"format": _FORMAT, "content": _outline(value, arrays)}
    stem.with_suffix(".json").write_text(json.dumps(outline), "utf-8")
    np.savez(stem.with_suffix(".npz"), allow_pickle=False, **arrays)


def read(kind: type[T], stem: Path) -> T:
    """Classes come from the annotations of `kind`, never from the file."""
    outline = json.loads(stem.with_suffix(".json").read_text("utf-8"))
    if outline["format"] != _FORMAT:
        raise ValueError(f"it has format {outline['format']}, and this version reads {_FORMAT}")
    with np.load(stem.with_suffix(".npz"), allow_pickle=False) as arrays:
        restored: T = _restored(kind, outline["content"], arrays)
    return restored


def _outline(value: Any, arrays: Arrays) -> Any:
    if isinstance(value, np.ndarray):
        arrays[name := str(len(arrays))] = value
        return {"array": name}
    if sparse.issparse(value):
        rows = value.tocsr()
        parts = _outline([rows.data, rows.indices, rows.indptr], arrays)
        return {"sparse": parts, "shape": [*map(int, rows.shape)]}
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    if isinstance(value, dict):
        return {"parts": {name: _outline(part, arrays) for name, part in value.items()}}
    if isinstance(value, list):
        return [part if isinstance(part, str) else _outline(part, arrays) for part in value]
    return value


def _restored(kind: Any, outline: Any, arrays: Arrays) -> Any:
    match outline:
        case {"array": name}:
            return arrays[name]
        case {"sparse": parts, "shape": shape}:
            matrix = sparse.csr_array(tuple(_restored(None, parts, arrays)), shape=tuple(shape))
            # SciPy would read out of bounds for a damaged matrix.
            matrix.check_format()
            return matrix
        case {"parts": parts} if isinstance(kind, type) and is_dataclass(kind):
            kinds = get_type_hints(kind)
            return kind(**{name: _restored(kinds[name], p, arrays) for name, p in parts.items()})
        case {"parts": parts}:
            return {name: _restored(None, part, arrays) for name, part in parts.items()}
        case list():
            (each,) = get_args(kind) or (None,)
            return [p if isinstance(p, str) else _restored(each, p, arrays) for p in outline]
    return outline
