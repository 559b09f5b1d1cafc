"""Everything that reading needs and that is the same for every message."""

from shelftalk.catalog.words import fold, words
from shelftalk.language.kinds import Kinds
from shelftalk.language.reading.model import shipped_model
from shelftalk.language.reading.needs import Needs
from shelftalk.language.reading.parser import Parser
from shelftalk.language.reading.proposals import Proposer
from shelftalk.retrieval import Index

_TYPO_LENGTHS = range(5, 25)


class Knowledge:
    def __init__(self, index: Index) -> None:
        self.index, self.catalog = index, index.catalog
        self.proposer = proposer = Proposer(index.catalog)
        self.names, self.lexicon, self.english = proposer.names, proposer.lexicon, proposer.english
        self.kinds = Kinds(index, self.lexicon, self.names)
        self.parser = Parser(proposer, shipped_model(), Needs(proposer, index))

    def knows(self, text: str) -> bool:
        """Whether some word of the text is English, or is in the catalogue."""
        return any(
            self.english.count(w) or self.index.word_count(w) for w in words(self.respelled(text))
        )

    def is_searchable(self, name: str) -> bool:
        """Whether a name that is no title is in some row, or describes a kind of product."""
        described = self.catalog.lists_products and name.islower()
        return bool(len(self.index.naming(name.split()[-1]) if described else ())) or bool(
            self.index.word_count(name)
        )

    def respelled(self, text: str) -> str:
        """The text with each slip of a word that the catalogue uses put right."""
        return " ".join(map(self._respelled, text.split()))

    def _respelled(self, typed: str) -> str:
        word = fold(typed)
        if len(word) not in _TYPO_LENGTHS or not (word.isascii() and word.isalpha()):
            return typed
        if self.english.count(word) or self.index.word_count(word):
            return typed
        near = (self.english.correction(word), *self.names.near_words(word)[:1])
        return next((other for other in near if other and self.index.word_count(other)), typed)
