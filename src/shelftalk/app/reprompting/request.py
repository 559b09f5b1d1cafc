"""What a user asked for, as settings and rows. All of it is checked before any data is read."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from shelftalk.app.config import combinations, configure
from shelftalk.app.entrants import (
    is_path,
    require_llm_user,
    require_own_folders,
    route_options,
    split_method,
)
from shelftalk.app.recipe import Recipe
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.reprompting.settings import OF_A_ROW, Conditions, Sample
from shelftalk.llm import LLM
from shelftalk.methods.nmf.factors import NmfConfig
from shelftalk.methods.registry import takes_llm
from shelftalk.retrieval import DEFAULT_ENCODER

Tags = dict[str, str | int | float]

_OPTIONS_BY_TAG = {
    "style": "style",
    "temperature": "temperature",
    "nudge": "nudge",
    "explain": "explanations",
}
_PAPERS_WORDS = {"zero-shot": "zero", "few-shot": "few", "chain-of-thought": "cot"}


class _Settings(Sample, Conditions):
    """Both at once, so that a misspelt key is compared with all that exist."""


@dataclass(frozen=True)
class Row:
    """One method under one set of conditions."""

    name: str
    recipe: Recipe
    conditions: Conditions

    @property
    def tags(self) -> Tags:
        held, options = self.conditions, self.recipe.options
        tags: Tags = {"method": self.recipe.name, "prompts": held.prompts, "k": held.sizes[0]}
        tags |= {"judge": held.judge} | ({"level": held.level} if held.judge == "content" else {})
        for tag, option in _OPTIONS_BY_TAG.items():
            match value := options.get(option):
                case str():
                    tags[tag] = _PAPERS_WORDS.get(value, value)
                case int():
                    tags[tag] = int(value)
                case float():
                    tags[tag] = value
        return tags


@dataclass(frozen=True)
class Request:
    dataset: str
    methods: Sequence[str]
    """A name, perhaps with settings and options of its own: `dreams@prompts=1`."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """Fields of `Sample` and `Conditions`. A list for one of `OF_A_ROW` gives several rows."""
    seeds: Sequence[int] = (0,)
    config: Mapping[str, object] = field(default_factory=dict)
    encoder: str = DEFAULT_ENCODER
    ratings: Path | None = None
    wikipedia: str | None = None
    catalog_settings: Path | None = None

    def resolve(self, llm: LLM | None) -> tuple[Sample, list[Row]]:
        given = self.settings
        varied = {key: given[key] for key in OF_A_ROW if _is_several(given.get(key))}
        shared = {key: _one(value) if key in OF_A_ROW else value for key, value in given.items()}
        sample = Sample(**_fields(configure(_Settings, shared, "run"), Sample))
        grids = map(_grid, self.methods)
        every = [cell for grid in grids for cell in combinations(grid | _without(varied, grid))]
        names = list(dict.fromkeys(str(cell["method"]) for cell in every))
        if folders := list(filter(is_path, names)):
            raise ShelftalkError(
                f"{folders[0]} may have learnt from the ratings that it would be scored on. "
                "Name its method: it is trained here, on the others."
            )
        if llm:
            require_llm_user(names)
        options = route_options(self.config, names)
        return sample, _distinct([_row(cell, shared, options, llm) for cell in every])


def _grid(method: str) -> dict[str, Any]:
    name, own = split_method(method)
    return {"method": name, **own}


def _row(
    cell: Mapping[str, Any],
    shared: Mapping[str, Any],
    options: Mapping[str, Mapping[str, object]],
    llm: LLM | None,
) -> Row:
    method, own = str(cell["method"]), _without(cell, ["method"])
    recipe = Recipe.of(method, 0)
    of_row = {key: value for key, value in own.items() if key in OF_A_ROW}
    of_method = _without(own, OF_A_ROW)
    common = _Settings.model_fields.keys() - recipe.method.Config.model_fields.keys()
    if misplaced := sorted(of_method.keys() & common):
        raise ShelftalkError(
            f"All rows of a run share the setting {misplaced[0]}, so {method} cannot have its "
            f"own. Give --{misplaced[0].replace('_', '-')}, and make a run for each value."
        )
    recipe = recipe.with_options({**options[method], **of_method})
    recipe = recipe.with_llm(llm if takes_llm(recipe.method) else None)
    conditions = Conditions(
        **_fields(configure(_Settings, {**shared, **of_row}, "run"), Conditions)
    )
    if conditions.rating_error and not isinstance(recipe.config, NmfConfig):
        raise ShelftalkError(f"{method} predicts no ratings. Ask for the rating_error of nmf-user.")
    words = (f"{key}={str(v).lower() if isinstance(v, bool) else v}" for key, v in own.items())
    return Row(f"{method}@{','.join(words)}" if own else method, recipe, conditions)


def _distinct(rows: Sequence[Row]) -> list[Row]:
    """Rows may differ only in what has no effect, as k has none on a single prompt."""
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(repr((row.tags, row.recipe.options, row.conditions.rating_error)), row)
    require_own_folders([row.name for row in first.values()])
    return list(first.values())


def _fields(settings: _Settings, model: type[Sample | Conditions]) -> dict[str, Any]:
    return settings.model_dump(include=set(model.model_fields))


def _without(values: Mapping[str, Any], keys: Container[str]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if key not in keys}


def _is_several(value: object) -> bool:
    return isinstance(value, list) and len(value) > 1


def _one(value: object) -> object:
    return value[0] if isinstance(value, list) and value else value
