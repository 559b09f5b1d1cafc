"""How conversations ended, and how many were spoilt by an error or a leak."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from shelftalk.evaluation.report.document import Note, Number, Row, Table
from shelftalk.evaluation.simulation.episodes import Episode
from shelftalk.language.wording.terms import shortened

_MOST_CAUSES = 3
_LONGEST = 300


class Ending(StrEnum):
    """The worst first."""

    ERROR = "Error"
    WRONG_ITEM = "Wrong item"
    LEFT = "User left"
    OUT_OF_TURNS = "Out of turns"
    SUCCESS = "Success"


@dataclass(frozen=True)
class Tally:
    endings: Counter[Ending]
    causes: Counter[str]
    leaks: int
    successes_after_leaks: int


def ending_of(episode: Episode) -> Ending:
    last = episode.last_word
    if episode.succeeded:
        return Ending.SUCCESS
    if episode.error is not None:
        return Ending.ERROR
    if last and last.accepted is not None:
        return Ending.WRONG_ITEM
    return Ending.LEFT if last and last.leaves else Ending.OUT_OF_TURNS


def tally_of(episodes: Sequence[Episode]) -> Tally:
    leaky = [episode for episode in episodes if episode.leaked]
    return Tally(
        endings=Counter(map(ending_of, episodes)),
        causes=Counter(episode.error for episode in episodes if episode.error is not None),
        leaks=len(leaky),
        successes_after_leaks=sum(episode.succeeded for episode in leaky),
    )


def spoilt_notes(tallies: Mapping[str, Tally]) -> Iterator[Note]:
    def shares(counts: Mapping[str, int]) -> str:
        return "; ".join(
            f"{name}, {count:,} of {tallies[name].endings.total():,}"
            for name, count in counts.items()
            if count
        )

    if broken := shares({name: one.endings[Ending.ERROR] for name, one in tallies.items()}):
        text = (
            f"Conversations that broke off with an error count as failures: {broken}. "
            "One that the simulated user broke off is left out of the measures."
        )
        yield Note(text, warning=True)
    if leaked := shares({name: one.leaks for name, one in tallies.items()}):
        text = f"Conversations in which the user gave a target away may flatter a method: {leaked}."
        yield Note(text, warning=True)


def endings_table(tallies: Mapping[str, Tally], conditions: str) -> Table:
    endings = list(reversed(Ending))
    rows, causes = [], []
    for name, one in tallies.items():
        counts = (
            *(one.endings[ending] for ending in endings),
            one.leaks,
            one.successes_after_leaks,
        )
        rows.append(Row(name, tuple(Number(count, ",") for count in counts)))
        causes += [
            f"Error in {name}, {count:,} of {one.causes.total():,}: {shortened(cause, _LONGEST)}"
            for cause, count in one.causes.most_common(_MOST_CAUSES)
        ]
    note = (
        "Counts of conversations, over all seeds. Each has one of the five endings. In a leak, the "
        "user named a target before any list held it."
    )
    columns = ("Method", *map(str, endings), "Leak", "Success after a leak")
    return Table("Endings, errors and leaks", conditions, columns, tuple(rows), (note, *causes))
