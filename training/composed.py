"""Plain messages, put together from the frames and phrases in `data/phrases.toml`."""

import random
import tomllib
from collections.abc import Iterator
from typing import Any

from shelftalk.language.lexicon import table
from training.catalogs import edition
from training.labels import DATA, Column, Schema

_FRAMES = {
    **dict.fromkeys(("more", "less"), ("comparative",) * 5 + ("which",)),
    **dict.fromkeys(("high", "low"), ("plain", "plain", "unwanted", "excess")),
    **dict.fromkeys(("most", "least"), ("superlative", "which")),
}
_EXCESS = {"high": "more", "low": "less"}


def composed(schema: Schema, count: int) -> Iterator[str]:
    """Lines in the format of `labelling.md`."""
    rng = random.Random(schema.name)
    phrases = tomllib.loads((DATA / "phrases.toml").read_text("utf-8"))
    lexicon = edition(schema, 0).proposer.lexicon
    facets = [column for column in schema.columns.values() if column.group == "facets"]
    columns = [c for c in schema.columns.values() for _ in range(5 if c.group == "numbers" else 1)]
    for column in rng.choices(columns, k=count if facets else 0):
        kind, phrase = _phrase(column, lexicon.kind_of(column.name), phrases, rng)
        facet = rng.choice(facets[:2])
        if facet is not column:
            value = f"[{rng.choice(facet.values)}|+ {facet.name}]"
            yield rng.choice(phrases["frames"][kind]).format(
                phrase=phrase, value=value, noun=schema.noun
            )


def _phrase(
    column: Column, label: str | None, phrases: dict[str, Any], rng: random.Random
) -> tuple[str, str]:
    """A kind of frame, and a marked phrase for it."""
    own, name, draw = phrases["attributes"].get(label, {}), column.name, rng.random()
    if column.group == "numbers" and draw < 0.85:
        if (uses := [use for use in _FRAMES if use in own]) and draw < 0.35:
            use = rng.choice([*uses, *(use for use in uses if use in ("more", "less"))])
            kind = rng.choice(_FRAMES[use])
            # The first phrases of a list are the commonest.
            said = own[use][int(len(own[use]) * rng.random() ** 2.5)]
            role = {"which": "?", "unwanted": "-", "excess": "-"}.get(kind, "+")
            return kind, f"[{said}|{role} {name} {_EXCESS[use] if kind == 'excess' else use}]"
        relation, forms = rng.choice(
            list(phrases["years" if label == "year" else "amounts"].items())
        )
        figure = f"{rng.uniform(*column.range):.{int(column.range[1] <= 10)}f}"
        if label == "year" and len(figure) == 4 and rng.random() < 0.3:
            periods = (
                f"{figure[:3]}0s",
                f"{figure[2]}0s",
                "20th century",
                "last century",
                "this century",
            )
            figure = rng.choice(periods)
        elif column.unit and column.unit in "$£€¥₹":
            figure = rng.choice(("", column.unit)) + figure
        elif label not in ("year", "price"):
            figure += f" {column.unit or ('stars' if label == 'rating' else name)}"
        return "bound", rng.choice(forms).format(n=f"[{figure}|+ {name} {relation}]")
    kind = rng.choice(("asks", "asks", "named", "lifted") if "asks" in own else ("named", "lifted"))
    entries = (entry for entry in table("attributes")["attribute"] if entry["label"] == label)
    nouns = [name, *next(entries, {}).get("nouns", ())[:6]]
    said = rng.choice(own["asks"] if kind == "asks" else nouns)
    return kind, f"[{said}|{'drop' if kind == 'lifted' else '?'} @{name}]"
