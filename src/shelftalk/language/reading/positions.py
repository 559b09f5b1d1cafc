"""Finding items named by their place in the last list: "the second one", "#3", "the first two"."""

from collections.abc import Iterator

from shelftalk.language.reading.mentions import Positions
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.numerals import cardinal, ordinal
from shelftalk.language.reading.phrases import Span

_Places = tuple[int, range]
"""Where the mention ends, and the places that it names, counted from 0."""


def find_positions(message: Message) -> Iterator[Span[Positions]]:
    listed = message.context.listed
    last_end = -2
    for start in range(len(message)):
        follows = start == last_end + 1 and message.word(last_end) in (",", "and", "or")
        if found := _by_order(message, start, follows) or _by_number(message, start, follows):
            last_end, places = found
            rows = (listed[place] for place in places if 0 <= place < len(listed))
            yield Span(start, last_end, Positions(tuple(row for row in rows if row >= 0)))


def _by_order(message: Message, at: int, follows: bool) -> _Places | None:
    size = len(message.context.listed)
    word, before, after = message.word(at), message.word(at - 1), message.word(at + 1)
    ends = {"top": 1, "last": size, "final": size, "bottom": size, "middle": (size + 1) // 2}
    place = ordinal(word) or ends.get(word)
    if place is None or (word == "top" and after not in ("one", "pick", "choice")):
        return None
    several = cardinal(after) or 0
    if word in ("first", "last") and 1 < several <= size and not message.is_content(at + 2):
        return at + 2, range(several) if word == "first" else range(size - several, size)
    if after == "one" or message.cue_from(at + 1, "noun", "item") or after == "pair":
        return at + 2, range(place - 1, place)
    if message.is_content(at + 1):
        # "The second jacket" names what is listed; "the second world war" does not.
        kinds = message.knowledge.names.values(message.tokens[at + 1].key)
        listed = any(
            kind.whole and not message.catalog.facets[kind.column].people for kind in kinds
        )
        return (at + 2, range(place - 1, place)) if size and listed and before == "the" else None
    opens = not before[0].isalnum() and word not in ends and after in (".", "?", "and", "please")
    temporal = after in ("thought", "thoughts", "week", "month", "few", "couple") or several > 1
    if (before == "the" or follows or opens) and not temporal:
        return at + 1, range(place - 1, place)
    return None


def _by_number(message: Message, at: int, follows: bool) -> _Places | None:
    word, before, after = message.word(at), message.word(at - 1), message.word(at + 1)
    if message.cue_from(at, "position_lead") and (place := cardinal(after)):
        plain = after.isdigit() and word != "pick" and not message.is_content(at + 2)
        return (at + 2, range(place - 1, place)) if word in ("number", "#") or plain else None
    place = cardinal(word)
    if not word.isdigit() or not place or place > len(message.context.listed):
        return None
    alone = sum(token.is_word for token in message.tokens) == 1
    pointed = message.cue_until(at, "title_lead") or before in ("is", "about", "like", "not", "why")
    paired = after in ("and", "or") and message.word(at + 2).isdigit()
    continues = message.is_content(at + 1) or message.cue_from(at + 1, "and_up", "item")
    if alone or ((pointed or follows or paired) and not continues and after not in ("more", "of")):
        return at + 1, range(place - 1, place)
    return None
