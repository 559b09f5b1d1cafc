"""Setting up a study with people from its file, and writing its export as a run."""

import tempfile
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import Any

from shelftalk.app.config import configure
from shelftalk.app.language_models import resumable
from shelftalk.catalog import Catalog
from shelftalk.errors import ShelftalkError, warn
from shelftalk.evaluation.failures import require_answers
from shelftalk.evaluation.journal import Entry, installed_versions, open_journal, start_run
from shelftalk.evaluation.runs import Run
from shelftalk.evaluation.simulation.judge import Judge
from shelftalk.evaluation.simulation.leaks import Leaks
from shelftalk.evaluation.simulation.tasks.goals import ids_with_twins
from shelftalk.evaluation.study.definition import Definition, Method, StudyFile, Task, Wording
from shelftalk.evaluation.study.records import PROTOCOL, STUDY_FILE, Export, export_text
from shelftalk.evaluation.study.scoring import JUDGED, score, verdict
from shelftalk.evaluation.study.tasks import given_away, target_titles, tasks_for_people
from shelftalk.evaluation.threads import in_threads
from shelftalk.llm import LLM
from shelftalk.storage import digest

_DEFAULTS = files("shelftalk.evaluation.study") / "data" / "defaults.toml"


def read_study(path: Path | None) -> StudyFile:
    """The defaults, with whatever the file gives in their place."""
    written: dict[str, Any] = {}
    try:
        written = tomllib.loads(path.read_text("utf-8-sig")) if path else {}
    except OSError as error:
        raise ShelftalkError(
            f"Cannot open the study {path}: {error.strerror}. Name a TOML file, or none."
        ) from None
    except ValueError as error:
        raise ShelftalkError(f"The study {path} is not TOML in UTF-8: {error}. Mend it.") from None
    if {"tasks", "draw"} <= written.keys():
        raise ShelftalkError(f"{path} has both [[tasks]] and [draw]. Keep one of them.")
    study = configure(StudyFile, tomllib.loads(_DEFAULTS.read_text("utf-8")) | written, "study")
    for question in study.questions:
        if question.id in JUDGED and question.kind != "yes_no":
            raise ShelftalkError(
                f"The question {question.id!r} is compared with the judge's yes or no, so its kind "
                "must be yes_no. Change its kind or its id."
            )
    return study


def define_study(study: StudyFile, catalog: Catalog, entries: Iterable[Entry]) -> Definition:
    methods = [
        Method(
            name=one.name, config={**one.config, **one.source, "seed": one.seeds[0]}, code=one.code
        )
        for one in entries
    ]
    tasks = _checked(study.tasks, catalog) if study.tasks else tasks_for_people(catalog, study.draw)
    return Definition(
        **{name: getattr(study, name) for name in Wording.model_fields},
        tasks=tuple(tasks),
        methods=tuple(methods),
        catalog=catalog.name,
        contents=catalog.contents,
        titles=target_titles(tasks, catalog),
    )


def write_export(export: Export, out: Path, judge: LLM | None) -> None:
    """All or nothing. An earlier export is never replaced: it may hold what has since expired."""
    if judge and not any(question.id in JUDGED for question in export.definition.questions):
        raise ShelftalkError(
            f"The study asked none of the judge's questions ({', '.join(JUDGED)}), so there is "
            "nothing to compare. Leave out --judge-llm."
        )
    try:
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise ShelftalkError(f"{out} already exists. Give --out a new or empty folder.")
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=out.parent, prefix=".study-") as scratch:
            draft = Path(scratch, "export")
            _write_run(_judged(export, judge) if judge else export, draft, judge)
            # It holds what people typed.
            for path in (draft, *draft.rglob("*")):
                path.chmod(0o700 if path.is_dir() else 0o600)
            if out.exists():
                out.chmod(0o700)
                for part in list(draft.iterdir()):
                    part.rename(out / part.name)
            else:
                draft.rename(out)
    except OSError as error:
        raise ShelftalkError(
            f"Cannot write {out}: {error.strerror}. Give --out a folder that you can write to."
        ) from None


def _checked(tasks: Sequence[Task], catalog: Catalog) -> list[Task]:
    """With the other rows of the same works as targets too."""
    leaks, checked = Leaks(), []
    for number, task in enumerate(tasks, start=1):
        rows = []
        for item in task.targets:
            if (row := catalog.row(item)) is None:
                raise ShelftalkError(
                    f"Task {number} has the target {item!r}, which is no id in {catalog.name}. "
                    "`shelftalk inspect --items` lists the ids."
                )
            rows.append(row)
        if named := given_away(task, catalog, leaks):
            warn(f"Task {number} gives away its target {named[0]!r}. Participants can just ask.")
        checked.append(task.model_copy(update={"targets": ids_with_twins(catalog, rows)}))
    return checked


def _judged(export: Export, llm: LLM) -> Export:
    judge, tasks, answered = Judge(llm), export.definition.tasks, export.answered
    before = llm.usage.snapshot()
    batches = in_threads(
        lambda pair, _: verdict(judge, tasks[pair[0].task - 1], pair[1]), answered, None
    )
    with resumable():
        found = [one for batch in batches for one in batch]
    require_answers("Nothing was exported", "judge", llm.usage, before)
    if missing := sum(not one for one in found):
        warn(f"The judge gave no verdict on {missing:,} of {len(found):,} conversations.")
    verdicts = {
        (who.number, trial.position): one for (who, trial), one in zip(answered, found, strict=True)
    }
    people = []
    for who in export.participants:
        own = (replace(t, verdict=verdicts.get((who.number, t.position), {})) for t in who.trials)
        people.append(replace(who, trials=tuple(own)))
    return replace(export, participants=tuple(people))


def _write_run(export: Export, folder: Path, judge: LLM | None) -> None:
    definition, text, leaks = export.definition, export_text(export), Leaks()
    settings = {"study": definition.name, "judge": judge.name if judge else None}
    # With the answers' digest, two exports are reported apart and never paired by number.
    fingerprints = {"catalog": definition.contents, "answers": digest(text)}
    run = Run(folder, PROTOCOL, definition.catalog, settings, fingerprints, installed_versions())
    start_run(run, ())
    (folder / STUDY_FILE).write_text(text, "utf-8")
    for method in definition.methods:
        own = [(who, trial) for who, trial in export.answered if trial.method == method.name]
        with open_journal(folder, Entry(method.name, method.config, [0], {})) as journal:
            journal.append([score(definition, who, trial, leaks) for who, trial in own], 0.0)
            journal.finish({})
