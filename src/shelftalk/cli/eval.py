"""`shelftalk eval`."""

import gc
from pathlib import Path
from typing import Annotated, Literal

import typer

from shelftalk.cli import llm_options, options, run_options
from shelftalk.errors import ShelftalkError


def evaluate(
    dataset: Annotated[
        str, typer.Argument(metavar="DATASET", help="A data set's name, or a folder of your own.")
    ],
    methods: Annotated[
        list[str],
        typer.Option(
            "--method",
            metavar="M",
            help="A method's name, package.module:Class, a trained folder or a predictions file. "
            "Repeat it to compare several. M@KEY=VALUE gives one an option of its own.",
        ),
    ],
    keep_repeats: Annotated[
        bool, typer.Option("--keep-repeats", help="Count targets that were mentioned earlier.")
    ] = False,
    hide_mentioned: Annotated[
        bool, typer.Option("--hide-mentioned", help="Take mentioned items out of every ranking.")
    ] = False,
    per_target: Annotated[
        bool, typer.Option("--per-target", help="Average recall over targets, not instances.")
    ] = False,
    compatible: Annotated[
        bool,
        typer.Option(
            "--compatible",
            help="Count only a turn's first target in SR and RDL, which fits the published Naive.",
        ),
    ] = False,
    next_action: Annotated[
        bool, typer.Option("--next-action", help="Score what a method does next, against labels.")
    ] = False,
    labels: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own labels for --next-action. ReDial has IARD's."),
    ] = None,
    split: Annotated[
        Literal["validation", "test", "all"],
        typer.Option(help="Choose settings on validation only. All is for --next-action."),
    ] = "test",
    limit: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Score N instances, drawn with the first seed."),
    ] = None,
    seeds: run_options.Seeds = None,
    assignments: run_options.Assignments = None,
    encoder: options.EncoderOption = None,
    out: run_options.Out = None,
    model: llm_options.Model = None,
    base_url: llm_options.BaseUrl = None,
    llm_assignments: llm_options.Assignments = None,
    max_calls: llm_options.MaxCalls = None,
    max_tokens: llm_options.MaxTokens = None,
    dry_run: llm_options.DryRun = False,
    as_json: run_options.AsJson = False,
) -> None:
    """Score methods on the recommendations in recorded dialogues.

    \b
    Examples:
      shelftalk eval redial --method naive --keep-repeats
      shelftalk eval redial --method popularity --method ease --out runs/first
      shelftalk eval redial --method mine.jsonl --hide-mentioned --json
      shelftalk eval redial --method zero-shot --llm gpt-4o-mini --dry-run
      shelftalk eval redial --method dreams --next-action
    """
    # A data set is very many objects that stay, and frequent collections keep rescanning them.
    gc.set_threshold(100_000)

    from shelftalk.app.dry_runs import estimate_replay
    from shelftalk.app.evaluating import replay
    from shelftalk.app.language_models import FOR_RUNS
    from shelftalk.cli import scoreboards
    from shelftalk.evaluation.replay.rules import Rules
    from shelftalk.llm import connect
    from shelftalk.retrieval import DEFAULT_ENCODER

    seeds = run_options.distinct(seeds)
    sample_seed = seeds[0] if limit else None
    config = options.parse_assignments(assignments or ())
    limits = {"max_calls": max_calls, "max_tokens": max_tokens}
    chosen = llm_options.settings(model, FOR_RUNS, llm_assignments, base_url=base_url, **limits)
    encoder = encoder or DEFAULT_ENCODER
    if next_action:
        from shelftalk.app.next_actions import NextActions
        from shelftalk.cli.next_actions import score_next_actions
        from shelftalk.evaluation.prefixes.cases import Selection

        if keep_repeats or hide_mentioned or per_target or compatible:
            raise ShelftalkError(
                "--next-action scores no rankings. Leave out --keep-repeats, --hide-mentioned, "
                "--per-target and --compatible."
            )
        selection = Selection(split, limit, sample_seed)
        wanted = NextActions(dataset, methods, selection, labels, seeds, config, encoder)
        score_next_actions(wanted, chosen, out, dry_run, as_json)
        return
    if labels or split == "all":
        raise ShelftalkError("--labels and --split all are for next actions. Add --next-action.")
    rules = Rules(split, keep_repeats, hide_mentioned, per_target, compatible, limit, sample_seed)
    if dry_run:
        llm_options.require_model(chosen)
        estimates = estimate_replay(dataset, methods, rules, seeds, config, encoder)
        llm_options.print_estimates(estimates, as_json)
        return
    llm = connect(chosen) if chosen else None
    run = replay(
        dataset, methods, rules, seeds=seeds, config=config, encoder=encoder, out=out, llm=llm
    )
    scoreboards.show(run, as_json)
