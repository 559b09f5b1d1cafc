"""The sections for replayed dialogues."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.replay.scoring import RECALLS, SHOWN
from shelftalk.evaluation.report import measures, replay_plots
from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import Block, Note, Section, Table
from shelftalk.evaluation.report.measures import Measure, Tests
from shelftalk.evaluation.report.provenance import provenance
from shelftalk.evaluation.report.published import published
from shelftalk.evaluation.report.replay_plots import HEADLINE, READINGS
from shelftalk.evaluation.runs import RUN_FILE, MethodRun, reading
from shelftalk.evaluation.statistics import compare_all, mean

_RANKING = (*RECALLS, "MRR", "nDCG@10", "nDCG@50")
_DIALOGUE = ("SR", "RDL")
_CATALOG = (
    Measure("Coverage", "coverage"),
    Measure("Known targets", "known_targets"),
    Measure("Popularity bias", "popularity_bias", ".2f"),
)
_DEFINITIONS = (
    "SR is the share of dialogues in which some turn's top item is a target. RDL is the reward for "
    "those hits (1 if liked, else 0.5 if seen) per turn. Coverage is the share of the catalogue in "
    f"some top {SHOWN}, and known targets the share of targets in the catalogue. "
    f"Popularity bias is the top {SHOWN}'s mean count of training mentions over "
    "the targets'."
)


@dataclass(frozen=True)
class _Replay:
    cohort: Cohort
    rules: Rules

    def instances(self, repeats: bool) -> dict[str, str]:
        """The dialogue of each instance that has a target under this reading."""
        metric = HEADLINE if repeats == self.rules.keep_repeats else _read(HEADLINE, repeats)
        results = (result for method in self.cohort.methods for result in method.results)
        return {result.key: result.cluster for result in results if metric in result.values}

    def conditions(self, repeats: bool | None = None) -> str:
        """What was measured, under the run's own reading of repeats unless another is given."""
        repeats = self.rules.keep_repeats if repeats is None else repeats
        instances = self.instances(repeats)
        size = f"n = {len(instances):,} instances in {len(set(instances.values())):,} dialogues"
        no_limit = "" if self.rules.limit else "; no sample limit"
        rules = replace(self.rules, keep_repeats=repeats)
        return f"{self.cohort.first.dataset}; {rules}{no_limit}; {size}."


def sections(cohort: Cohort) -> list[Section]:
    with reading(cohort.first.path / RUN_FILE):
        replay = _Replay(cohort, Rules(**cohort.first.settings))
    popularity = cohort.find("popularity")
    tests = compare_all(cohort.methods, list(RECALLS), popularity) if popularity else {}
    conditions = replay.conditions()
    blocks: dict[str, Iterator[Block]] = {
        "Results": _results(replay, popularity, tests),
        "Paired tests": _paired(replay, popularity, tests),
        "Beside the published figures": _beside_published(replay),
        "Plots": replay_plots.figures(cohort.methods, conditions),
        "Provenance": provenance(cohort, conditions),
    }
    built = (Section(title, tuple(content)) for title, content in blocks.items())
    return [section for section in built if section.blocks]


def _read(metric: str, repeats: bool) -> str:
    return f"{metric} {READINGS[repeats]}"


def _results(replay: _Replay, popularity: MethodRun | None, tests: Tests) -> Iterator[Block]:
    cohort = replay.cohort
    yield from measures.unfinished_notes(cohort)
    if not cohort.methods:
        yield Note("No method has finished, so there are no results.")
        return
    if popularity:
        yield from _beaten_by(popularity, tests)
    else:
        yield Note("There is no floor to compare with. Add --method popularity to the run.")
    own_notes = [f"{method.name}: {note}" for method in cohort.methods for note in method.notes]
    ranking = [Measure(metric, metric, contest=True) for metric in _RANKING]
    dialogue = [Measure(metric, metric, contest=True) for metric in _DIALOGUE]
    yield _estimates(replay, "Ranking", ranking, own_notes)
    yield _estimates(replay, "Dialogues and catalogue", [*dialogue, *_CATALOG], [_DEFINITIONS])


