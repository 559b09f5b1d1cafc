"""The options of ReFICR."""

from typing import ClassVar

from pydantic import Field

from shelftalk.methods.neural.backbones import BackboneConfig
from shelftalk.methods.neural.config import Recipes, Schedule
from shelftalk.methods.neural.speaking import SpeakerConfig

_LORA = {"tuning": "lora", "lora_rank": 64, "lora_alpha": 16, "lora_dropout": 0.05}
_BRIEF = {"warm_up": 0.05, "fades": True, "clip": 1.0, "weight_decay": 0.01, "least_steps": 100}
_PUBLISHED = {"warm_up": 0.03, "fades": True, "bfloat16": True}


class ReFicrConfig(SpeakerConfig):
    NOT_LEARNT: ClassVar[frozenset[str]] = SpeakerConfig.NOT_LEARNT | {"rerank"}
    RECIPES: ClassVar[Recipes] = {
        "cpu": {
            "backbone": {"name": "EleutherAI/pythia-14m", "layers": 1, "dropout": False},
            "rerank": False,
            "terse": True,
            "context": 32,
            "titles": 14,
            "small_talk": False,
            "recency": True,
            "item_tokens": 32,
            "item_extras": True,
            "negatives": None,
            "temperature": 0.08,
            "repeats": False,
            "both_sides": True,
            "dropout": 0.3,
            "precedents": 4096,
            "precedent_lines": 0,
            "reply_context": 16,
            "reply_tokens": 1500,
            "side_share": 0.0625,
            "reply_share": 0.15,
            "side_weight": 0.2,
            "table_pace": 2.0,
            "tune": {"epochs": 7, "batch": 256, "rate": 3e-3, "checks": 7, **_BRIEF},
            "decoding": {"drafts": 12, "top_k": 5, "temperature": 0.6},
        },
        "paper": {
            "backbone": {"name": "GritLM/GritLM-7B", **_LORA},
            "rerank": False,
            "terse": False,
            "context": 512,
            "titles": 0,
            "small_talk": True,
            "recency": False,
            "item_tokens": 1024,
            "item_extras": False,
            "negatives": 9,
            "temperature": 0.02,
            "repeats": True,
            "both_sides": False,
            "dropout": 0.0,
            "precedents": None,
            "precedent_lines": 4,
            "reply_context": 512,
            "reply_tokens": None,
            "side_share": 1.0,
            "reply_share": 1.0,
            "side_weight": 1.0,
            "table_pace": 1.0,
            "tune": {"epochs": 2, "batch": 2, "rate": 2e-5, "checks": 4, **_PUBLISHED},
            "decoding": {"drafts": 1, "longest": 100, "top_k": 1},
        },
    }

    backbone: BackboneConfig
    rerank: bool
    """The model puts the ten best retrieved items in an order of its own."""
    terse: bool
    """Each instruction is one word."""
    context: int = Field(ge=1)
    """How many of the latest tokens are read to retrieve and to rank."""
    titles: int = Field(ge=0)
    """So many of the latest titles are read as well, each as its item's vector. With 0, titles are
    spelled like any other words."""
    small_talk: bool
    """Without it, common words that foretell no item are skipped in retrieving and ranking."""
    recency: bool
    """Each token of a dialogue is told who said it, and how long ago."""
    item_tokens: int = Field(ge=1)
    """How much of an item's text is read."""
    item_extras: bool
    """An item's vector also has the mean of its words and, if a training dialogue named it, a part
    of its own and a bias."""
    negatives: int | None = Field(ge=1)
    """How many random rivals a target meets. With no limit it meets all, as last encoded."""
    temperature: float = Field(gt=0)
    repeats: bool
    """Items that were named before are targets too."""
    both_sides: bool
    """Items that the user names are targets too."""
    dropout: float = Field(ge=0, lt=1)
    """Of whole tokens from a dialogue, and of numbers from its vector."""
    precedents: int | None = Field(ge=1)
    """How many moments of training dialogues are kept, to find the most similar among."""
    precedent_lines: int = Field(ge=0)
    """How many lines of each are kept word for word, and so are in a saved folder."""
    reply_context: int = Field(ge=1)
    """How many of the latest tokens are read to choose an action and to reply."""
    reply_tokens: int | None = Field(ge=1)
    """Replies use only so many of the commonest tokens, whose output vectors then learn."""
    side_share: float = Field(gt=0, le=1)
    """The share of a batch on which matching dialogues and ranking are practised."""
    reply_share: float = Field(gt=0, le=1)
    """How many of the system's lines are practised in a step, as a share of the batch."""
    side_weight: float = Field(gt=0)
    """What each task other than retrieving items counts for in the loss."""
    table_pace: float = Field(gt=0)
    """The vectors of words and items learn at this multiple of the rate."""
    tune: Schedule
