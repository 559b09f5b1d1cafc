"""The settings of the search in which the catalogue plays the user."""

from typing import Annotated

from pydantic import Field

from shelftalk.methods.dreams.search.tree import TreeConfig

Chance = Annotated[float, Field(ge=0, le=1)]


class SearchConfig(TreeConfig):
    """How hard to search, and what to assume about users."""

    breadth: int = Field(default=6, ge=1)
    """The most first moves weighed."""
    standard_errors: float = Field(default=1.0, ge=0)
    """By how many paired standard errors a move must beat the prior's favourite to replace it."""
    patience: int = Field(default=8, ge=1, le=100)
    """Turns after which an imagined user gives up."""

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
    min_gain: float = Field(default=0.25, ge=0)
    """The bits that a question must be expected to yield to be worth asking."""
    few_lists: int = Field(default=2, ge=1)
    """When the candidates fit into this many lists, they are shown with no question."""

    popularity_power: float = Field(default=0.5, ge=0, le=2)
    """The belief that the user wants an item grows as its popularity to this power."""
    score_odds: float = Field(default=3.0, ge=1)
    """How many times likelier the best retrieval score makes an item than the worst does."""
    easy_share: Chance = 0.4
    """The share of users who accept any well-ranked item that fits, once they have said a wish."""
    well_ranked: int = Field(default=100, ge=0)
    """How far down the ranking an item can be and still please them."""
    impatience: float = Field(default=0.7, ge=0)
    """How much a user who has said a wish minds a question with no list; a bad list counts 1."""
    persuaded_share: Chance = 0.5
    """The share of hesitant users who accept an item once the list is explained."""
    dislike_chance: float = Field(default=0.2, ge=0, lt=1)
    """The chance that a user dislikes a value and has not said so; 0 turns reflection off."""
