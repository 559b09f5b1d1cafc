"""The options of PECRS."""

from typing import ClassVar

from pydantic import Field

from shelftalk.methods.neural.config import Recipes, merged
from shelftalk.methods.neural.joint.config import JOINT_RECIPES, JointConfig

_OWN: Recipes = {
    "cpu": {
        "backbone": {"tuning": "lora"},
        "pooled_run": 6,
        "table_pace": 4.0,
        "joint": {"epochs": 3.5, "rate": 5e-3},
    },
    "paper": {
        "backbone": {"tuning": "lora", "lora_dropout": 0.1},
        "pooled_run": 1,
        "context": 256,
        "line_tokens": 64,
        "negatives": 149,
        "shared_negatives": True,
        "shortlist": 700,
        "decoding": {"temperature": 1.15},
        "joint": {"batch": 8},
    },
}


class PecrsConfig(JointConfig):
    RECIPES: ClassVar[Recipes] = merged(JOINT_RECIPES, _OWN)

    pooled_run: int = Field(ge=1)
    """So many neighbouring tokens of an item's text share a learnt weight."""
