"""A reprompting run as terminal tables and as JSON."""

from collections.abc import Sequence
from dataclasses import replace

from shelftalk.cli.output import printable
from shelftalk.cli.tables import Scoreboard
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.reprompting.scoring import FLATTERED, SHARES_JUDGE, SIMILARITY, TESTED
from shelftalk.evaluation.runs import MethodRun, Run

_SHOWN = (*TESTED, "nDCG", "MAP", "ILS", "coverage", "novelty", "unmatched")
_MARK = " *"


def require_row(name: str, rows: Sequence[str]) -> None:
    if name not in rows:
        raise ShelftalkError(
            f"There is no row {name!r} to test against. Choose {' or '.join(rows)}."
        )


def as_json(run: Run, against: str | None) -> list[dict[str, object]]:
    metrics = dict.fromkeys(name for one in run.methods for name in one.results[0].values)
    bare = [replace(one, summary=_figures(one)) for one in run.methods]
    rows = Scoreboard(bare, list(metrics), TESTED, floor=against or Scoreboard.floor).as_json({})
    for row, one in zip(rows, run.methods, strict=True):
        row["settings"] = {**run.settings, **one.results[0].tags}
        row[SHARES_JUDGE] = _flattered(one)
    return rows


def as_text(run: Run, against: str | None) -> str:
    labels = {one.name: one.name + _MARK * _flattered(one) for one in run.methods}
    marked = [replace(one, name=labels[one.name], summary={}) for one in run.methods]
    floor = against or Scoreboard.floor
    board = Scoreboard(marked, _SHOWN, TESTED, floor=labels.get(floor, floor))
    remarks = [
        f"{one.name}: " + ", ".join(f"{name} {value:.4f}" for name, value in figures.items())
        for one in run.methods
        if (figures := _figures(one))
    ]
    remarks += [f"* {FLATTERED}"] * any(map(_flattered, run.methods))
    blocks = (board.as_text(_conditions(run)), "\n".join(map(printable, remarks)))
    return "\n\n".join(filter(None, blocks))


def _conditions(run: Run) -> str:
    """What all rows share. The rest is in their names."""
    held, (first, *others) = run.settings, (one.results[0].tags for one in run.methods)
    tags = {key: first[key] for key in first if all(one.get(key) == first[key] for one in others)}
    shown = {key: held[key] for key in ("splits", "replicates")}
    shown |= {key: tags[key] for key in ("prompts", "k", "judge", "level") if key in tags}
    words = ", ".join(f"{key} {value}" for key, value in shown.items())
    users = f"{held['users']:,} {'practice ' * held['practice']}users"
    return f"{run.dataset}: {users}, {words}, final list of {held['final']}"


def _flattered(method: MethodRun) -> bool:
    return bool(method.summary.get(SHARES_JUDGE))


def _figures(method: MethodRun) -> dict[str, float]:
    hidden = (SHARES_JUDGE, SIMILARITY)
    return {name: value for name, value in method.summary.items() if not name.startswith(hidden)}
