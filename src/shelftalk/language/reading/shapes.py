"""Shapes of sentence that say something about a clause's purpose, whatever its words."""

import re

from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Degree, Limit, Positions, Subject, Titles, Values
from shelftalk.preferences import Want

_ASKING = {
    "is", "are", "was", "were", "does", "do", "did", "has", "have", "can", "which", "what", "who",
    "how", "will", "would", "when", "where", "any", "tell",
}  # fmt: skip
_PREAMBLE = {"no", "but", "well", "i", "think", "ok", "none", "neither", "of"}
_DISMISSALS = {"forget", "drop", "scrap", "remove", "ignore"}
_COPULAS = {"is", "are", "was", "were"}
_EMPHATIC = {
    "really",
    "also",
    "still",
    "just",
    "do",
    "does",
    "absolutely",
    "definitely",
    "but",
    "and",
}
_DEMAND = re.compile(
    r"((it|they) (must|should|(has|have|needs?) to)|(i|we) need (it|them) to)\b(?! not)"
)


def could_be_question(clause: Clause) -> bool:
    message, words = clause.message, clause.words
    if any(s.meaning.series and message.cue_from(s.end, "noun") for s in clause.of(Titles)):
        return False
    if not clause.of(Values, Limit, Degree):
        return len(words) > 1 or len(words[0]) > 3 or clause.is_question
    return clause.is_question or not _ASKING.isdisjoint(words[:3])


def asks_politely(clause: Clause) -> bool:
    """Whether a question is a wish: "could it have some romance too?"."""
    changes = clause.has("adding", "narrowing", "replacing") or clause.words[2:3] == ["be"]
    changes = changes and bool(clause.of(Values, Limit, Degree))
    return clause.words[:2] in (["could", "it"], ["can", "it"], ["could", "they"]) and changes


def cannot_say(clause: Clause) -> bool:
    """Whether a clause is "I forget the year", or a bare "no idea" in answer to a question."""
    if not clause.has("unsure") or clause.is_question or clause.has("order"):
        return False
    if clause.has("plural_pronoun") or {"this", "that", "one"} & set(clause.words):
        return False
    if clause.mentions:
        return len(flags_named(clause)) == len(clause.mentions) and not clause.has(
            "request", "singular_pronoun"
        )
    spans = clause.message.aspects.within(clause.start, clause.end)
    named = any(s.meaning.use in ("nouns", "asks") and s.meaning.attribute.column for s in spans)
    return named or (bool(clause.message.context.asked) and len(clause.words) <= 5)


def flags_named(clause: Clause) -> list[str]:
    """The yes/no columns that a clause mentions. Their names are also how they are asked for."""
    facets = clause.message.catalog.facets
    columns = (span.meaning.choices[0][0].column for span in clause.of(Values))
    return [column for column in columns if column in facets and facets[column].flag]


def takes_back_wish(clause: Clause) -> bool:
    """Whether a clause calls an earlier wish a mistake: "drama was wrong", "I said drama"."""
    wanted = {o for want in clause.message.context.state.of(Want) for o in want.options}
    values = clause.of(Values)
    only_old = all(not wanted.isdisjoint(span.meaning.choices[0]) for span in values)
    message = clause.message
    misspoke = "said" in clause.words and "meant" in message.words[clause.end : clause.end + 4]
    dismissed = message.word(values[0].start - 1) in _DISMISSALS if values else False
    return (clause.has("mistaken") or misspoke or dismissed) and bool(values) and only_old


def demands(clause: Clause) -> bool:
    """Whether a clause opens as "it has to be" does, which asks nothing about an item."""
    aspects = clause.message.aspects.within(clause.start, clause.end)
    lacking = any(
        s.meaning.use in ("nouns", "asks") and not s.meaning.attribute.column for s in aspects
    )
    stated = (lacking or bool(clause.of(Values, Limit, Subject))) and not clause.negated
    opening = " ".join(word for word in clause.words[:7] if word not in _EMPHATIC)
    return stated and not clause.is_question and bool(_DEMAND.match(opening))


def holds_firm(clause: Clause) -> bool:
    """Whether an offer to lift a limit is met with "I must insist" or "that is my maximum"."""
    yields = clause.has("lifting", "negation") or {"if", "then", "suppose"} & set(clause.words)
    cues = [
        c for c in clause.message.cues.within(clause.start, clause.end) if c.meaning == "insisting"
    ]
    if yields or not (cues and clause.message.context.offer):
        return False
    named = clause.of(Values, Limit, Degree, Titles, Positions)
    return all(any(cue.start <= span.start < cue.end for cue in cues) for span in named)


