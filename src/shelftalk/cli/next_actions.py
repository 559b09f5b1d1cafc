"""`shelftalk eval --next-action`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from shelftalk.app.next_actions import NextActions
from shelftalk.cli import llm_options, scoreboards
from shelftalk.cli.output import complain
from shelftalk.evaluation.prefixes.scoring import FLOOR
from shelftalk.llm import LLMSettings, connect


def score_next_actions(
    wanted: NextActions, model: LLMSettings | None, out: Path | None, dry_run: bool, as_json: bool
) -> None:
    if dry_run:
        llm_options.require_model(model)
        llm_options.print_estimates(wanted.estimate(), as_json)
        return
    with redirect_stdout(sys.stderr):
        run = wanted.run(out, connect(model) if model else None)
    for note in run.methods[-1].notes:
        complain("note", f"{FLOOR}: {note}")
    scoreboards.show(run, as_json)
