"""`shelftalk train`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from shelftalk.cli import options
from shelftalk.cli.output import printable


def train(
    method: Annotated[
        str, typer.Argument(metavar="METHOD", help="A method's name, or package.module:Class.")
    ],
    dataset: Annotated[
        str, typer.Argument(metavar="DATASET", help="A data set's name, or a folder of your own.")
    ],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")],
    seed: Annotated[
        int, typer.Option("--seed", metavar="N", help="Seeds the training's random choices.")
    ] = 0,
    encoder: options.EncoderOption = None,
    assignments: options.SetOption = None,
) -> None:
    """Train a method on dialogues, and save it with its catalogue.

    \b
    Examples:
      shelftalk train ease redial --out models/ease
      shelftalk chat --method models/ease
    """
    from shelftalk import app
    from shelftalk.retrieval import DEFAULT_ENCODER

    config = options.parse_assignments(assignments or ())
    with redirect_stdout(sys.stderr):
        model = app.train(
            method, dataset, out, config=config, seed=seed, encoder=encoder or DEFAULT_ENCODER
        )
    summary = f"Trained {method} on {model.dataset} in {model.seconds:,.1f} s. Saved in {out}."
    print(*map(printable, (summary, *model.notes)), sep="\n")
