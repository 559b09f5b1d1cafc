"""EXNode: the model rewrites the query in several ways, and the best-scoring list wins."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from shelftalk.catalog import Mask
from shelftalk.dialogue import Weighed
from shelftalk.methods.dreams_paper.config import PaperConfig
from shelftalk.methods.dreams_paper.mind import Mind
from shelftalk.methods.dreams_paper.state import State
from shelftalk.methods.dreams_paper.subject import Subject
from shelftalk.preferences import Avoid, Preferences, Value, Want

SHORTLIST = 5
_STRATEGIES = ("balanced", "kind first", "names first", "positives only")


@dataclass(frozen=True, slots=True)
class Query:
    text: str
    weighed: tuple[Weighed, ...] = ()


def refined_query(
    mind: Mind, state: State, allowed: Mask, config: PaperConfig, cause: str = ""
) -> Query:
    subject = mind.subject
    if not config.ablation.refines_queries:
        return Query(plain_query(subject, state))

    def attempt(number: int) -> tuple[str, Weighed]:
        again, place = divmod(number, len(_STRATEGIES))
        strategy = _STRATEGIES[place]
        text = mind.rewrite(replace(state, sample=state.sample + again), strategy, cause)
        text = text or plain_query(subject, state)
        rows = subject.retrieval.search(text, SHORTLIST, allowed)
        return text, Weighed(strategy, list_score(subject, state.preferences, rows))

    attempts = mind.calls.each(attempt, range(config.refinements))
    winner = max(range(len(attempts)), key=lambda at: attempts[at][1].value)
    weighed = (replace(tried, chosen=at == winner) for at, (_, tried) in enumerate(attempts))
    return Query(attempts[winner][0], tuple(weighed))


def plain_query(subject: Subject, state: State) -> str:
    """The state in words or, where it holds nothing, the user's own."""
    said = (turn.text for turn in reversed(state.turns) if turn.speaker == "user")
    return subject.summary(state.preferences) or " ".join(said).strip() or subject.catalog.plural


def list_score(subject: Subject, preferences: Preferences, rows: Sequence[int]) -> float:
    """The published score of a query, from the first items that it finds."""
    liked = liked_values(preferences)
    disliked = {avoid.value for avoid in preferences.of(Avoid)}
    held = [values_of(subject, row) for row in rows]
    scores = [len(values & liked) - 0.5 * len(values & disliked) for values in held]
    match = sum(score / rank for rank, score in enumerate(scores, 1)) / SHORTLIST
    first_column = next(iter(subject.facets), None)
    kinds = {value for values in held for value in values if value.column == first_column}
    attitude = sum(map(_pleasure, sorted(scores)[-3:])) + min(0.2, 0.05 * len(kinds))
    return round(0.3 * min(max(match, 0), 1) + 0.7 * attitude, 4)


def liked_values(preferences: Preferences) -> set[Value]:
    return {option for want in preferences.of(Want) for option in want.options}


def values_of(subject: Subject, row: int) -> set[Value]:
    facets = subject.facets.values()
    return {Value(facet.name, name) for facet in facets for name in facet.values_of(row)}


def _pleasure(score: float) -> float:
    return 0.3 if score > 2 else 0.2 if score > 1 else 0.1 if score > 0 else -0.5
