"""Simulated users for a catalogue: their tasks, and who plays them."""

from shelftalk.catalog import Catalog
from shelftalk.datasets import Dataset
from shelftalk.datasets.own import OwnDataset
from shelftalk.dialogue import SimulatedUser
from shelftalk.evaluation.simulation.episodes import Task
from shelftalk.evaluation.simulation.llm_user import LLMUsers
from shelftalk.evaluation.simulation.practice import PracticeUser
from shelftalk.evaluation.simulation.rule_user import RuleUsers
from shelftalk.evaluation.simulation.stage import Users
from shelftalk.evaluation.simulation.tasks import default_kind, draw_tasks
from shelftalk.llm import LLM

_PRACTICE_USERS = 50
"""As many as the paper's DREAMS(EA) had."""


def choose_tasks(
    catalog: Catalog,
    dataset: str | None,
    kind: str | None,
    count: int | None,
    seed: int,
    practice: bool,
) -> tuple[str, list[Task]]:
    """The kind and its tasks. `dataset` names the published data set of the catalogue, if any."""
    kind = kind or default_kind(dataset)
    return kind, draw_tasks(
        catalog, kind, dataset=dataset, count=count, seed=seed, practice=practice
    )


def cast_users(catalog: Catalog, llm: LLM | None) -> Users:
    return RuleUsers(catalog) if llm is None else LLMUsers(catalog, llm)


def practice_users(dataset: Dataset, seed: int, llm: LLM | None) -> list[SimulatedUser]:
    catalog, name = dataset.catalog, None if isinstance(dataset, OwnDataset) else dataset.name
    _, tasks = choose_tasks(catalog, name, None, _PRACTICE_USERS, seed, practice=True)
    users = cast_users(catalog, llm)
    return [PracticeUser(users.player(task), task) for task in tasks]
