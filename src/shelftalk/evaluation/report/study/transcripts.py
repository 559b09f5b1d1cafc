"""Participants' conversations, with what they answered."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from shelftalk.evaluation.report.document import Round, Speech, Transcript, Transcripts
from shelftalk.evaluation.report.facts import labelled, named
from shelftalk.evaluation.study.definition import FOUND, Answer, Definition
from shelftalk.evaluation.study.records import STUDY_FILE, Export, Participant, Trial

_MOST_PER_METHOD = 100


def transcripts(export: Export, folder: Path) -> Iterator[Transcripts]:
    for method in export.definition.methods:
        own = [
            _transcript(export.definition, who, trial)
            for who in export.participants
            for trial in who.trials
            if trial.method == method.name and trial.exchanges
        ]
        if shown := sorted(own[:_MOST_PER_METHOD], key=lambda one: not one.failed):
            caption = (
                f"Shown: the first {len(shown):,} of {len(own):,}, with failures on top. "
                f"All are in {folder / STUDY_FILE}."
            )
            yield Transcripts(method.name, caption, tuple(shown))


def _transcript(definition: Definition, who: Participant, trial: Trial) -> Transcript:
    task, answers = definition.tasks[who.task - 1], trial.answers or {}
    facts = {
        "Task": [task.in_full],
        "Targets": named(task.targets, definition.titles),
        "Chose": named([trial.chosen] if trial.chosen else [], trial.titles),
        "Answers": _worded(answers),
        "Judge": _worded(trial.verdict),
    }
    rounds = []
    for turn, one in enumerate(trial.exchanges, start=1):
        hits = named([item for item in one.items if item in task.targets], trial.titles)
        reply = Speech(f"System: {one.action}", one.reply, labelled({"Target shown": hits}))
        rounds.append(Round(f"Turn {turn}", (Speech("Participant", one.said, by_user=True), reply)))
    if trial.answers is None:
        outcome = "not rated"
    elif task.targets:
        outcome = "solved" if trial.chosen in task.targets else "not solved"
    else:
        outcome = "found" if answers.get(FOUND, trial.chosen) else "not found"
    turns = f"{len(rounds)} {'turn' if len(rounds) == 1 else 'turns'}"
    title = f"participant {who.number} · task {who.task} · conversation {trial.position} · {turns}"
    return Transcript(outcome, title, outcome.startswith("not"), labelled(facts), tuple(rounds))


def _worded(answers: Mapping[str, Answer]) -> Iterator[str]:
    for name, answer in answers.items():
        said = ("yes" if answer else "no") if isinstance(answer, bool) else answer
        yield f"{name.replace('_', ' ')}: {said}"
