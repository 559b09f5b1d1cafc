"""What is done alike to the dialogues of every data set."""

import json
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace
from itertools import groupby
from operator import attrgetter

from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from shelftalk.dialogue import Recording, Turn
from shelftalk.preferences import ItemRef

Recordings = tuple[Recording, ...]

# Changing a seed changes every published figure.
VALIDATION_SEED = 0
TEST_SEED = 1
TUNING_SEED = 2


def mentions(ids: Iterable[str]) -> tuple[ItemRef, ...]:
    """Each item once, in the order of first mention."""
    return tuple(map(ItemRef, dict.fromkeys(ids)))


def merge(recording: Recording) -> Recording:
    """Join each run of messages by one speaker into a turn."""
    runs = (list(run) for _, run in groupby(recording.turns, attrgetter("speaker")))
    return replace(recording, turns=tuple(map(_joined, runs)))


def hold_out(recordings: Iterable[Recording], seed: int) -> tuple[Recordings, Recordings]:
    """About nine tenths and one tenth. A dialogue's side depends on its id alone."""
    kept: list[Recording] = []
    held: list[Recording] = []
    for recording in recordings:
        lot = xxh3_64_intdigest(recording.id.encode(errors="replace"), seed)
        (kept if lot % 10 else held).append(recording)
    return tuple(kept), tuple(held)


def about(recordings: Iterable[Recording], ids: Container[str]) -> Recordings:
    """The dialogues that mention one of these items. Other items are then only words in them."""

    def narrowed(turn: Turn) -> Turn:
        return replace(turn, items=tuple(item for item in turn.items if item.id in ids))

    cut = (replace(one, turns=tuple(map(narrowed, one.turns))) for one in recordings)
    return tuple(one for one in cut if any(turn.items for turn in one.turns))


def count_mentions(recordings: Iterable[Recording]) -> Counter[str]:
    """For each item's id, the number of dialogues that mention it."""
    counts: Counter[str] = Counter()
    for recording in recordings:
        counts.update({item.id for turn in recording.turns for item in turn.items})
    return counts


def dialogue_key(recording: Recording) -> str:
    """It tells a dialogue in whichever file or split, without holding anything that was said."""
    turns = [(turn.text, [item.id for item in turn.items]) for turn in merge(recording).turns]
    return xxh3_64_hexdigest(json.dumps([recording.id, turns]).encode())


def _joined(run: list[Turn]) -> Turn:
    if len(run) == 1:
        return run[0]
    text = " ".join(turn.text for turn in run if turn.text)
    items = mentions(item.id for turn in run for item in turn.items)
    return Turn(run[0].speaker, text, items=items)
