"""The DREAMS paper's judge: a language model reads a whole conversation and names its errors."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field, StrictBool

from shelftalk.dialogue import Action, Dialogue, Turn
from shelftalk.evaluation.simulation.briefs import line, wish
from shelftalk.evaluation.simulation.episodes import Episode
from shelftalk.evaluation.simulation.faults import PE2_DEPTH
from shelftalk.llm import LLM, LLMFailure, Prompts

_PROMPTS = Prompts("shelftalk.evaluation.simulation")


class Verdict(BaseModel):
    # First, so that the model weighs it before it answers.
    evidence: str = Field(description="At most three sentences.")
    ignored_feedback: StrictBool
    missed_despite_knowing: StrictBool
    found: StrictBool


class Judge:
    """Safe to share between threads. Only `LLMStop` is raised.

    An unusable verdict is an empty mapping, which callers count and leave out of their means.
    """

    def __init__(self, llm: LLM) -> None:
        self._llm = llm

    def verdict(self, episode: Episode) -> Mapping[str, float]:
        """FGE2 and PE2, each 0 or 1. Whether a recommendation missed is told by item ids."""
        if not episode.steps:
            return {"FGE2": 0.0, "PE2": 0.0}
        targets, turns = set(episode.task.targets), []
        for step in episode.steps:
            reply = line(Turn("system", step.text))
            if step.action is Action.RECOMMEND:
                best = (*step.items[:PE2_DEPTH], *step.ranking[:PE2_DEPTH])
                reply["target_in_top_five"] = not targets.isdisjoint(best)
            turns += [line(Turn("user", step.said.text)), reply]
        if episode.last_word:
            turns.append(line(Turn("user", episode.last_word.text)))
        verdict = self._ask([wish(condition) for condition in episode.task.profile], turns)
        return {name: value for name, value in verdict.items() if name != "found"}

    def verdict_on(self, dialogue: Dialogue, task: str) -> Mapping[str, float]:
        """FGE2, PE2 and `found` for any transcript, given what its user was after, in words."""
        return self._ask(task, [line(turn) for turn in dialogue])

    def _ask(self, task: object, turns: Sequence[object]) -> Mapping[str, float]:
        try:
            said = self._llm.structured(_PROMPTS.render("judge", task=task, turns=turns), Verdict)
        except LLMFailure:
            return {}
        return {
            "FGE2": float(said.ignored_feedback),
            "PE2": float(said.missed_despite_knowing),
            "found": float(said.found),
        }
