"""Which sections a report of simulated conversations has, and in what order."""

from collections.abc import Iterable, Iterator, Mapping

from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import Block, Note, Section, sections_of
from shelftalk.evaluation.report.measures import NO_RESULTS, unfinished_notes
from shelftalk.evaluation.report.provenance import provenance
from shelftalk.evaluation.report.simulation import endings, results
from shelftalk.evaluation.report.simulation.paired import paired_tests
from shelftalk.evaluation.report.simulation.published import published_figures
from shelftalk.evaluation.report.simulation.refinement import refinement_blocks, refinement_of
from shelftalk.evaluation.report.simulation.setup import Simulation
from shelftalk.evaluation.report.simulation.transcripts import transcripts_of
from shelftalk.evaluation.runs import reading
from shelftalk.evaluation.simulation.transcripts import CONVERSATIONS_FILE, read_episodes

_TRANSCRIPTS = 60
"""Shared among the methods. That many make about a megabyte."""
_LEAST_PER_METHOD = 5


def sections(cohort: Cohort) -> list[Section]:
    simulation = Simulation(cohort)
    if not cohort.methods:
        return [Section("Results", (*unfinished_notes(cohort), NO_RESULTS))]
    most = max(_LEAST_PER_METHOD, _TRANSCRIPTS // len(cohort.methods))
    tallies, refinements, transcripts = {}, {}, []
    for name, folder in cohort.folders.items():
        episodes, file = list(read_episodes(folder)), folder / CONVERSATIONS_FILE
        tallies[name], refinements[name] = endings.tally_of(episodes), refinement_of(episodes)
        # A stored state has no schema, so damage to it shows only when it is worded.
        with reading(file):
            transcripts.append(transcripts_of(name, episodes, most, file))
    blocks: dict[str, Iterable[Block]] = {
        "Results": _results(simulation, tallies),
        "Paired tests": paired_tests(cohort, simulation.conditions),
        "By turn": results.by_turn(simulation),
        "By persona": results.by_persona(simulation),
        "Query refinement": refinement_blocks(refinements, simulation.conditions),
        "The paper's figures": published_figures(simulation),
        "Transcripts": transcripts,
        "Provenance": provenance(cohort, simulation.conditions),
    }
    return sections_of(blocks)


def _results(simulation: Simulation, tallies: Mapping[str, endings.Tally]) -> Iterator[Block]:
    yield from unfinished_notes(simulation.cohort)
    if simulation.setup.practice:
        text = "These are practice tasks, on which methods are tuned. Do not publish the figures."
        yield Note(text, warning=True)
    yield from endings.spoilt_notes(tallies)
    yield from results.measure_tables(simulation)
    yield endings.endings_table(tallies, simulation.conditions)
