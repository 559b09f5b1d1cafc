"""OpenDialKG as iEvaLM prepared it: a record for each recommendation, with all said before it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel

from shelftalk.catalog import Catalog, Role, Settings
from shelftalk.datasets.dataset import SPLITS, Split
from shelftalk.datasets.derived import Row, derived_catalog
from shelftalk.datasets.lines import json_entries, json_lines
from shelftalk.datasets.published import Published
from shelftalk.datasets.recordings import Recordings, about, mentions
from shelftalk.datasets.sources import Source
from shelftalk.dialogue import Recording, Turn

Kind = Literal["film", "book"]

_ITEMS = "id2info.json"
_FILES: Mapping[Split, str] = {
    "train": "train_data_processed.jsonl",
    "validation": "valid_data_processed.jsonl",
    "test": "test_data_processed.jsonl",
}
_ALL_FACETS = {"genres": "genre", "directors": "director", "cast": "actor", "writers": "writer"}
_FACETS: Mapping[Kind | None, Mapping[str, str]] = {
    "film": _ALL_FACETS,
    "book": {"genres": "genre", "authors": "writer"},
    None: _ALL_FACETS,
}
_ROLES = {"id": Role.ID, "title": Role.TITLE, "year": Role.NUMBER, "mentions": Role.POPULARITY}


class _Record(BaseModel):
    dialog_id: int | str
    context: list[str]
    entity: list[str]
    """All that the context names, in order, but not by turn."""
    resp: str
    rec: list[str]


class OpenDialKG(Published):
    """With a `kind`, the films or the books alone, and the dialogues that name one."""

    def __init__(
        self, source: Source, settings: Settings | None = None, kind: Kind | None = None
    ) -> None:
        super().__init__(source, settings)
        self._kind = kind
        if kind:
            self.name = f"{source.name}/{kind}s"

    def _read(self, split: Split) -> Recordings:
        ids = {info["name"]: item for item, info in self._items.items()}
        whole = tuple(_recording(records, ids) for records in self._dialogues[split])
        return about(whole, set(self.item_ids)) if self._kind else whole

    def _has_validation(self) -> bool:
        return True

    def _catalog(self) -> Catalog:
        roles = _ROLES | dict.fromkeys(_FACETS[self._kind], Role.FACET)
        settings = Settings(noun=self._kind or "title", roles=roles)
        return derived_catalog(self.name, self._files(), self._rows, settings, self._settings)

    def _item_ids(self) -> tuple[str, ...]:
        kinds = {item: _kind(info) for item, info in self._items.items()}
        return tuple(item for item, kind in kinds.items() if self._kind in (None, kind))

    def _notes(self) -> tuple[str, ...]:
        return (
            "iEvaLM spreads the turns of one dialogue over several splits. Here a dialogue is in "
            "test if any of its turns is, else in validation if any is, so figures are not "
            "comparable with those on iEvaLM's own split.",
        )

    @cached_property
    def _items(self) -> dict[str, dict[str, Any]]:
        return json_entries(self._need(_ITEMS), _item)

    @cached_property
    def _dialogues(self) -> dict[Split, list[list[_Record]]]:
        records: dict[str, list[_Record]] = defaultdict(list)
        last_split: dict[str, Split] = {}
        for split in SPLITS:
            for record in json_lines(self._need(_FILES[split]), _Record.model_validate):
                records[str(record.dialog_id)].append(record)
                last_split[str(record.dialog_id)] = split
        return {
            split: [records[key] for key in records if last_split[key] == split] for split in SPLITS
        }

    def _rows(self) -> list[Row]:
        counts, kind = self.training_mentions(), self._kind
        return [
            {"id": item, "title": info["name"], "year": info.get("year")}
            | ({} if kind else {"type": _kind(info)})
            | {column: [*dict.fromkeys(info.get(key, ()))] for column, key in _FACETS[kind].items()}
            | {"mentions": counts[item]}
            for item, info in self._items.items()
            if kind in (None, _kind(info))
        ]


def _item(info: Any) -> dict[str, Any]:
    if not isinstance(info["name"], str):
        raise ValueError("an item's name is not text")
    return dict(info)


def _kind(info: Mapping[str, Any]) -> Kind | None:
    """The file does not say, so this goes by who made the item."""
    if "Television" in info.get("genre", ()):
        return None
    if info.get("actor") or info.get("director"):
        return "film"
    return "book" if info.get("writer") else None


def _recording(records: list[_Record], ids: Mapping[str, str]) -> Recording:
    turns: list[Turn] = []
    known = 0
    for record in sorted(records, key=lambda record: len(record.context)):
        names = [name for name in record.entity[known:] if name in ids]
        known = len(record.entity)
        # Speakers are not recorded. They alternate, and the system gives the response.
        for position in range(len(turns), len(record.context)):
            text = record.context[position].strip()
            if (len(record.context) - position) % 2:
                items = mentions(ids[name] for name in _named(text, names))
                turns.append(Turn("user", text, items=items))
            else:
                turns.append(Turn("system", text))
        targets = mentions(ids.get(name, name) for name in record.rec)
        turns.append(Turn("system", record.resp.strip(), items=targets))
    return Recording(str(records[0].dialog_id), tuple(turns))


def _named(text: str, names: Iterable[str]) -> list[str]:
    """Those of the names that the text holds, in its order."""
    found = ((re.search(rf"(?<!\w){re.escape(name)}(?!\w)", text, re.I), name) for name in names)
    return [name for _, name in sorted((match.start(), name) for match, name in found if match)]
