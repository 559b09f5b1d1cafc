"""Finding titles in a message.

Many titles are ordinary words, so a match counts only with evidence: quotes, capitals, words such
as "similar to" before it, or wording that the catalogue's prose does not otherwise use.
"""

import re
from collections.abc import Iterator

from shelftalk.catalog import TitleName
from shelftalk.catalog.columns import Measure
from shelftalk.catalog.words import words
from shelftalk.language.reading.mentions import Titles
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.phrases import Span

_LONGEST_TITLE = 16
_LONGEST_SERIES = 40
_ARTICLES = ("the", "a", "an")
_SEQUENCE_WORDS = ("one", "two", "three", "and", "or")


def find_titles(message: Message) -> Iterator[Span[Titles]]:
    """Every plausible mention. They may overlap."""
    listed_until: set[int] = set()
    for start, token in enumerate(message.tokens):
        if not token.key:
            continue
        led = _is_led(message, start) or _continues(message, start, listed_until)
        found = [
            Span(start, end, titles)
            for end, matches in _matches(message, start)
            if (titles := _accepted(message, start, end, matches, led))
        ]
        for span in found or (_misspelt(message, start) if led else ()):
            dated = _with_year(message, span)
            listed_until.add(dated.end)
            yield dated


def _matches(message: Message, start: int) -> Iterator[tuple[int, list[TitleName]]]:
    typed = corrected = ""
    for end in range(start + 1, min(start + _LONGEST_TITLE, len(message)) + 1):
        token = message.tokens[end - 1]
        typed += token.key
        corrected += token.word if token.unknown else token.key
        whole_word = end == len(message) or message.tokens[end].start != token.start
        if token.is_word and whole_word:
            names = message.knowledge.names
            if matches := names.titles(typed) or (corrected != typed and names.titles(corrected)):
                yield end, matches


def _is_led(message: Message, start: int) -> bool:
    lead = message.cue_until(start, "title_lead")
    if lead and lead.end - lead.start == 1 and message.cue_from(lead.start, "noun"):
        return message.word(lead.start - 1) == "the"
    return lead is not None


def _continues(message: Message, start: int, ends: set[int]) -> bool:
    """Whether this is the next in a list of titles."""
    joins = (",", "and", "or", "to", "with")
    return message.word(start - 1) in joins and (start - 1 in ends or start - 2 in ends)


def _accepted(
    message: Message, start: int, end: int, matches: list[TitleName], led: bool
) -> Titles | None:
    whole = [match.row for match in matches if match.whole]
    rows = whole or [match.row for match in matches[:_LONGEST_SERIES]]
    recent = (*message.context.focus, *message.context.listed)
    shown = [match.row for match in matches if match.row in recent and (match.whole or not whole)]
    plural = message.cue_from(end, "noun") and message.word(end).endswith("s")
    if len(matches) > 1 and (plural or message.word(end) in ("series", "franchise", "trilogy")):
        titles = Titles(tuple(match.row for match in matches[:_LONGEST_SERIES]), series=True)
    else:
        titles = Titles(tuple(shown or rows), series=not whole and not shown and len(rows) > 1)
    tokens = message.tokens[start:end]
    if all(token.quoted for token in tokens):
        return titles
    content = [at for at in range(start, end) if message.is_content(at)]
    closed = _is_closed(message, end)
    capitals = any(token.capital for token in tokens)
    if not content:
        return titles if whole and _names_in_chatter(message, start, end, led and closed) else None
    if all(message.words[at][0].isdigit() for at in content) and not capitals:
        return titles if led and closed and whole and len(message.words[content[0]]) > 2 else None
    if len(content) == 1 and not _spelled_alike(message, content[0], titles.rows):
        return None
    if message.subject_lead_until(start) and not (led or (capitals and len(content) > 1)):
        return None
    capitalised = capitals and all(message.tokens[at].capital or at == 0 for at in content)
    if (led and (closed or capitalised)) or (shown and (len(content) > 1 or capitalised)):
        return titles
    indefinite = message.word(start - 1) in ("a", "an", "any", "some") or tokens[0].word in (
        "a",
        "an",
    )
    if not closed or (indefinite and not capitalised) or message.word(start - 1) in ("in", "my"):
        return titles if capitalised and len(content) > 1 else None
    if len(content) == 1 and not whole:
        return None
    return titles if _is_distinctive(message, start, end, matches, capitalised) else None


