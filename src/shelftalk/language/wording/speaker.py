"""The sentences of a reply, varied from turn to turn."""

from collections.abc import Sequence

from shelftalk.catalog import Catalog
from shelftalk.catalog.inference.naming import plural_noun
from shelftalk.catalog.words import name_key
from shelftalk.dialogue import Suggestion
from shelftalk.language.lexicon import Lexicon, is_colour, table
from shelftalk.language.wording.terms import (
    LEADS,
    SELF_EVIDENT,
    joined,
    phrase,
    phrases,
    with_article,
)
from shelftalk.preferences import (
    Audience,
    Avoid,
    AvoidText,
    Order,
    Prefer,
    Range,
    Topic,
    Want,
    Wish,
)

_SAMPLE = 1000


class Speaker:
    """Words one reply. `turn` chooses among the ways to say a thing."""

    def __init__(self, catalog: Catalog, lexicon: Lexicon, turn: int) -> None:
        self._catalog, self._lexicon, self._turn = catalog, lexicon, turn

    def say(self, key: str, **fields: object) -> str:
        """The sentence filed under a key in replies.toml."""
        ways: list[str] = table("replies")[key]
        noun, plural = self._catalog.noun, self._catalog.plural
        template = ways[self._turn % len(ways)]
        return template.format(noun=noun, plural=plural, a_noun=with_article(noun), **fields)

    def wishes(self, wishes: Sequence[Wish], topics: bool = True) -> str:
        """The items that meet some wishes: "comedy films with Tom Hanks, no horror"."""
        catalog = self._catalog
        said = [wish.text for wish in wishes if isinstance(wish, Topic)]
        before = [text for text in said if catalog.lists_products and is_colour(text)]
        subjects = [f'"{text}"' for text in said if text not in before and topics]
        heads, after = list[str](), list[str]()
        for want in (wish for wish in wishes if isinstance(wish, Want)):
            text, facet = phrase(catalog, want), catalog.facets.get(want.options[0].column)
            kind = self._lexicon.kind_of(want.options[0].column) or ""
            if kind == "category" and not heads and (head := self._as_noun(text)):
                heads.append(head)
            elif facet is None or facet.flag or kind in SELF_EVIDENT:
                before.insert(0 if kind == "colour" else len(before), text)
            elif kind == "size":
                after.append(f"in {facet.label} {text}")
            elif facet.people and len(want.columns) > 1:
                after.append(f"involving {text}")
            else:
                after.append(f"{LEADS.get(kind, f'with {facet.label}')} {text}")
        after += phrases(catalog, (wish for wish in wishes if isinstance(wish, Audience)))
        for limit in phrases(catalog, (wish for wish in wishes if isinstance(wish, Range))):
            labelled = any(limit.startswith(f"{n.label} ") for n in catalog.numbers.values())
            (before if limit.endswith("-known") else after).append("with " * labelled + limit)
        after = [
            f"and {text}" if at and text.split()[0] == after[at - 1].split()[0] else text
            for at, text in enumerate(after)
        ]
        if subjects:
            after.append(f"{'for' if catalog.lists_products else 'about'} {joined(subjects)}")
        dislikes = phrases(catalog, (w for w in wishes if isinstance(w, Avoid | AvoidText)))
        if absent := [text[3:] for text in dislikes if text.startswith("no ")]:
            after.append(f"without {joined(absent, 'or')}")
        rest = [text for text in dislikes if not text.startswith("no ")]
        rest += phrases(catalog, (wish for wish in wishes if isinstance(wish, Order | Prefer)))
        return ", ".join([" ".join([*before, *(heads or [catalog.plural]), *after]), *rest])

    def _as_noun(self, category: str) -> str | None:
        """A category in the plural, if it can stand for the items: "dresses", but not "kitchen"."""
        if category.endswith("s") and not category.endswith("ss"):
            return category
        titles = (self._catalog.titles[row] for row in range(min(len(self._catalog), _SAMPLE)))
        is_noun = any(name_key(title).endswith(name_key(category)) for title in titles)
        return plural_noun(category) if is_noun else None

    def suggestions(self, options: Sequence[Want | Range]) -> tuple[Suggestion, ...]:
        return tuple(Suggestion(phrase(self._catalog, option), (option,)) for option in options)

    def question(self, key: str, column: str, suggestions: Sequence[Suggestion]) -> str:
        labels = [suggestion.label for suggestion in suggestions]
        if number := self._catalog.numbers.get(column):
            key, label = "ask_number", "period" if number.label == "year" else number.label
            labels = [
                text.removeprefix("from ") if "on" not in text.split() else text for text in labels
            ]
        else:
            label = self._catalog.facets[column].label
        return self.say(key, label=label, a_label=with_article(label), options=joined(labels, "or"))
