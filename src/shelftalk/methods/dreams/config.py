"""The options of `dreams`."""

from pydantic import BaseModel, ConfigDict, Field

from shelftalk.methods.dreams.retrieve import RetrievalConfig
from shelftalk.methods.dreams.search import SearchConfig

LONGEST_LIST = 20


class DreamsConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    list_size: int = Field(default=3, ge=1, le=LONGEST_LIST)
    """How many items a list has, unless the user asks for another number."""
    search: SearchConfig = SearchConfig()
    retrieval: RetrievalConfig = RetrievalConfig()
