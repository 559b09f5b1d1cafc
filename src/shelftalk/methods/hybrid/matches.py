"""Evidence from the catalogue alone: how an item compares with what was said and mentioned."""

import numpy as np

from shelftalk.methods.hybrid.contexts import Contexts
from shelftalk.methods.hybrid.matrices import Dense, scale_columns, shares, unit_rows
from shelftalk.methods.hybrid.shelf import Shelf
from shelftalk.methods.hybrid.towers import Towers


def likenesses(shelf: Shelf, contexts: Contexts) -> dict[str, Dense]:
    """Contexts by items: likeness to the items mentioned last, and to all of them."""
    scores = {}
    everything = shares(contexts.user_items + contexts.system_items)
    for scope, items in (("last", contexts.last_items), ("all", everything)):
        for at, (kind, postings) in enumerate(shelf.likenesses):
            scores[f"like_{scope}_{at}"] = (items @ kind @ postings).toarray()
        scores[f"like_{scope}_meaning"] = (items @ shelf.item_meanings) @ shelf.item_meanings.T
    return scores


def text_matches(shelf: Shelf, contexts: Contexts, towers: Towers) -> dict[str, Dense]:
    """Contexts by items: how far the words of each side describe or name an item."""
    texts = {
        "last": contexts.last_terms,
        "user": contexts.user_terms,
        "system": contexts.system_terms,
    }
    scores = {"whole_title": _whole_titles(shelf, contexts, towers)}
    for scope, terms in texts.items():
        weighed = unit_rows(scale_columns(terms, towers.term_rarity))
        scores[f"title_{scope}"] = (weighed @ shelf.title_words).toarray()
        scores[f"prose_{scope}"] = (weighed @ shelf.prose).toarray()
        scores[f"meaning_{scope}"] = towers.text_meanings(shelf, terms) @ shelf.item_meanings.T
    scores["named"] = np.zeros_like(scores["whole_title"])
    for at, (names, facet) in enumerate(zip(shelf.value_names, shelf.facets, strict=True)):
        for scope in ("user", "system"):
            scores[f"named_{scope}_{at}"] = (facet @ (texts[scope] @ names).T).T.toarray(order="C")
        scores["named"] += scores[f"named_user_{at}"]
    return scores


def gaps(shelf: Shelf, contexts: Contexts, items: Dense) -> dict[str, Dense]:
    """The numbers of the shortlisted items, and how far they are from those mentioned."""
    scopes = {
        "last": contexts.last_items,
        "user": contexts.user_items,
        "system": contexts.system_items,
    }
    found = {}
    for at, values in enumerate(shelf.numbers.T):
        found[f"number_{at}"] = values[items]
        for scope, mentioned in scopes.items():
            weight = mentioned @ ~np.isnan(values)
            mean = (mentioned @ np.nan_to_num(values)) / np.where(weight, weight, np.nan)
            found[f"gap_{scope}_{at}"] = values[items] - mean[:, None]
    return found


def _whole_titles(shelf: Shelf, contexts: Contexts, towers: Towers) -> Dense:
    """Titles typed without a mention. One that is an everyday word counts for little."""
    terms = (contexts.user_terms + contexts.system_terms).minimum(1)
    surprise = (towers.term_rarity / towers.term_rarity.max()) ** 2
    return np.asarray((scale_columns(terms, surprise) @ shelf.whole_titles).toarray())
