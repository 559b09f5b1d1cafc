"""BARCOR's options and its two recipes."""

from typing import ClassVar, Literal, Self

from pydantic import Field, model_validator

from shelftalk.methods.neural.backbones import BackboneConfig
from shelftalk.methods.neural.backbones.encoder_decoder import HEAD_WIDTH
from shelftalk.methods.neural.config import Recipes, Schedule
from shelftalk.methods.neural.graphs.knowledge import GraphSource
from shelftalk.methods.neural.speaking import SpeakerConfig


class BarcorConfig(SpeakerConfig):
    RECIPES: ClassVar[Recipes] = {
        "cpu": {
            "backbone": {"name": "google/flan-t5-small", "layers": 1, "dropout": False},
            "width": 96,
            "graph": "auto",
            "min_items": 3,
            "entity_size": 64,
            "bases": 2,
            "context": 24,
            "most_entities": 16,
            "reread": 1,
            "against": "items",
            "repeats": False,
            "both_sides": True,
            "popularity": True,
            "dropout": 0.2,
            "table_pace": 3.0,
            "most_replies": 10_000,
            "reply_length": 24,
            "reply_tokens": 1500,
            "reply_weight": 0.5,
            "decoding": {"drafts": 8, "longest": 22},
            "joint": {
                "epochs": 4,
                "batch": 256,
                "rate": 3e-3,
                "weight_decay": 0.05,
                "warm_up": 0.05,
                "fades": True,
                "clip": 1.0,
                "least_steps": 400,
                "checks": 4,
            },
        },
        "paper": {
            "backbone": {"name": "facebook/bart-base"},
            "width": None,
            "graph": "dbpedia",
            "min_items": 0,
            "entity_size": 768,
            "bases": 0,
            "context": 200,
            "most_entities": 0,
            "reread": 200,
            "against": "entities",
            "repeats": True,
            "both_sides": False,
            "popularity": False,
            "dropout": 0.0,
            "table_pace": 1.0,
            "most_replies": None,
            "reply_length": 128,
            "reply_tokens": None,
            "reply_weight": 1.0,
            "decoding": {"drafts": 1, "longest": 128, "top_k": 1},
            "joint": {"epochs": 5, "batch": 128, "rate": 1e-4, "fades": True, "checks": 5},
        },
    }

    backbone: BackboneConfig
    width: int | None = Field(ge=HEAD_WIDTH, multiple_of=HEAD_WIDTH)
    """Rebuild the backbone this narrow: its word vectors are kept, and its layers start afresh."""
    graph: GraphSource
    min_items: int = Field(ge=0)
    """Entities that are tied to fewer items are left out of the graph."""
    entity_size: int = Field(ge=1)
    bases: int = Field(ge=0)
    """Of the R-GCN that gives the classes their vectors. With 0, they are a plain table."""
    context: int = Field(ge=1)
    """How many of the latest tokens the encoder reads."""
    most_entities: int = Field(ge=0)
    """It also reads so many of the latest entities, as a token each. With 0, titles are spelled."""
    reread: int = Field(ge=1)
    """How many of the latest tokens the decoder reads again to classify."""
    against: Literal["items", "entities"]
    """What a target competes with in the loss."""
    repeats: bool
    """Items that were named before are targets too."""
    both_sides: bool
    """Items that the user names are targets too."""
    popularity: bool
    """An item's bias starts from how often it is a target."""
    dropout: float = Field(ge=0, lt=1)
    """Of entities from the input, and of numbers from the dialogue's vector."""
    table_pace: float = Field(gt=0)
    """The vectors of words and entities learn at this multiple of the rate."""
    most_replies: int | None = Field(ge=1)
    """Learn to write from only so many of the system's lines."""
    reply_length: int = Field(ge=1)
    """How many tokens of each of those lines are learnt."""
    reply_tokens: int | None = Field(ge=1)
    """Replies use only so many of the commonest tokens."""
    reply_weight: float = Field(gt=0)
    """Of the loss of writing, beside that of classifying."""
    joint: Schedule

    @model_validator(mode="after")
    def _fresh_layers_learn(self) -> Self:
        if self.width is not None and self.backbone.tuning != "all":
            raise ValueError(
                'with a width the layers start afresh, so backbone.tuning must be "all". '
                "Set width=null to keep the pretrained layers"
            )
        return self