def _is_closed(message: Message, end: int) -> bool:
    """Whether the noun phrase ends here."""
    return (
        not message.is_content(end)
        or bool(message.cue_from(end, "noun", "general"))
        or bool(message.aspects.starting(end))
        or bool(re.fullmatch(r"\d{4}", message.word(end)))
    )


def _names_in_chatter(message: Message, start: int, end: int, led: bool) -> bool:
    """Whether words as plain as "up" or "it" are meant as a title."""
    if message.tokens[start].capital or (end - start > 1 and message.tokens[end - 1].capital):
        return message.word(start) not in ("ok", "no", "yes", "please", "not")
    named = message.cue_until(start, "noun") or message.word(start - 1) in ("called", "titled")
    pronoun = message.cue_from(start, "singular_pronoun", "plural_pronoun", "person_pronoun")
    if pronoun or message.word(start) in (*_ARTICLES, *_SEQUENCE_WORDS):
        return led and bool(named) and not message.word(end)[0].isalnum()
    strong = message.cue_until(start, "similar", "praise") or message.word(start - 1) in (
        "to", "directed", "wrote",
    )  # fmt: skip
    return led and bool(strong or named) and not message.word(end)[0].isalnum()


def _spelled_alike(message: Message, position: int, rows: tuple[int, ...]) -> bool:
    """Keys ignore plurals, but "zombies" does not name "Zombie"."""
    token = message.tokens[position]
    typed = set(words(message.typed(position, position + 1))) | {token.word}
    titles = [words(message.catalog.titles[row]) for row in rows]
    return any(typed & {*title, "".join(title)} for title in titles) or not any(
        word.startswith(token.key[:3]) for title in titles for word in title
    )


def _is_distinctive(
    message: Message, start: int, end: int, matches: list[TitleName], capitalised: bool
) -> bool:
    """Whether the catalogue uses these words as a name rather than as a subject."""
    knowledge = message.knowledge
    content = [message.words[at] for at in range(start, end) if message.is_content(at)]
    mentions = knowledge.index.mentioning(message.typed(start, end))
    elsewhere = len(set(mentions[:1000].tolist()) - {match.row for match in matches})
    if len(content) > 1:
        return capitalised or elsewhere <= 3
    if message.cue_from(start, "noun") or message.aspects.starting(end - 1):
        return False
    usage = knowledge.english.count(content[0])
    if capitalised:
        return elsewhere <= 12 or message.tokens[start].word == "the"
    return elsewhere <= 3 and (usage < knowledge.english.RARE or message.words[start] == "the")


def _misspelt(message: Message, start: int) -> list[Span[Titles]]:
    """The longest stretch after a lead that is nearly a title."""
    end = start
    while end < min(start + 9, len(message)) and message.tokens[end].is_word:
        end += 1
    for stop in range(end, start, -1):
        tokens = message.tokens[start:stop]
        odd = any(token.unknown and token.word not in message.lexicon.chatter for token in tokens)
        content = sum(message.is_content(at) for at in range(start, stop))
        if (odd or content > 1) and message.is_content(stop - 1) and _is_closed(message, stop):
            match = message.knowledge.names.near_title(message.typed(start, stop))
            if match:
                return [Span(start, stop, Titles((match.row,)))]
    return []


def _with_year(message: Message, span: Span[Titles]) -> Span[Titles]:
    """Let "Dune (2021)" or "Dune from 2021" choose between items of one name."""
    years = message.catalog.number(Measure.YEAR)
    at = span.end + (message.word(span.end) in (",", "from"))
    if years is None or not re.fullmatch(r"\d{4}", message.word(at)):
        return span
    rows = tuple(row for row in span.meaning.rows if years.values[row] == int(message.word(at)))
    if rows:
        return Span(span.start, at + 1, Titles(rows))
    bracketed = message.typed(at - 1, at) == "("
    return Span(span.start, at + 1, span.meaning) if bracketed else span
