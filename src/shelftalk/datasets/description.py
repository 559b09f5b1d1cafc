"""What `shelftalk data` says about data sets, as plain values."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from shelftalk.datasets.catalogs import CATALOGS, RELEASES, release_in
from shelftalk.datasets.dataset import SPLITS, Dataset, MissingFileError, Split, fingerprint_files
from shelftalk.datasets.loading import find_source, load_dataset
from shelftalk.datasets.rated import load_rated
from shelftalk.datasets.recordings import merge
from shelftalk.datasets.sources import Source, sources

Facts = dict[str, Any]


def list_datasets() -> list[Facts]:
    """Without reading any of them."""
    return [_listing(source) for source in sources().values()]


def describe(name: str) -> Facts:
    """A count is None where a file that it needs is missing."""
    source = find_source(name)
    if source is None and release_in(name):
        folder = {"name": Path(name).resolve().name, "folder": name, "status": "ready"}
        return folder | {"missing": [], "splits": {}} | _rated_contents(name)
    if source is None:
        dataset = load_dataset(name)
        place = {"name": dataset.name, "folder": str(dataset.folder), "status": "ready"}
        return place | {"missing": []} | _contents(dataset)
    facts = _listing(source) | {"credit": source.credit, "missing": _missing(source)}
    if source.name in CATALOGS:
        return facts | _catalog_contents(source)
    return facts | {"name": name} | _contents(load_dataset(name))


def _listing(source: Source) -> Facts:
    lacking = [download for download in source.downloads if download.missing(source.path)]
    if all(download.optional for download in lacking):
        status = "ready"
    else:
        status = "partial" if any(map(Path.is_file, _paths(source))) else "missing"
    return {
        "name": source.name,
        "about": source.about,
        "dialogues": source.name not in CATALOGS,
        "licence": source.licence,
        "folder": str(source.path),
        "status": status,
    }


def _paths(source: Source) -> list[Path]:
    return [source.path / file for file in source.files]


def _missing(source: Source) -> list[Facts]:
    return [
        {"file": file, "url": download.url, "optional": download.optional}
        for download in source.downloads
        for file in download.missing(source.path)
    ]


def _catalog_contents(source: Source) -> Facts:
    try:
        items = len(CATALOGS[source.name](source, None))
    except MissingFileError:
        items = None
    fingerprints = fingerprint_files(source.path, _paths(source))
    facts: Facts = {"items": items, "splits": {}, "notes": []}
    if source.name in RELEASES:
        with suppress(MissingFileError):
            facts |= _rated_contents(source.name)
    return facts | {"fingerprints": fingerprints}


def _rated_contents(name: str) -> Facts:
    rated = load_rated(name)
    return {
        "items": len(rated.catalog),
        "users": len(rated.ratings.user_ids),
        "ratings": len(rated.ratings),
        "fingerprints": dict(rated.fingerprints),
        "notes": list(rated.notes),
    }


def _contents(dataset: Dataset) -> Facts:
    try:
        items = len(dataset.item_ids)
    except MissingFileError:
        items = None
    return {
        "items": items,
        "splits": {split: _counts(dataset, split) for split in SPLITS},
        "fingerprints": dataset.fingerprints,
        "notes": list(dataset.notes) if dataset.fingerprints else [],
    }


def _counts(dataset: Dataset, split: Split) -> dict[str, int] | None:
    try:
        recordings = dataset.unmerged(split)
    except MissingFileError:
        return None
    merged = [merge(recording).turns for recording in recordings]
    return {
        "dialogues": len(recordings),
        "messages": sum(len(recording.turns) for recording in recordings),
        "turns": sum(map(len, merged)),
        "recommendations": sum(
            turn.speaker == "system" and bool(turn.items) for turns in merged for turn in turns[1:]
        ),
    }
