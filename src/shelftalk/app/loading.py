"""From names and paths to a catalogue and a recommender."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from shelftalk.app.config import configure
from shelftalk.app.language_models import chat_llm
from shelftalk.app.models.carrying import Carried, own_rows
from shelftalk.app.models.folder import SavedModel
from shelftalk.app.models.manifest import Manifest, items_digest
from shelftalk.app.recipe import MethodSource, Recipe
from shelftalk.catalog import Catalog, NameIndex, Settings, read_catalog
from shelftalk.catalog.formats import Items
from shelftalk.datasets import Dataset, dataset_catalog, load_dataset, starter_catalog
from shelftalk.datasets.catalog_only import CatalogOnly
from shelftalk.dialogue import Ranker, Recommender
from shelftalk.errors import ShelftalkError, warn
from shelftalk.language.reader import LocalReader
from shelftalk.llm import LLM
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.dreams.recommender import Dreams
from shelftalk.methods.registry import needs_encoder, needs_users, takes_ratings
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder, Index, load_encoder
from shelftalk.retrieval.vectors import build_vectors
from shelftalk.storage import supersede

CatalogSource = str | os.PathLike[str] | Items | Catalog | None
SettingsSource = str | os.PathLike[str] | Settings | None


@dataclass(frozen=True)
class Chat:
    """A method that is ready to talk."""

    recommender: Recommender
    catalog: Catalog
    training_seconds: float
    notes: tuple[str, ...]


def load(
    catalog: CatalogSource = None,
    *,
    method: MethodSource = "dreams",
    encoder: str | Encoder | None = DEFAULT_ENCODER,
    settings: SettingsSource = None,
    seed: int = 0,
    config: Mapping[str, object] | None = None,
    llm: str | LLM | None = None,
    base_url: str | None = None,
) -> Recommender:
    """A recommender for a catalogue. The first call indexes it; later ones use the cache.

    A catalogue of over 20,000 items is matched by meaning only once `shelftalk index` has run.

    Args:
        catalog: A file or folder, a data set's name, a pandas or polars frame, or dicts, one per
            item. By default, a trained method's own catalogue, or else the starter one.
        method: A method's name, `package.module:Class`, or a folder that `shelftalk train` wrote.
            A plain ranker chats inside `dreams`.
        encoder: A sentence encoder, its name or its folder. With "none" or None, items are matched
            by words and facets only.
        settings: A TOML file that overrides how the catalogue's columns are read.
        seed: The same seed and dialogue give the same reply.
        config: Changes to the method's options, such as `{"list_size": 5}`. Keys may be dotted.
        llm: A language model's name, for a method that uses one. Its key is read from the
            environment.
        base_url: The model's server. By default OPENAI_BASE_URL, or else OpenAI.

    Raises:
        ShelftalkError: An argument is unusable. The message names the cause and the remedy.
    """
    model = chat_llm(llm, base_url)
    return load_with_catalog(catalog, method, encoder, settings, seed, config or {}, model)[0]


def load_with_catalog(
    source: CatalogSource,
    method: MethodSource,
    encoder: str | Encoder | None,
    settings: SettingsSource,
    seed: int,
    config: Mapping[str, object],
    llm: LLM | None = None,
) -> tuple[Recommender, Catalog]:
    """As `load`, for a caller that also needs the catalogue, which a trained folder may bring."""
    # Indexing can take minutes, so everything that can be refused is checked before it.
    recipe, host = chat_recipe(method, seed, config)
    chat = open_chat(recipe.with_llm(llm), host, source, settings, encoder, seed, lenient=True)
    return chat.recommender, chat.catalog


def chat_recipe(
    method: MethodSource, seed: int, config: Mapping[str, object]
) -> tuple[Recipe, DreamsConfig]:
    """The method with its own options, and those of the DREAMS that a plain ranker chats inside."""
    recipe = Recipe.of(method, seed)
    hosts = DreamsConfig.model_fields.keys() - recipe.method.Config.model_fields.keys()
    of_host = {
        key: value
        for key, value in config.items()
        if not recipe.chats and key.partition(".")[0] in hosts
    }
    own = {key: value for key, value in config.items() if key not in of_host}
    return recipe.with_options(own), configure(DreamsConfig, of_host)


def open_chat(
    recipe: Recipe,
    host: DreamsConfig,
    source: CatalogSource,
    settings: SettingsSource,
    encoder: str | Encoder | None,
    host_seed: int,
    public: bool = False,
    lenient: bool = False,
) -> Chat:
    """If `public`, the method never meets a column that is not known to be public."""
    catalog, dataset = materials(recipe, source, settings)
    if public:
        catalog = catalog.published()
        if dataset:
            dataset.catalog = catalog
    encoder = recipe.encoder(encoder)
    if lenient and encoder == DEFAULT_ENCODER:
        encoder = _default_encoder_if_any()
    index = Index(catalog, load_encoder(encoder) if isinstance(encoder, str) else encoder)
    if source is not None and recipe.saved and _is_outdated(recipe, recipe.saved, catalog):
        ready, manifest = _carried(recipe, recipe.saved, index, public)
    else:
        ready, manifest = recipe.ready(index, dataset)
    notes = manifest.notes if manifest else tuple(getattr(ready, "notes", ()))
    if not isinstance(ready, Recommender):
        ready = Dreams(index, host, host_seed, scorer=ready)
    return Chat(ready, catalog, manifest.seconds if manifest else 0.0, notes)


def _default_encoder_if_any() -> Encoder | None:
    """Only for one's own chat, where the warning is seen and no score or shopper depends on it."""
    try:
        return load_encoder(DEFAULT_ENCODER)
    except ShelftalkError as error:
        warn(f"{error} Going on with words and facets only.")
        return None


