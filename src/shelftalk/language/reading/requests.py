"""Reading a clause that says what the user wants, likes or rules out."""

from shelftalk.catalog.columns import Measure
from shelftalk.language.meaning import Intent
from shelftalk.language.reading import wishes
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.critiques import degrees
from shelftalk.language.reading.draft import Draft
from shelftalk.language.reading.mentions import (
    Degree,
    Limit,
    Stranger,
    Subject,
    Titles,
    Unrecorded,
    Values,
)
from shelftalk.language.reading.polarity import is_negative
from shelftalk.language.reading.questions import attributes_named
from shelftalk.language.reading.references import named_rows, points_at_items, referred_rows
from shelftalk.language.reading.withdrawals import lifts_in_passing
from shelftalk.language.revision import main_facet
from shelftalk.preferences import Range, Topic, Unlike, Want, Withdraw

_NEAR_ENOUGH = 0.45
"""A cosine at which some item is about a word, although none has the word itself."""
_RELATED = 0.3
_SOCIAL = (Intent.GREET, Intent.THANKS, Intent.BYE)
_TOO_GENERAL = ("description", "category", "genre", "tags")
"""Nobody needs telling that these are not recorded: their words are used as topics."""


def read_request(draft: Draft, clause: Clause) -> None:
    before = len(draft.wishes), len(draft.degrees), draft.unknown
    anchors = [row for row, _ in named_rows(clause)] or draft.named or clause.message.context.focus
    draft.wishes += [*wishes.wants(clause), *wishes.ranges(clause), *wishes.avoids(clause)]
    draft.wishes += wishes.borrowed(clause, anchors)
    draft.events += lifts_in_passing(clause)
    draft.degrees += degrees(clause)
    draft.wishing.append(clause)
    _read_subjects(draft, clause)
    _note_unrecorded(draft, clause)
    _read_items(draft, clause)
    stated = before != (len(draft.wishes), len(draft.degrees), draft.unknown)
    if stated or (clause.has("similar") and draft.events):
        draft.leading = Intent.WISH


def read_aside(draft: Draft, clause: Clause) -> None:
    """An aside gives dislikes, and gives wishes where the rest of the message has none."""
    message = draft.message
    found = list(wishes.avoids(clause)) if clause.of(Values) else []
    if not draft.named and not any(isinstance(wish, Want) for wish in draft.wishes):
        found += wishes.wants(clause)
    if not any(isinstance(wish, Range) for wish in draft.wishes):
        found += wishes.ranges(clause)
    # A situation says what a product is needed for, but seldom what a story should be about.
    if not any(facet.people for facet in message.catalog.facets.values()):
        needs = [Topic(" ".join(topic.text for topic in wishes.topics(clause)))]
        found += [
            n for n in needs if n.text and message.knowledge.index.closeness(n.text) > _RELATED
        ]
    examples = named_rows(clause) if clause.of(Titles) and not clause.has("unseen") else []
    liked = [row for row, unwanted in examples if not unwanted]
    draft.wishes += found
    draft.mark(liked, "liked")
    if found or liked:
        draft.leading = draft.leading or Intent.WISH


def _read_subjects(draft: Draft, clause: Clause) -> None:
    """Free text is a topic, unless it names something absent or is only chat beside a request."""
    if clause.intent is Intent.AVOID and clause.negated:
        return
    index = draft.message.knowledge.index
    in_passing = not clause.of(Values, Limit, Degree, Titles) and not clause.has(
        "request", "noun", "subject_lead", "narrowing", "similar"
    )
    in_passing &= any(
        other.of(Values, Titles) or other.intent in _SOCIAL for other in draft.clauses
    )
    alone = sum(len(other.mentions) for other in draft.clauses) == 1
    for span in clause.of(Stranger, Subject):
        if span.start in clause.negated:
            continue
        match span.meaning:
            case Stranger(name, announced=True):
                draft.unknown = draft.unknown or name
            case Stranger(name) if not in_passing:
                if alone or (index.catalog.number(Measure.PRICE) and span.end == clause.end):
                    draft.unknown = draft.unknown or name
                else:
                    draft.wishes.append(Topic(name))
            case Subject(text) if in_passing and not len(index.mentioning(text)):
                continue
            case Subject(text, thing=True) if _is_absent(text, clause):
                draft.unknown = draft.unknown or text
            case Subject(text, thing):
                draft.wishes.append(Topic(text))
                if thing and clause.has("request"):
                    draft.events += _other_kinds(clause, text)


def _other_kinds(clause: Clause, thing: str) -> list[Withdraw]:
    """Asking for "a scarf" ends the wish for dresses, even where scarves are no category."""
    index, state = clause.message.knowledge.index, clause.message.context.state
    kinds = index.catalog.facets.get(main_facet(index.catalog))
    rows = index.mentioning(thing.split()[-1])
    if kinds is None or kinds.multivalued or not len(rows):
        return []
    wants = (want for want in state.of(Want) if kinds.name in want.columns)
    return [Withdraw(want) for want in wants if not index.meeting(want)[rows].any()]


def _is_absent(text: str, clause: Clause) -> bool:
    """Whether a kind of thing is nowhere in the catalogue."""
    index = clause.message.knowledge.index
    if index.word_count(text.split()[-1]):
        return False
    if index.catalog.number(Measure.PRICE):
        return True
    alone = len(clause.mentions) == 1 and not any(map(index.word_count, text.split()))
    return alone and index.closeness(text) < _NEAR_ENOUGH


def _note_unrecorded(draft: Draft, clause: Clause) -> None:
    draft.unrecorded += [span.meaning.attribute.label for span in clause.of(Unrecorded)]
    draft.unrecorded += [
        attribute.label
        for attribute in attributes_named(clause, "nouns")
        if attribute.column is None and attribute.label not in _TOO_GENERAL
    ]


def _read_items(draft: Draft, clause: Clause) -> None:
    """Items named in a wish are liked, unless the wish is for the item itself or its series."""
    message = draft.message
    likening = clause.has("similar", "praise") or clause.words[0] == "like"
    series = [s for s in clause.of(Titles) if s.meaning.series and s.start not in clause.negated]
    if series and not likening:
        draft.wishes += [Topic(message.typed(span.start, span.end)) for span in series]
        return
    named = named_rows(clause)
    liking = likening or clause.intent is Intent.LIKE
    if liking and not clause.mentions and (points_at_items(clause) or draft.named):
        named = [(row, is_negative(clause)) for row in referred_rows(clause, draft.named)]
    wanted = tuple(row for row, unwanted in named if not unwanted)
    praised = likening or not {"like", "love"}.isdisjoint(clause.words)
    if not praised and clause.of(Values) and message.catalog.number(Measure.PRICE):
        # "The wrap dress in blue" asks for that product, not for others like it.
        titles = (span for span in clause.of(Titles) if span.start not in clause.negated)
        if asked_for := [Topic(message.typed(span.start, span.end)) for span in titles]:
            draft.wishes += asked_for
            return
    bare = len(clause.mentions) == len(wanted) == 1 and not clause.has("same")
    if bare and not liking and len(draft.clauses) == 1:
        draft.rows, draft.leading = wanted, Intent.QUESTION
        return
    if wanted and clause.has("similar") and not clause.has("adding") and not draft.named:
        draft.events += map(Unlike, message.context.state.liked)
    draft.mark(wanted, "seen" if "than" in clause.words else "liked")
    draft.mark((row for row, unwanted in named if unwanted), "rejected")
