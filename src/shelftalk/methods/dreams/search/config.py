"""The settings of the search in which the catalogue plays the user."""

from typing import Annotated

from pydantic import Field

from shelftalk.methods.dreams.search.rewards import Rewards
from shelftalk.methods.dreams.search.tree import TreeConfig
from shelftalk.methods.options import Options

Chance = Annotated[float, Field(ge=0, le=1)]


class SearchConfig(Options):
    """How hard to search, and what to assume about users."""

    rollouts: int = Field(default=240, ge=0)
    """Conversations imagined for a decision, the paper's n(El). With 0 the prior decides alone."""
    depth: int = Field(default=4, ge=1, le=100)
    """Turns played in each before the rest is estimated, the paper's k(El)."""
    exploration: float = Field(default=2.0, ge=0)
    """UCT's constant, in the units of the rewards."""
    rewards: Rewards = Rewards()
    breadth: int = Field(default=4, ge=1)
    """The most first moves weighed."""
    standard_errors: float = Field(default=2.0, ge=0)
    """By how many paired standard errors a move must beat the prior's favourite to replace it."""
    patience: int = Field(default=10, ge=1, le=100)
    """The turn of the conversation after which an imagined user gives up."""

    knows: dict[str, Chance] = Field(default_factory=dict)
    """By column, the chance that a user can answer a question about it; 0 means never ask.

    For any other column it is estimated from what the column holds.
    """
    opening_words: tuple[str, ...] = (
        "category",
        "genre",
        "cuisine",
        "type",
        "kind",
        "department",
        "subject",
        "style",
    )
    """Names of columns that say what sort of thing an item is, best first. One opens the chat."""

    list_chance: Chance = 0.15
    """The prior holds a list back for a question if it is less likely than this to be taken."""

    popular_share: float = Field(default=0.5, ge=0, lt=1)
    """The share of users who want an item as often as it is popular. The rest want any alike."""
    reason_chance: Chance = 0.3
    """The chance that a user who rejects a list says what it lacks."""
    more_chance: Chance = 0.25
    """The chance that an open question brings out something more; 0 means never ask it."""
    persuaded_share: Chance = 0.5
    """The share of hesitant users who accept an item once the list is explained."""
    dislike_chance: float = Field(default=0.2, ge=0, lt=1)
    """The chance that a user dislikes a value and has not said so; 0 turns reflection off."""

    @property
    def tree(self) -> TreeConfig:
        return TreeConfig(
            self.rollouts, self.depth, self.rewards, self.exploration, expand_after=16, paired=True
        )
