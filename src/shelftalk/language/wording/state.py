"""The preference state, for programs and for people."""

from collections.abc import Iterable
from typing import Any

from shelftalk.catalog import Catalog
from shelftalk.language.wording.terms import newest_names, phrases
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    ItemRef,
    Order,
    Prefer,
    Preferences,
    Range,
    Topic,
    Want,
)

_VERDICTS = ("shown", "seen", "liked", "rejected", "accepted")
_MOST_NAMED = 20


def describe_state(catalog: Catalog, state: Preferences) -> dict[str, Any]:
    """The `state` of a reply. Each entry of `liked` must hold, through any one of its values."""
    order = next(iter(state.of(Order)), None)
    return {
        "liked": [_options(want) for want in state.of(Want)],
        "preferred": [
            _options(one.wish) if isinstance(one.wish, Want) else [_range(one.wish)]
            for one in state.of(Prefer)
        ],
        "disliked": [{"column": a.value.column, "value": a.value.name} for a in state.of(Avoid)],
        "ranges": [_range(limit) for limit in state.of(Range)],
        "topics": [topic.text for topic in state.of(Topic)],
        "disliked_topics": [avoid.text for avoid in state.of(AvoidText)],
        "audience": [{"who": one.who, "age": one.age} for one in state.of(Audience)],
        "order": order and {"column": order.column, "descending": order.descending},
        "missing": _missing(catalog, state),
        "no_preference": list(state.indifferent),
        "corrected": phrases(catalog, state.corrected),
        "items": {name: [item.id for item in getattr(state, name)] for name in _VERDICTS},
    }


def summarize_state(catalog: Catalog, state: Preferences) -> list[tuple[str, str]]:
    """Labelled lines, leaving out those with nothing to say."""
    dislikes = [wish for wish in state.wishes if isinstance(wish, Avoid | AvoidText)]
    lines = {
        "wants": phrases(catalog, (wish for wish in state.wishes if wish not in dislikes)),
        "avoids": phrases(catalog, dislikes),
        "no preference": list(state.indifferent),
        "not yet known": _missing(catalog, state) if state != Preferences() else [],
        "corrected": phrases(catalog, state.corrected),
        **{name: _names(catalog, getattr(state, name)) for name in _VERDICTS},
    }
    return [(label, "; ".join(parts)) for label, parts in lines.items() if parts]


def _options(want: Want) -> list[dict[str, Any]]:
    return [{"column": option.column, "value": option.name} for option in want.options]


def _range(limit: Range) -> dict[str, Any]:
    bounds = {
        "above" if limit.strict_low else "min": limit.low,
        "below" if limit.strict_high else "max": limit.high,
    }
    stated = {name: bound for name, bound in bounds.items() if bound is not None}
    return {"column": limit.column, **stated, **({"outside": True} if limit.outside else {})}


def _missing(catalog: Catalog, state: Preferences) -> list[str]:
    return [name for name in catalog.facets if name not in state.settled]


def _names(catalog: Catalog, items: Iterable[ItemRef]) -> list[str]:
    rows = [row for item in items if (row := catalog.row(item)) is not None]
    return newest_names(catalog, rows, _MOST_NAMED)
