"""All that a server is told. Each worker builds its own app from a copy."""

from datetime import timedelta
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field, field_validator

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.study.definition import StudyFile
from shelftalk.llm import LLMSettings
from shelftalk.retrieval import DEFAULT_ENCODER
from shelftalk.server.guards.settings import GuardSettings


class ServerSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    catalog: str | None = None
    catalog_settings: Path | None = None
    methods: tuple[str, ...] = Field(default=("dreams",), min_length=1)
    """A conversation gets the first, unless a study assigns another."""
    options: dict[str, object] = Field(default_factory=dict)
    """The methods' options. With several methods, each key starts with a method's name."""
    encoder: str = DEFAULT_ENCODER
    seed: int = 0
    llm: LLMSettings | None = None
    study: StudyFile | None = None

    db: str = Field(repr=False)
    """A SQLite file or a database's URL, which may hold a password."""
    expire_after: timedelta | None = None

    host: str = "127.0.0.1"
    port: int = Field(default=8000, ge=0, le=65_535)
    workers: int = Field(default=1, ge=1)
    watch_seconds: float = Field(default=1.0, ge=0)
    """How often the catalogue's files are checked for changes; 0 for never."""

    max_message: int = Field(default=4_000, ge=1)
    max_turns: int = Field(default=200, ge=1)
    daily_calls: int = Field(default=10_000, ge=0)
    guards: GuardSettings = Field(default_factory=GuardSettings)

    @field_validator("expire_after")
    @classmethod
    def _leaves_time_to_talk(cls, age: timedelta | None) -> timedelta | None:
        if age is not None and age < timedelta(seconds=1):
            raise ShelftalkError("--expire-after must be a second or more. Try 30d.")
        return age
