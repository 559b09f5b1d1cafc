"""The sentences of a reply, varied from turn to turn."""

from collections.abc import Iterable, Sequence

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Suggestion
from shelftalk.language.lexicon import table
from shelftalk.language.wording.terms import joined, phrase, phrases, with_article
from shelftalk.preferences import Range, Want, Wish


class Speaker:
    """Words one reply. `turn` chooses among the ways to say a thing."""

    def __init__(self, catalog: Catalog, turn: int) -> None:
        self._catalog, self._turn = catalog, turn

    def say(self, key: str, **fields: object) -> str:
        """The sentence filed under a key in replies.toml."""
        ways: list[str] = table("replies")[key]
        noun, plural = self._catalog.noun, self._catalog.plural
        template = ways[self._turn % len(ways)]
        return template.format(noun=noun, plural=plural, a_noun=with_article(noun), **fields)

    def wishes(self, wishes: Iterable[Wish]) -> str:
        return ", ".join(phrases(self._catalog, wishes))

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
