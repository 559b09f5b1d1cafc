"""What the search is told about a conversation."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shelftalk.catalog.columns import Rows
from shelftalk.preferences import Value


@dataclass(frozen=True, eq=False)
class Situation:
    """The candidates at one turn, and what may be done with them."""

    rows: Sequence[int] | Rows
    """The best few hundred allowed rows, best first. There must be at least one."""
    scores: Sequence[float] | NDArray[np.floating] = ()
    """Their retrieval scores on any scale, or none."""
    total: int = 0
    """How many rows are allowed in all, if more than `rows` holds."""
    list_size: int = 3
    settled: frozenset[str] = frozenset()
    """Columns not to ask about."""
    may_ask: bool = True
    """Whether a question may come without a list."""
    may_recommend: bool = True
    """If not, a list is shown only when nothing else can be done."""
    may_invite: bool = False
    """Whether an open question may be asked: "anything else?"."""
    rejected: Sequence[int] | Rows = ()
    """The rows of the list that was just turned down."""
    hesitant: bool = False
    """A list stands, and the user has neither taken nor refused it."""
    wanted: frozenset[Value] = frozenset()
    """The values that the user asked for."""
    questions_in_a_row: int = 0
    """Questions asked since the last list."""
    steered: bool = False
    """Something else that the user said shapes the ranking, such as a topic or a liked item."""
    ordered: bool = False
    """The order of `rows` was asked for, or is another ranker's."""
    requested: bool = False
    """The user has just made a wish of their own accord, and so expects a list."""
    indifferent: frozenset[str] = frozenset()
    """Columns that the user had nothing to say about."""
    turn: int = 0
    """How many replies came before."""

    @property
    def keeps_order(self) -> bool:
        """Whether the ranking knows something that the belief does not."""
        return self.steered or self.ordered

    @property
    def informed(self) -> bool:
        """Whether the user has given anything to go on."""
        return bool(self.steered or self.wanted or self.settled)
