"""What people asked for and did not find.

It is read from the replies as they were given, with the templates that worded them, so it still
holds after the catalogue has changed.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from string import Formatter

from shelftalk.dialogue import Action
from shelftalk.language.lexicon import table
from shelftalk.language.wording.terms import shortened
from shelftalk.server.store.records import Exchange, Stored

# By key in replies.toml. "I have no more ..." must be tried before "I have no ...".
_REMARKS = {
    "unknown": "unknown name",
    "unknown_kind": "unknown name",
    "unknown_ignored": "unknown name",
    "unrecorded": "not recorded",
    "unrecorded_ignored": "not recorded",
}
_DEAD_ENDS = {"exhausted": "ran out", "no_match": "no match"}
_WAYS_ON = ("lift", "start_over")
_LONGEST = 200


@dataclass
class Miss:
    kind: str
    wanted: str
    example: str
    """One message that led to it."""
    conversations: int = 0


@dataclass
class Summary:
    conversations: int = 0
    messages: int = 0
    accepted: int = 0
    """Conversations in which an item was taken."""
    missed: int = 0
    """Conversations in which something was not found."""
    misses: list[Miss] = field(default_factory=list)
    """The commonest first."""


def summarize(stored: Iterable[Stored]) -> Summary:
    summary = Summary()
    misses: dict[tuple[str, str], Miss] = {}
    for conversation in stored:
        own = {
            (miss.kind, miss.wanted.casefold()): miss
            for exchange in reversed(conversation.exchanges)
            for miss in _misses(exchange)
        }
        for key, miss in own.items():
            misses.setdefault(key, miss).conversations += 1
        summary.conversations += 1
        summary.messages += len(conversation.exchanges)
        summary.accepted += any(turn.state and turn.state.accepted for turn in conversation.turns)
        summary.missed += bool(own)
    ordered = sorted(misses, key=lambda key: (-misses[key].conversations, key))
    summary.misses = [misses[key] for key in ordered]
    return summary


def _misses(exchange: Exchange) -> Iterator[Miss]:
    answer, stuck = exchange.answer, exchange.answer.action is Action.NO_MATCH
    found = [*_found(answer.text, _REMARKS)]
    if answer.missing and not found:
        found = [("unknown name", answer.missing)]
    if stuck and not found:
        found = [*_found(answer.text, _DEAD_ENDS)][:1]
    if found or stuck:
        message = shortened(exchange.said.text or exchange.shown.get("said") or "", _LONGEST)
        # Where a model or another method chose the words, the message must speak for itself.
        for kind, wanted in found or [("no match", message)]:
            yield Miss(kind, wanted, message)


def _found(text: str, kinds: dict[str, str]) -> Iterator[tuple[str, str]]:
    for key, kind in kinds.items():
        for pattern in _patterns(key):
            if match := pattern.search(text):
                yield kind, " ".join(match[1].split())


@cache
def _patterns(key: str) -> list[re.Pattern[str]]:
    """The first group of each holds what was wanted."""
    replies = table("replies")
    # A wish can hold full stops, as in "Samuel L. Jackson", so what follows it must match too.
    ways_on = "|".join(_pattern(template) for name in _WAYS_ON for template in replies[name])
    end = f"(?: (?:{ways_on})|$)" if key in _DEAD_ENDS else r"(?:\s|$)"
    return [re.compile(_pattern(template) + end) for template in replies[key]]


def _pattern(template: str) -> str:
    parts = Formatter().parse(template)
    return "".join(re.escape(text) + ("(.+?)" if name else "") for text, name, *_ in parts)