def asks_whether(clause: Clause) -> bool:
    """Whether a clause opens as "is Coq au Vin ..." or "does the second one ..." does."""
    items = [span.start - clause.start for span in clause.of(Titles, Positions)]
    direct = items[:1] == [1] or (items[:1] == [2] and clause.words[1] == "the")
    return direct and clause.words[0] in ("is", "was", "does", "did") and not clause.of(Degree)


def picks_from_list(clause: Clause) -> bool:
    """Whether a clause is "the cheapest of the three" or the like, and orders nothing."""
    words = clause.words
    group = {"these", "those", "them", "three", "two", "bunch", "lot", "list"}
    among = any(
        word in ("of", "among") and group & set(words[at + 1 : at + 3])
        for at, word in enumerate(words)
    )
    extreme = any(span.meaning.superlative for span in clause.of(Degree))
    return among and extreme and "i" not in words and bool(clause.message.context.listed)


def is_exception(clause: Clause) -> bool:
    """Whether a clause is only "but not the third"."""
    items = clause.of(Titles, Positions)
    opening = clause.message.words[clause.start : items[0].start] if items else []
    return "not" in opening and set(opening) <= {"but", "just", "not", "the"}


def describes_shown(clause: Clause) -> bool:
    """Whether a clause says what the items are, not what is wanted: "that is a horror film"."""
    message, stated = clause.message, clause.of(Values, Limit)
    if not stated or clause.is_question or not message.context.focus or clause.has("adding"):
        return False
    if message.has_cue(0, clause.start, "correcting"):
        return False
    at = clause.start
    while message.word(at) in _PREAMBLE:
        at += 1
    items = [span for span in clause.of(Titles, Positions) if span.start - at in (0, 1)]
    subject = items[0] if items else message.cue_from(at, "singular_pronoun", "plural_pronoun")
    verb = message.word(
        at if subject is None else subject.end + bool(message.cue_from(subject.end, "noun"))
    )
    resembles = verb in ("sounds", "looks", "seems") and "more" in clause.words
    rest = range(stated[-1].end, clause.end)
    complete = all(
        message.cue_from(i, "noun") or message.word(i) in ("though", "at", "all") for i in rest
    )
    direct = stated[0].start - at <= 6 and "for" not in clause.words
    return (resembles or (subject is not None and verb in _COPULAS)) and complete and direct


def borrows(clause: Clause) -> bool:
    """Whether a clause asks for "the same author" or "another brand"."""
    message = clause.message
    return any(
        span.meaning.use == "nouns"
        and span.meaning.attribute.column in message.catalog.facets
        and message.word(span.start - 1) in ("same", "another", "different")
        for span in message.aspects.within(clause.start, clause.end)
    )


def asks_for(clause: Clause) -> bool:
    """Whether a clause is a bare name, or says outright that someone wants or likes something."""
    wanting = {"want", "need", "like", "love", "wants", "needs", "likes", "loves", "only"}
    personal = clause.words[0] in ("i", "we", "she", "he", "they", "and", "but")
    bare = len(clause.words) <= sum(span.end - span.start for span in clause.mentions[:1]) <= 2
    return bare or (personal and not wanting.isdisjoint(clause.words))


def asks_for_items(clause: Clause) -> bool:
    return any(word.startswith(("recommend", "suggest")) for word in clause.words)


def is_general_request(clause: Clause) -> bool:
    """Whether a clause is shaped like "how do I boil an egg" or "write me a poem"."""
    asks = clause.words[0] in ("how", "why", "when", "where") and clause.words[1:2] != ["about"]
    named = any(span.start == clause.start for span in clause.of(Values, Titles))
    shaped = asks or (_is_command(clause) and not named)
    return shaped and bool(clause.of(Subject)) and not clause.has("noun", "request")


def is_fragment(clause: Clause) -> bool:
    """Whether a clause is a bare noun phrase, as "aliens invading earth" is."""
    sentence = {"i", "you", "my", "we", "is", "are"} & set(clause.words)
    return clause.message.is_content(clause.start) and not (_is_command(clause) or sentence)


def _is_command(clause: Clause) -> bool:
    following = clause.message.word(clause.start + 1)
    return clause.message.is_content(clause.start) and following in ("a", "an", "the", "me", "this")
