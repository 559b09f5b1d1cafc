"""Errors that spoil one conversation or reply, and those that must stop a run."""

from shelftalk.errors import ShelftalkError
from shelftalk.llm import LLMFailure, LLMStop, Usage


def describe_failure(who: str, error: Exception) -> str:
    """What a transcript says of an error. One that would end every conversation is raised."""
    if isinstance(error, LLMStop):
        raise error
    if isinstance(error, LLMFailure) and error.kind == "unreachable":
        raise LLMStop(str(error)) from None
    kind = "" if isinstance(error, ShelftalkError) else f"{type(error).__name__}: "
    return f"The {who} failed. {kind}{error}"


def failed_calls(role: str, usage: Usage) -> str:
    """The cause and the remedy, where most calls to a role's model failed."""
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in usage.failures.most_common())
    return (
        f"{usage.failures.total():,} of {usage.calls + usage.cached:,} calls to the {role}'s model "
        f"failed ({kinds}). Check the server with `shelftalk doctor`, or choose a stronger model."
    )


def require_answers(outcome: str, role: str, usage: Usage, before: Usage) -> None:
    """Raise if most calls since the snapshot failed. `outcome` says what is then not made."""
    if (used := usage.since(before)).mostly_failed:
        usage.forget_useless()
        raise ShelftalkError(f"{outcome}: {failed_calls(role, used)}")
