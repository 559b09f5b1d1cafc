"""The bodies of requests and responses, from which the OpenAPI description is made."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from shelftalk.dialogue import Action, Cell
from shelftalk.server.event_schemas import Event, Strict

_MOST_EVENTS = 50


class Message(Strict):
    """Text, events or both. The longest text is `max_message` in /api/catalog."""

    model_config = ConfigDict(json_schema_extra={"examples": [{"text": "What do you recommend?"}]})

    text: str = ""
    events: list[Event] = Field(default=[], max_length=_MOST_EVENTS)


class Started(BaseModel):
    id: str = Field(description="Whoever has it can read and continue the conversation.")


class Fact(BaseModel):
    label: str
    value: str


class Item(BaseModel):
    id: str
    key: str = Field(description="Send it back with the id in events.")
    title: str
    fields: dict[str, Cell]
    reasons: list[str]
    image: str | None = Field(description="An http(s) address.")
    link: str | None = Field(description="An http(s) address.")
    facts: list[Fact]
    blurb: str = Field(description="The start of its description, if it has one.")


class Choice(BaseModel):
    """A suggested answer. Send its events to choose it."""

    label: str
    events: list[Event]


class Chip(BaseModel):
    """Something understood. Send its events to take it back."""

    label: str
    kind: Literal[
        "want", "avoid", "range", "topic", "avoid_text", "audience", "order", "prefer", "liked"
    ]
    events: list[Event]


class Weighed(BaseModel):
    name: str
    value: float | None
    chosen: bool
    prior: float | None
    visits: int | None


class Trace(BaseModel):
    """What the search weighed."""

    actions: list[Weighed]
    queries: list[Weighed]
    notes: list[str]


class StateValue(BaseModel):
    column: str
    value: str


class StateRange(BaseModel):
    column: str
    min: float | None = None
    max: float | None = None
    above: float | None = None
    below: float | None = None
    outside: bool = False


class StateOrder(BaseModel):
    column: str
    descending: bool


class StateAudience(BaseModel):
    who: str
    age: float | None


class State(BaseModel):
    """All that is understood so far."""

    liked: list[list[StateValue]] = Field(description="Each must hold, through any of its values.")
    preferred: list[list[StateValue | StateRange]] = []
    disliked: list[StateValue]
    ranges: list[StateRange]
    topics: list[str]
    disliked_topics: list[str]
    audience: list[StateAudience] = []
    order: StateOrder | None
    missing: list[str] = Field(description="The facet columns that nothing is known about.")
    no_preference: list[str]
    corrected: list[str]
    items: dict[str, list[str]] = Field(description="Ids, by what became of the items.")


class TableRow(BaseModel):
    label: str
    cells: list[str] = Field(description="One for each of the reply's items.")


class Reply(BaseModel):
    text: str = Field(description="Complete by itself: it names every item.")
    action: Action
    asks: str | None = Field(description="The column that the reply asks about.")
    items: list[Item]
    suggestions: list[str]
    missing: str | None = Field(default=None, description="What was asked for and is not there.")
    table: list[TableRow] = Field(default=[], description="How the items of a comparison differ.")
    state: State
    intro: str = Field(description="The text before the list, or all of it if it has no list.")
    outro: str = Field(description="The text after the list.")
    said: str = Field(description="The events that this answers, in words.")
    choices: list[Choice]
    chips: list[Chip]
    trace: Trace


class UserTurn(BaseModel):
    speaker: Literal["user"]
    text: str
    events: list[Event]
    label: str = Field(description="The events in words.")


class SystemTurn(Reply):
    speaker: Literal["system"]


class Transcript(BaseModel):
    id: str
    turns: list[UserTurn | SystemTurn] = Field(description="They alternate, oldest first.")


class CatalogInfo(BaseModel):
    name: str
    noun: str
    plural: str
    items: int
    examples: list[str] = Field(description="Opening messages that each find something.")
    max_message: int = Field(description="The most characters in a message.")
