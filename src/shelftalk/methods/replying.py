"""What every recommender keeps to when it replies."""

from shelftalk.dialogue import Dialogue
from shelftalk.errors import ShelftalkError

TRACED_ITEMS = 10
"""The length of `Trace.ranking`."""


def check_ends_with_user(dialogue: Dialogue) -> None:
    if not dialogue or dialogue[-1].speaker != "user":
        raise ShelftalkError("There is nothing to reply to. End the dialogue with a user turn.")
