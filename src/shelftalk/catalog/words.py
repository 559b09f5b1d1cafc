"""The one way that text is cut into comparable words, for catalogues and messages alike."""

import re
import unicodedata
from functools import lru_cache

_MARKS = re.compile(r"[\u0300-\u036f]")
_APOSTROPHES = re.compile(r"['’‘`ʼ]")
_TRADEMARKS = re.compile("[™℠®©]")
_SIGNS = re.compile(r"(?<=[^\W_])(?:\+{1,2}|#)(?![\w+#])")
_WORD = re.compile(r"[^\W_]+")
_ASCII_FOLDING = bytes(ord(c.lower() if c.isalnum() else " ") for c in map(chr, range(128))) * 2
_IRREGULAR = {
    "children": "child",
    "men": "man",
    "women": "woman",
    "knives": "knife",
    "wives": "wife",
    "scarves": "scarf",
    "wolves": "wolf",
    "werewolves": "werewolf",
    "shelves": "shelf",
    "elves": "elf",
    "thieves": "thief",
    "mice": "mouse",
    "news": "news",
}


def fold(text: str) -> str:
    """Lower case, without accents."""
    if text.isascii():
        return text.lower()
    return _MARKS.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words(text: str) -> list[str]:
    """Folded words. Apostrophes vanish, as people often leave them out."""
    if text.isascii():
        # The same, five times quicker. Indexing spends much of its time here.
        return text.replace("&", " and ").encode().translate(_ASCII_FOLDING, b"'`").decode().split()
    return _WORD.findall(_APOSTROPHES.sub("", fold(text)).replace("&", " and "))


def unmarked(text: str) -> str:
    """Without trademark signs, which folding would turn into letters."""
    return text if text.isascii() else _TRADEMARKS.sub("", text)


def spelled(name: str) -> str:
    """A name with its signs as words, so that "C#" is not "C", and "X20+" is "X20 Plus"."""
    if "+" in name or "#" in name:
        name = _SIGNS.sub(lambda sign: sign[0].replace("+", " plus").replace("#", " sharp"), name)
    return unmarked(name)


@lru_cache(1 << 14)
def singular(word: str) -> str:
    """A form that a word shares with its plural. It is for comparing, not for showing."""
    if word in _IRREGULAR:
        return _IRREGULAR[word]
    if len(word) > 3 and word[-1] == "s" and not word.endswith(("ss", "us")):
        word = _IRREGULAR.get(word[:-1], word[:-1])
    if len(word) > 3 and word.endswith("ie"):
        return word[:-2] + "y"
    if len(word) > 4 and word.endswith(("sse", "she", "che", "xe", "oe")):
        return word[:-1]
    return word


def name_key(text: str) -> str:
    """What two spellings of one name have in common: "Sci-Fi" and "scifi", "dress", "Dresses"."""
    return "".join(map(singular, words(spelled(text))))
