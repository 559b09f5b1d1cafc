"""KBRD's options and its two recipes."""

from typing import ClassVar, Literal

from pydantic import Field

from shelftalk.methods.neural.config import NeuralConfig, Recipes, Schedule
from shelftalk.methods.neural.graphs.knowledge import GraphSource


class KbrdConfig(NeuralConfig):
    RECIPES: ClassVar[Recipes] = {
        "cpu": {
            "graph": "auto",
            "min_items": 3,
            "size": 64,
            "bases": 2,
            "against": "items",
            "both_sides": True,
            "recency": True,
            "popularity": True,
            "dropout": 0.25,
            "recommend": {
                "epochs": 4,
                "batch": 512,
                "rate": 8e-3,
                "weight_decay": 0.1,
                "fades": True,
                "least_steps": 240,
                "checks": 4,
            },
        },
        "paper": {
            "graph": "dbpedia",
            "min_items": 0,
            "size": 128,
            "bases": 8,
            "against": "entities",
            "both_sides": False,
            "recency": False,
            "popularity": False,
            "dropout": 0,
            "recommend": {"epochs": 10, "batch": 4096, "rate": 3e-3},
        },
    }

    graph: GraphSource
    min_items: int = Field(ge=0)
    """Entities that are tied to fewer items are left out of the graph."""
    size: int = Field(ge=1)
    bases: int = Field(ge=1)
    against: Literal["items", "entities"]
    """What a target competes with in the loss."""
    both_sides: bool
    """Whether the items that users name are targets too."""
    recency: bool
    """Whether attention sees who named something, and how long ago."""
    popularity: bool
    """Whether an item's bias starts from how often it is a target."""
    dropout: float = Field(ge=0, lt=1)
    """Of mentions, and of the user's vector."""
    recommend: Schedule
