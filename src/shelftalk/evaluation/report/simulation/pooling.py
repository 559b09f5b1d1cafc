"""One comparison over the users of several catalogues."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.report.document import Block, Note, Section, Table
from shelftalk.evaluation.report.measures import estimate_note, estimate_rows
from shelftalk.evaluation.report.simulation.paired import paired_tests
from shelftalk.evaluation.report.simulation.results import CLUSTERS, COST, SUCCESS
from shelftalk.evaluation.report.simulation.setup import PROTOCOL, Setup, Simulation
from shelftalk.evaluation.runs import MethodRun

_Parts = dict[int, Simulation]
"""By their numbers in the report."""


def pooled_sections(cohorts: Sequence[Cohort]) -> list[Section]:
    pools: dict[Setup, _Parts] = {}
    for number, cohort in enumerate(cohorts, start=1):
        if cohort.first.protocol == PROTOCOL and cohort.methods:
            simulation = Simulation(cohort)
            pools.setdefault(simulation.setup, {})[number] = simulation
    blocks = tuple(block for setup, parts in pools.items() for block in _pool(setup, parts))
    return [Section("Pooled over catalogues", blocks)] if blocks else []


def _pool(setup: Setup, candidates: _Parts) -> Iterator[Block]:
    parts = _one_per_catalogue(candidates)
    if len(parts) < 2:
        return
    cohorts = [simulation.cohort for simulation in parts.values()]
    names = dict.fromkeys(name for cohort in cohorts for name in cohort.original_names.values())
    shared = [name for name in names if all(_is_there_once(name, one) for one in cohorts)]
    listed = ", ".join(f"{one.cohort.first.dataset} (part {n})" for n, one in parts.items())
    if len(shared) < 2:
        yield Note(f"Not pooled, since no two methods ran on all of them: {listed}.")
        return
    notes = ["Every user counts once, so a catalogue weighs by its number of users."]
    if others := [name for name in names if name not in shared]:
        notes.append(f"Left out, as not run exactly once on each catalogue: {', '.join(others)}.")
    if repeats := [f"part {number}" for number in candidates if number not in parts]:
        notes.append(f"Left out, as another part has the same catalogue: {', '.join(repeats)}.")
    if varied := [name for name in shared if _differs(name, cohorts)]:
        notes.append(f"Configured differently from one catalogue to another: {', '.join(varied)}.")
    runs = (replace(run, notes=(*notes, *run.notes)) for one in cohorts for run in one.runs)
    methods = tuple(_joined(name, cohorts) for name in shared)
    pooled = Cohort(tuple(runs), methods, {name: name for name in shared}, {}, ())
    conditions = f"{listed}; {setup}; n = {sum(len(one.groups) for one in parts.values()):,} users."
    yield _estimates(pooled, cohorts, conditions)
    for table in paired_tests(pooled, conditions):
        yield replace(table, title=f"{table.title}, pooled")


def _estimates(pooled: Cohort, cohorts: Sequence[Cohort], conditions: str) -> Table:
    """With each catalogue's cost beside the pool's, which could hide a loss on one of them."""
    rows = estimate_rows(pooled, (SUCCESS, COST))
    for cohort in cohorts:
        methods = tuple(own for row in rows if (own := cohort.find(row.name)))
        costs = estimate_rows(replace(cohort, methods=methods, unfinished=()), [COST])
        rows = [
            replace(row, cells=row.cells + cost.cells)
            for row, cost in zip(rows, costs, strict=True)
        ]
    each = (f"{COST.heading} on {cohort.first.dataset}" for cohort in cohorts)
    columns = ("Method", SUCCESS.heading, COST.heading, *each)
    notes = (estimate_note(pooled, CLUSTERS), *pooled.notes)
    return Table("Pooled success and cost", conditions, columns, tuple(rows), notes)


def _one_per_catalogue(parts: _Parts) -> _Parts:
    """The one with most users. Runs on one catalogue may share users, who would count twice."""
    largest: dict[str, int] = {}
    for number in sorted(parts, key=lambda number: -len(parts[number].groups)):
        run = parts[number].cohort.first
        largest.setdefault(run.fingerprints.get("catalog", run.dataset), number)
    return {number: parts[number] for number in sorted(largest.values())}


def _is_there_once(name: str, cohort: Cohort) -> bool:
    return list(cohort.original_names.values()).count(name) == 1


def _each(name: str, cohorts: Sequence[Cohort]) -> list[MethodRun]:
    return [method for cohort in cohorts if (method := cohort.find(name))]


def _differs(name: str, cohorts: Sequence[Cohort]) -> bool:
    first, *others = _each(name, cohorts)
    return any(method.config != first.config for method in others)


def _joined(name: str, cohorts: Sequence[Cohort]) -> MethodRun:
    """Catalogues use the same keys for different users, so each gets a prefix."""
    results = [
        replace(result, key=f"{place}/{result.key}", cluster=f"{place}/{result.cluster}")
        for place, method in enumerate(_each(name, cohorts))
        for result in method.results
    ]
    return MethodRun(name, results=results)
