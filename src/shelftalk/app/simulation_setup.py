"""What a simulation is to measure, with all that can be refused checked before it starts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from shelftalk.app.audience import choose_tasks
from shelftalk.app.contestant import Contestant
from shelftalk.app.entrants import is_predictions, read_entrants
from shelftalk.app.loading import materials
from shelftalk.catalog import Catalog
from shelftalk.datasets import dataset_catalog
from shelftalk.datasets.loading import find_source
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.simulation.conversation import DEPTH, LIST_SIZE, TURNS
from shelftalk.evaluation.simulation.episodes import Task
from shelftalk.llm import LLM
from shelftalk.methods.registry import needs_users


@dataclass(frozen=True, slots=True)
class Setup:
    """Who the users are and how long they talk. `tasks` and `users` default by the catalogue."""

    tasks: str | None = None
    users: int | None = None
    turns: int = TURNS
    list_size: int = LIST_SIZE
    practice: bool = False
    user_seed: int = 0

    def __post_init__(self) -> None:
        if self.turns < 1 or (self.users is not None and self.users < 1):
            raise ShelftalkError("A simulation needs at least one user and one turn.")
        if not 1 <= self.list_size <= DEPTH:
            raise ShelftalkError(f"A list cannot have {self.list_size} items. Use 1 to {DEPTH}.")


@dataclass(frozen=True, slots=True)
class Models:
    """The language model of each role. Without one, users follow rules and nobody judges."""

    method: LLM | None = None
    user: LLM | None = None
    judge: LLM | None = None


@dataclass(frozen=True)
class Lineup:
    name: str
    catalog: Catalog
    kind: str
    tasks: Sequence[Task]
    contestants: Mapping[str, Contestant]

    @classmethod
    def of(
        cls,
        source: str | None,
        methods: Sequence[str],
        setup: Setup,
        seed: int,
        config: Mapping[str, object],
        encoder: str,
        settings: Path | None,
        llm: LLM | None,
    ) -> Self:
        entrants = read_entrants(methods, config)
        if files := [one.source for one in entrants.values() if is_predictions(one.source)]:
            raise ShelftalkError(
                f"{files[0]} is not a folder, and a predictions file cannot talk. "
                "Name a method, or a folder that `shelftalk train` wrote."
            )
        shared = (source, settings, encoder, setup.turns, setup.list_size)
        contestants = {
            name: Contestant(one.source, *shared, one.options) for name, one in entrants.items()
        }
        recipes = [contestant.recipe(seed, llm)[0] for contestant in contestants.values()]
        if setup.practice and (learners := [one for one in recipes if needs_users(one.method)]):
            raise ShelftalkError(
                f"{learners[0].name} learns from the practice users, so they cannot score it. "
                "Leave out --practice, or that method."
            )
        catalog, *others = (materials(recipe, source, settings)[0] for recipe in recipes)
        if any(other.contents != catalog.contents for other in others):
            raise ShelftalkError("These methods have different catalogues. Name one for them all.")
        published = source and find_source(source) and dataset_catalog(source, settings)
        dataset = source if published else None
        drawing = (setup.tasks, setup.users, setup.user_seed, setup.practice)
        kind, tasks = choose_tasks(catalog, dataset, *drawing)
        return cls(dataset or catalog.name, catalog, kind, tasks, contestants)
