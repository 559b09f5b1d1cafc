"""The paper's experiments, found among a grid's rows by the way in which their tags vary."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from shelftalk.evaluation.report.reprompting.grid import JUDGE, TAGS, Configuration, Grid, varies
from shelftalk.evaluation.statistics import mean

MODELS = "Model comparison"
CONTENT = "Content levels"
PROMPTS = "Prompts and feedback"
POPULARITY = "Popularity bias"

_FACTORS: dict[str, dict[str, tuple[str, ...]]] = {
    CONTENT: {"content": ("level",)},
    # A single prompt has no k, so k and p cannot be crossed and form one factor.
    PROMPTS: {"style": ("style",), "k and p": ("k", "prompts")},
    POPULARITY: {"temperature": ("temperature",), "nudge": ("nudge",)},
}
_EXTRAS = ("explain", "nudge", "temperature")


@dataclass(frozen=True)
class Family:
    """Rows that are tested together. `factors` gives each row's level, in their order."""

    title: str
    rows: Sequence[Configuration]
    factors: Mapping[str, Sequence[str]]
    baseline: Configuration

    @property
    def labels(self) -> list[str]:
        return [", ".join(filter(None, one)) for one in zip(*self.factors.values(), strict=True)]


def experiments(grid: Grid) -> dict[str, list[Family]]:
    found = {MODELS: _models(grid)}
    found |= {title: _families(grid, factors) for title, factors in _FACTORS.items()}
    return {title: families for title, families in found.items() if families}


def _families(grid: Grid, factors: Mapping[str, tuple[str, ...]]) -> list[Family]:
    """The sets of one method's rows that differ in these factors and in nothing else."""
    free = [tag for tags in factors.values() for tag in tags]
    fixed = [tag for tag in TAGS if tag not in free]
    alike: dict[tuple[str, str], list[Configuration]] = {}
    for row in grid.rows:
        alike.setdefault((row.method, row.words(fixed)), []).append(row)
    sets = [sorted(rows, key=lambda row: row.place(free)) for rows in alike.values() if rows[1:]]
    telling = [tag for tag in fixed if varies(tag, (row for rows in sets for row in rows))]
    return [
        Family(
            title=", ".join(filter(None, (rows[0].method, rows[0].words(telling)))),
            rows=rows,
            factors={
                name: [row.words(tags) for row in rows]
                for name, tags in factors.items()
                if any(varies(tag, rows) for tag in tags)
            },
            baseline=rows[0],
        )
        for rows in sets
    ]


def _models(grid: Grid) -> list[Family]:
    """As in the paper: each method's best with feedback and without, under each judge."""
    if len({row.method for row in grid.rows}) < 2:
        return []
    rivals: dict[tuple[object, ...], list[Configuration]] = {}
    for row in grid.rows:
        key = row.method, row.tags.get("judge"), row.tags.get("prompts") == 1
        rivals.setdefault(key, []).append(row)
    rows = [_best(grid, own) for own in rivals.values()]
    rows.sort(key=lambda row: row.words(JUDGE) != grid.usual_judge)
    usual = [row for row in rows if row.words(JUDGE) == grid.usual_judge] or rows
    ours = [row for row in usual if row.method == "dreams"] or usual
    first = (row for row in usual if row.method == ours[0].method)
    baseline = max(first, key=lambda row: row.place(["prompts"]))
    return [Family("", rows, {"model": [row.name for row in rows]}, baseline)]


def _best(grid: Grid, rows: Sequence[Configuration]) -> Configuration:
    """The most precise among the plainest, as extras and other judges have their own sections."""

    def rank(row: Configuration) -> tuple[object, ...]:
        unusual = row.words(JUDGE) != grid.usual_judge
        return unusual, row.place(_EXTRAS), -(mean(row.run, "precision") or 0)

    return min(rows, key=rank)
