"""Reading a clause that asks about items or about the catalogue."""

from dataclasses import replace

from shelftalk.catalog.columns import Measure
from shelftalk.language.lexicon import Attribute
from shelftalk.language.meaning import Intent, Question
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.draft import Draft
from shelftalk.language.reading.mentions import (
    Degree,
    Positions,
    Stranger,
    Subject,
    Titles,
    Unrecorded,
    Values,
)
from shelftalk.language.reading.message import attributes
from shelftalk.language.reading.references import described_rows, points_at_items, referred_rows
from shelftalk.language.reading.wishes import ranges, wants
from shelftalk.preferences import Order, Topic, Want, Wish

ASKING = (Intent.QUESTION, Intent.COMPARE, Intent.WHY, Intent.OPTIONS)

_YES_OR_NO = {
    "is", "are", "was", "were", "does", "do", "has", "have", "did", "which", "any", "will", "would",
    "can",
}  # fmt: skip


def read_question(draft: Draft, clause: Clause) -> None:
    context = draft.message.context
    rows = referred_rows(clause, draft.named)
    question, unrecorded = _question(clause)
    draft.unknown = _unknown_item(clause, rows) or draft.unknown
    if (
        clause.intent is Intent.COMPARE
        and len(rows) == 1
        and (question.extreme or not clause.of(Positions, Titles))
    ):
        other = [row for row in context.focus[:1] if row not in rows]
        rows = (*other, *rows) if other and "than" in clause.words else context.present or rows
    if draft.leading in ASKING and rows == draft.rows:
        columns = dict.fromkeys((*draft.question.columns, *question.columns))
        question = replace(question, columns=tuple(columns))
    draft.rows, draft.question, draft.leading = rows, question, clause.intent
    draft.unrecorded += unrecorded


def read_options(draft: Draft, clause: Clause) -> None:
    columns = tuple(a.column for a in attributes_named(clause, "nouns", "asks") if a.column)
    draft.question = Question(columns, (*wants(clause), *ranges(clause)))
    draft.leading = Intent.OPTIONS


def attributes_named(clause: Clause, *uses: str) -> list[Attribute]:
    """The attributes that a clause speaks of outside its names and topics, in order."""
    message = clause.message
    spent = {at for s in clause.of(Titles, Values, Subject) for at in range(s.start, s.end)}
    phrases = [s for s in message.aspects.within(clause.start, clause.end) if s.meaning.use in uses]
    found: dict[int, Attribute] = {}
    for span in sorted(phrases, key=lambda span: span.start - span.end):
        idiom = any(
            cue.meaning == "general" and cue.end - cue.start > span.end - span.start
            for cue in (*message.cues.starting(span.start), *message.cues.ending(span.end))
        )
        if spent.isdisjoint(range(span.start, span.end)) and not idiom:
            spent.update(range(span.start, span.end))
            same = [
                other for other in message.aspects.starting(span.start) if other.end == span.end
            ]
            found[span.start] = attributes(same, *uses)[0]
    return list(dict.fromkeys(found[start] for start in sorted(found)))


def _unknown_item(clause: Clause, rows: tuple[int, ...]) -> str | None:
    """The name of an item that is asked about and is not in the catalogue."""
    if clause.of(Titles, Positions) or described_rows(clause) or points_at_items(clause):
        return None
    if strangers := clause.of(Stranger):
        return strangers[0].meaning.name
    subjects = clause.of(Subject)
    led = subjects and clause.message.cue_until(subjects[-1].start, "title_lead")
    return subjects[-1].meaning.text if subjects and (led or not rows) else None


def _question(clause: Clause) -> tuple[Question, list[str]]:
    """The question, and the labels of the unrecorded attributes that it asks about."""
    catalog = clause.message.catalog
    asked = attributes_named(clause, "nouns", "asks")
    asked += [span.meaning.attribute for span in clause.of(Unrecorded)]
    # In "how much is the blue one", blue picks the item and is not asked about.
    picks_item = bool(described_rows(clause)) and not clause.of(Titles)
    degrees = [] if picks_item else [span.meaning for span in clause.of(Degree)]
    if clause.of(Subject) and clause.words[:2] == ["how", "many"]:
        asked = [attribute for attribute in asked if attribute.column]
    tests = () if picks_item else _tests(clause, names_attribute=bool(asked))
    if len(asked) + len(degrees) > 1 and "and" not in clause.words:
        # "Tell me about the cast" is about the cast.
        general = catalog.description.name if catalog.description else None
        asked = [a for a in asked if a.label != "description" and (a.column or "") != general]
    # "Who made it" asks for whichever maker this catalogue records.
    any_maker = clause.words[:2] == ["who", "made"] and not any(a.column for a in asked)
    if any_maker or not (asked or degrees or tests):
        asked = _implied(clause) or asked
    columns = [*(a.column for a in asked if a.column), *(degree.column for degree in degrees)]
    unrecorded = [a.label for a in asked if a.column is None]
    if "tell" in clause.words and catalog.description and columns == [catalog.description.name]:
        columns = []
    if "tell" in clause.words and unrecorded == ["description"]:
        unrecorded = []
    if (
        not (columns or unrecorded or tests)
        and clause.words[0] in ("how", "where")
        and "about" not in clause.words
    ):
        unrecorded = ["that"]
    if (
        tests
        and {"ok", "okay", "suitable", "appropriate", "safe"} & set(clause.words)
        and {"kids", "children"} & set(clause.words)
    ):
        unrecorded.append("age rating")
    ranking = (d for d in degrees if d.use not in ("high", "low") or "which" in clause.words)
    extreme = next((Order(degree.column, degree.upward) for degree in ranking), None)
    return Question(tuple(dict.fromkeys(columns)), tests, extreme), unrecorded


def _implied(clause: Clause) -> list[Attribute]:
    """What a bare "when" or "who", or a last word such as "rated" or "about", asks for."""
    catalog = clause.message.catalog
    if "when" in clause.words:
        year = catalog.number(Measure.YEAR)
        return [Attribute("year", year.name if year else None)]
    if "who" in clause.words:
        return [Attribute(f.label, f.name) for f in catalog.facets.values() if f.people]
    if leads := [
        a
        for a in attributes(clause.message.aspects.ending(clause.end), "leads")
        if a.column in catalog.numbers
    ]:
        return leads[:1]
    if clause.words[-1] == "about":
        return [Attribute("description", catalog.description.name if catalog.description else None)]
    return []


def _tests(clause: Clause, names_attribute: bool) -> tuple[Wish, ...]:
    """What the items are checked against. A word that no column answers is looked for as text."""
    closed = not _YES_OR_NO.isdisjoint(clause.words[:2])
    open_ended = clause.words[0] in ("what", "who", "how", "tell", "when", "where")
    stated: list[Wish] = [Want(o) for span in clause.of(Values) for o in span.meaning.choices]
    stated += ranges(clause)
    if stated or names_attribute:
        return () if open_ended else tuple(stated)
    measuring = clause.words[:2] in (["how", "many"], ["how", "much"])
    spans = clause.of(Subject, Stranger) if measuring or (closed and not open_ended) else []
    return tuple(Topic(clause.message.typed(span.start, span.end)) for span in spans)
