"""How a model is reached, and how much of it may be used."""

from pydantic import BaseModel, ConfigDict, Field, JsonValue, field_validator

from shelftalk.llm.address import OWN_KEY

_OWN_FIELDS = frozenset({"model", "messages", "stream"})


class LLMSettings(BaseModel):
    """Keys come from the environment, and are no part of this."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    model: str = Field(min_length=1)
    base_url: str | None = Field(default=None, repr=False, exclude=True)
    """It may hold a password, so it is never shown or saved."""
    key_variable: str = Field(default=OWN_KEY, exclude=True)
    """The name of the environment variable that holds this server's key."""
    timeout: float = Field(default=120.0, gt=0, le=86_400)
    """The most seconds that one call may take, with all its tries and the waits between them."""
    retries: int = Field(default=3, ge=0, le=20)
    max_wait: float = Field(default=120.0, ge=0, le=86_400)
    """The most seconds that one call may spend waiting between its tries."""
    concurrency: int = Field(default=8, ge=1, le=256)
    cache: bool = False
    max_calls: int | None = Field(default=None, ge=0)
    max_tokens: int | None = Field(default=None, ge=0)
    """A budget for all calls together, in and out."""
    reasoning_tokens: int = Field(default=4096, ge=0)
    """Added to each reply's limit once the model is seen to reason, or from the start if given."""
    strict: bool = False
    """Stop if the server refuses the temperature, where an experiment depends on it."""
    quote_errors: bool = False
    """Repeat the words of a server's error, which may hold the prompt and so a user's message."""
    extra: dict[str, JsonValue] = {}
    """Fields to add to every request. A field that is None is removed."""

    @field_validator("extra")
    @classmethod
    def _spare_own_fields(cls, extra: dict[str, JsonValue]) -> dict[str, JsonValue]:
        if taken := sorted(_OWN_FIELDS & extra.keys()):
            raise ValueError(f"the field {taken[0]} cannot be changed")
        return extra
