"""Methods made ready on a data set: to be scored now, or saved for later."""

import os
import tempfile
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shelftalk.app.language_models import resumable
from shelftalk.app.loading import SettingsSource, learning_ground
from shelftalk.app.models.folder import check_destination, save_model
from shelftalk.app.models.manifest import Manifest
from shelftalk.app.recipe import MethodSource, Recipe
from shelftalk.datasets import Dataset, Split, load_dataset
from shelftalk.dialogue import Ranker, Recommender
from shelftalk.errors import ShelftalkError, warn
from shelftalk.llm import LLM
from shelftalk.methods.registry import needs_encoder, needs_index
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder, Index, load_encoder


@dataclass(frozen=True)
class Prepared:
    name: str
    """For a folder, the last part of its path."""
    method: Recommender | Ranker
    training_seconds: float
    """What training took when it was done, even if the model now came from the cache."""
    config: dict[str, Any]
    notes: tuple[str, ...]


def prepare(
    method: MethodSource,
    dataset: Dataset | str,
    *,
    config: Mapping[str, object] | None = None,
    seed: int = 0,
    encoder: str | Encoder | None = DEFAULT_ENCODER,
    llm: LLM | None = None,
    split: Split = "test",
) -> Prepared:
    """A method over a data set's catalogue. One that learns is trained once, and then cached.

    `method` is a name, `package.module:Class`, or a folder that `train` wrote. `split` is the
    one that will score it, and that it does not learn from here.
    """
    recipe = Recipe.of(method, seed).with_options(config or {}).with_llm(llm).scored_on(split)
    dataset = load_dataset(dataset) if isinstance(dataset, str) else dataset
    if recipe.saved:
        recipe.saved.check_catalog(dataset.catalog)
    ready, manifest = recipe.ready(index_for(recipe, dataset, encoder), dataset)
    if manifest is None:
        return Prepared(recipe.name, ready, 0.0, recipe.options, tuple(getattr(ready, "notes", ())))
    notes = manifest.notes
    if manifest.fingerprints != dataset.fingerprints:
        notes += (f"Trained on other files than these: those of {manifest.dataset}.",)
    return Prepared(recipe.name, ready, manifest.seconds, recipe.options, notes)


def train(
    method: str,
    dataset: Dataset | str,
    out: str | os.PathLike[str],
    *,
    config: Mapping[str, object] | None = None,
    seed: int = 0,
    encoder: str | Encoder | None = DEFAULT_ENCODER,
    llm: LLM | None = None,
    user_llm: LLM | None = None,
    ratings: str | os.PathLike[str] | None = None,
    settings: SettingsSource = None,
) -> Manifest:
    """Train a method afresh, and save it with its catalogue in the folder `out`.

    With a file of users' `ratings`, `dataset` is the catalogue of the items that they rate.
    """
    recipe = Recipe.of(method, seed).with_options(config or {}).with_llm(llm)
    recipe, folder = recipe.with_user_llm(user_llm), Path(out)
    if recipe.saved:
        raise ShelftalkError(
            f"{method} is trained already. Name its method instead: {recipe.saved.manifest.method}."
        )
    if isinstance(dataset, str):
        dataset = learning_ground(recipe, dataset, settings, Path(ratings) if ratings else None)
    elif settings is not None:
        raise ShelftalkError("This data set is already open. Give its settings when opening it.")
    # Training can take an hour, so a folder that cannot be written is refused before it.
    try:
        check_destination(folder)
        folder.resolve().parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder.resolve().parent).close()
    except OSError as error:
        raise _unwritable(folder, error) from None
    # What a method has learnt cannot be kept back when it is served.
    catalog, dataset = dataset.catalog, copy(dataset)
    dataset.catalog = catalog.published()
    if catalog.unvetted:
        warn(
            f"The model does not learn from {', '.join(map(repr, catalog.unvetted))}, which a "
            "server would keep back. To use a column, name it under publish in the settings."
        )
    index = index_for(recipe, dataset, encoder)
    built = recipe.build(index)
    with resumable():
        manifest = recipe.fit(built, index, dataset)
    try:
        save_model(folder, manifest, built, catalog)
    except OSError as error:
        raise _unwritable(folder, error) from None
    return manifest


def index_for(recipe: Recipe, dataset: Dataset, encoder: str | Encoder | None) -> Index | None:
    if not needs_index(recipe.method):
        return None
    encoder = recipe.encoder(encoder) if needs_encoder(recipe.method) else None
    return Index(dataset.catalog, load_encoder(encoder) if isinstance(encoder, str) else encoder)


def _unwritable(folder: Path, error: OSError) -> ShelftalkError:
    return ShelftalkError(
        f"Cannot write the model to {folder}: {error.strerror or error}. "
        "Choose a folder with room that you can write to."
    )
