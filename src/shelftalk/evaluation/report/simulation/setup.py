"""A cohort of simulation runs, with its settings read and put into words."""

from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel, PositiveInt

from shelftalk.evaluation.report.cohorts import Cohort
from shelftalk.evaluation.runs import RUN_FILE, reading

PROTOCOL = "simulation"


class Setup(BaseModel, frozen=True):
    """The settings that must be equal before conversations on two catalogues are pooled."""

    tasks: str
    user: str
    turns: PositiveInt
    list_size: PositiveInt
    practice: bool = False

    @property
    def by_rules(self) -> bool:
        return self.user == "rules"

    def __str__(self) -> str:
        tasks = f"{self.tasks} tasks{' for practice' if self.practice else ''}"
        users = "rule-based users" if self.by_rules else f"users played by {self.user}"
        return f"{tasks}; {users}; turn limit {self.turns}; lists of {self.list_size}"


@dataclass(frozen=True)
class Simulation:
    cohort: Cohort

    @cached_property
    def setup(self) -> Setup:
        with reading(self.cohort.first.path / RUN_FILE):
            return Setup.model_validate(self.cohort.first.settings)

    @cached_property
    def groups(self) -> dict[str, str]:
        """The group of each user."""
        return {one.key: one.cluster for method in self.cohort.methods for one in method.results}

    @cached_property
    def conditions(self) -> str:
        users, groups = len(self.groups), len(set(self.groups.values()))
        size = f"n = {users:,} users" + (f" in {groups:,} groups" if groups < users else "")
        return f"{self.cohort.first.dataset}; {self.setup}; {size}."
