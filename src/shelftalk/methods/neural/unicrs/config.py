"""The options of UniCRS, and those that it shares with models built on its prompts."""

from typing import ClassVar, Literal

from pydantic import Field, field_validator

from shelftalk.methods.neural.backbones import BackboneConfig
from shelftalk.methods.neural.config import NeuralConfig, Recipes, Schedule, merged
from shelftalk.methods.neural.graphs.knowledge import GraphSource
from shelftalk.methods.neural.speaking import SpeakerConfig

_SMALL = {"tuning": "frozen", "dropout": False}
_BRIEF = {"warm_up": 0.05, "fades": True, "clip": 1.0, "weight_decay": 0.01, "least_steps": 60}
_PUBLISHED = {"warm_up": 0.2, "fades": True, "weight_decay": 0.01}

PROMPT_RECIPES: Recipes = {
    "cpu": {
        "backbone": {"name": "EleutherAI/pythia-14m", "layers": 2, **_SMALL},
        "encoder": {"name": "google/bert_uncased_L-2_H-128_A-2", "layers": 1, **_SMALL},
        "graph": "auto",
        "min_items": 3,
        "entity_size": 64,
        "bases": 2,
        "context": 6,
        "most_entities": 16,
        "most_words": 10,
        "word_run": 8,
        "task_vectors": 1,
        "word_prompt": True,
        "recency": True,
        "calibrated": True,
        "popularity": True,
        "against": "items",
        "repeats": False,
        "both_sides": True,
        "dropout": 0.2,
        "table_pace": 6.0,
        "pretrain": {"epochs": 0.3, "batch": 256, "rate": 2e-3, "checks": 1, **_BRIEF},
        "recommend": {"epochs": 5, "batch": 256, "rate": 1.5e-3, "checks": 5, **_BRIEF},
    },
    "paper": {
        "backbone": {"name": "microsoft/DialoGPT-small", "tuning": "frozen"},
        "encoder": {"name": "FacebookAI/roberta-base", "tuning": "frozen"},
        "graph": "dbpedia",
        "min_items": 0,
        "entity_size": 384,
        "bases": 8,
        "context": 200,
        "most_entities": 32,
        "most_words": 200,
        "word_run": None,
        "task_vectors": 10,
        "word_prompt": False,
        "recency": False,
        "calibrated": False,
        "popularity": False,
        "against": "entities",
        "repeats": True,
        "both_sides": False,
        "dropout": 0.0,
        "table_pace": 1.0,
        "pretrain": {"epochs": 5, "batch": 64, "rate": 5e-4, "checks": 5, **_PUBLISHED},
        "recommend": {"epochs": 5, "batch": 64, "rate": 1e-4, "checks": 5, **_PUBLISHED},
    },
}

_WRITING_RECIPES: Recipes = {
    "cpu": {
        "reply_context": 12,
        "reply_vectors": 8,
        "reply_tokens": 1500,
        "decoding": {"drafts": 12},
        "generate": {"epochs": 1, "batch": 32, "rate": 4e-3, "checks": 2, **_BRIEF},
    },
    "paper": {
        "reply_context": 200,
        "reply_vectors": 20,
        "reply_tokens": None,
        "decoding": {"drafts": 1, "longest": 50, "top_k": 1},
        "generate": {"epochs": 10, "batch": 8, "rate": 1e-4, "checks": 10, **_PUBLISHED},
    },
}


class PromptConfig(NeuralConfig):
    """What it takes to rank."""

    backbone: BackboneConfig
    """The decoder that the prompts steer."""
    encoder: BackboneConfig
    """It gives the words their vectors."""
    graph: GraphSource
    min_items: int = Field(ge=0)
    """Entities that are tied to fewer items are left out of the graph."""
    entity_size: int = Field(ge=2)
    bases: int = Field(ge=1)
    context: int = Field(ge=1)
    """How many of the latest tokens the decoder reads to recommend."""
    most_entities: int = Field(ge=1)
    most_words: int = Field(ge=1)
    """How many of the latest word vectors are fused with the entities."""
    word_run: int | None = Field(ge=1)
    """Encode each line once, by itself, and average its states in runs of this many tokens."""
    task_vectors: int = Field(ge=1)
    word_prompt: bool
    """The words are in the prompt that recommends, and not only in the one that writes."""
    recency: bool
    """Each vector of a prompt is told who said it, and how long ago."""
    calibrated: bool
    """Prompts start on the scale of the decoder's own keys and values."""
    popularity: bool
    """Each item has a bias, which starts from how often it is a target."""
    against: Literal["items", "entities"]
    """What a target competes with in the last stage."""
    repeats: bool
    """Items that were named before are targets too."""
    both_sides: bool
    """Items that the user names are targets too."""
    dropout: float = Field(ge=0, lt=1)
    """Of whole vectors from the prompt, and of numbers from the final state."""
    table_pace: float = Field(gt=0)
    """The entities' own vectors learn at this multiple of the rate."""
    pretrain: Schedule
    recommend: Schedule

    @field_validator("backbone", "encoder")
    @classmethod
    def _frozen(cls, backbone: BackboneConfig) -> BackboneConfig:
        if backbone.tuning != "frozen":
            raise ValueError('only the prompts learn, so its tuning must be "frozen"')
        return backbone


class UniCrsConfig(PromptConfig, SpeakerConfig):
    RECIPES: ClassVar[Recipes] = merged(PROMPT_RECIPES, _WRITING_RECIPES)

    reply_context: int = Field(ge=1)
    """How many of the latest tokens the decoder reads to write."""
    reply_vectors: int = Field(ge=1)
    """The task vectors of the prompt that writes."""
    reply_tokens: int | None = Field(ge=1)
    """Replies use only so many of the commonest tokens, whose output vectors then learn."""
    generate: Schedule