def _is_outdated(recipe: Recipe, saved: SavedModel, catalog: Catalog) -> bool:
    """What is learnt by practice is kept as text, and so holds for any items."""
    knows_rows = recipe.learns and not needs_users(recipe.method)
    return knows_rows and items_digest(catalog) != saved.manifest.items


def _carried(
    recipe: Recipe, saved: SavedModel, index: Index, public: bool
) -> tuple[Recommender | Ranker, Manifest | None]:
    own = saved.catalog().published() if public else saved.catalog()
    catalog = index.catalog
    if not (recipe.ranks and (rows := own_rows(own, catalog))):
        raise saved.other_items(catalog)
    encoder = index.encoder if needs_encoder(recipe.method) else None
    model, manifest = recipe.ready(Index(own, encoder), None)
    assert isinstance(model, Ranker)
    if recipe.chats:
        warn(
            f"The items have changed since {recipe.name} was trained, so it only ranks them, and "
            "dreams words the replies. Train it again to have its own wording."
        )
    return Carried(model, own, catalog, rows), manifest


def build_index(catalog: Catalog, encoder_name: str) -> int:
    """Fill the cache with all that a chat needs, and give the number of rows that were embedded."""
    encoder = load_encoder(encoder_name)
    # Words come first, so that a chat can start at once while the embeddings are built.
    NameIndex(catalog)
    Index(catalog, None)
    embedded = 0 if encoder is None else build_vectors(catalog, encoder)
    LocalReader(Index(catalog, encoder))
    served = catalog.published()
    return embedded + (0 if served is catalog else build_index(served, encoder_name))


def open_catalog(source: CatalogSource = None, settings: SettingsSource = None) -> Catalog:
    """Read a catalogue, by default the starter one, and warn of what is wrong with its rows."""
    if isinstance(source, Catalog):
        if settings is not None:
            raise ShelftalkError(
                "This catalogue is already open. Give its settings when opening it."
            )
        return source
    if isinstance(source, str) and not source:
        raise ShelftalkError("The catalogue's name is empty. Give a file, a folder or a data set.")
    catalog = dataset_catalog(source, settings) if isinstance(source, str | os.PathLike) else None
    if catalog is None:
        catalog = read_catalog(starter_catalog() if source is None else source, settings)
        if isinstance(source, str | os.PathLike | None):
            supersede(repr((_identity(source), _identity(settings))), catalog.fingerprint)
    for message in catalog.warnings:
        warn(message)
    return catalog


def materials(
    recipe: Recipe, source: CatalogSource, settings: SettingsSource
) -> tuple[Catalog, Dataset | None]:
    """The catalogue to chat with and, for a method that has yet to learn, the data set."""
    if saved := recipe.saved:
        if source is None and settings is not None:
            raise ShelftalkError(
                "A model's own catalogue takes no settings. Give the catalogue's file as well."
            )
        if source is None:
            return saved.catalog(), None
        return open_catalog(source, settings), None
    if not recipe.learns:
        return open_catalog(source, settings), None
    if needs_users(recipe.method):
        dataset = practice_ground(source, settings)
        return dataset.catalog, dataset
    if not isinstance(source, str | os.PathLike) or not dataset_catalog(source, settings):
        lessons = "dialogues or ratings" if takes_ratings(recipe.method) else "dialogues"
        raise ShelftalkError(
            f"The method {recipe.name} learns from {lessons}, and a catalogue alone has none. Give "
            "a data set in its place, or give as the method a folder that `shelftalk train` wrote."
        )
    dataset = learning_ground(recipe, source, settings)
    return dataset.catalog, dataset


def learning_ground(
    recipe: Recipe,
    source: str | os.PathLike[str],
    settings: SettingsSource = None,
    ratings: Path | None = None,
) -> Dataset:
    """The source's ratings, if it has some and the method can learn from them; else dialogues."""
    # Imported here, so that a chat starts no slower for the readers of ratings.
    from shelftalk.datasets.rated.learning import RatingsOnly, has_ratings

    if recipe.learns and takes_ratings(recipe.method) and (ratings or has_ratings(source)):
        return RatingsOnly(source, ratings, settings)
    if ratings:
        raise ShelftalkError(
            f"The method {recipe.name} cannot be trained on ratings. Leave out --ratings, or "
            "train one that can, such as taste."
        )
    if needs_users(recipe.method):
        return practice_ground(source, settings)
    return load_dataset(source, settings)


def practice_ground(source: CatalogSource, settings: SettingsSource = None) -> Dataset:
    """For a method that learns from simulated users, which any catalogue has."""
    catalog = open_catalog(source, settings)
    if not isinstance(source, str | os.PathLike) or not dataset_catalog(source, settings):
        return CatalogOnly(f"the catalogue {catalog.name}", catalog)
    try:
        return load_dataset(source, settings)
    except ShelftalkError:
        return CatalogOnly(os.fspath(source), catalog)


def _identity(source: SettingsSource) -> object:
    """What stays the same when a file is edited."""
    return os.path.realpath(source) if isinstance(source, str | os.PathLike) else source
