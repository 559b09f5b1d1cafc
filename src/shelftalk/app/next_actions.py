"""Scoring what methods do next in recorded dialogues, against people's labels."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from shelftalk.app.dry_runs import require_local
from shelftalk.app.entrants import (
    Entrant,
    enter,
    is_predictions,
    read_entrants,
    require_llm_user,
)
from shelftalk.app.language_models import resumable
from shelftalk.app.loading import chat_recipe, open_chat
from shelftalk.app.recipe import Recipe
from shelftalk.app.running import run_folder, warn_of_failures
from shelftalk.catalog import Catalog
from shelftalk.datasets import Dataset, load_dataset
from shelftalk.datasets.dataset import sha256
from shelftalk.datasets.next_actions import action_labels
from shelftalk.dialogue import Recommender
from shelftalk.errors import ShelftalkError, warn
from shelftalk.evaluation.journal import Entry, installed_versions, method_folder, start_run
from shelftalk.evaluation.prefixes.cases import Prefix, Selection, select_prefixes
from shelftalk.evaluation.prefixes.running import REPLIES_FILE, Opener, run_method
from shelftalk.evaluation.prefixes.scoring import FLOOR, Majority
from shelftalk.evaluation.runs import MethodRun, Run
from shelftalk.llm import LLM
from shelftalk.llm.rehearsal import Estimate, Rehearsal
from shelftalk.methods.dreams.config import DreamsConfig
from shelftalk.methods.registry import takes_llm
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder

_SAMPLED_PREFIXES = 12

_Entrant = tuple[Entry, Opener, LLM | None]


@dataclass(frozen=True)
class NextActions:
    """What is to be measured."""

    dataset: str
    methods: Sequence[str]
    selection: Selection
    labels: Path | None = None
    seeds: Sequence[int] = (0,)
    config: Mapping[str, object] | None = None
    encoder: str = DEFAULT_ENCODER

    def run(self, out: str | os.PathLike[str] | None = None, llm: LLM | None = None) -> Run:
        """The methods in order, and then the floor. Whatever `out` holds is not redone."""
        sources = self._sources(llm)
        described, prefixes = self._materials()
        entrants = [self._enter(name, *source, llm) for name, source in sources.items()]
        entrants.append(_floor(prefixes))
        with run_folder(out) as folder, resumable():
            run = replace(described, path=folder)
            start_run(run, [entry for entry, _, _ in entrants])
            scored = [run_method(folder, *entrant, prefixes) for entrant in entrants]
        warn_of_failures(scored)
        for method in scored:
            _warn_of_errors(method, out)
        return replace(run, methods=scored)

    def estimate(self) -> dict[str, Estimate]:
        """By method, what a run from its start with an empty cache would ask of a model."""
        require_local(self.encoder)
        sources = self._sources(Rehearsal())
        prefixes = self._materials()[1]
        sample = prefixes[:: -(-len(prefixes) // _SAMPLED_PREFIXES)]
        estimates = {}
        for name, source in sources.items():
            entry, open_method, used = self._enter(name, *source, llm := Rehearsal())
            training = None
            if used:
                method, training = open_method(entry.seeds[0])[0], llm.usage.snapshot()
                for prefix in sample:
                    method.reply(prefix.context)
            once = llm.estimate(training, len(prefixes) / len(sample))
            estimates[name] = once.times(len(entry.seeds))
        return estimates

    @cached_property
    def _data(self) -> Dataset:
        return load_dataset(self.dataset)

    @cached_property
    def _ground(self) -> str | Catalog:
        """What the methods chat about. Popularity must not count the dialogues that are scored."""
        if self.selection.split != "all":
            return self.dataset
        labels = action_labels(self._data, self.labels).labels
        return self._data.catalog_without({label.dialogue for label in labels})

    def _sources(self, llm: LLM | None) -> dict[str, Entrant]:
        sources = read_entrants(self.methods, self.config or {})
        if file := next((one.source for one in sources.values() if is_predictions(one.source)), ""):
            raise ShelftalkError(
                f"{file} is no method, and a predictions file holds no actions. Name a method."
            )
        if any(name.casefold() == FLOOR for name in sources):
            raise ShelftalkError(f"{FLOOR} is the floor, and joins every run. Name another method.")
        if llm:
            require_llm_user(self.methods)
        return sources

    def _materials(self) -> tuple[Run, list[Prefix]]:
        data = self._data
        given = action_labels(data, self.labels)
        prefixes, left_out = select_prefixes(data, given.labels, self.selection)
        fingerprints = data.fingerprints | {"labels": sha256(given.path)}
        notes = (*given.notes, *left_out, *data.notes)
        settings, versions = asdict(self.selection), installed_versions()
        return Run(Path(), "prefixes", data.name, settings, fingerprints, versions, notes), prefixes

    def _enter(
        self, name: str, source: str, options: Mapping[str, object], llm: LLM | None
    ) -> _Entrant:
        recipe, host = chat_recipe(source, min(self.seeds), options)
        if (split := self.selection.split) != "all":
            recipe.require_unseen(self._data, split)
        elif recipe.learns:
            raise ShelftalkError(
                f"{name} is trained, perhaps on dialogues that --split all would score. "
                "Use --split test."
            )
        recipe = recipe.with_llm(llm if takes_llm(recipe.method) else None).scored_on(split)
        entry, encoder = enter(name, recipe, self.seeds, self.encoder, hosted=not recipe.chats)
        if not recipe.chats:
            entry = replace(entry, config={**host.model_dump(mode="json"), **entry.config})
        return entry, partial(self._open, recipe, host, encoder), recipe.llm

    def _open(
        self, recipe: Recipe, host: DreamsConfig, encoder: Encoder | None, seed: int
    ) -> tuple[Recommender, float, Sequence[str]]:
        chat = open_chat(replace(recipe, seed=seed), host, self._ground, None, encoder, seed)
        return chat.recommender, chat.training_seconds, chat.notes


def _floor(prefixes: Sequence[Prefix]) -> _Entrant:
    majority = Majority.of(prefixes)
    note = f"It always takes the action {majority.action}, the commonest among these labels."
    return Entry(FLOOR, {"action": majority.action}, [0], {}), lambda _: (majority, 0, [note]), None


def _warn_of_errors(method: MethodRun, out: str | os.PathLike[str] | None) -> None:
    if failed := sum(bool(result.values["errors"]) for result in method.results):
        kept = None if out is None else method_folder(Path(out), method.name) / REPLIES_FILE
        warn(
            f"{method.name} failed on {failed:,} of {len(method.results):,} prefixes, which count "
            f"as wrong. {f'{kept} says why.' if kept else 'To keep the reasons, give --out.'}"
        )
