"""The options of `hybrid`."""

from pydantic import Field

from shelftalk.methods.options import Options


class HybridConfig(Options):
    epochs: int = Field(default=5, ge=1)
    """How often the towers go through the dialogues."""
    members: int = Field(default=2, ge=1)
    """How many two-tower models are averaged."""
    shortlist: int = Field(default=150, ge=2, le=1_000)
    """How many items the trees reorder."""
    most_trees: int = Field(default=300, ge=0)
    """Validation may choose fewer. With 0, the first stage ranks alone."""
    most_items: int = Field(default=10_000, ge=2, le=100_000)
    """How many items are modelled, the most mentioned first. The rest follow by popularity."""
