"""`shelftalk reprompt`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated, Any

import typer

from shelftalk.cli import llm_options, options, run_options


def _option(metavar: str, words: str, name: str | None = None) -> Any:
    return typer.Option(*filter(None, [name]), metavar=metavar, help=words)


def reprompt(
    dataset: Annotated[
        str,
        typer.Argument(
            metavar="DATASET",
            help="ml-latest-small, hetrec2011, a MovieLens folder, or a catalogue with --ratings.",
        ),
    ],
    methods: Annotated[
        list[str],
        _option(
            "M",
            "A method's name or package.module:Class, perhaps with settings of its own, as in "
            "dreams@prompts=1. Repeat it to compare several.",
            "--method",
        ),
    ],
    ratings: Annotated[Path | None, _option("FILE", "Users' ratings of your catalogue.")] = None,
    prompts: Annotated[
        list[int] | None,
        _option("N", "Prompts in a conversation, 5 by default. Repeat it to compare."),
    ] = None,
    k: Annotated[
        list[int] | None,
        _option("N", "Items in a list that gets feedback, 10 by default. Repeatable.", "--k"),
    ] = None,
    final: Annotated[int | None, _option("N", "Items in the final list, 20 by default.")] = None,
    users: Annotated[int | None, _option("N", "How many users, 50 by default.")] = None,
    min_ratings: Annotated[int | None, _option("N", "A user's fewest, 122 by default.")] = None,
    min_dislikes: Annotated[int | None, _option("N", "A user's fewest, 30 by default.")] = None,
    band: Annotated[
        tuple[float, float] | None,
        _option("LOW HIGH", "Only users between these percentiles of likes. The paper's: 50 75."),
    ] = None,
    practice: Annotated[
        bool, typer.Option("--practice", help="Test other users than the reported ones, to tune.")
    ] = False,
    splits: Annotated[int | None, _option("N", "Splits of each user, 5 by default.")] = None,
    replicates: Annotated[
        int | None, _option("N", "Conversations on each split, 1 by default.")
    ] = None,
    examples: Annotated[
        int | None, _option("N", "Likes, and dislikes, in the first prompt, 10 by default.")
    ] = None,
    evaluation_share: Annotated[
        float | None, _option("X", "The share of ratings held out, 0.33 by default.")
    ] = None,
    train_on_feedback: Annotated[
        bool,
        typer.Option(
            "--train-on-feedback",
            help="Train on all but the evaluation sets, as the paper does.",
        ),
    ] = False,
    judge: Annotated[
        list[str] | None,
        _option("KIND", "content, the default, or nmf for learned item vectors. Repeatable."),
    ] = None,
    level: Annotated[
        list[int] | None,
        _option("N", "How much the judge reads of an item: 1 to 4, 2 by default. Repeatable."),
    ] = None,
    wikipedia: Annotated[
        str | None, _option("SOURCE", "Articles for levels 3 and 4: a path, an API's URL or none.")
    ] = None,
    judge_encoder: Annotated[
        str | None, _option("NAME", "The judge's encoder, whatever --encoder is.")
    ] = None,
    quantile: Annotated[
        float | None, _option("X", "Of similarity, where neighbours begin: 0.99 by default.")
    ] = None,
    rule: Annotated[
        str | None, _option("NAME", "What is relevant: mean, nearest, or both, the default.")
    ] = None,
    against: Annotated[
        str | None, _option("ROW", "Test against this row, not popularity or else the first.")
    ] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Conversations at once with a model, 8 by default."),
    ] = None,
    seeds: run_options.Seeds = None,
    assignments: run_options.Assignments = None,
    encoder: options.EncoderOption = None,
    settings: options.SettingsOption = None,
    out: run_options.Out = None,
    model: llm_options.Model = None,
    base_url: llm_options.BaseUrl = None,
    llm_assignments: llm_options.Assignments = None,
    max_calls: llm_options.MaxCalls = None,
    max_tokens: llm_options.MaxTokens = None,
    dry_run: llm_options.DryRun = False,
    as_json: run_options.AsJson = False,
) -> None:
    """Score methods by lists that rounds of feedback refine.

    \b
    Examples:
      shelftalk reprompt ml-latest-small --method dreams --method popularity
      shelftalk reprompt ml-latest-small --method dreams --prompts 1 --prompts 5
      shelftalk reprompt shop.csv --ratings stars.csv --method dreams --min-ratings 20
      shelftalk reprompt ml-latest-small --method reprompt --llm gpt-4o-mini --dry-run
    """
    from shelftalk.app import reprompting
    from shelftalk.app.language_models import FOR_RUNS
    from shelftalk.cli import scoreboards
    from shelftalk.cli.reprompting_scoreboard import require_row
    from shelftalk.llm import connect
    from shelftalk.retrieval import DEFAULT_ENCODER

    flags = {
        "prompts": prompts or None,
        "k": k or None,
        "final": final,
        "users": users,
        "min_ratings": min_ratings,
        "min_dislikes": min_dislikes,
        "band": band,
        "practice": practice or None,
        "splits": splits,
        "replicates": replicates,
        "examples": examples,
        "evaluation_share": evaluation_share,
        "train_on_feedback": train_on_feedback or None,
        "judge": judge or None,
        "level": level or None,
        "judge_encoder": judge_encoder,
        "quantile": quantile,
        "rule": rule,
    }
    request = reprompting.Request(
        dataset,
        methods,
        {name: value for name, value in flags.items() if value is not None},
        run_options.distinct(seeds),
        options.parse_assignments(assignments or ()),
        encoder or DEFAULT_ENCODER,
        ratings,
        wikipedia,
        settings,
    )
    limits = {"max_calls": max_calls, "max_tokens": max_tokens}
    chosen = llm_options.settings(model, FOR_RUNS, llm_assignments, base_url=base_url, **limits)
    if dry_run:
        llm_options.require_model(chosen)
        llm_options.print_estimates(reprompting.estimate_reprompting(request), as_json)
        return
    llm = connect(chosen) if chosen else None
    if against:
        require_row(against, [row.name for row in request.resolve(llm)[1]])
    with redirect_stdout(sys.stderr):
        run = reprompting.reprompt(request, out=out, llm=llm, workers=workers)
    scoreboards.show(run, as_json, against)
