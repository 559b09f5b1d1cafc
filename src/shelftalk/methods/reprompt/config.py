"""The options of `reprompt`."""

from typing import Literal

from pydantic import Field

from shelftalk.methods.options import LONGEST_LIST, Options


class RepromptConfig(Options):
    style: Literal["zero-shot", "few-shot", "chain-of-thought"] = "zero-shot"
    """Whether the chat opens with a made-up user's list, and whether that shows its reasoning."""
    temperature: float = Field(default=0.0, ge=0, le=2)
    explanations: bool = False
    """Ask for a reason after each title."""
    nudge: bool = False
    """Ask for less popular items, in every prompt but the one that sums up."""
    release_cutoff: bool = True
    """Ask for nothing newer than the catalogue's latest year, if it has years."""
    title_similarity: float = Field(default=0.75, ge=0, le=1)
    """The normalised Levenshtein similarity that an inexact title must exceed to match."""
    list_size: int = Field(default=3, ge=1, le=LONGEST_LIST)
    """How many items a reply in a chat shows, unless the user asks for another number."""
