"""From a plan's cells to trials: one method under one seed, each with its place in a run."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from shelftalk.app.config import dotted
from shelftalk.app.entrants import is_path, is_predictions, short_names
from shelftalk.app.recipe import Recipe
from shelftalk.app.sweeping.plans import Cell
from shelftalk.app.sweeping.settings import Replay, Settings
from shelftalk.datasets.dataset import fingerprint_files, sha256
from shelftalk.datasets.loading import find_source
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.journal import method_folder
from shelftalk.llm.rehearsal import Rehearsal
from shelftalk.methods.registry import takes_llm
from shelftalk.storage import digest

_FILES = ("settings", "ratings", "labels")


@dataclass(frozen=True)
class Trial:
    run: str
    """Trials whose results may share a table have the same one."""
    name: str
    method: str
    options: Mapping[str, object]
    settings: Settings
    terms: Mapping[str, Any]
    """All that its results depend on, but for the method's code."""
    code: str | None

    def __str__(self) -> str:
        return f"{self.name} on {self.run}, seed {self.settings.seed}"

    @property
    def place(self) -> Path:
        return method_folder(method_folder(Path(), self.run), self.name) / str(self.settings.seed)


def trials_of(cells: Sequence[Cell]) -> list[Trial]:
    """Each once, in the plan's order. Whatever can be refused without the data is refused here."""
    methods = short_names({cell.method for cell in cells})
    paths = [one for cell in cells for one in _inputs(cell.settings).values()]
    names = {**short_names(paths), **methods}
    contents, published = cache(_contents), cache(_published)
    by_place: dict[str, Trial] = {}
    codes: dict[str, str] = {}
    for cell in cells:
        name = _with_values(methods[cell.method], cell.own)
        try:
            settings, config, recipe = _checked(cell)
        except ShelftalkError as error:
            raise ShelftalkError(f"The plan cannot run {name}. {error}") from None
        own = {key: value for key, value in cell.own.items() if key != "llm" or settings.llm}
        inputs = _inputs(settings) | ({"method": cell.method} if is_path(cell.method) else {})
        terms = settings.model_dump(mode="json", exclude={*settings.NO_BEARING})
        terms |= {"config": config, **{key: contents(path) for key, path in inputs.items()}}
        terms |= {"extra": {role: one.extra for role, one in settings.models().items()}}
        terms["published"] = published(settings.dataset)
        if recipe and recipe.scored_on(terms.get("split", "test")).spares_validation:
            terms["validation"] = "held out"
        if recipe and cell.method not in codes:
            codes[cell.method] = settings.code(recipe)
        name, run = _with_values(methods[cell.method], own), _run_name(settings, names)
        trial = Trial(run, name, cell.method, cell.options, settings, terms, codes.get(cell.method))
        if by_place.setdefault(str(trial.place).casefold(), trial).terms != terms:
            raise ShelftalkError(
                f"Two different trials of the plan would both be {trial}. Give each its own plan."
            )
    return list(by_place.values())


def _checked(cell: Cell) -> tuple[Settings, dict[str, Any], Recipe | None]:
    """The settings that the method has a use for, all its options, and the method."""
    settings = cell.settings
    if is_predictions(cell.method):
        if cell.options or not isinstance(settings, Replay):
            raise ShelftalkError("A predictions file has no options, and is only for replay.")
        if not Path(cell.method).is_file():
            raise ShelftalkError(f"There is no file or folder {cell.method}. Check the path.")
        return settings.model_copy(update={"seed": 0, "llm": None}), {}, None
    recipe = settings.recipe(cell.method, cell.options)
    llm = settings.llm if takes_llm(recipe.method) else None
    recipe.with_llm(Rehearsal() if llm else None)
    seed = recipe.seed if recipe.saved else settings.seed
    settings = settings.model_copy(update={"seed": seed, "llm": llm})
    settings.models()
    hosts = {k: v for k, v in dotted(cell.options).items() if k.split(".")[0] not in recipe.options}
    return settings, recipe.options | hosts, recipe


def _run_name(settings: Settings, names: Mapping[str, str]) -> str:
    """It stays the same when a plan grows, so that finished trials are found again."""
    apart = {"dataset", "seed", *settings.OF_A_ROW, *settings.NO_BEARING}
    values = settings.model_dump(mode="json", exclude=apart, exclude_defaults=True)
    shown = {key: names.get(str(value), value) for key, value in values.items()}
    return _with_values(names.get(settings.dataset, settings.dataset), shown)


def _with_values(name: str, values: Mapping[str, object]) -> str:
    texts = (v if isinstance(v, str) else json.dumps(v, default=str) for v in values.values())
    pairs = ",".join(f"{key}={text}" for key, text in zip(values, texts, strict=True))
    return f"{name}@{pairs}" if pairs else name


def _inputs(settings: Settings) -> dict[str, str]:
    """The user's own files, by setting."""
    files = {key: str(path) for key in _FILES if (path := getattr(settings, key, None))}
    return files | ({} if find_source(settings.dataset) else {"dataset": settings.dataset})


def _published(dataset: str) -> dict[str, str]:
    """The fingerprints of those of a published data set's files that this machine has."""
    if (source := find_source(dataset)) is None:
        return {}
    return fingerprint_files(source.path, [source.path / file for file in source.files])


def _contents(source: str) -> str:
    path = Path(source)
    try:
        return digest(*(sha256(file) for file in _files_in(path)))
    except OSError as error:
        raise ShelftalkError(
            f"Cannot read {source}: {error.strerror}. A plan's paths start from its own folder, "
            "and `shelftalk data` lists the data sets' names."
        ) from None


def _files_in(path: Path) -> Iterator[Path]:
    if not path.is_dir():
        yield path
        return
    # Of its subfolders only a catalogue in parts, since another may be the sweep's own.
    for parts in path.iterdir():
        if parts.is_dir() and parts.name.lower() in ("catalog", "catalogue"):
            yield from _files_in(parts)
    files = (one for one in sorted(path.iterdir()) if one.is_file() and one.name[0] != ".")
    yield from (one for one in files if one.suffix != ".toml" or not _is_plan(one))


def _is_plan(path: Path) -> bool:
    return b"[[grid]]" in path.read_bytes()
