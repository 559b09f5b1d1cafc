"""Deciding which of a clause's mentions are unwanted."""

from collections.abc import Sequence

from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.mentions import Count, Degree, Limit, Mention, Subject, Values
from shelftalk.language.reading.phrases import Span

_CARRIES_ON = {
    "or",
    "nor",
    "and",
    ",",
    "the",
    "a",
    "an",
    "any",
    "anything",
    "even",
    "either",
    "ones",
}
_PRONOUNS = {"him", "her", "it", "them", "those", "that", "he", "she", "they"}
_WEAK = {"too", "less", "fewer", "enough"}
"""These negate only the word straight after them: "too scary", but not "a comedy too"."""
_EXCEPTIONS = {"except", "unless"}


def mark_negated(clauses: Sequence[Clause]) -> None:
    for before, clause in zip([None, *clauses], clauses, strict=False):
        negations = _negations(clause)
        _negate_forward(clause, negations)
        _negate_backward(clause)
        if before and _rejects_previous(clause, negations):
            if subjects := before.of(Values, Subject):
                before.negated.add(subjects[-1].start)


def is_negative(clause: Clause) -> bool:
    return bool(clause.negated or _negations(clause) or clause.has("rejection"))


def _negations(clause: Clause) -> list[Span[str]]:
    """The phrases that really negate, in order and without overlap."""
    message = clause.message
    spent = {
        at
        for s in clause.mentions
        if not isinstance(s.meaning, Subject)
        for at in range(s.start, s.end)
    }
    for cue in message.cues.within(clause.start, clause.end):
        if cue.meaning == "false_negation":
            spent.update(range(cue.start, cue.end))
    starts = {span.start for span in clause.mentions}
    found = []
    for cue in message.cues.within(clause.start, clause.end):
        if cue.meaning != "negation" or not spent.isdisjoint(range(cue.start, cue.end)):
            continue
        phrase = " ".join(message.words[cue.start : cue.end])
        answer = (
            phrase == "no" and cue.end not in starts and message.cue_from(cue.end, "after_bare_no")
        )
        weak = phrase in _WEAK and cue.end not in starts and message.word(cue.end) not in ("of",)
        if not answer and not weak:
            spent.update(range(cue.start, cue.end))
            found.append(cue)
    return found


def _negate_forward(clause: Clause, negations: list[Span[str]]) -> None:
    message = clause.message
    last: Span[Mention] | None = None
    for span in clause.mentions:
        if isinstance(span.meaning, Count):
            continue
        since = last.end if last else clause.start
        fresh = [cue for cue in negations if since <= cue.start < span.start]
        if fresh:
            negative = _parity(clause, fresh)
            if (
                last
                and last.start in clause.negated
                and message.words[fresh[0].start] in _EXCEPTIONS
            ):
                negative = False
        else:
            negative = bool(last and last.start in clause.negated and _carries(clause, last, span))
        if negative:
            clause.negated.add(span.start)
        last = span


def _parity(clause: Clause, negations: list[Span[str]]) -> bool:
    """Two negations cancel ("I don't hate it"), unless the second only adds force."""
    words = clause.message.words
    phrases = [" ".join(words[cue.start : cue.end]) for cue in negations]
    emphatic = (
        "too",
        "too much",
        "too many",
        "nothing",
        "no",
        "none",
        "never",
        "neither",
        "nor",
        "less",
    )
    cancelling = [phrase for phrase in phrases[1:] if phrase not in emphatic]
    if phrases[0] in ("no", "never") and phrases[1:2] == ["not"]:
        return True
    between = words[negations[0].end : negations[-1].start]
    return len(cancelling) % 2 == 0 or bool({"and", "or", "so"} & set(between))


def _carries(clause: Clause, last: Span[Mention], span: Span[Mention]) -> bool:
    """Whether a negation runs on from one mention to the next, as it does along a list."""
    message = clause.message
    gap = [at for at in range(last.end, span.start) if not message.cue_from(at, "noun")]
    words = [message.words[at] for at in gap]
    if not words:
        # In "no horror thrillers" both are unwanted; in "no black dresses" only the colour.
        return _same_kind(last.meaning, span.meaning) and message.word(last.start - 1) != "non"
    if "or" in words or "nor" in words:
        return "maybe" not in words
    if isinstance(span.meaning, Limit | Degree) and not isinstance(last.meaning, Limit):
        return False
    return set(words) <= _CARRIES_ON and ("and" in words or "," in words) and "a" not in words


def _same_kind(one: Mention, other: Mention) -> bool:
    if isinstance(one, Values) and isinstance(other, Values):
        return one.choices[0][0].column == other.choices[0][0].column
    return False


def _negate_backward(clause: Clause) -> None:
    """ "Westerns bore me", "nut free"."""
    message = clause.message
    for span in clause.of(Values, Subject):
        if message.word(span.end) == "free":
            clause.negated.add(span.start)
    rejection = next(
        (
            cue
            for cue in message.cues.within(clause.start, clause.end)
            if cue.meaning == "rejection"
        ),
        None,
    )
    if rejection and not any(span.end > rejection.start for span in clause.mentions):
        if not {"that", "which"} & set(message.words[clause.start + 1 : rejection.start]):
            clause.negated.update(span.start for span in clause.mentions)


def _rejects_previous(clause: Clause, negations: list[Span[str]]) -> bool:
    """ "Adam Sandler? I can't stand him"."""
    if clause.mentions or not (clause.has("rejection") or negations):
        return False
    asked = clause.message.word(clause.start - 1) == "?"
    person = clause.words[-1] in ("him", "her")
    opposed = clause.words[0] == "but" and clause.words[-1] in _PRONOUNS and clause.has("rejection")
    return person or opposed or (asked and (clause.has("rejection") or clause.words == ["no"]))
