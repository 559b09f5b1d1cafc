"""Progress of slow work, shown on stderr."""

import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from time import monotonic

Advance = Callable[[int], None]

_QUIET_SECONDS = 5
_SECONDS_BETWEEN_LINES = 10


def progress(label: str, total: int) -> AbstractContextManager[Advance]:
    """Give a function to call with each amount done: a bar on a terminal, else rare lines."""
    return _bar(label, total) if sys.stderr.isatty() else _lines(label, total)


@contextmanager
def _bar(label: str, total: int) -> Iterator[Advance]:
    from rich import progress as bars
    from rich.console import Console

    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(),
    )
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda amount: bar.advance(task, amount)


@contextmanager
def _lines(label: str, total: int) -> Iterator[Advance]:
    done, due = 0, monotonic() + _QUIET_SECONDS

    def advance(amount: int) -> None:
        nonlocal done, due
        done += amount
        if (now := monotonic()) >= due:
            print(f"{label}: {done:,} of {total:,}", file=sys.stderr, flush=True)
            due = now + _SECONDS_BETWEEN_LINES

    yield advance
