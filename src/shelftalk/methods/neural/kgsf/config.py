"""KGSF's options, which add to KBRD's, and its two recipes."""

from typing import ClassVar

from pydantic import Field

from shelftalk.methods.neural.config import Recipes, Schedule, merged
from shelftalk.methods.neural.kbrd.config import KbrdConfig


class KgsfConfig(KbrdConfig):
    RECIPES: ClassVar[Recipes] = {
        "cpu": merged(
            KbrdConfig.RECIPES["cpu"],
            {
                "vocabulary": 4000,
                "context_words": 64,
                "alignment": 0.025,
                "align": {"epochs": 0.5, "batch": 512, "rate": 3e-3, "checks": 1},
            },
        ),
        "paper": {
            **KbrdConfig.RECIPES["paper"],
            "vocabulary": None,
            "context_words": 256,
            "alignment": 0.025,
            "align": {"epochs": 3, "batch": 128, "rate": 1e-3, "checks": 3},
            "recommend": {"epochs": 9, "batch": 128, "rate": 1e-3, "checks": 9},
        },
    }

    vocabulary: int | None = Field(ge=1)
    """Keep only this many words, those said most. Without it, the word graph is whole."""
    context_words: int = Field(ge=1)
    """How many of the latest distinct words are read."""
    alignment: float = Field(ge=0)
    """The weight of the alignment loss while learning to recommend."""
    align: Schedule
