"""`shelftalk sweep`."""

import json
import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from shelftalk.cli import llm_options, options, run_options
from shelftalk.cli.output import complain, printable
from shelftalk.errors import ShelftalkError

if TYPE_CHECKING:
    from shelftalk.llm.rehearsal import Estimate

_SOME_FAILED = 1


def sweep(
    plan: Annotated[
        str,
        typer.Argument(
            metavar="PLAN.toml", help="A file, or the name of a paper's plan, as in redial-models."
        ),
    ],
    out: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="Keep the results in this folder, or go on with it."),
    ] = None,
    ray: Annotated[
        str | None,
        typer.Option(metavar="ADDRESS", help="Run the trials on a Ray cluster: HOST:PORT or auto."),
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Trials at once. By default, as many as fit."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--set",
            metavar="KEY=VALUE",
            help="Change a setting of the plan, or with METHOD.KEY=VALUE a method's option.",
        ),
    ] = None,
    model: llm_options.Model = None,
    base_url: llm_options.BaseUrl = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Check the plan, and count trials and model calls.")
    ] = False,
    as_json: run_options.AsJson = False,
) -> None:
    """Score a grid of methods, settings, seeds and data sets.

    Finished trials are never rerun. If a trial fails, the others go on and the exit status is 1.

    \b
    Examples:
      shelftalk sweep plan.toml --dry-run
      shelftalk sweep plan.toml --out runs/grid
      shelftalk sweep plan.toml --out runs/grid --ray auto --set gpus=1
      shelftalk sweep reprompting-models --llm gpt-4o-mini --dry-run
    """
    from shelftalk.app.sweeping.running import Sweep
    from shelftalk.cli import scoreboards

    if out is None and not dry_run:
        raise ShelftalkError("A sweep needs a folder for its results. Give --out RUN.")
    flags = {name: value for name, value in (("llm", model), ("base_url", base_url)) if value}
    with redirect_stdout(sys.stderr):
        wanted = Sweep(plan, out, options.parse_assignments(assignments or ()) | flags)
        counts = {"trials": len(wanted.trials), "to_run": len(wanted.pending)}
        summary = f"Trials to run: {counts['to_run']:,} of {counts['trials']:,}."
        estimates = wanted.estimate() if dry_run else {}
    if dry_run:
        if as_json:
            print(json.dumps(counts | {"calls": llm_options.estimates_json(estimates)}, indent=2))
        else:
            print(summary)
            _print_calls(estimates)
        return
    print(summary, file=sys.stderr)
    # Ray prints the news of a lost worker.
    with redirect_stdout(sys.stderr):
        runs, failures = wanted.run(ray, workers)
    for note in dict.fromkeys(note for run in runs for note in run.notes):
        complain("note", note)
    if as_json:
        rows = ({"run": run.path.name, **row} for run in runs for row in scoreboards.as_json(run))
        print(json.dumps(list(rows), indent=2))
    elif runs:
        print(*map(scoreboards.as_text, runs), sep="\n\n")
        print(printable(f"For a page of tables and plots: shelftalk report {out}"), file=sys.stderr)
    for failure in failures:
        complain("error", f"{failure.trial} failed. {failure.error} Its log is {failure.log}")
    if failures:
        raise typer.Exit(_SOME_FAILED)


def _print_calls(estimates: dict[str, "Estimate"]) -> None:
    if calling := [one for one in estimates.values() if one.calls]:
        estimates = estimates | {"In all": sum(calling[1:], calling[0])}
    for name, one in estimates.items():
        if one.calls:
            llm_options.print_estimates({name: one})
        else:
            print(printable(f"{name}: no model calls."))
