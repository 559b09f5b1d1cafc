"""`shelftalk train`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from shelftalk.cli import llm_options, options
from shelftalk.cli.output import printable


def train(
    method: Annotated[
        str, typer.Argument(metavar="METHOD", help="A method's name, or package.module:Class.")
    ],
    dataset: Annotated[
        str, typer.Argument(metavar="DATASET", help="A data set's name, or a folder of your own.")
    ],
    out: Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder to write.")],
    ratings: Annotated[
        Path | None,
        typer.Option(
            "--ratings", metavar="FILE", help="Users' ratings. DATASET is then their catalogue."
        ),
    ] = None,
    seed: Annotated[
        int, typer.Option("--seed", metavar="N", help="Seeds the training's random choices.")
    ] = 0,
    encoder: options.EncoderOption = None,
    settings: options.SettingsOption = None,
    assignments: options.SetOption = None,
    model: llm_options.Model = None,
    base_url: llm_options.BaseUrl = None,
    user_model: llm_options.UserModel = None,
    user_base_url: llm_options.UserBaseUrl = None,
    llm_assignments: llm_options.Assignments = None,
    max_calls: llm_options.MaxCalls = None,
    max_tokens: llm_options.MaxTokens = None,
    dry_run: llm_options.DryRun = False,
) -> None:
    """Train a method on dialogues or ratings, and save it with its catalogue.

    \b
    Examples:
      shelftalk train ease redial --out models/ease
      shelftalk train taste films.csv --ratings ratings.csv --out models/taste
      shelftalk chat --method models/ease
    """
    from shelftalk import app
    from shelftalk.app.dry_runs import estimate_training
    from shelftalk.app.language_models import settings_by_role
    from shelftalk.llm import connect
    from shelftalk.retrieval import DEFAULT_ENCODER

    config = options.parse_assignments(assignments or ())
    limits = {"max_calls": max_calls, "max_tokens": max_tokens}
    roles = {"user": (user_model, user_base_url)}
    calling = llm_options.parse_assignments(llm_assignments)
    chosen = settings_by_role(model, base_url, roles, calling, **limits)
    encoder = encoder or DEFAULT_ENCODER
    if dry_run:
        llm_options.require_model(chosen.get("method"))
        llm_options.print_estimates(
            estimate_training(method, dataset, config, seed, encoder, "user" in chosen)
        )
        return
    llm, user_llm = (connect(chosen[one]) if one in chosen else None for one in ("method", "user"))
    with redirect_stdout(sys.stderr):
        saved = app.train(
            method,
            dataset,
            out,
            config=config,
            seed=seed,
            encoder=encoder,
            llm=llm,
            user_llm=user_llm,
            ratings=ratings,
            settings=settings,
        )
    summary = f"Trained {method} on {saved.dataset} in {saved.seconds:,.1f} s. Saved in {out}."
    print(*map(printable, (summary, *saved.notes)), sep="\n")