def _estimates(replay: _Replay, title: str, columns: list[Measure], notes: list[str]) -> Table:
    cohort = replay.cohort
    return Table(
        title=title,
        conditions=replay.conditions(),
        columns=("Method", *(column.heading for column in columns)),
        rows=tuple(measures.estimate_rows(cohort, columns)),
        notes=(measures.estimate_note(cohort, "dialogues"), *notes, *cohort.notes),
    )


def _beaten_by(popularity: MethodRun, tests: Tests) -> Iterator[Note]:
    losses: dict[str, list[str]] = {}
    for (name, metric), test in tests.items():
        if test.difference < 0:
            doubt = "" if test.p_holm < measures.SIGNIFICANT else " (not significantly)"
            losses.setdefault(name, []).append(metric + doubt)
    if losses:
        beaten = "; ".join(f"{name} on {', '.join(metrics)}" for name, metrics in losses.items())
        yield Note(f"Ranking by {popularity.name} alone beats {beaten}.", warning=True)


def _paired(replay: _Replay, popularity: MethodRun | None, tests: Tests) -> Iterator[Table]:
    cohort = replay.cohort
    if popularity and tests:
        yield measures.paired_table(tests, popularity.name, replay.conditions(), cohort.notes)
    leader = max(cohort.methods, key=lambda method: mean(method, HEADLINE) or 0, default=None)
    # With popularity and one other method, a second table would mirror the first.
    if leader and leader is not popularity and len(cohort.methods) > (2 if popularity else 1):
        chosen = (
            f"{leader.name} is the baseline because it leads on {HEADLINE} here. The correction "
            "does not allow for that choice."
        )
        against = compare_all(cohort.methods, list(RECALLS), leader)
        yield measures.paired_table(
            against, leader.name, replay.conditions(), (chosen, *cohort.notes)
        )


def _beside_published(replay: _Replay) -> Iterator[Block]:
    paper, own = published(), replay.rules.keep_repeats
    if replay.cohort.first.dataset != paper.dataset or not replay.cohort.methods:
        return
    whole = [one for one in (own, not own) if len(replay.instances(one)) == paper.instances(one)]
    if replay.rules.split != "test" or own not in whole:
        yield Note(
            f"The published figures are left out: they are for the {paper.instances(own):,} "
            "instances of the whole test split, and this run has others."
        )
        return
    caveats = tuple(_caveats(replay.rules))
    if replay.rules.hide_mentioned:
        yield Note(caveats[0], warning=True)
    for repeats in whole:
        yield _published_table(replay, repeats, caveats)
    if len(whole) == len(READINGS):
        yield from replay_plots.across_settings(replay.cohort, replay.conditions())


def _caveats(rules: Rules) -> Iterator[str]:
    if rules.hide_mentioned:
        yield (
            "Not comparable: our rows hide mentioned items from the ranking, and the paper reports "
            "no such step. To compare, run again without --hide-mentioned."
        )
    if not rules.compatible:
        yield (
            "Our SR and RDL count any target of a turn, so they run higher. The paper's Naive row "
            "is reproduced by counting only the first, as --compatible does."
        )


def _published_table(replay: _Replay, repeats: bool, caveats: tuple[str, ...]) -> Table:
    paper, cohort = published(), replay.cohort
    columns = [Measure(metric, _read(metric, repeats)) for metric in paper.metrics]
    hidden = ", mentioned items hidden: not comparable" if replay.rules.hide_mentioned else ""
    ours = measures.estimate_rows(cohort, columns, group=f"Measured here{hidden}")
    source = (
        f"Published rows are copied from {paper.citation}, and were not run here. "
        "The lettered doubts are our inferences."
    )
    notes = (*caveats, source, *paper.notes, measures.estimate_note(cohort, "dialogues"))
    return Table(
        title=f"Measured and published, {READINGS[repeats]}",
        conditions=replay.conditions(repeats),
        columns=("Method", *paper.metrics),
        rows=(*ours, *paper.rows(repeats)),
        notes=(*notes, *cohort.notes),
    )
