"""Scoring methods and predictions files on a data set's recorded dialogues."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import cast

from shelftalk.app.entrants import (
    enter,
    is_predictions,
    read_entrants,
    require_llm_user,
)
from shelftalk.app.language_models import resumable
from shelftalk.app.recipe import Recipe
from shelftalk.app.running import run_folder, warn_of_failures
from shelftalk.app.training import prepare
from shelftalk.datasets import Dataset, load_dataset
from shelftalk.datasets.dataset import sha256
from shelftalk.dialogue import Ranker
from shelftalk.errors import ShelftalkError, warn
from shelftalk.evaluation.journal import Entry, installed_versions, start_run
from shelftalk.evaluation.replay.benchmark import Benchmark, Opener
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.replay.scoring import RECALLS
from shelftalk.evaluation.replay.sources import Asked, Source
from shelftalk.evaluation.runs import MethodRun, Run
from shelftalk.evaluation.statistics import mean
from shelftalk.llm import LLM, Usage
from shelftalk.methods.registry import takes_llm
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder

_Entrant = tuple[Entry, Opener, Usage | None]


def replay(
    dataset: Dataset | str,
    methods: Sequence[str],
    rules: Rules,
    *,
    seeds: Sequence[int] = (0,),
    config: Mapping[str, object] | None = None,
    encoder: str | Encoder | None = DEFAULT_ENCODER,
    out: str | os.PathLike[str] | None = None,
    llm: LLM | None = None,
) -> Run:
    """The run with these methods, in this order. Whatever `out` holds already is not redone."""
    named = read_entrants(methods, config or {})
    if llm:
        require_llm_user(methods)
    benchmark = Benchmark(load_dataset(dataset) if isinstance(dataset, str) else dataset, rules)
    # Training can take an hour, so whatever can be refused is checked for all methods first.
    entrants = [
        _file(benchmark, name, Path(source), options)
        if is_predictions(source)
        else _method(benchmark, name, source, options, seeds, encoder, llm)
        for name, (source, options) in named.items()
    ]
    with run_folder(out) as folder, resumable():
        run = _describe(folder, benchmark)
        start_run(run, [entry for entry, _, _ in entrants])
        scored = [benchmark.score(folder, *entrant) for entrant in entrants]
    warn_of_failures(scored)
    _warn_of_popularity(benchmark, scored)
    return replace(run, methods=scored)


def _describe(folder: Path, benchmark: Benchmark) -> Run:
    data, settings = benchmark.dataset, asdict(benchmark.rules)
    versions = installed_versions()
    return Run(folder, "replay", data.name, settings, data.fingerprints, versions, data.notes)


def _file(benchmark: Benchmark, name: str, path: Path, options: Mapping[str, object]) -> _Entrant:
    if options:
        raise ShelftalkError(f"{name} is a predictions file and has no options. Leave out --set.")
    stored = benchmark.read(path)
    entry = Entry(name, {}, [0], {"file": sha256(path)})
    notes = ["Read from a predictions file, so it has no timings."]
    return entry, lambda seed: (stored, 0.0, notes), None


def _method(
    benchmark: Benchmark,
    name: str,
    source: str,
    options: Mapping[str, object],
    seeds: Sequence[int],
    encoder: str | Encoder | None,
    llm: LLM | None,
) -> _Entrant:
    recipe = Recipe.of(source, min(seeds)).with_options(options)
    dataset, split = benchmark.dataset, benchmark.rules.split
    recipe.require_ranker()
    recipe.require_unseen(dataset, split)
    llm = llm if takes_llm(recipe.method) else None
    entry, used = enter(name, recipe.with_llm(llm).scored_on(split), seeds, encoder)

    def open_source(seed: int) -> tuple[Source, float, Sequence[str]]:
        ready = prepare(
            source, dataset, config=options, seed=seed, encoder=used, llm=llm, split=split
        )
        ranker = cast(Ranker, ready.method)
        asked = Asked(name, ranker, benchmark.known, benchmark.rules.hide_mentioned)
        return asked, ready.training_seconds, ready.notes

    return entry, open_source, llm.usage if llm else None


def _warn_of_popularity(benchmark: Benchmark, methods: Sequence[MethodRun]) -> None:
    by_name = {method.name: method for method in methods}
    # Naive alone is a check of the protocol, which nobody expects to win.
    if list(by_name) == ["naive"]:
        return
    popularity = by_name.pop("popularity", None) or benchmark.popularity()
    marks = {metric: mean(popularity, metric) or 0.0 for metric in RECALLS}
    for name, method in by_name.items():
        losses = [
            f"{metric} ({mark:.4f} against {own:.4f})"
            for metric, mark in marks.items()
            if (own := mean(method, metric) or 0.0) < mark
        ]
        if losses:
            warn(f"Ranking by popularity alone beats {name} on {', '.join(losses)}.")
