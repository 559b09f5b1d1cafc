"""The options of `dreams`."""

from typing import Self

from pydantic import Field

from shelftalk.methods.dreams.ablations import Ablation
from shelftalk.methods.dreams.retrieve import RetrievalConfig
from shelftalk.methods.dreams.search import SearchConfig
from shelftalk.methods.options import LONGEST_LIST, Options

__all__ = ["LONGEST_LIST", "DreamsConfig"]


class DreamsConfig(Options):
    list_size: int = Field(default=3, ge=1, le=LONGEST_LIST)
    """How many items a list has, unless the user asks for another number."""
    search: SearchConfig = SearchConfig()
    retrieval: RetrievalConfig = RetrievalConfig()
    ablation: Ablation = Ablation.NONE
    """A part to leave out, as in the paper's ablations. It overrides the settings above."""

    def ablated(self) -> Self:
        """The settings in force once the ablation has taken its nodes away."""
        search, retrieval = self.search, self.retrieval
        if not self.ablation.searches_actions:
            search = search.model_copy(update={"rollouts": 0})
        if not self.ablation.refines_queries:
            retrieval = retrieval.model_copy(update={"refinements": 1})
        return self.model_copy(update={"search": search, "retrieval": retrieval})
