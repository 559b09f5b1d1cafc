"""What a run would ask of a language model, found without asking one."""

from collections.abc import Mapping, Sequence
from typing import cast

from shelftalk.app.entrants import is_predictions, read_entrants, require_llm_user
from shelftalk.app.loading import learning_ground
from shelftalk.app.recipe import Recipe
from shelftalk.app.training import index_for
from shelftalk.datasets import Dataset, load_dataset
from shelftalk.dialogue import Ranker, Recommender
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.replay.benchmark import Benchmark
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.replay.sources import Asked
from shelftalk.llm.rehearsal import Estimate, Rehearsal
from shelftalk.methods.registry import takes_llm
from shelftalk.retrieval.encoder import is_remote

_SAMPLED_DIALOGUES = 12


def estimate_replay(
    dataset: str,
    methods: Sequence[str],
    rules: Rules,
    seeds: Sequence[int],
    config: Mapping[str, object],
    encoder: str,
) -> dict[str, Estimate]:
    """By method, for a run from its start with an empty cache."""
    entrants = read_entrants(methods, config)
    require_llm_user(methods)
    recipes = {
        name: Recipe.of(source, seeds[0]).with_options(options)
        for name, (source, options) in entrants.items()
        if not is_predictions(source)
    }
    benchmark = Benchmark(load_dataset(dataset), rules)
    return {
        name: _replayed(recipes[name], benchmark, len(seeds), encoder)
        if name in recipes and takes_llm(recipes[name].method)
        else Estimate()
        for name in entrants
    }


def estimate_training(
    method: str,
    dataset: str,
    config: Mapping[str, object],
    seed: int,
    encoder: str,
    with_user_llm: bool = False,
) -> dict[str, Estimate]:
    """For the method and, if a model plays them, for its users."""
    llm, user = Rehearsal(), Rehearsal() if with_user_llm else None
    recipe = Recipe.of(method, seed).with_options(config).with_llm(llm).with_user_llm(user)
    _rehearsed(recipe, learning_ground(recipe, dataset), encoder)
    return {method: llm.estimate()} | ({f"{method} (user)": user.estimate()} if user else {})


def require_local(encoder: str) -> None:
    if is_remote(encoder):
        raise ShelftalkError(
            "A dry run contacts no server, and this encoder is on one. Leave out --encoder."
        )


def _replayed(recipe: Recipe, benchmark: Benchmark, seeds: int, encoder: str) -> Estimate:
    recipe.require_ranker()
    recipe.require_unseen(benchmark.dataset, benchmark.rules.split)
    llm, recipe = Rehearsal(), recipe.scored_on(benchmark.rules.split)
    ranker = cast(Ranker, _rehearsed(recipe.with_llm(llm), benchmark.dataset, encoder))
    training = llm.usage.snapshot()
    cases, scale = benchmark.sample(_SAMPLED_DIALOGUES)
    Asked(recipe.name, ranker, benchmark.known, benchmark.rules.hide_mentioned).rank(cases)
    return llm.estimate(training, scale).times(1 if recipe.saved else seeds)


def _rehearsed(recipe: Recipe, dataset: Dataset, encoder: str) -> Recommender | Ranker:
    """What is learnt from a stand-in must never reach the cache of models."""
    require_local(encoder)
    index = index_for(recipe, dataset, encoder)
    method = recipe.build(index)
    if recipe.saved:
        recipe.saved.check_catalog(dataset.catalog)
        recipe.saved.restore(method)
    else:
        recipe.fit(method, index, dataset)
    return method
