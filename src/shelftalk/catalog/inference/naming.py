"""The words that replies use for a catalogue's items and columns."""

import re
from collections.abc import Iterable, Mapping, Sequence

from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.hints import Phrase, load_hints, name_words, phrase, phrases_in
from shelftalk.catalog.inference.profile import Profile
from shelftalk.catalog.layout import Column
from shelftalk.catalog.words import singular, words

_PLAIN_WORD = re.compile(r"[^\W_]+")
_PADDING = frozenset({"name", "names", "code", "list", "s"})
_FLAG_PREFIXES = frozenset({"is", "has"})
_SINGULAR_ENDINGS = (
    (re.compile(r"(series|species|news|lens|ss|us|is|os)$"), r"\1"),
    (re.compile(r"(movie|cookie|calorie|hoodie|smoothie|\b[pt]ie)s$"), r"\1"),
    (re.compile(r"ies$"), "y"),
    (re.compile(r"(shel|scar)ves$"), r"\1f"),
    (re.compile(r"(ss|sh|ch|x)es$"), r"\1"),
    (re.compile(r"(...)s$"), r"\1"),
)


def label_of(column: Profile, role: Role, main_measure: Measure | None) -> str:
    parts = column.header.words
    known = load_hints().labels.get(phrase(part for part in parts if not part.isdigit()))
    # "Stars" are actors only where they are names.
    if known and (role is Role.FACET or main_measure is Measure.YEAR):
        return known
    if main_measure in (Measure.YEAR, Measure.PRICE, Measure.RATING):
        return main_measure.value
    if not column.header.hints and any(map(str.isdigit, parts)):
        return column.name.replace("_", " ")
    if not parts:
        return "time" if column.header.unit == "min" else column.name
    # The header's own spelling, as its words have lost their accents.
    spelled = {"".join(words(word)): word for word in _PLAIN_WORD.findall(column.name)}
    label = " ".join(spelled.get(word, word) for word in _trimmed(parts, role))
    return singular_noun(label) if role is Role.FACET and not column.is_flag else label


def noun_of(name: str, columns: Sequence[Column]) -> str:
    """What an item is called, going by the catalogue's name and then by its columns."""
    lists = load_hints()
    naming = [column.name for column in columns if column.role in (Role.TITLE, Role.ID)]
    priced = any(column.measure is Measure.PRICE for column in columns)
    named = _first(lists.nouns, [name, *naming])
    runs = {run for column in columns for run in phrases_in(name_words(column.name))}
    clue = next((noun for run, noun in lists.noun_columns.items() if run in runs), None)
    plural = _plural_in(name)
    # A shop's "wine_glasses" are not wines, but "film_picks" are films.
    return (
        (plural if priced else None) or named or plural or clue or ("product" if priced else "item")
    )


def singular_noun(noun: str) -> str:
    for ending, replacement in _SINGULAR_ENDINGS:
        if ending.search(noun):
            return ending.sub(replacement, noun)
    return noun


def plural_noun(noun: str) -> str:
    if noun.endswith(("series", "species")):
        return noun
    if re.search(r"[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "sh", "ch")) else f"{noun}s"


def _trimmed(parts: Phrase, role: Role) -> Phrase:
    if len(parts) > 1 and parts[0] in _FLAG_PREFIXES:
        parts = parts[1:]
    is_code = parts[-2:-1] in (("zip",), ("post",), ("postal",))
    if len(parts) > 1 and role is Role.FACET and parts[-1] in _PADDING and not is_code:
        return parts[:-1]
    # "Pages count" is what the header "number of pages" has become.
    return parts[:-1] if parts[-1] == "count" and parts[-2:-1] != phrase(parts[-2:-1]) else parts


def _first(nouns: Mapping[Phrase, str], names: Iterable[str]) -> str | None:
    runs = (run for name in names for run in phrases_in(name_words(name)))
    return next((nouns[run] for run in runs if run in nouns), None)


def _plural_in(name: str) -> str | None:
    """The singular of a file name such as "house_plants"."""
    last = "".join([word for word in words(name) if word.isalpha()][-1:])
    noun, lists = singular_noun(last), load_hints()
    is_known = last in lists.vague_files or singular(last) in lists.header_words
    return None if noun == last or is_known else noun
