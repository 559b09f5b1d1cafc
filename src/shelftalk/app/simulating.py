"""Scoring methods by whole conversations with simulated users."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass, replace
from functools import cached_property, partial
from pathlib import Path

from shelftalk.app.audience import cast_users
from shelftalk.app.contestant import Contestant
from shelftalk.app.entrants import enter, require_llm_user
from shelftalk.app.language_models import resumable
from shelftalk.app.loading import open_chat
from shelftalk.app.running import run_folder, warn_of_failures
from shelftalk.app.simulation_setup import Lineup, Models, Setup
from shelftalk.errors import warn
from shelftalk.evaluation.journal import (
    Entry,
    Journal,
    installed_versions,
    open_journal,
    start_run,
)
from shelftalk.evaluation.runs import RESULTS_FILE, MethodRun, Run, read_method, read_results
from shelftalk.evaluation.simulation.episodes import Task
from shelftalk.evaluation.simulation.judge import Judge
from shelftalk.evaluation.simulation.metering import Metered
from shelftalk.evaluation.simulation.parallel import Batches, in_processes
from shelftalk.evaluation.simulation.stage import Stage, Users
from shelftalk.evaluation.simulation.transcripts import CONVERSATIONS_FILE, read_episodes
from shelftalk.evaluation.threads import in_threads
from shelftalk.llm import Usage
from shelftalk.progress import progress
from shelftalk.retrieval import DEFAULT_ENCODER, Encoder
from shelftalk.storage import digest


def simulate(
    catalog: str | os.PathLike[str] | None,
    methods: Sequence[str],
    setup: Setup | None = None,
    *,
    seeds: Sequence[int] = (0,),
    config: Mapping[str, object] | None = None,
    encoder: str = DEFAULT_ENCODER,
    settings: Path | None = None,
    out: str | os.PathLike[str] | None = None,
    models: Models | None = None,
    workers: int | None = 1,
) -> Run:
    """The run with these methods, in this order. Whatever `out` holds already is not redone.

    With `workers` None, as many are used as would pay. Worker processes import the caller's main
    module, so a script needs its `__main__` guard.
    """
    setup, models = setup or Setup(), models or Models()
    if models.method:
        require_llm_user(methods)
        models = replace(models, method=Metered(models.method))
    source = None if catalog is None else os.fspath(catalog)
    lineup = Lineup.of(
        source, methods, setup, seeds[0], config or {}, encoder, settings, models.method
    )
    simulation = _Simulation(lineup, models, workers)
    entrants = [_enter(name, one, seeds, models) for name, one in lineup.contestants.items()]
    with run_folder(out) as folder, resumable():
        run = _describe(folder, lineup, setup, models)
        start_run(run, [entrant.entry for entrant in entrants])
        scored = [simulation.score(folder, entrant) for entrant in entrants]
    warn_of_failures(scored)
    return replace(run, methods=scored)


@dataclass(frozen=True)
class _Entrant:
    entry: Entry
    contestant: Contestant
    encoder: Encoder | None
    usage: Usage | None


def _enter(name: str, contestant: Contestant, seeds: Sequence[int], models: Models) -> _Entrant:
    recipe, host = contestant.recipe(min(seeds), models.method)
    entry, encoder = enter(name, recipe, seeds, contestant.encoder, hosted=not recipe.chats)
    if not recipe.chats:
        entry = replace(entry, config={**host.model_dump(mode="json"), **entry.config})
    if encoder is None:
        contestant = replace(contestant, encoder="none")
    return _Entrant(entry, contestant, encoder, recipe.llm.usage if recipe.llm else None)


def _describe(folder: Path, lineup: Lineup, setup: Setup, models: Models) -> Run:
    settings = asdict(replace(setup, tasks=lineup.kind, users=len(lineup.tasks))) | {
        "user": models.user.name if models.user else "rules",
        "judge": models.judge.name if models.judge else None,
    }
    fingerprints = {"catalog": lineup.catalog.contents, "tasks": digest(repr(lineup.tasks))}
    return Run(folder, "simulation", lineup.name, settings, fingerprints, installed_versions())


@dataclass
class _Simulation:
    lineup: Lineup
    models: Models
    workers: int | None

    def score(self, run: Path, entrant: _Entrant) -> MethodRun:
        """Do what the run still lacks. A method is not even loaded for a seed that is finished."""
        with open_journal(run, entrant.entry) as journal:
            if not journal.complete:
                done = journal.done()
                for seed in entrant.entry.seeds:
                    if left := [task for task in self.lineup.tasks if (seed, task.key) not in done]:
                        self._play(journal, entrant, seed, left)
                _require_conversations(journal)
                journal.finish({})
            method = read_method(journal.folder)
            _warn_of_mishaps(method, journal.folder, judged=self.models.judge is not None)
        return method

    @cached_property
    def _users(self) -> Users:
        return cast_users(self.lineup.catalog, self.models.user)

    def _play(self, journal: Journal, entrant: _Entrant, seed: int, tasks: list[Task]) -> None:
        roles = {"user": self.models.user, "judge": self.models.judge}
        others = {role: llm.usage for role, llm in roles.items() if llm}
        with (
            closing(self._batches(journal, entrant, seed, tasks)) as batches,
            progress(f"Talking to {entrant.entry.name}", len(tasks)) as advance,
        ):
            while True:
                with journal.scoring(entrant.usage, **others):
                    batch = next(batches, None)
                if batch is None:
                    return
                lines = {CONVERSATIONS_FILE: [one.transcript for one in batch]}
                seconds = sum(one.seconds for one in batch)
                journal.append([one.result for one in batch], seconds, lines)
                advance(len(batch))

    def _batches(
        self, journal: Journal, entrant: _Entrant, seed: int, tasks: list[Task]
    ) -> Batches:
        one, models = entrant.contestant, self.models
        recipe, host = one.recipe(seed, models.method)
        with journal.metering(entrant.usage):
            chat = open_chat(recipe, host, one.catalog, one.settings, entrant.encoder, seed)
        journal.prepared(seed, chat.training_seconds, chat.notes)
        judge = Judge(models.judge) if models.judge else None
        limits = (one.turns, one.list_size)
        stage = Stage(chat.recommender, seed, chat.catalog, self._users, *limits, judge)
        if recipe.llm or models.user or models.judge:
            return in_threads(stage.perform, tasks, self.workers)
        return in_processes(stage, partial(one.local_stage, seed), tasks, self.workers)


def _require_conversations(journal: Journal) -> None:
    journal.require_answers()
    errors = [result.values["errors"] for result in read_results(journal.folder / RESULTS_FILE)]
    if 2 * sum(errors) > len(errors):
        first = next(episode for episode in read_episodes(journal.folder) if episode.error)
        journal.fail(
            f"{sum(errors):,.0f} of {len(errors):,} conversations broke off. Mend the cause, and "
            f"repeat the command. The first is {first.task.key}: {first.error}"
        )


def _warn_of_mishaps(method: MethodRun, folder: Path, judged: bool) -> None:
    def among(concerns: Callable[[Mapping[str, float]], object]) -> str | None:
        count = sum(bool(concerns(result.values)) for result in method.results)
        return f"{count:,} of {method.name}'s {len(method.results):,}" if count else None

    if some := among(lambda values: values["errors"]):
        first = next(episode for episode in read_episodes(folder) if episode.error)
        warn(
            f"{some} conversations broke off, and count as failures unless the user was at fault. "
            f"The first is {first.task.key}: {first.error}"
        )
    if judged and (some := among(lambda values: "judged_PE2" not in values)):
        warn(f"The judge gave no verdict on {some} conversations. Its rates leave them out.")
    if some := among(lambda values: values["leaks"]):
        warn(f"In {some} conversations the user gave away a target's title, which flatters it.")
