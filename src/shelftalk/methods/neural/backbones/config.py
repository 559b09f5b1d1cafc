"""Which pretrained model to build on, how much of it, and how much of that learns."""

from typing import Literal

from pydantic import Field

from shelftalk.methods.baselines.scoring import Options


class BackboneConfig(Options):
    name: str = Field(min_length=1)
    """A model on the Hugging Face Hub, or a folder."""
    layers: int | None = Field(None, ge=1)
    """Keep only the first so many."""
    tuning: Literal["frozen", "lora", "all"] = "all"
    """With "lora", adapters on every linear layer learn, and nothing else."""
    lora_rank: int = Field(16, ge=1)
    lora_alpha: int = Field(16, gt=0)
    lora_dropout: float = Field(0.0, ge=0, lt=1)
    dropout: bool = True
    """Whether its own dropout stays on, which costs a small model much of its time on a CPU."""
