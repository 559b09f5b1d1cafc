"""From names and paths to a catalogue and a recommender."""

import os
from collections.abc import Iterable, Mapping

from shelftalk.app.config import configure
from shelftalk.catalog import Catalog, NameIndex, Settings, read_catalog
from shelftalk.datasets import starter_catalog
from shelftalk.dialogue import Recommender
from shelftalk.errors import ShelftalkError, warn
from shelftalk.language.reader import LocalReader
from shelftalk.methods.registry import find_method
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder, Index, load_encoder
from shelftalk.retrieval.vectors import build_vectors
from shelftalk.storage import supersede

CatalogSource = str | os.PathLike[str] | Iterable[Mapping[str, object]] | Catalog | None
SettingsSource = str | os.PathLike[str] | Settings | None


def load(
    catalog: CatalogSource = None,
    *,
    method: str = "dreams",
    encoder: str | Encoder | None = DEFAULT_ENCODER,
    settings: SettingsSource = None,
    seed: int = 0,
    config: Mapping[str, object] | None = None,
) -> Recommender:
    """A recommender for a catalogue. The first call indexes it; later ones use the cache.

    A catalogue of over 20,000 items is matched by meaning only once `shelftalk index` has run.

    Args:
        catalog: A file's path, or dicts, one per item. By default, the starter catalogue.
        method: A method's name, or `package.module:Class`.
        encoder: A sentence encoder, its name or its folder. With "none" or None, items are matched
            by words and facets only.
        settings: A TOML file that overrides how the catalogue's columns are read.
        seed: The same seed and dialogue give the same reply.
        config: Changes to the method's options, such as `{"list_size": 5}`. Keys may be dotted.

    Raises:
        ShelftalkError: An argument is unusable. The message names the cause and the remedy.
    """
    # Indexing can take minutes, so everything that can be refused is checked before it.
    if seed < 0:
        raise ShelftalkError(f"The seed cannot be {seed}. Use a whole number from 0 up.")
    build = find_method(method)
    options = configure(build.Config, config or {})
    opened = open_catalog(catalog, settings)
    index = Index(opened, load_encoder(encoder) if isinstance(encoder, str) else encoder)
    return build(index, options, seed)


def build_index(catalog: Catalog, encoder_name: str) -> int:
    """Fill the cache with all that a chat needs, and give the number of rows that were embedded."""
    encoder = load_encoder(encoder_name)
    if encoder is None and encoder_name == DEFAULT_ENCODER:
        raise ShelftalkError("Nothing can be embedded without an encoder. Give --encoder.")
    # Words come first, so that a chat can start at once while the embeddings are built.
    NameIndex(catalog)
    Index(catalog, None)
    embedded = 0 if encoder is None else build_vectors(catalog, encoder)
    LocalReader(Index(catalog, encoder))
    return embedded


def open_catalog(source: CatalogSource = None, settings: SettingsSource = None) -> Catalog:
    """Read a catalogue, by default the starter one, and warn of what is wrong with its rows."""
    if isinstance(source, Catalog):
        if settings is not None:
            raise ShelftalkError(
                "This catalogue is already open. Give its settings when opening it."
            )
        return source
    catalog = read_catalog(starter_catalog() if source is None else source, settings)
    if isinstance(source, str | os.PathLike | None):
        supersede(repr((_identity(source), _identity(settings))), catalog.fingerprint)
    for message in catalog.warnings:
        warn(message)
    return catalog


def _identity(source: SettingsSource) -> object:
    """What stays the same when a file is edited."""
    return os.path.realpath(source) if isinstance(source, str | os.PathLike) else source
