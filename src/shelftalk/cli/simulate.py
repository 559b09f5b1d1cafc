"""`shelftalk simulate`."""

import sys
from contextlib import redirect_stdout
from typing import Annotated, Any

import typer

from shelftalk.cli import llm_options, options, run_options
from shelftalk.cli.output import complain


def simulate(
    methods: Annotated[
        list[str],
        typer.Option(
            "--method",
            metavar="M",
            help="A method's name, package.module:Class or a trained folder. "
            "Repeat it to compare several.",
        ),
    ],
    catalog: options.CatalogArgument = None,
    tasks: Annotated[
        str | None,
        typer.Option(
            metavar="KIND",
            help="paper, groups or vague. By default the paper's, where it has any; else vague.",
        ),
    ] = None,
    users: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="How many users, drawn with the first seed. By default all of the paper's, "
            "150 for groups, 300 for vague.",
        ),
    ] = None,
    turns: Annotated[
        int, typer.Option(metavar="N", min=1, help="The most replies in a conversation.")
    ] = 10,
    list_size: Annotated[
        int, typer.Option(metavar="N", help="The most items in a list, from 1 to 10.")
    ] = 3,
    practice: Annotated[
        bool, typer.Option("--practice", help="Meet other users than the reported ones, to tune.")
    ] = False,
    workers: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=1,
            help="Conversations at once. By default up to one a core, or 8 with a language model.",
        ),
    ] = None,
    seeds: run_options.Seeds = None,
    assignments: run_options.Assignments = None,
    encoder: options.EncoderOption = None,
    settings: options.SettingsOption = None,
    out: run_options.Out = None,
    model: llm_options.Model = None,
    base_url: llm_options.BaseUrl = None,
    user_model: llm_options.UserModel = None,
    user_base_url: llm_options.UserBaseUrl = None,
    judge_model: llm_options.JudgeModel = None,
    judge_base_url: llm_options.JudgeBaseUrl = None,
    llm_assignments: llm_options.Assignments = None,
    max_calls: llm_options.MaxCalls = None,
    max_tokens: llm_options.MaxTokens = None,
    dry_run: llm_options.DryRun = False,
    as_json: run_options.AsJson = False,
) -> None:
    """Score methods by whole conversations with simulated users.

    \b
    Examples:
      shelftalk simulate redial --method dreams
      shelftalk simulate shop.csv --method dreams --method greedy --out runs/shop
      shelftalk simulate redial --method dreams-paper --llm gpt-4o-mini \\
        --user-llm gpt-4o-mini --judge-llm gpt-4o --dry-run
    """
    from shelftalk.app import simulating
    from shelftalk.app.language_models import settings_by_role
    from shelftalk.app.simulation_setup import Models, Setup
    from shelftalk.cli import scoreboards
    from shelftalk.llm import connect
    from shelftalk.retrieval import DEFAULT_ENCODER

    seeds = run_options.distinct(seeds)
    setup = Setup(tasks, users, turns, list_size, practice, seeds[0])
    shared: dict[str, Any] = {
        "seeds": seeds,
        "config": options.parse_assignments(assignments or ()),
        "encoder": encoder or DEFAULT_ENCODER,
        "settings": settings,
    }
    roles = {"user": (user_model, user_base_url), "judge": (judge_model, judge_base_url)}
    limits = {"max_calls": max_calls, "max_tokens": max_tokens}
    calling = llm_options.parse_assignments(llm_assignments)
    chosen = settings_by_role(model, base_url, roles, calling, **limits)
    if dry_run:
        from shelftalk.app.simulated_dry_runs import estimate_simulation

        llm_options.require_model(next(iter(chosen.values()), None))
        estimates = estimate_simulation(catalog, methods, setup, chosen.keys(), **shared)
        llm_options.print_estimates(estimates, as_json)
        return
    clients = {role: connect(one) for role, one in chosen.items()}
    with redirect_stdout(sys.stderr):
        run = simulating.simulate(
            catalog, methods, setup, out=out, models=Models(**clients), workers=workers, **shared
        )
    for role in roles:
        if role in clients:
            complain("note", f"The {role}'s model, in this command: {clients[role].usage}.")
    scoreboards.show(run, as_json)
