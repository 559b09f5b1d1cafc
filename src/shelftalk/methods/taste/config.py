"""The options of `taste`."""

from pydantic import Field

from shelftalk.methods.options import Options


class TasteConfig(Options):
    penalty: float = Field(default=300, gt=0)
    """The weight of EASE's L2 penalty."""
    most_items: int = Field(default=2000, ge=2, le=20_000)
    """How many of the most rated items are modelled. Memory grows with its square."""
    shortlist: int = Field(default=120, ge=2, le=1_000)
    """How many items the trees reorder."""
    episodes: int = Field(default=3600, ge=1)
    """How many conversations are simulated for the trees to learn from."""
    most_trees: int = Field(default=350, ge=0)
    """Validation may choose fewer. With 0, the shortlist keeps its order."""
    appeal: float = Field(default=0.15, ge=0)
    """The worth of an item that resembles one the user will like, where that one is worth 1."""
    verdicts: float = Field(default=0.3, ge=0)
    """Added to the log odds of an item that the user approved; taken from a declined one's."""
