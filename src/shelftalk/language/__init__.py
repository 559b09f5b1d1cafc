"""From an utterance to its meaning, and from a decision to the words of a reply."""

from shelftalk.language.wording.state import describe_state, summarize_state

__all__ = ["describe_state", "summarize_state"]
