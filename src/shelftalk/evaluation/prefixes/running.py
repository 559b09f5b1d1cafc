"""Asking a method for its reply to each prefix, in batches that survive a kill."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import perf_counter

from shelftalk.dialogue import Action, Recommender, Reply
from shelftalk.evaluation.failures import describe_failure
from shelftalk.evaluation.journal import Entry, Journal, open_journal
from shelftalk.evaluation.prefixes.cases import Prefix
from shelftalk.evaluation.prefixes.scoring import score
from shelftalk.evaluation.runs import MethodRun, read_method
from shelftalk.llm import LLM, LLMStop
from shelftalk.progress import progress

REPLIES_FILE = "replies.jsonl"
_PREFIXES_A_BATCH = 32

Opener = Callable[[int], tuple[Recommender, float, Sequence[str]]]
"""From a seed to a method, the seconds of its training, and notes on it."""


def run_method(
    run: Path, entry: Entry, open_method: Opener, llm: LLM | None, prefixes: Sequence[Prefix]
) -> MethodRun:
    """Do what the run still lacks for this entry."""
    with open_journal(run, entry) as journal:
        if not journal.complete:
            done = journal.done()
            for seed in entry.seeds:
                if left := [prefix for prefix in prefixes if (seed, prefix.key) not in done]:
                    _run_seed(journal, entry.name, seed, open_method, llm, left)
            _require_replies(journal)
            journal.finish({})
        return read_method(journal.folder)


def _require_replies(journal: Journal) -> None:
    journal.require_answers()
    with (journal.folder / REPLIES_FILE).open("rb") as lines:
        errors = [json.loads(line).get("error") for line in lines]
    if 2 * len(raised := list(filter(None, errors))) > len(errors):
        journal.fail(
            f"it failed on {len(raised):,} of {len(errors):,} prefixes. Mend the cause, and "
            f"repeat the command. The first: {raised[0]}"
        )


def _run_seed(
    journal: Journal,
    name: str,
    seed: int,
    open_method: Opener,
    llm: LLM | None,
    prefixes: Sequence[Prefix],
) -> None:
    usage = llm.usage if llm else None
    with journal.metering(usage):
        method, training_seconds, notes = open_method(seed)
    journal.prepared(seed, training_seconds, notes)
    ask = partial(_reply, method)
    with progress(f"Scoring {name}", len(prefixes)) as advance:
        for first in range(0, len(prefixes), _PREFIXES_A_BATCH):
            batch, start = prefixes[first : first + _PREFIXES_A_BATCH], perf_counter()
            with journal.scoring(usage):
                replies = llm.map(ask, batch) if llm else list(map(ask, batch))
            seconds, pairs = perf_counter() - start, list(zip(batch, replies, strict=True))
            results = [
                score(one, got if isinstance(got, Reply) else None, seed) for one, got in pairs
            ]
            lines = [_line(one, got, seed) for one, got in pairs]
            journal.append(results, seconds, {REPLIES_FILE: lines})
            advance(len(batch))


def _reply(method: Recommender, prefix: Prefix) -> Reply | str:
    """The reply, or why there is none."""
    try:
        reply = method.reply(prefix.context)
        return replace(reply, action=Action(reply.action))
    except LLMStop:
        raise
    except Exception as raised:
        return describe_failure("method", raised)


def _line(prefix: Prefix, reply: Reply | str, seed: int) -> dict[str, object]:
    place = {"dialogue": prefix.dialogue, "turn": prefix.turn, "seed": seed}
    if isinstance(reply, str):
        return {**place, "error": reply}
    return {**place, "action": reply.action, "asks": reply.asks, "text": reply.text}
