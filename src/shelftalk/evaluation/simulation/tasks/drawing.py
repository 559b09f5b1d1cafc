"""From a catalogue and a kind of task to a list of tasks."""

from collections.abc import Sequence
from itertools import islice

from shelftalk.catalog import Catalog
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.simulation.episodes import Task
from shelftalk.evaluation.simulation.luck import Luck
from shelftalk.evaluation.simulation.personas import PERSONAS
from shelftalk.evaluation.simulation.tasks.goals import Goal
from shelftalk.evaluation.simulation.tasks.groups import GroupGoals, redial_groups
from shelftalk.evaluation.simulation.tasks.vague import VagueGoals

KINDS = ("paper", "groups", "vague")
_PAPER_GROUPS = {"redial": 15, "opendialkg/films": 18, "opendialkg/books": 16}
_DEFAULT_COUNTS = {"groups": 150, "vague": 300}


def default_kind(dataset: str | None) -> str:
    return "paper" if dataset in _PAPER_GROUPS else "vague"


def draw_tasks(
    catalog: Catalog,
    kind: str,
    *,
    dataset: str | None,
    count: int | None = None,
    seed: int = 0,
    practice: bool = False,
) -> list[Task]:
    """The first `count` tasks of an endless series. Each kind has a number by default.

    Practice tasks are for tuning and training. They have other targets than the reported tasks of
    their kind, whatever the seed. The paper's groups come round again with new luck.
    """
    if kind not in KINDS:
        raise ShelftalkError(f"There is no kind of task {kind!r}. Use one of {', '.join(KINDS)}.")
    if kind == "paper" and dataset not in _PAPER_GROUPS:
        raise ShelftalkError(
            f"The paper has tasks only for {', '.join(_PAPER_GROUPS)}. For {catalog.name}, use the "
            "kind groups or vague."
        )
    if count is None:
        count = _DEFAULT_COUNTS.get(kind) or _PAPER_GROUPS[str(dataset)] * len(PERSONAS)
    if count < 1:
        raise ShelftalkError(f"The number of tasks is {count}. Give at least 1.")

    prefix = f"practice-{kind}" if practice else kind
    # The size keeps the users of two catalogues independent, and survives a file's renaming.
    lucks = [Luck(seed).of(prefix, len(catalog), number) for number in range(count)]
    names = list(PERSONAS)
    personas = [names[number % len(names)] for number in range(count)]
    if kind == "vague":
        vague = VagueGoals(catalog, practice)
        # The turn shifts with each round of personas, so that each has both sorts of item.
        goals = [
            vague.draw(PERSONAS[personas[n]], (n + n // len(names)) % 2 == 0, lucks[n])
            for n in range(count)
        ]
    elif kind == "groups" or practice:
        goals = list(map(GroupGoals(catalog, practice).draw, lucks))
    else:
        groups = _paper_groups(catalog, str(dataset))
        # Every group meets every persona, and a short run already has some of each.
        goals = [groups[n % len(groups)] for n in range(count)]
        personas = [names[sum(divmod(n, len(groups))) % len(names)] for n in range(count)]
    return [
        Task(
            f"{prefix}-{n:04}",
            goal.name,
            kind,
            persona,
            goal.targets,
            goal.profile,
            luck.seed,
            practice,
        )
        for n, (goal, persona, luck) in enumerate(zip(goals, personas, lucks, strict=True))
    ]


def _paper_groups(catalog: Catalog, dataset: str) -> Sequence[Goal]:
    if dataset == "redial":
        return redial_groups(catalog)
    # OpenDialKG's groups were never published, so as many are derived, the same for every seed.
    derived = GroupGoals(catalog, practice=False).distinct(Luck(0).of(dataset))
    return list(islice(derived, _PAPER_GROUPS[dataset]))
