"""The measures of whole conversations: overall, by persona and by turn."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from shelftalk.evaluation.report.document import Block, Figure, Number, Plot, Row, Series, Table
from shelftalk.evaluation.report.measures import (
    Measure,
    estimate_note,
    estimate_rows,
    estimate_table,
)
from shelftalk.evaluation.report.simulation.setup import Simulation
from shelftalk.evaluation.runs import MethodRun
from shelftalk.evaluation.simulation.scoring import RECALLS
from shelftalk.evaluation.statistics import has_metric

CLUSTERS = "groups of users who share their targets"
SUCCESS = Measure("SR", "SR", ".3f", contest=True)
COST = Measure("Cost", "cost", ".2f", contest=True, lowest_wins=True)

_OUTCOMES = (
    SUCCESS,
    COST,
    Measure("Turns", "turns", ".2f"),
    *(Measure(metric, metric, ".3f", contest=True) for metric in RECALLS),
)
_OUTCOMES_DEFINED = (
    "SR is the share of users who accepted a target. Cost is the turns to success, or the limit "
    "plus one for a failure, and 0.5 more for each rejected list. Turns averages over successes "
    "alone. R@k is the share with a target in the method's top k at the last turn. Bold: the best."
)
_FAULTS = tuple(
    Measure(metric[0].upper() + metric[1:].replace("_", " "), metric, ".3f")
    for metric in ("CGE2", "FGE2", "PE2", "judged_FGE2", "judged_PE2", "broken", "repeated")
)
_EFFORT = (Measure("Seconds", "seconds", ".3f"), Measure("Calls", "calls", ".1f"))
_FAULTS_DEFINED = (
    "Less is better. CGE2 is the share of moves that asked when a list would have held a target, "
    "or listed no target. The next are shares of conversations, in which the method ignored the "
    "reason for a rejection (FGE2), had no target in its top five although told enough (PE2), "
    "broke a stated condition, or repeated a question. Seconds and model calls are per turn."
)


def measure_tables(simulation: Simulation) -> Iterator[Table]:
    cohort, conditions = simulation.cohort, simulation.conditions
    notes = [_OUTCOMES_DEFINED, *cohort.method_notes]
    yield estimate_table(cohort, "Success and cost", conditions, _OUTCOMES, CLUSTERS, notes)
    faults = [one for one in _FAULTS if any(has_metric(m, one.metric) for m in cohort.methods)]
    if not simulation.setup.by_rules:
        # These repeat FGE2 and PE2, which only a judge can give for such users.
        faults = [one for one in faults if not one.metric.startswith("judged_")]
    notes = [_FAULTS_DEFINED, _source_of_faults(simulation)]
    yield estimate_table(
        cohort, "Faults and effort", conditions, (*faults, *_EFFORT), CLUSTERS, notes
    )


def by_persona(simulation: Simulation) -> Iterator[Table]:
    cohort = simulation.cohort
    users: dict[str, set[str]] = {}
    for result in (result for method in cohort.methods for result in method.results):
        if "persona" in result.tags:
            users.setdefault(str(result.tags["persona"]), set()).add(result.key)
    if len(users) < 2:
        return
    parts = {
        persona: replace(cohort, methods=_on(cohort.methods, users[persona]), unfinished=())
        for persona in sorted(users)
    }
    columns = ("Persona", "n", *(method.name for method in cohort.methods))
    notes = (f"{estimate_note(cohort, CLUSTERS)} Bold: the row's best, untested.", *cohort.notes)
    for measure in (SUCCESS, COST):
        rows = []
        for persona, part in parts.items():
            cells = (row.cells[0] for row in estimate_rows(part, [measure]))
            rows.append(Row(persona, (Number(len(users[persona]), ","), *cells)))
        yield Table(
            f"{measure.heading} by persona", simulation.conditions, columns, tuple(rows), notes
        )


def by_turn(simulation: Simulation) -> Iterator[Block]:
    turns = range(1, simulation.setup.turns + 1)
    labels = tuple(map(str, turns))
    shares = {
        method.name: [_succeeded_by(turn, method) for turn in turns]
        for method in simulation.cohort.methods
        if has_metric(method, "SR")
    }
    series = tuple(Series(name, tuple(enumerate(values))) for name, values in shares.items())
    caption = "The share of all users who had accepted a target by each turn."
    plot = Plot("Cumulative SR", "Turn", "Share of users", series, labels)
    if series:
        yield Figure("Success by turn", caption, simulation.conditions, (plot,))
    rows = (Row(name, tuple(Number(one, ".3f") for one in own)) for name, own in shares.items())
    notes = (caption, *simulation.cohort.notes)
    yield Table(
        "Cumulative SR by turn", simulation.conditions, ("Method", *labels), tuple(rows), notes
    )


def _source_of_faults(simulation: Simulation) -> str:
    judge = simulation.cohort.first.settings.get("judge")
    if simulation.setup.by_rules:
        judged = f" The judged ones are the verdicts of {judge}." if judge else ""
        return f"FGE2 and PE2 are computed from what the user meant.{judged}"
    if judge:
        return f"FGE2 and PE2 are the verdicts of {judge}."
    return "FGE2 and PE2 were not measured: with these users, they need a judge."


def _on(methods: Sequence[MethodRun], users: set[str]) -> tuple[MethodRun, ...]:
    return tuple(
        replace(method, results=[result for result in method.results if result.key in users])
        for method in methods
    )


def _succeeded_by(turn: int, method: MethodRun) -> float:
    """Only a success has a value for its turns."""
    done = sum(0 < result.values.get("turns", 0) <= turn for result in method.results)
    return done / sum("SR" in result.values for result in method.results)
