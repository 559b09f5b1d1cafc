"""From a participant's conversation to its measures. docs/reference/studies.md defines each."""

from collections.abc import Mapping

from shelftalk.dialogue import Action, Turn
from shelftalk.evaluation.runs import Result
from shelftalk.evaluation.simulation.judge import Judge
from shelftalk.evaluation.simulation.leaks import Leaks
from shelftalk.evaluation.study.definition import FOUND, Definition, Task
from shelftalk.evaluation.study.records import Participant, Trial

JUDGED = {FOUND: "found", "ignored_feedback": "FGE2", "missed_despite_knowing": "PE2"}
"""The ids of the questions that the judge answers too, and its names for them."""


def answer_metric(question: str) -> str:
    return f"answer:{question}"


def score(definition: Definition, who: Participant, trial: Trial, leaks: Leaks) -> Result:
    task, answers = definition.tasks[who.task - 1], trial.answers or {}
    values = {"turns": float(len(trial.exchanges))}
    values |= {answer_metric(one.id): float(answers[one.id]) for one in definition.rated}
    if task.targets:
        lists = [one.items for one in trial.exchanges if one.action == Action.RECOMMEND]
        first = lists[-1][:1] if lists else ()
        values["SR"] = float(trial.chosen in task.targets)
        values["shown"] = float(not trial.titles.keys().isdisjoint(task.targets))
        values["R@1"] = float(any(item in task.targets for item in first))
        values["leaks"] = float(_names_a_target(definition, task, trial, leaks))
    tags = {"task": who.task, "position": trial.position}
    return Result(str(who.number), str(who.number), 0, values, tags)


def verdict(judge: Judge, task: Task, trial: Trial) -> Mapping[str, bool]:
    """The judge reads the task and the words, and never the participant's answers."""
    dialogue = [
        turn
        for one in trial.exchanges
        for turn in (Turn("user", one.said), Turn("system", one.reply))
    ]
    said = judge.verdict_on(dialogue, task.in_full)
    return {question: bool(said[name]) for question, name in JUDGED.items() if name in said}


def _names_a_target(definition: Definition, task: Task, trial: Trial, leaks: Leaks) -> bool:
    """Before this method had shown it, as when it is remembered from the last conversation."""
    unseen = {item: definition.titles[item] for item in task.targets}
    shown: list[str] = []
    for exchange in trial.exchanges:
        if leaks.named(exchange.said, unseen, task.details, shown):
            return True
        shown += (trial.titles[item] for item in exchange.items)
    return False
