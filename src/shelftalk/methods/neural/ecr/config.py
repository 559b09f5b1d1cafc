"""The options of ECR: those with which UniCRS ranks, and what emotions add."""

from typing import ClassVar

from pydantic import Field

from shelftalk.methods.baselines.scoring import Options
from shelftalk.methods.neural.config import Recipes, merged
from shelftalk.methods.neural.unicrs.config import PROMPT_RECIPES, PromptConfig

_PUBLISHED = {"emotion_size": 48, "weights": {"liked": 2.0, "disliked": 1.0, "unsaid": 0.5}}
_CHANGES: Recipes = {
    "cpu": {**_PUBLISHED, "most_pairs": 64},
    "paper": {
        **_PUBLISHED,
        "most_pairs": None,
        "pretrain": {"epochs": 10, "checks": 10},
        "recommend": {"batch": 128},
    },
}


class LabelWeights(Options):
    """What a target counts for in the loss, by what the user said of it afterwards."""

    liked: float = Field(ge=0)
    disliked: float = Field(ge=0)
    unsaid: float = Field(gt=0)
    """Never 0, for in many data sets no user says."""


class EcrConfig(PromptConfig):
    RECIPES: ClassVar[Recipes] = merged(PROMPT_RECIPES, _CHANGES)

    emotion_size: int = Field(ge=1)
    most_pairs: int | None = Field(ge=1)
    """In training, an entity's companion is estimated from at most this many pairs."""
    weights: LabelWeights
