"""A run of the reprompting protocol, written as it goes."""

import os
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path
from threading import Event

from shelftalk.app.entrants import enter
from shelftalk.app.language_models import resumable
from shelftalk.app.reprompting.bench import Bench
from shelftalk.app.reprompting.request import Request, Row
from shelftalk.app.running import run_folder, warn_of_failures
from shelftalk.errors import ShelftalkError, warn
from shelftalk.evaluation.journal import Entry, Journal, installed_versions, open_journal, start_run
from shelftalk.evaluation.reprompting.judge import Judge
from shelftalk.evaluation.reprompting.lists import FAULTS, LISTS_FILE, Transcript, read_lists
from shelftalk.evaluation.reprompting.loop import Loop
from shelftalk.evaluation.reprompting.scoring import (
    FLATTERED,
    SHARES_JUDGE,
    SIMILARITY,
    results,
    score,
)
from shelftalk.evaluation.reprompting.settings import OF_A_ROW, PROTOCOL
from shelftalk.evaluation.reprompting.splits import Profile, Split
from shelftalk.evaluation.runs import MethodRun, Run, read_method
from shelftalk.evaluation.threads import cut, in_threads
from shelftalk.llm import LLM
from shelftalk.progress import Advance, progress

_LOCAL_BATCH = 10

_Played = tuple[Transcript, float]
"""With the method's seconds."""


def reprompt(
    request: Request,
    *,
    out: str | os.PathLike[str] | None = None,
    llm: LLM | None = None,
    workers: int | None = None,
) -> Run:
    """The run with the rows that were asked for. Whatever `out` holds already is not redone."""
    sample, rows = request.resolve(llm)
    bench = Bench(request, sample)
    _require_room(rows, len(bench.dataset.catalog))
    entries = [_entry(row, bench, request.seeds) for row in rows]
    dataset = bench.dataset
    settings = sample.model_dump(mode="json") | rows[0].conditions.model_dump(exclude={*OF_A_ROW})
    fingerprints = {**dataset.fingerprints, "catalog": dataset.catalog.contents}
    with run_folder(out) as folder, resumable():
        described = (settings, fingerprints, installed_versions(), dataset.notes)
        run = Run(folder, PROTOCOL, dataset.name, *described)
        start_run(run, entries)
        scored = [_score(folder, bench, *pair, workers) for pair in zip(rows, entries, strict=True)]
    warn_of_failures(scored)
    for method in scored:
        _warn_of_faults(method)
    return replace(run, methods=scored)


def _require_room(rows: Sequence[Row], items: int) -> None:
    if (longest := max(size for row in rows for size in row.conditions.sizes)) > items:
        raise ShelftalkError(
            f"A list cannot have {longest:,} of the catalogue's {items:,} items. "
            "Lower --k or --final."
        )


def _entry(row: Row, bench: Bench, seeds: Sequence[int]) -> Entry:
    entry = enter(row.name, row.recipe, seeds, bench.encoder(row.recipe), rated=True)[0]
    conditions = {key: str(value) for key, value in row.tags.items() if key in OF_A_ROW}
    if row.conditions.rating_error:
        conditions["rating_error"] = "true"
    judge = {"judge_texts": bench.judge_fingerprint(row.conditions)}
    return replace(entry, source={**conditions, **entry.source, **judge})


def _score(folder: Path, bench: Bench, row: Row, entry: Entry, workers: int | None) -> MethodRun:
    with open_journal(folder, entry) as journal:
        if not journal.complete:
            _converse(journal, bench, row, entry.seeds, workers)
            # Results come last, since novelty compares each conversation with all the others.
            if not journal.done():
                transcripts, asked = list(read_lists(journal.folder)), sum(row.conditions.sizes)
                journal.append(results(transcripts, asked, row.tags), 0.0)
            journal.finish(_summary(bench, row, entry.seeds))
        return read_method(journal.folder)


def _converse(
    journal: Journal, bench: Bench, row: Row, seeds: Sequence[int], workers: int | None
) -> None:
    kept = read_lists(journal.folder) if journal.holds(LISTS_FILE) else ()
    done = {(one.seed, one.replicate, one.split, one.user) for one in kept}
    rounds = list(product(seeds, range(bench.sample.replicates), bench.splits))
    with progress(f"Prompting {row.name}", len(rounds) * bench.sample.users - len(done)) as advance:
        for seed, replicate, split in rounds:
            place = (seed, replicate, split.number)
            if left := [one for one in split.profiles if (*place, one.user) not in done]:
                loop = _loop(journal, bench, row, seed, replicate, split)
                perform = partial(_perform, loop, Transcript("", split.number, replicate, seed, ()))
                batches = (
                    in_threads(perform, left, workers)
                    if row.recipe.llm
                    else ([perform(one, None) for one in some] for some in cut(left, _LOCAL_BATCH))
                )
                _write(journal, row, batches, advance)


def _loop(
    journal: Journal, bench: Bench, row: Row, seed: int, replicate: int, split: Split
) -> Loop:
    own_seed = seed * bench.sample.replicates + replicate
    with journal.metering(row.recipe.llm.usage if row.recipe.llm else None):
        fitted = bench.fitted(row.recipe, own_seed, split)
    notes = [*getattr(fitted.method, "notes", ()), *bench.judge_notes(row.conditions)]
    notes += [f"{row.name} {FLATTERED}"] * bench.shares_judge(row)
    journal.prepared(seed, fitted.seconds, notes)
    judge = Judge(bench.space(row, own_seed, split), row.conditions.rule)
    return Loop(fitted.method, bench.dataset.catalog, judge, row.conditions.sizes)


def _perform(loop: Loop, blank: Transcript, profile: Profile, stopped: Event | None) -> _Played:
    rounds, seconds = loop.converse(profile, stopped)
    values = score(rounds, profile, loop)
    return replace(blank, user=profile.user, rounds=tuple(rounds), values=values), seconds


def _write(
    journal: Journal, row: Row, batches: Generator[list[_Played], None, None], advance: Advance
) -> None:
    with closing(batches):
        while True:
            with journal.scoring(row.recipe.llm.usage if row.recipe.llm else None):
                batch = next(batches, None)
            if batch is None:
                return
            lines = {LISTS_FILE: [transcript.as_record() for transcript, _ in batch]}
            journal.append((), sum(seconds for _, seconds in batch), lines)
            advance(len(batch))


def _summary(bench: Bench, row: Row, seeds: Sequence[int]) -> dict[str, float]:
    space = bench.space(row, seeds[0] * bench.sample.replicates, bench.splits[0])
    return {
        SHARES_JUDGE: float(bench.shares_judge(row)),
        **(bench.rating_error(row, seeds) if row.conditions.rating_error else {}),
        **{f"{SIMILARITY}{share}": value for share, value in space.percentiles().items()},
    }


def _warn_of_faults(method: MethodRun) -> None:
    counts = {fault: sum(one.values[fault] for one in method.results) for fault in FAULTS}
    if found := [f"{count:,.0f} {fault}" for fault, count in counts.items() if count]:
        warn(f"Of {method.name}'s lists, {', '.join(found)}. Each is scored as far as it goes.")
