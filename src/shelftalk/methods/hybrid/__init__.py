"""A trained ranker: several scorers propose items, and boosted trees order them."""

from shelftalk.methods.hybrid.config import HybridConfig
from shelftalk.methods.hybrid.ranker import Hybrid

__all__ = ["Hybrid", "HybridConfig"]
