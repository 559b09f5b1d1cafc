"""The base of every method's config."""

from pydantic import BaseModel, ConfigDict

LONGEST_LIST = 20
"""The most items in a reply."""


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)
