"""Errors that spoil one conversation or reply, and those that must stop a run."""

from shelftalk.errors import ShelftalkError
from shelftalk.llm import LLMFailure, LLMStop


def describe_failure(who: str, error: Exception) -> str:
    """What a transcript says of an error. One that would end every conversation is raised."""
    if isinstance(error, LLMStop):
        raise error
    if isinstance(error, LLMFailure) and error.kind == "unreachable":
        raise LLMStop(str(error)) from None
    kind = "" if isinstance(error, ShelftalkError) else f"{type(error).__name__}: "
    return f"The {who} failed. {kind}{error}"
