"""A run of any protocol as terminal tables and as JSON."""

import json
from collections.abc import Mapping
from typing import Any

from shelftalk.cli.output import complain
from shelftalk.cli.tables import Scoreboard
from shelftalk.evaluation.runs import Run
from shelftalk.evaluation.statistics import has_metric


def show(run: Run, wants_json: bool, against: str | None = None) -> None:
    for note in run.notes:
        complain("note", note)
    print(json.dumps(as_json(run, against), indent=2) if wants_json else as_text(run, against))


def as_json(run: Run, against: str | None = None) -> list[dict[str, object]]:
    if run.protocol == "reprompting":
        from shelftalk.cli import reprompting_scoreboard

        return reprompting_scoreboard.as_json(run, against)
    return _BOARDS[run.protocol](run)[0].as_json(run.settings)


def as_text(run: Run, against: str | None = None) -> str:
    if run.protocol == "reprompting":
        from shelftalk.cli import reprompting_scoreboard

        return reprompting_scoreboard.as_text(run, against)
    board, conditions = _BOARDS[run.protocol](run)
    return board.as_text(f"{run.dataset}: {conditions}")


# Each protocol is imported only for its own runs, since `eval` is timed from its start.
def _replay(run: Run) -> tuple[Scoreboard, str]:
    from shelftalk.evaluation.replay.rules import Rules
    from shelftalk.evaluation.replay.scoring import METRICS, RECALLS

    return Scoreboard(run.methods, METRICS, list(RECALLS)), str(Rules(**run.settings))


def _prefixes(run: Run) -> tuple[Scoreboard, str]:
    from shelftalk.evaluation.prefixes.cases import Selection
    from shelftalk.evaluation.prefixes.scoring import FLOOR, METRICS, TESTED

    return Scoreboard(run.methods, METRICS, TESTED, floor=FLOOR), str(Selection(**run.settings))


def _simulation(run: Run) -> tuple[Scoreboard, str]:
    from shelftalk.evaluation.simulation.scoring import METRICS, TESTED

    measured = [name for name in METRICS if any(has_metric(one, name) for one in run.methods)]
    board = Scoreboard(run.methods, measured, TESTED, second_table=measured.index("cost") + 1)
    return board, _simulated_conditions(run.settings)


def _simulated_conditions(settings: Mapping[str, Any]) -> str:
    tasks = f"{settings['tasks']} tasks{' for practice' if settings['practice'] else ''}"
    judge = f", judged by {settings['judge']}" if settings["judge"] else ""
    return (
        f"{tasks}, users played by {settings['user']}{judge}, "
        f"lists of {settings['list_size']}, turn limit {settings['turns']}"
    )


_BOARDS = {"replay": _replay, "prefixes": _prefixes, "simulation": _simulation}
