"""The users, the trained methods and the judges of a run, each made when it is first needed."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import fmean
from time import perf_counter
from typing import cast

from shelftalk.app.rated_methods import fit_to_ratings
from shelftalk.app.recipe import Recipe
from shelftalk.app.reprompting.request import Request, Row
from shelftalk.datasets.catalog_only import CatalogOnly
from shelftalk.datasets.content import content_texts
from shelftalk.datasets.content.levels import Content
from shelftalk.datasets.rated import load_rated
from shelftalk.dialogue import Ranker, Recommender
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.reprompting.settings import Conditions, Sample
from shelftalk.evaluation.reprompting.space import Space, embed
from shelftalk.evaluation.reprompting.splits import Split, draw_split
from shelftalk.evaluation.reprompting.users import choose_users
from shelftalk.methods.nmf.error import holdout_error
from shelftalk.methods.nmf.factors import NmfConfig
from shelftalk.methods.registry import needs_encoder, needs_users
from shelftalk.ratings import Ratings
from shelftalk.retrieval import Encoder, Index, load_encoder
from shelftalk.retrieval.encoder import Vectors
from shelftalk.storage import digest

_LEARNED_JUDGE = "nmf-item"
_VECTORS = "item_vectors"
_KEPT_MODELS = 4


@dataclass(frozen=True)
class Fitted:
    method: Recommender | Ranker
    seconds: float


class Bench:
    def __init__(self, request: Request, sample: Sample) -> None:
        self.sample, self._request = sample, request
        self.dataset = dataset = load_rated(
            request.dataset, ratings=request.ratings, settings=request.catalog_settings
        )
        users = choose_users(dataset.ratings, sample)
        self.splits = [draw_split(dataset.ratings, users, n, sample) for n in range(sample.splits)]
        self._encoder = cache(load_encoder)
        self._index = cache(lambda name: Index(dataset.catalog, self._encoder(name)))
        self._texts = cache(self._read_texts)
        self._content_space = cache(self._embed)
        self._models: dict[str, Fitted] = {}

    def encoder(self, recipe: Recipe) -> Encoder | None:
        return self._encoder(self._encoder_name(recipe))

    def fitted(self, recipe: Recipe, seed: int, split: Split) -> Fitted:
        """Unless the tested users' own ratings are learnt from, one model serves all splits."""
        part = split.number if self.sample.train_on_feedback else None
        key = json.dumps([recipe.name, recipe.options, seed, part])
        if key not in self._models:
            index = self._index(self._encoder_name(recipe))
            if len(self._models) == _KEPT_MODELS:
                del self._models[next(iter(self._models))]
            start = perf_counter()
            method = self._taught(replace(recipe, seed=seed), index, split.training)
            self._models[key] = Fitted(method, perf_counter() - start)
        return self._models[key]

    def space(self, row: Row, seed: int, split: Split) -> Space:
        """A method that has item vectors of its own is its own learned judge."""
        if row.conditions.judge == "content":
            held = row.conditions
            return self._content_space(held.judge_encoder, held.level, held.quantile)
        recipe = row.recipe if self.shares_judge(row) else Recipe.of(_LEARNED_JUDGE, seed)
        vectors = cast(Vectors, getattr(self.fitted(recipe, seed, split).method, _VECTORS))
        return Space(vectors, row.conditions.quantile)

    def shares_judge(self, row: Row) -> bool:
        if row.conditions.judge == "nmf":
            return hasattr(row.recipe.method, _VECTORS)
        own = self.encoder(row.recipe)
        return (
            own is not None and own.name == self._judge_encoder(row.conditions.judge_encoder).name
        )

    def judge_notes(self, conditions: Conditions) -> Sequence[str]:
        return self._texts(conditions.level).notes if conditions.judge == "content" else ()

    def judge_fingerprint(self, conditions: Conditions) -> str:
        if conditions.judge != "content":
            return conditions.judge
        encoder = self._judge_encoder(conditions.judge_encoder)
        return digest(encoder.name, *self._texts(conditions.level))

    def rating_error(self, row: Row, seeds: Sequence[int]) -> dict[str, float]:
        """Means over splits and seeds. It needs the tested users' vectors, so their ratings too."""
        ratings, config = self.dataset.ratings, cast(NmfConfig, row.recipe.config)
        errors = [
            holdout_error(
                ratings.where(~split.held_out),
                ratings.where(split.held_out),
                len(self.dataset.catalog),
                config,
                seed,
            )
            for split in self.splits
            for seed in seeds
        ]
        return {f"holdout_{name}": fmean(one[name] for one in errors) for name in errors[0]}

    def _taught(self, recipe: Recipe, index: Index, ratings: Ratings) -> Recommender | Ranker:
        if needs_users(recipe.method):
            return recipe.ready(index, CatalogOnly(self.dataset.name, index.catalog))[0]
        return fit_to_ratings(recipe, index, ratings)

    def _encoder_name(self, recipe: Recipe) -> str:
        return self._request.encoder if needs_encoder(recipe.method) else "none"

    def _judge_encoder(self, name: str) -> Encoder:
        try:
            encoder, cause = self._encoder(name), ""
        except ShelftalkError as error:
            # Its remedy, --encoder none, is none for the judge.
            encoder, cause = None, f" ({error.__cause__ or error})"
        if encoder is None:
            raise ShelftalkError(
                f"The judge compares items by their embeddings, and has no encoder{cause}. "
                "Give --judge-encoder, or --judge nmf."
            )
        return encoder

    def _read_texts(self, level: int) -> Content:
        return content_texts(self.dataset, level, wikipedia=self._request.wikipedia)

    def _embed(self, encoder: str, level: int, quantile: float) -> Space:
        return Space(embed(self._texts(level), self._judge_encoder(encoder)), quantile)
