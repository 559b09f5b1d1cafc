"""The paper's ablations, which every mind of DREAMS offers under the same names."""

from enum import StrEnum


class Ablation(StrEnum):
    NONE = "none"
    NO_EXNODE = "no-exnode"
    """The query is not refined."""
    NO_ELNODE = "no-elnode"
    """The prior chooses the action, with no tree search."""
    NO_STATE = "no-state"
    """As `NO_ELNODE`, and with no structured state: the paper's "that without JSON"."""
    NO_SEARCH = "no-search"
    """The state alone, with neither node."""

    @property
    def refines_queries(self) -> bool:
        return self not in (Ablation.NO_EXNODE, Ablation.NO_SEARCH)

    @property
    def searches_actions(self) -> bool:
        return self in (Ablation.NONE, Ablation.NO_EXNODE)

    @property
    def keeps_state(self) -> bool:
        return self is not Ablation.NO_STATE
