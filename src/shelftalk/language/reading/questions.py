"""Working out what a clause asks about an item."""

from shelftalk.catalog.columns import Measure
from shelftalk.language.lexicon import Attribute
from shelftalk.language.meaning import Question
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Degree, Subject, Titles, Unrecorded, Values
from shelftalk.language.reading.message import attributes
from shelftalk.language.reading.references import described_rows
from shelftalk.language.reading.wishes import ranges
from shelftalk.preferences import Order, Topic, Want, Wish

_YES_OR_NO = {
    "is",
    "are",
    "was",
    "were",
    "does",
    "do",
    "has",
    "have",
    "did",
    "which",
    "any",
    "will",
    "would",
    "can",
}


def attributes_named(clause: Clause, *uses: str) -> list[Attribute]:
    """The attributes that a clause speaks of outside its names, longer phrases first."""
    message = clause.message
    spent = {at for span in clause.of(Titles, Values) for at in range(span.start, span.end)}
    phrases = [s for s in message.aspects.within(clause.start, clause.end) if s.meaning.use in uses]
    phrases.sort(key=lambda span: span.start - span.end)
    found: list[tuple[int, Attribute]] = []
    for span in phrases:
        if spent.isdisjoint(range(span.start, span.end)) and not message.cue_until(
            span.end, "general"
        ):
            spent.update(range(span.start, span.end))
            same = [s for s in message.aspects.starting(span.start) if s.end == span.end]
            found.append((span.start, attributes(same, *uses)[0]))
    return list(dict.fromkeys(attribute for _, attribute in sorted(found, key=lambda f: f[0])))


def read_question(clause: Clause) -> tuple[Question, list[str]]:
    """The question, and the labels of the unrecorded attributes that it asks about."""
    catalog = clause.message.catalog
    asked = attributes_named(clause, "nouns", "asks")
    asked += [span.meaning.attribute for span in clause.of(Unrecorded)]
    picked_out = bool(described_rows(clause)) and not clause.of(Titles)
    degrees = [] if picked_out else [span.meaning for span in clause.of(Degree)]
    columns = [attribute.column for attribute in asked if attribute.column]
    columns += [degree.column for degree in degrees]
    description = catalog.description.name if catalog.description else None
    if len(set(columns)) > 1 and "and" not in clause.words:
        # "Tell me about the cast" is about the cast.
        columns = [column for column in columns if column != description]
    unrecorded = [
        a.label
        for a in asked
        if not a.column and not (a.label == "description" and (columns or "tell" in clause.words))
    ]
    tests = () if picked_out else _tests(clause, bool(asked))
    extreme = next(
        (
            Order(d.column, d.upward)
            for d in degrees
            if d.use not in ("high", "low") or "which" in clause.words
        ),
        None,
    )
    if not (columns or unrecorded or tests):
        if "when" in clause.words:
            year = catalog.number(Measure.YEAR)
            columns, unrecorded = ([year.name], []) if year else ([], ["year"])
        elif "who" in clause.words:
            columns = [facet.name for facet in catalog.facets.values() if facet.people]
        elif clause.words[-1] == "about" and description:
            columns = [description]
    return Question(tuple(dict.fromkeys(columns)), tests, extreme), list(dict.fromkeys(unrecorded))


def _tests(clause: Clause, names_attribute: bool) -> tuple[Wish, ...]:
    if _YES_OR_NO.isdisjoint(clause.words[:2]) and clause.words[0] in (
        "what",
        "who",
        "how",
        "tell",
    ):
        return ()
    wanted = [Want(options) for span in clause.of(Values) for options in span.meaning.choices]
    subjects = (
        []
        if names_attribute or wanted or _YES_OR_NO.isdisjoint(clause.words[:2])
        else clause.of(Subject)
    )
    return (*wanted, *ranges(clause), *(Topic(span.meaning.text) for span in subjects))
