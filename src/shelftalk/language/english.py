"""How common English words are, which tells typos and names from ordinary words."""

from importlib.metadata import version
from string import ascii_lowercase

from shelftalk.catalog.packed import Lookup
from shelftalk.storage import Arrays, cached


class English:
    """Word counts from pyspellchecker, whose corpus of subtitles has 1.6 billion words."""

    RARE = 1_500
    """Below this count a word is more likely meant as a name: "nolan", "hanks"."""
    COMMON = 25_000

    def __init__(self) -> None:
        self._counts = Lookup(**cached("english", version("pyspellchecker"), _word_counts))

    def count(self, word: str) -> int:
        return self._counts.first(word) or 0

    def correction(self, word: str) -> str | None:
        """The commonest word that one slip of the fingers turns into this one."""
        cuts = [(word[:at], word[at:]) for at in range(len(word) + 1)]
        edits = [head + tail[1:] for head, tail in cuts if tail]
        edits += [head + tail[1] + tail[0] + tail[2:] for head, tail in cuts if len(tail) > 1]
        for letter in ascii_lowercase:
            edits += [head + letter + tail[skip:] for head, tail in cuts[1:] for skip in (0, 1)]
        best = max(edits, key=self.count)
        return best if self.count(best) >= self.RARE else None


def _word_counts() -> Arrays:
    from spellchecker import SpellChecker

    counts = SpellChecker(language="en").word_frequency.dictionary
    return Lookup.of(counts, list(counts.values())).arrays()
