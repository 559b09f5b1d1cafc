"""The options of the three joint tasks."""

from pydantic import Field

from shelftalk.methods.neural.backbones import BackboneConfig
from shelftalk.methods.neural.config import Recipes, Schedule
from shelftalk.methods.neural.speaking import SpeakerConfig

JOINT_RECIPES: Recipes = {
    "cpu": {
        "backbone": {"name": "EleutherAI/pythia-14m", "layers": 1, "dropout": False},
        "context": 256,
        "line_tokens": 40,
        "item_tokens": 48,
        "item_size": 96,
        "items_read_once": True,
        "own_vectors": True,
        "shortcut": True,
        "table_pace": 10.0,
        "dropout": 0.2,
        "repeats": False,
        "both_sides": True,
        "endings": False,
        "negatives": None,
        "shared_negatives": False,
        "retrieval_temperature": 8.0,
        "corrects": True,
        "candidates": 8,
        "reranked_turns": 2,
        "shortlist": 64,
        "rerank_temperature": 1.0,
        "retrieval_weight": 0.8,
        "rerank_weight": 0.3,
        "language_weight": 0.15,
        "language_share": 0.3,
        "reply_tokens": 1500,
        "decoding": {"drafts": 8},
        "most_judged": 1000,
        "joint": {
            "epochs": 4,
            "batch": 24,
            "rate": 2e-3,
            "weight_decay": 0.01,
            "warm_up": 0.05,
            "fades": True,
            "clip": 1.0,
            "least_steps": 150,
            "checks": 5,
        },
    },
    "paper": {
        "backbone": {"name": "openai-community/gpt2"},
        "item_tokens": 128,
        "item_size": 768,
        "items_read_once": False,
        "own_vectors": False,
        "shortcut": False,
        "table_pace": 1.0,
        "dropout": 0.0,
        "repeats": True,
        "both_sides": False,
        "endings": True,
        "retrieval_temperature": 1.0,
        "corrects": False,
        "candidates": 150,
        "reranked_turns": None,
        "rerank_temperature": 1.2,
        "retrieval_weight": 0.8,
        "rerank_weight": 1.0,
        "language_weight": 0.15,
        "language_share": 1.0,
        "reply_tokens": None,
        "decoding": {"drafts": 2, "longest": 50, "top_k": 50},
        "most_judged": None,
        "joint": {"epochs": 10, "rate": 3e-5, "weight_decay": 0.001, "warm_up": 0.1, "fades": True},
    },
}


class JointConfig(SpeakerConfig):
    NOT_LEARNT = SpeakerConfig.NOT_LEARNT | {"shortlist"}

    backbone: BackboneConfig
    """The decoder that reads the dialogue."""
    context: int = Field(ge=1)
    """In tokens. Lines are read whole."""
    line_tokens: int = Field(ge=1)
    """The rest of a line's text is cut."""
    item_tokens: int = Field(ge=1)
    """How much of an item's title, facets and text is read."""
    item_size: int = Field(ge=1)
    items_read_once: bool
    """Items' texts are read before training, and only the layers over that reading learn."""
    own_vectors: bool
    """An item that training dialogues name also learns a vector and a bias of its own."""
    table_pace: float = Field(gt=0)
    """Those learn at this multiple of the rate."""
    shortcut: bool
    """The items that were named also reach the query directly, the latest most. Attention takes
    a small decoder epochs to find them."""
    dropout: float = Field(ge=0, lt=1)
    """Of whole own vectors, and of numbers from queries and from items in the dialogue."""
    repeats: bool
    """Items that were named before are targets too."""
    both_sides: bool
    """Items that the user names are targets too."""
    endings: bool
    """The lines after a dialogue's last target are learnt from too."""

    negatives: int | None = Field(ge=1)
    """Random items that a target is retrieved against. By default, all that training names."""
    shared_negatives: bool
    """One draw serves the whole batch, and both retrieval and reranking."""
    retrieval_temperature: float = Field(gt=0)

    corrects: bool
    """The reranker learns from retrieval's mistakes and adds to its score, seeing one candidate
    at a time. Otherwise it learns from random items, sees them together, and has the last word."""
    candidates: int = Field(ge=2)
    """In training, with the target."""
    reranked_turns: int | None = Field(ge=1)
    """Only so many turns of a dialogue, drawn anew each time, teach the reranker."""
    shortlist: int = Field(ge=0)
    """How many retrieved items are reranked. 0 is retrieval alone."""
    rerank_temperature: float = Field(gt=0)

    retrieval_weight: float = Field(ge=0)
    rerank_weight: float = Field(ge=0)
    language_weight: float = Field(ge=0)
    language_share: float = Field(gt=0, le=1)
    """The share of the replies' tokens that is learnt from in a step."""
    reply_tokens: int | None = Field(ge=1)
    """Replies use only so many of the commonest tokens."""
    most_judged: int | None = Field(ge=1)
    """A check looks at so many of the validation's examples."""
    joint: Schedule
