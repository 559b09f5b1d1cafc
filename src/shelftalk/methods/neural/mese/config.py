"""The options of MESE."""

from typing import ClassVar, Self

from pydantic import model_validator

from shelftalk.methods.neural.backbones import BackboneConfig
from shelftalk.methods.neural.config import Recipes, merged
from shelftalk.methods.neural.joint.config import JOINT_RECIPES, JointConfig

_OWN: Recipes = {
    "cpu": {"encoder": {"name": "google/bert_uncased_L-2_H-128_A-2", "tuning": "frozen"}},
    "paper": {
        "encoder": {"name": "distilbert/distilbert-base-uncased"},
        "context": 850,
        "line_tokens": 256,
        "negatives": 99,
        "shared_negatives": False,
        "shortlist": 500,
        "decoding": {"temperature": 1.05},
        "joint": {"batch": 1},
    },
}


class MeseConfig(JointConfig):
    RECIPES: ClassVar[Recipes] = merged(JOINT_RECIPES, _OWN)

    encoder: BackboneConfig
    """It reads the items. Unless it is frozen, retrieval and reranking each have a copy."""

    @model_validator(mode="after")
    def _read_once_only_if_frozen(self) -> Self:
        if self.items_read_once and self.encoder.tuning != "frozen":
            raise ValueError("an encoder that learns needs items_read_once=false")
        return self
