"""Writing the report of some runs."""

import os
from collections.abc import Sequence
from pathlib import Path

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.report import build_document, renderer_for
from shelftalk.evaluation.reprompting.released import is_released, read_released
from shelftalk.evaluation.runs import Run, open_run
from shelftalk.evaluation.sweeps import is_sweep, runs_of

_DEFAULT_NAME = "report.html"


def write_report(
    runs: Sequence[str | os.PathLike[str]], out: str | os.PathLike[str] | None = None
) -> Path:
    """Write to `out`, in the format that its ending names, or else into the first run's folder."""
    path = Path(runs[0], _DEFAULT_NAME) if out is None else Path(out)
    render = renderer_for(path)
    text = render(build_document([run for folder in runs for run in _open(Path(folder))]))
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write {path} ({error.strerror}). Name another file with --out."
        ) from error
    return path


def _open(folder: Path) -> list[Run]:
    if not is_sweep(folder):
        return [read_released(folder) if is_released(folder) else open_run(folder)]
    if not (runs := runs_of(folder)):
        raise ShelftalkError(f"The sweep {folder} has no results yet. Repeat its command.")
    return list(map(open_run, runs))
