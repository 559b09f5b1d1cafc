"""INSPIRED: sociable film recommendation. An item's id is its title and year, as annotated."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cached_property
from typing import Literal

from shelftalk.catalog import Catalog, Role, Settings
from shelftalk.catalog.titles import split_year
from shelftalk.datasets.dataset import SPLITS, Split
from shelftalk.datasets.derived import Row, derived_catalog
from shelftalk.datasets.lines import table_rows
from shelftalk.datasets.published import Published
from shelftalk.datasets.recordings import Recordings, count_mentions, mentions
from shelftalk.dialogue import Recording, Turn

_FILMS = "movie_database.tsv"
_FILES: Mapping[Split, str] = {"train": "train.tsv", "validation": "dev.tsv", "test": "test.tsv"}
_SPEAKERS: Mapping[str, Literal["user", "system"]] = {"SEEKER": "user", "RECOMMENDER": "system"}
_FACTS = {"genres": "genre", "directors": "director", "cast": "actors", "plot": "short_plot"}
_ROLES = {"id": Role.ID, "title": Role.TITLE, "year": Role.NUMBER, "mentions": Role.POPULARITY}


class Inspired(Published):
    def _read(self, split: Split) -> Recordings:
        turns: dict[str, list[Turn]] = defaultdict(list)
        for dialogue, turn in table_rows(self._need(_FILES[split]), _message, "\t"):
            turns[dialogue].append(turn)
        return tuple(Recording(dialogue, tuple(said)) for dialogue, said in turns.items())

    def _has_validation(self) -> bool:
        return True

    def _catalog(self) -> Catalog:
        settings = Settings(noun="film", roles=_ROLES)
        return derived_catalog(self.name, self._files(), self._rows, settings, self._settings)

    def _item_ids(self) -> tuple[str, ...]:
        return tuple(self._films)

    def _notes(self) -> tuple[str, ...]:
        if (self.folder / _FILMS).is_file():
            return ()
        return (
            f"Without {_FILMS}, the catalogue has only the titles that the dialogues mention, "
            "those of the test split included. That makes ranking easier.",
        )

    @cached_property
    def _films(self) -> dict[str, Row]:
        if not (self.folder / _FILMS).is_file() and self._present():
            named = (count_mentions(self.unmerged(split)) for split in self._present())
            return {film: {} for film in sorted(set().union(*named))}
        return dict(table_rows(self._need(_FILMS), _film, "\t"))

    def _present(self) -> list[Split]:
        return [split for split in SPLITS if (self.folder / _FILES[split]).is_file()]

    def _rows(self) -> list[Row]:
        counts = count_mentions(self.unmerged("train")) if "train" in self._present() else Counter()
        return [
            {"id": film, "title": title, "year": year, **facts, "mentions": counts[film]}
            for film, facts in self._films.items()
            for title, year in [split_year(film)]
        ]


def _message(row: Mapping[str, str]) -> tuple[str, Turn]:
    if row["speaker"] not in _SPEAKERS:
        raise ValueError(f"the speaker is {row['speaker']!r}, not {' or '.join(_SPEAKERS)}")
    text = " ".join(row["text"].replace("QUOTATION_MARK", '"').split())
    films = mentions(filter(None, map(_film_id, row["movies"].split(";"))))
    return row["dialog_id"], Turn(_SPEAKERS[row["speaker"]], text, items=films)


def _film(row: Mapping[str, str]) -> tuple[str, Row]:
    facts = {column: row[key] for column, key in _FACTS.items() if key in row}
    return _film_id(f"{row['title']} ({row['year'][:4]})"), facts


def _film_id(dated: str) -> str:
    return " ".join(dated.split()).removesuffix(" ()")
