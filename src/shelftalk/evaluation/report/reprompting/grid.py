"""A cohort of reprompting runs as rows: one for each method under each combination of tags."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.reprompting.scoring import SHARES_JUDGE
from shelftalk.evaluation.runs import METHOD_FILE, MethodRun, Result, read_record, reading

Tags = Mapping[str, str | int | float]

TAGS = ("style", "k", "prompts", "temperature", "nudge", "explain", "judge", "level")
"""In the order in which a name gives them."""
JUDGE = ("judge", "level")

_STYLES = {"zero": "zero-shot", "few": "few-shot", "cot": "chain of thought"}
_FORMS = {"k": "k={}", "prompts": "p={}", "judge": "{} judge"}
_SWITCHES = {"nudge": "nudge", "explain": "explanations"}
_TAGGED_OPTIONS = (*TAGS, "explanations")
_OFF_BY_DEFAULT = ("temperature", *_SWITCHES)


@dataclass(frozen=True, eq=False)
class Configuration:
    method: str
    tags: Tags
    run: MethodRun
    """Its results alone, under a name that no other row has."""
    folder: Path

    @property
    def name(self) -> str:
        return self.run.name

    @property
    def shares_judge(self) -> bool:
        return bool(self.run.summary.get(SHARES_JUDGE))

    def words(self, tags: Iterable[str]) -> str:
        return ", ".join(_word(tag, self.tags[tag]) for tag in tags if tag in self.tags)

    def place(self, tags: Iterable[str]) -> tuple[tuple[float, str], ...]:
        """For sorting: the plainest setting first."""
        return tuple(_place(self.tags.get(tag, -1)) for tag in tags)


@dataclass(frozen=True)
class Grid:
    cohort: Cohort

    @cached_property
    def rows(self) -> list[Configuration]:
        rows = _told_apart(list(_configurations(self.cohort)))
        methods = list(dict.fromkeys(row.method for row in rows))
        order = ("explain", "temperature", "nudge", *TAGS)
        rows.sort(key=lambda row: (methods.index(row.method), row.place(order)))
        usual = _with_commonest_judge(rows)
        return [replace(row, run=replace(row.run, name=_name(row, rows, usual))) for row in rows]

    @cached_property
    def usual_judge(self) -> str:
        return _with_commonest_judge(self.rows).words(JUDGE)

    @property
    def released(self) -> bool:
        return bool(self.cohort.first.settings.get("released"))

    def conditions(self, rows: Sequence[Configuration]) -> str:
        """With the tags on which all the rows agree."""
        users = {result.cluster for row in rows for result in row.run.results}
        sizes = sorted({len(row.run.results) for row in rows})
        size = f"{sizes[0]:,}" + (f" to {sizes[-1]:,}" if len(sizes) > 1 else "")
        shared = rows[0].words(tag for tag in TAGS if not varies(tag, rows))
        final = self.cohort.first.settings.get("final")
        parts = (
            self.cohort.first.dataset,
            shared,
            final and f"final list of {final}",
            f"n = {len(users):,} users",
        )
        return f"{'; '.join(filter(None, parts))}; {size} conversations a row."

    def cohort_of(self, rows: Sequence[Configuration]) -> Cohort:
        """For the tables that all protocols share."""
        return replace(self.cohort, methods=tuple(row.run for row in rows), unfinished=())


def varies(tag: str, rows: Iterable[Configuration]) -> bool:
    return len({row.tags.get(tag) for row in rows}) > 1


def _configurations(cohort: Cohort) -> Iterator[Configuration]:
    for method in cohort.methods:
        parts: dict[tuple[object, ...], list[Result]] = {}
        for result in method.results:
            parts.setdefault(tuple(_tags_of(result.tags).items()), []).append(result)
        folder = cohort.folders[method.name]
        config = {**method.config, **_sources(folder)}
        for results in parts.values():
            tags = results[0].tags
            name = str(tags.get("method", cohort.original_names[method.name]))
            own = replace(method, config=config, results=results)
            yield Configuration(name, _tags_of(tags), own, folder)


def _tags_of(tags: Tags) -> Tags:
    """A single prompt asks for the final list, so k plays no part in it."""
    unused = "k" if tags.get("prompts") == 1 else None
    return {tag: tags[tag] for tag in TAGS if tag in tags and tag != unused}


def _sources(folder: Path) -> dict[str, str]:
    """The models behind a method. They are no options of its own, but change it as much."""
    if not (path := folder / METHOD_FILE).is_file():
        return {}
    with reading(path):
        source = dict(read_record(path).get("source", {}))
    return {key: source[key] for key in ("llm", "encoder") if key in source}


def _told_apart(rows: Sequence[Configuration]) -> list[Configuration]:
    """Rows are of one method only if its options agree. A mere copy of a row counts once."""
    kept: dict[tuple[object, ...], Configuration] = {}
    for row in [replace(row, method=row.method + _options(row, rows)) for row in rows]:
        key = (row.method, *row.tags.items())
        first = kept.setdefault(key, row)
        if first.run.results == row.run.results:
            summary = {**row.run.summary, **first.run.summary}
            kept[key] = replace(first, run=replace(first.run, summary=summary))
        else:
            kept[*key, row.folder] = replace(row, method=f"{row.method} in {row.folder}")
    return list(kept.values())


def _options(row: Configuration, rows: Sequence[Configuration]) -> str:
    configs = [other.run.config for other in rows if other.method == row.method]
    return "".join(
        f" {key}={value}"
        for key, value in row.run.config.items()
        if key not in _TAGGED_OPTIONS and any(config.get(key) != value for config in configs)
    )


def _with_commonest_judge(rows: Sequence[Configuration]) -> Configuration:
    """Of equals, the one that reads most content."""
    counts = Counter(row.words(JUDGE) for row in rows)
    return max(rows, key=lambda row: (counts[row.words(JUDGE)], row.place(["level"])))


def _name(row: Configuration, rows: Sequence[Configuration], usual: Configuration) -> str:
    """With the tags that tell it from other rows, except those that are as usual."""
    unsaid = {tag for tag in _OFF_BY_DEFAULT if not row.tags.get(tag)}
    unsaid |= {tag for tag in JUDGE if row.tags.get(tag) == usual.tags.get(tag)}
    words = row.words(
        tag
        for tag in TAGS
        if tag not in unsaid and (tag in JUDGE or varies(tag, (r for r in rows if tag in r.tags)))
    )
    return f"{row.method} ({words})" if words else row.method


def _word(tag: str, value: str | float) -> str:
    if tag in _SWITCHES:
        return _SWITCHES[tag] if value else f"no {_SWITCHES[tag]}"
    text = value if isinstance(value, str) else f"{value:g}"
    return (
        _STYLES.get(text, text) if tag == "style" else _FORMS.get(tag, f"{tag} {{}}").format(text)
    )


def _place(value: str | float) -> tuple[float, str]:
    if isinstance(value, str):
        return [*_STYLES, value].index(value), value
    return value, ""
