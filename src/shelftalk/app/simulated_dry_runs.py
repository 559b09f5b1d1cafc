"""What a simulation would ask of its language models, found without asking one."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from shelftalk.app.audience import cast_users
from shelftalk.app.dry_runs import require_local
from shelftalk.app.entrants import require_llm_user
from shelftalk.app.loading import open_chat
from shelftalk.app.simulation_setup import Lineup, Setup
from shelftalk.errors import ShelftalkWarning, warn
from shelftalk.evaluation.simulation.judge import Judge
from shelftalk.evaluation.simulation.stage import Stage
from shelftalk.llm.rehearsal import Estimate, Rehearsal

_SAMPLED_USERS = 4


def estimate_simulation(
    catalog: str | None,
    methods: Sequence[str],
    setup: Setup,
    roles: Collection[str],
    *,
    seeds: Sequence[int],
    config: Mapping[str, object],
    encoder: str,
    settings: Path | None,
) -> dict[str, Estimate]:
    """By method, and for its user and judge if they are among the `roles` that have a model."""
    require_local(encoder)
    if "method" in roles:
        require_llm_user(methods)
    stand_in = Rehearsal() if "method" in roles else None
    lineup = Lineup.of(catalog, methods, setup, seeds[0], config, encoder, settings, stand_in)
    sample = lineup.tasks[:: -(-len(lineup.tasks) // _SAMPLED_USERS)]
    scale, estimates = len(lineup.tasks) / len(sample), {}
    for name, contestant in lineup.contestants.items():
        own, others = Rehearsal(), {role: Rehearsal() for role in roles if role != "method"}
        recipe, host = contestant.recipe(seeds[0], own if stand_in else None)
        if recipe.learns and not (recipe.saved or recipe.llm):
            # Training can take an hour, and only its user and judge call a model.
            recipe, host = replace(contestant, method="dreams", options={}).recipe(seeds[0], None)
        chat = open_chat(recipe, host, catalog, settings, encoder, seeds[0])
        training = own.usage.snapshot()
        users = cast_users(chat.catalog, others.get("user"))
        judge = Judge(others["judge"]) if "judge" in others else None
        limits = (setup.turns, setup.list_size)
        stage = Stage(chat.recommender, seeds[0], chat.catalog, users, *limits, judge)
        # Its warnings would be about replies that were made up.
        with warnings.catch_warnings(action="ignore", category=ShelftalkWarning):
            errors = [stage.perform(task).transcript.get("error") for task in sample]
        if error := next(filter(None, errors), None):
            warn(f"A trial conversation broke off, so {name}'s estimate is too low. {error}")
        times = 1 if recipe.saved else len(seeds)
        estimates[name] = own.estimate(training, scale).times(times)
        for role, llm in others.items():
            estimates[f"{name} ({role})"] = llm.estimate(scale=scale).times(times)
    return estimates
