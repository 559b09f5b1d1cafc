"""From names and paths to a catalogue and a recommender."""

import os
from collections.abc import Iterable, Mapping

from shelftalk.app.config import configure
from shelftalk.catalog import Catalog, Settings, read_catalog
from shelftalk.datasets import starter_catalog
from shelftalk.dialogue import Recommender
from shelftalk.errors import ShelftalkError, warn
from shelftalk.methods.registry import find_method
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder, Index, load_encoder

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


def open_catalog(source: CatalogSource = None, settings: SettingsSource = None) -> Catalog:
    """Read a catalogue, by default the starter one, and warn of what is wrong with its rows."""
    if isinstance(source, Catalog):
        if settings is not None:
            raise ShelftalkError(
                "This catalogue is already open. Give its settings when opening it."
            )
        return source
    catalog = read_catalog(starter_catalog() if source is None else source, settings)
    for message in catalog.warnings:
        warn(message)
    return catalog
