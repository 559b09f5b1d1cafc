"""Events as clients write them: the JSON of `shelftalk.preferences`, with limits on size."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from shelftalk.language.reader import LONGEST_MESSAGE
from shelftalk.preferences import Verdict

_MOST_VALUES = 500
_LARGEST_NUMBER = 1e30

Text = Annotated[str, Field(min_length=1, max_length=LONGEST_MESSAGE)]
Bound = Annotated[float | None, Field(ge=-_LARGEST_NUMBER, le=_LARGEST_NUMBER)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class ItemRef(Strict):
    """An item of the catalogue. With its key, it is found again after the file was edited."""

    id: Text
    key: str = Field(default="", max_length=64)


class Value(Strict):
    """One value of a facet column."""

    column: Text
    name: Text


class Want(Strict):
    """Items must have at least one of these values."""

    kind: Literal["want"]
    options: list[Value] = Field(min_length=1, max_length=_MOST_VALUES)


class Avoid(Strict):
    """Items must not have this value."""

    kind: Literal["avoid"]
    value: Value


class Range(Strict):
    """A number must lie within the bounds or, if `outside`, beyond them. Give one bound or both."""

    kind: Literal["range"]
    column: Text
    low: Bound = None
    high: Bound = None
    strict_low: bool = False
    strict_high: bool = False
    outside: bool = False
    relative: bool = Field(default=False, description="Any later limit overrides this one.")


class Topic(Strict):
    """Free text that steers the ranking and excludes nothing."""

    kind: Literal["topic"]
    text: Text


class AvoidText(Strict):
    """Items that mention this phrase, or one that it includes, are excluded."""

    kind: Literal["avoid_text"]
    text: Text
    including: list[Text] = Field(default=[], max_length=_MOST_VALUES)
    unless: list[Text] = Field(default=[], max_length=_MOST_VALUES)


class Audience(Strict):
    """Items that their row keeps from these people are excluded. Those meant for them lead."""

    kind: Literal["audience"]
    who: Literal["men", "women", "children"]
    age: float | None = Field(default=None, ge=0, le=150)


class Order(Strict):
    """Rank by a number."""

    kind: Literal["order"]
    column: Text
    descending: bool


class Prefer(Strict):
    """Items that meet this come first, and none is excluded."""

    kind: Literal["prefer"]
    wish: Want | Range = Field(discriminator="kind")


Wish = Want | Avoid | Range | Topic | AvoidText | Audience | Order | Prefer


class Withdraw(Strict):
    """A wish is taken back."""

    kind: Literal["withdraw"]
    wish: Wish = Field(discriminator="kind")


class NoPreference(Strict):
    """The user does not mind about a column, so it is not asked about."""

    kind: Literal["no_preference"]
    column: Text


class Mark(Strict):
    """What became of an item. No marked item is recommended again."""

    kind: Literal["mark"]
    item: ItemRef
    verdict: Verdict


class Unlike(Strict):
    """A liked item stops steering the ranking."""

    kind: Literal["unlike"]
    item: ItemRef


class MoreLike(Strict):
    """Only this item steers: it is liked, and other likes, topics and orders are taken back."""

    kind: Literal["more_like"]
    item: ItemRef


Event = Annotated[
    Wish | Withdraw | NoPreference | Mark | Unlike | MoreLike, Field(discriminator="kind")
]
