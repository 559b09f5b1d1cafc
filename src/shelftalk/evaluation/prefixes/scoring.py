"""From a reply to its measures. docs/reference/replay.md defines each."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from shelftalk.datasets.next_actions import COARSE
from shelftalk.dialogue import Action, Dialogue, Reply
from shelftalk.evaluation.prefixes.cases import Prefix
from shelftalk.evaluation.runs import Result

METRICS = ("accuracy", "useful_ask", "redundant_question", "premature_recommendation", "errors")
TESTED = ("accuracy",)
FLOOR = "majority"
FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Majority:
    """The floor: one action whatever was said."""

    action: Action

    @classmethod
    def of(cls, prefixes: Sequence[Prefix]) -> "Majority":
        counts = Counter(action for prefix in prefixes for action in prefix.actions)
        return cls(max(Action, key=counts.__getitem__))

    def reply(self, dialogue: Dialogue) -> Reply:
        return Reply("", self.action)


def score(prefix: Prefix, reply: Reply | None, seed: int) -> Result:
    """Without a reply the method failed, which is a wrong action."""
    action = COARSE[reply.action] if reply else None
    values = {"accuracy": action in prefix.actions, "errors": reply is None}
    if reply and reply.asks:
        values["redundant_question"] = reply.asks in prefix.known
    if action is Action.ASK:
        values["useful_ask"] = values["accuracy"] and not values.get("redundant_question")
    if reply and Action.ASK in prefix.actions and Action.RECOMMEND not in prefix.actions:
        values["premature_recommendation"] = action is Action.RECOMMEND
    tags = {"label": "|".join(sorted(prefix.actions)), "action": str(action or FAILED)}
    return Result(prefix.key, prefix.dialogue, seed, {k: float(v) for k, v in values.items()}, tags)
