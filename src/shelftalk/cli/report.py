"""`shelftalk report`."""

from typing import Annotated

import typer

from shelftalk.cli.output import printable


def report(
    runs: Annotated[
        list[str],
        typer.Argument(
            metavar="RUN...",
            help="Folders that `eval`, `simulate`, `reprompt`, `sweep` or "
            "`conversations study` wrote.",
        ),
    ],
    out: Annotated[
        str | None,
        typer.Option(
            metavar="FILE",
            help="A file ending in .html, .md, .tex or .csv. Default: the first RUN/report.html.",
        ),
    ] = None,
) -> None:
    """Write the tables and plots of runs as one page, or the tables as Markdown, LaTeX or CSV.

    Runs with the same data and settings share their tables and tests. Others are kept apart,
    though simulations on different catalogues are also compared as one pool.

    \b
    Examples:
      shelftalk report runs/baselines
      shelftalk report runs/baselines runs/mine --out tables.tex
    """
    from shelftalk.app.reporting import write_report

    print(printable(f"Wrote {write_report(runs, out)}"))
