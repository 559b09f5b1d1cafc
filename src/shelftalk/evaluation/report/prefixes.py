"""The sections for next actions on labelled prefixes."""

from collections import Counter
from collections.abc import Iterable, Iterator

from shelftalk.datasets.next_actions import COARSE
from shelftalk.evaluation.prefixes.cases import Selection
from shelftalk.evaluation.prefixes.scoring import FAILED, FLOOR, TESTED
from shelftalk.evaluation.report import measures
from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import (
    Block,
    Note,
    Number,
    Row,
    Section,
    Table,
    sections_of,
)
from shelftalk.evaluation.report.measures import Measure, Tests
from shelftalk.evaluation.report.provenance import provenance
from shelftalk.evaluation.runs import RUN_FILE, reading
from shelftalk.evaluation.statistics import compare_all

_MEASURES = (
    Measure("Accuracy", "accuracy", contest=True),
    Measure("Useful ask", "useful_ask"),
    Measure("Redundant question", "redundant_question"),
    Measure("Premature recommendation", "premature_recommendation"),
    Measure("Errors", "errors"),
)
_DEFINITIONS = (
    "Accuracy: of all prefixes, those where the action is among the labelled ones. Useful ask: of "
    "the method's asks, those that are labelled ask and not redundant. Redundant question: of its "
    "questions about a column, follow-ups included, those on which the user has already spoken. "
    "Premature recommendation: of the prefixes labelled ask and not recommend, those where it "
    "recommends. These are our definitions, so the figures are not comparable with the DREAMS "
    "paper's."
)


def sections(cohort: Cohort) -> list[Section]:
    with reading(cohort.first.path / RUN_FILE):
        selection = Selection(**cohort.first.settings)
    dialogues = {one.key: one.cluster for method in cohort.methods for one in method.results}
    size = f"n = {len(dialogues):,} prefixes of {len(set(dialogues.values())):,} dialogues"
    conditions = f"{cohort.first.dataset}; {selection}; {size}."
    floor = cohort.find(FLOOR)
    tests = compare_all(cohort.methods, TESTED, floor) if floor else {}
    paired = [measures.paired_table(tests, floor.name, conditions, ())] if floor and tests else []
    blocks: dict[str, Iterable[Block]] = {
        "Results": _results(cohort, conditions, tests),
        "Paired tests": paired,
        "Actions": _confusion(cohort, conditions),
        "Provenance": provenance(cohort, conditions),
    }
    return sections_of(blocks)


def _results(cohort: Cohort, conditions: str, tests: Tests) -> Iterator[Block]:
    yield from measures.unfinished_notes(cohort)
    if not cohort.methods:
        yield measures.NO_RESULTS
        return
    beaten = [
        name + ("" if test.p_holm < measures.SIGNIFICANT else " (not significantly)")
        for (name, _), test in tests.items()
        if test.difference < 0
    ]
    if beaten:
        yield Note(f"Always taking the commonest action beats {', '.join(beaten)}.", warning=True)
    notes = [_DEFINITIONS, *cohort.method_notes]
    yield measures.estimate_table(cohort, "Next action", conditions, _MEASURES, "dialogues", notes)


def _confusion(cohort: Cohort, conditions: str) -> Iterator[Table]:
    actions, rows = [*map(str, dict.fromkeys(COARSE.values())), FAILED], []
    for method in cohort.methods:
        if cohort.original_names[method.name] == FLOOR:
            continue
        counts = Counter((str(r.tags.get("label")), r.tags.get("action")) for r in method.results)
        for label in sorted({label for label, _ in counts}):
            cells = tuple(Number(counts[label, action], ",.0f") for action in actions)
            rows.append(Row(label.replace("|", " or "), cells, method.name))
    if rows:
        note = "Each row is a label, and each column what the method did. Seeds are added up."
        yield Table("Labels and actions", conditions, ("Label", *actions), tuple(rows), (note,))
