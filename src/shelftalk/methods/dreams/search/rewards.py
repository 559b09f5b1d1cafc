"""What a turn of a conversation is worth, in the terms of the DREAMS paper."""

from typing import NamedTuple

from pydantic import Field

from shelftalk.methods.options import Options


class Outcome(NamedTuple):
    """What one imagined turn achieved. A world measures the terms; `Rewards` weighs them."""

    explore: float = 0.0
    """How much of what was missing from the state got filled in."""
    retrieve: float = 0.0
    """How well the top item fits the imagined user."""
    attitude: float = 0.0
    """Negative for a rejection, positive for interest."""
    cost: float = 1.0
    """The user's effort, in turns."""
    accepted: bool = False


class Rewards(Options):
    """The weight of each term.

    With the defaults, a return is minus the turns to success and half the rejected lists.
    """

    explore: float = Field(default=0.0, ge=0)
    """For learning a preference."""
    retrieve: float = Field(default=0.0, ge=0)
    """For a top item that fits."""
    attitude: float = Field(default=0.5, ge=0)
    """For the user's reaction, so also the price of a rejected list."""
    cost: float = Field(default=1.0, ge=0)
    """Against each turn."""
    acceptance: float = Field(default=0.0, ge=0)
    """For the accepted item that ends a conversation."""
    discount: float = Field(default=1.0, gt=0, le=1)
    """What the next turn is worth against this one."""

    def of(self, outcome: Outcome) -> float:
        explore, retrieve, attitude, cost, accepted = outcome
        return (
            self.explore * explore
            + self.retrieve * retrieve
            + self.attitude * attitude
            - self.cost * cost
            + self.acceptance * accepted
        )
