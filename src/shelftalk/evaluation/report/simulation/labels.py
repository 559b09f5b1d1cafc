"""A user's profile and a method's state as labelled lines. No catalogue is at hand to word them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from shelftalk.evaluation.report.document import Facts
from shelftalk.evaluation.report.facts import labelled, named
from shelftalk.evaluation.simulation.episodes import Condition

_BOUNDS = {"min": "from", "above": "above", "max": "up to", "below": "below"}


def condition_text(condition: Condition) -> str:
    bounds = _bounds({"min": condition.low, "max": condition.high})
    wanted = (" nor " if condition.negated else " or ").join(condition.values) or bounds
    return f"{condition.column}: {'not ' if condition.negated else ''}{wanted}"


def state_facts(state: Mapping[str, Any], titles: Mapping[str, str]) -> Facts:
    """`state` is as `chat --json` gives it. What was shown is left to the transcript."""
    wants = [_options(options) for options in state.get("liked", ())]
    wants += [
        f"{limit['column']}: {'not ' if limit.get('outside') else ''}{_bounds(limit)}"
        for limit in state.get("ranges", ())
    ]
    if order := state.get("order"):
        wants.append(f"{order['column']}: {'highest' if order['descending'] else 'lowest'} first")
    avoids = [_options([value]) for value in state.get("disliked", ())]
    marks = dict(state.get("items", {}))
    return labelled(
        {
            "Wants": wants,
            "Topics": _quoted(state.get("topics", ())),
            "Avoids": avoids + _quoted(state.get("disliked_topics", ())),
            "No preference": state.get("no_preference", ()),
            "Corrected": state.get("corrected", ()),
            **{
                verdict.capitalize(): named(marks.get(verdict, ()), titles)
                for verdict in ("liked", "seen", "rejected")
            },
        }
    )


def _options(options: Sequence[Mapping[str, str]]) -> str:
    by_column: dict[str, list[str]] = {}
    for option in options:
        by_column.setdefault(option["column"], []).append(option["value"])
    return " or ".join(f"{column}: {' or '.join(names)}" for column, names in by_column.items())


def _bounds(limit: Mapping[str, Any]) -> str:
    if limit.get("min") is not None and limit["min"] == limit.get("max"):
        return f"{limit['min']:.10g}"
    return " ".join(
        f"{word} {limit[key]:.10g}" for key, word in _BOUNDS.items() if limit.get(key) is not None
    )


def _quoted(texts: Iterable[str]) -> list[str]:
    return [f"“{text}”" for text in texts]
