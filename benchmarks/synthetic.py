"""Made-up film catalogues of any size, and conversations about them.

Words and people are drawn by Zipf's law from a long tail, so the number of distinct ones grows with
the rows, as in a real catalogue. The commonest words are English, in their real order.
"""

import csv
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import numpy as np
from spellchecker import SpellChecker

_GENRES = (
    "Drama,Comedy,Thriller,Action,Romance,Horror,Crime,Documentary,Adventure,Sci-Fi,Family,Mystery,"
    "Fantasy,Animation,Music,History,War,Western"
)
_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_ENGLISH_WORDS, _FIRST_NAMES = 60_000, 5_000
_BLOCK = 10_000
_COLUMNS = ("id", "title", "year", "genres", "director", "cast", "runtime", "votes", "description")
_TOPICS = (
    "a long journey home,a family secret,revenge in a small town,life on the road,a haunted house,"
    "falling in love at school,a bank robbery,survival at sea,a lost child,the end of the world,"
    "an old man and his dog,a murder on a train,growing up poor,a spy in the government,"
    "time travel,a wedding that goes wrong,soldiers far from home,a doctor who lies"
)


@cache
def _english() -> list[str]:
    counts = Counter(SpellChecker().word_frequency.dictionary)
    return [word for word, _ in counts.most_common(_ENGLISH_WORDS) if word.isalpha()]


def _coined(number: int) -> str:
    number += len(_SYLLABLES) ** 2
    parts = []
    while number:
        number, at = divmod(number, len(_SYLLABLES))
        parts.append(_SYLLABLES[at])
    return "".join(parts)


@cache
def _word(rank: int) -> str:
    return _english()[rank] if rank < len(_english()) else _coined(rank)


@cache
def _person(rank: int) -> str:
    first, last = rank * 7919 % _FIRST_NAMES, int(rank**0.9)
    return f"{_coined(first)}n {_coined(last * 31)}r".title()


def _zipf(rng: np.random.Generator, count: int, head: float, tail: float) -> Iterator[int]:
    """Ranks with a chance of (rank + head) ** -(1 + tail), and no last rank."""
    return map(int, np.minimum(head * rng.pareto(tail, count), 1e9).tolist())


def _block(rng: np.random.Generator, first: int, count: int) -> Iterator[tuple[object, ...]]:
    prose = map(_word, _zipf(rng, 50 * count, 25, 0.5))
    title_words = map(_word, _zipf(rng, 5 * count, 600, 0.6))
    people = map(_person, _zipf(rng, 6 * count, 4_000, 0.7))
    names = _GENRES.split(",")
    genres = (names[rank % len(names)] for rank in _zipf(rng, 3 * count, 5, 1.2))
    shapes = rng.integers((1, 1, 1, 8, 70), (5, 4, 6, 26, 180), (count, 5)).tolist()
    years = 2025 - np.minimum(rng.exponential(20, count), 110).astype(int)
    votes = (20 * rng.pareto(0.9, count)).astype(int)
    for at, (in_title, kinds, actors, in_sentence, minutes) in enumerate(shapes):
        title = " ".join(islice(title_words, in_title)).title()
        if at % 10 == 0:
            title += f": {next(title_words).title()}"
        sentences = (" ".join(islice(prose, in_sentence)).capitalize() for _ in range(2))
        yield (
            f"m{first + at}",
            f"The {title}" if at % 4 == 0 else title,
            years[at],
            "|".join(dict.fromkeys(islice(genres, kinds))),
            next(people),
            "|".join(islice(people, actors)),
            minutes,
            votes[at],
            ". ".join(sentences) + ".",
        )


def write_catalog(path: Path, rows: int) -> None:
    rng = np.random.default_rng(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(_COLUMNS)
        for first in range(0, rows, _BLOCK):
            writer.writerows(_block(rng, first, min(_BLOCK, rows - first)))


def conversations(path: Path) -> list[list[str]]:
    """No topic or name comes up in two of them, so that nothing is timed from memory."""
    with path.open(encoding="utf-8", newline="") as file:
        known = sorted(islice(csv.DictReader(file), _BLOCK), key=lambda row: -int(row["votes"]))
    items = (row for row in known if row["title"].count(" ") > 1)
    topics = iter(_TOPICS.split(","))
    return [
        conversation
        for genre in _GENRES.lower().split(",")[:6]
        for conversation in _round(genre, [*islice(topics, 3)], [*islice(items, 6)])
    ]


def _round(genre: str, topics: list[str], items: list[dict[str, str]]) -> list[list[str]]:
    titles, directors = ([item[column] for item in items] for column in ("title", "director"))
    actor = items[3]["cast"].split("|")[0]
    return [
        ["hello", f"a {genre} film", "no preference", "anything newer?", "seen the first one"],
        [f"something about {topics[0]}", "no horror please", "more", "why these?", "shorter ones"],
        [f"I loved {titles[0]} and {titles[1]}", "not those", "more like the second one"],
        [f"anything by {directors[2].split()[-1]}?", "who is in the first one?"],
        [f"films with {actor[:-3]}{actor[-2:]}", f"I liked {titles[3][:-2]}{titles[3][-1]}"],
        [f"a 90s {genre} about {topics[1]}", f"I hated {titles[4]}", "nothing with guns"],
        [f"I liked {titles[5]}, and want something about {topics[2]}", "show me the newest films"],
        [f"a western by {directors[5]} from before 1916", "yes", "which genres are there?"],
    ]
