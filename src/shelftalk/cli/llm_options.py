"""The options that choose a language model, and limit its use."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

from shelftalk.cli.output import printable
from shelftalk.errors import ShelftalkError

if TYPE_CHECKING:
    from shelftalk.llm import LLMSettings
    from shelftalk.llm.rehearsal import Estimate

Model = Annotated[
    str | None,
    typer.Option("--llm", metavar="MODEL", help="A language model, for a method that uses one."),
]
BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url",
        metavar="URL",
        help="The model's server. By default OPENAI_BASE_URL, or else OpenAI.",
    ),
]
UserModel = Annotated[
    str | None,
    typer.Option("--user-llm", metavar="MODEL", help="A model to play the users, not rules."),
]
UserBaseUrl = Annotated[
    str | None,
    typer.Option(
        "--user-base-url",
        metavar="URL",
        help="Its server, with the key in SHELFTALK_USER_API_KEY. By default that of --llm.",
    ),
]
JudgeModel = Annotated[
    str | None,
    typer.Option("--judge-llm", metavar="MODEL", help="A model to judge each conversation."),
]
JudgeBaseUrl = Annotated[
    str | None,
    typer.Option(
        "--judge-base-url",
        metavar="URL",
        help="Its server, with the key in SHELFTALK_JUDGE_API_KEY. By default that of --llm.",
    ),
]
Assignments = Annotated[
    list[str] | None,
    typer.Option(
        "--llm-set",
        metavar="KEY=VALUE",
        help="Change how the model is called, as in timeout=300 or extra.reasoning_effort=low.",
    ),
]
MaxCalls = Annotated[
    int | None,
    typer.Option("--max-calls", metavar="N", min=0, help="Make at most N model calls."),
]
MaxTokens = Annotated[
    int | None,
    typer.Option("--max-tokens", metavar="N", min=0, help="Make no model call after N tokens."),
]
DryRun = Annotated[
    bool,
    typer.Option("--dry-run", help="Estimate the model calls and tokens, and make no call."),
]


def settings(
    model: str | None,
    defaults: Mapping[str, object],
    assignments: Iterable[str] | None,
    **flags: object,
) -> "LLMSettings | None":
    from shelftalk.app.language_models import llm_settings

    given = {name: value for name, value in flags.items() if value is not None}
    return llm_settings(model, defaults, parse_assignments(assignments) | given)


def parse_assignments(assignments: Iterable[str] | None) -> dict[str, object]:
    """Read `--llm-set` values."""
    return dict(map(_assignment, assignments or ()))


def require_model(chosen: "LLMSettings | None") -> None:
    if chosen is None:
        raise ShelftalkError("--dry-run estimates the use of a model. Name one with --llm.")


def print_estimates(estimates: Mapping[str, "Estimate"], as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(estimates_json(estimates), indent=2))
        return
    for name, one in estimates.items():
        print(
            f"{printable(name)}: about {one.calls:,} calls, {one.tokens_in:,} tokens in, "
            f"and at most {one.most_tokens_out:,} out, not counting reasoning."
        )


def estimates_json(estimates: Mapping[str, "Estimate"]) -> list[dict[str, object]]:
    return [{"method": name, **asdict(one)} for name, one in estimates.items()]


def _assignment(text: str) -> tuple[str, object]:
    """Values are read as JSON where they can be, since a server tells 3 from "3"."""
    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise ShelftalkError("--llm-set needs KEY=VALUE, as in timeout=300.")
    try:
        return key, json.loads(value)
    except (ValueError, RecursionError):
        return key, value
