"""From a line of dialogue to the entities that it names, in training and in chat alike."""

from collections.abc import Iterator

from shelftalk.catalog.words import words
from shelftalk.language.phrases import Phrases
from shelftalk.methods.neural.graphs.knowledge import KnowledgeGraph
from shelftalk.methods.neural.scripts import Line


class Linker:
    def __init__(self, graph: KnowledgeGraph) -> None:
        self._phrases = Phrases(graph.phrases.items())

    def entities(self, line: Line) -> list[int]:
        """The line's items and other entities in the order that they are named, each once."""
        found: list[int] = []
        for part in _parts(line):
            found += [part] if isinstance(part, int) else self._named(words(part))
        return list(dict.fromkeys(found))

    def _named(self, said: list[str]) -> Iterator[int]:
        """Of names that overlap, the first and longest wins."""
        free = 0
        for span in self._phrases.find(said).within(0, len(said)):
            if span.start >= free:
                yield from span.meaning
                free = span.end


def own_words(line: Line) -> list[str]:
    """The words of a line outside its titles: "Scary Movie" asks for nothing scary."""
    return [word for part in _parts(line) if isinstance(part, str) for word in words(part)]


def _parts(line: Line) -> tuple[str | int, ...]:
    return line.parts or (line.text, *line.rows)
