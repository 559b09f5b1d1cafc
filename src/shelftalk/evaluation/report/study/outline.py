"""Which sections the report of a study has, and in what order."""

from collections.abc import Iterable

from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import Block, Note, Section, sections_of
from shelftalk.evaluation.report.provenance import provenance
from shelftalk.evaluation.report.study import agreement, attendance, results
from shelftalk.evaluation.report.study.transcripts import transcripts
from shelftalk.evaluation.study.records import read_export


def sections(cohort: Cohort) -> list[Section]:
    export = read_export(cohort.first.path)
    definition, answered = export.definition, export.answered
    people = len({who.number for who, _ in answered})
    conditions = (
        f"{definition.catalog}; study {definition.name}; "
        f"n = {len(answered):,} rated conversations of {people:,} participants."
    )
    blocks: dict[str, Iterable[Block]] = {
        "Results": [Note("No participant has rated a conversation, so there are no results.")]
    }
    if answered:
        blocks = {
            "Results": results.estimates(cohort, definition, conditions),
            "Paired tests": results.paired_tests(cohort, definition, conditions),
            "Order effects": results.order_effects(cohort, definition, conditions),
            "Agreement": [
                agreement.between_people(cohort, definition, conditions),
                agreement.with_judge(export, cohort.first.settings.get("judge"), conditions),
            ],
        }
    blocks |= {
        "Participants": attendance.tables(export, conditions),
        "Transcripts": transcripts(export, cohort.first.path),
        "Provenance": provenance(cohort, conditions, timed=False),
    }
    return sections_of(blocks)
