"""Checks of the cache, the encoder and a model's server."""

import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from shelftalk.errors import ShelftalkError
from shelftalk.llm import LLMSettings
from shelftalk.llm.probe import probe
from shelftalk.retrieval import load_encoder
from shelftalk.storage import cache_folder

_Facts = Iterable[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Finding:
    subject: str
    text: str
    sound: bool = True


def check_up(encoder: str, llm: LLMSettings | None) -> Iterator[Finding]:
    """A failed check does not stop the others."""
    model = probe(llm) if llm else [("model", "not checked; name one with --llm")]
    for subject, facts in (("cache", _cache()), ("encoder", _encoder(encoder)), ("model", model)):
        try:
            yield from (Finding(*fact) for fact in facts)
        except ShelftalkError as problem:
            yield Finding(subject, str(problem), sound=False)


def _cache() -> _Facts:
    folder = cache_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write to {folder} ({error.strerror}). Set SHELFTALK_CACHE to another folder."
        ) from error
    yield "cache", f"{folder} can be written"


def _encoder(name: str) -> _Facts:
    encoder = load_encoder(name)
    if encoder is None:
        yield "encoder", "none, so items are matched by words and facets only"
    else:
        yield "encoder", f"{encoder.name}, {encoder.encode(['a test']).shape[1]:,} dimensions"
