"""Putting a message's clauses together into one meaning."""

from collections.abc import Sequence
from dataclasses import replace

from shelftalk.catalog.columns import Measure
from shelftalk.dialogue import Action
from shelftalk.language.meaning import Intent, Meaning, Question
from shelftalk.language.reading import wishes
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.critiques import critique
from shelftalk.language.reading.mentions import (
    Count,
    Degree,
    Limit,
    Positions,
    Stranger,
    Subject,
    Titles,
    Unrecorded,
    Values,
)
from shelftalk.language.reading.message import Message
from shelftalk.language.reading.polarity import is_negative
from shelftalk.language.reading.questions import attributes_named, read_question
from shelftalk.language.reading.references import named_rows, points_at_items, referred_rows
from shelftalk.language.reading.withdrawals import lifts_in_passing, only_dismisses, withdrawals
from shelftalk.language.revision import Manner, revise
from shelftalk.preferences import (
    Event,
    Mark,
    NoPreference,
    Order,
    Range,
    Topic,
    Unlike,
    Verdict,
    Want,
    Wish,
    Withdraw,
)

_ASKING = (Intent.QUESTION, Intent.COMPARE, Intent.WHY, Intent.OPTIONS)
_BY_WEIGHT = (
    Intent.ACCEPT, Intent.LIKE, Intent.REJECT, Intent.SEEN, Intent.WITHDRAW, Intent.RESTART,
    Intent.REPEAT, Intent.RECAP, Intent.INTERVIEW, Intent.SURPRISE, Intent.COMPLAIN,
    Intent.INDIFFERENT, Intent.BYE, Intent.WISH, Intent.OFFTOPIC, Intent.HELP, Intent.THANKS,
    Intent.YES, Intent.NO, Intent.GREET, Intent.ASIDE,
)  # fmt: skip
"""Which intent speaks for a message that has no question and no definite request."""
_CORRECTING = {"meant", "mean", "sorry", "oops", "whoops", "wrong", "typo", "mistake"}
_NEAR_ENOUGH = 0.45
"""A cosine at which some item is about a word, although none has the word itself."""


class Interpretation:
    """Collects what each clause contributes. One is made for each message."""

    def __init__(self, message: Message, clauses: Sequence[Clause]) -> None:
        self._message, self._clauses = message, clauses
        self._context, self._index = message.context, message.knowledge.index
        self._events: list[Event] = []
        self._wishes: list[Wish] = []
        self._degrees: list[Degree] = []
        self._wishing: list[Clause] = []
        self._named: tuple[int, ...] = ()
        self._rows: tuple[int, ...] = ()
        self._question = Question()
        self._unknown: str | None = None
        self._unrecorded: list[str] = []
        self._leading: Intent | None = None
        """The intent of the last question or definite request."""

    def meaning(self) -> Meaning:
        for clause in self._clauses:
            self._read(clause)
        self._read_background()
        intents = {clause.intent for clause in self._clauses}
        intent = self._leading or next((i for i in _BY_WEIGHT if i in intents), Intent.HELP)
        counts = [span.meaning.items for clause in self._clauses for span in clause.of(Count)]
        if counts and intent not in (*_ASKING, Intent.WISH, Intent.ACCEPT, Intent.OFFTOPIC):
            intent = Intent.MORE
        return Meaning(
            intent,
            tuple(self._all_events()),
            self._rows,
            self._question,
            count=counts[-1] if counts else None,
            insists=bool(counts) or any(clause.has("order") for clause in self._wishing),
            unknown=self._unknown,
            unrecorded=tuple(dict.fromkeys(self._unrecorded)),
        )

    def _read(self, clause: Clause) -> None:
        match clause.intent:
            case Intent.WISH | Intent.LIKE:
                self._wish(clause)
            case Intent.QUESTION | Intent.COMPARE | Intent.WHY:
                self._ask(clause)
            case Intent.OPTIONS:
                columns = [a.column for a in attributes_named(clause, "nouns", "asks") if a.column]
                tests = (*wishes.wants(clause), *wishes.ranges(clause))
                self._question, self._leading = Question(tuple(columns), tests), Intent.OPTIONS
            case Intent.SEEN | Intent.REJECT | Intent.ACCEPT:
                self._judge(clause)
            case Intent.WITHDRAW | Intent.INDIFFERENT:
                self._withdraw(clause)
            case Intent.RESTART:
                self._restart(clause)
            case Intent.COMPLAIN:
                self._complain(clause)
            case Intent.MORE:
                self._leading = Intent.MORE
        self._named = tuple(row for row, _ in named_rows(clause)) or self._named

    def _wish(self, clause: Clause) -> None:
        before = len(self._wishes), len(self._events), len(self._degrees), self._unknown
        rows = self._named or self._context.focus
        self._wishes += wishes.wants(clause) + wishes.ranges(clause) + wishes.topics(clause)
        self._wishes += [
            *wishes.avoids(clause),
            *wishes.borrowed(clause, [r for r, _ in named_rows(clause)] or rows),
        ]
        self._events += lifts_in_passing(clause)
        self._degrees += [_turned(s.meaning, clause, s.start) for s in clause.of(Degree)]
        self._note_absences(clause)
        self._wishing.append(clause)
        self._mark_seeds(clause)
        if before != (len(self._wishes), len(self._events), len(self._degrees), self._unknown):
            if (
                clause.intent is Intent.WISH
                or clause.has("similar")
                or len(self._wishes) > before[0]
            ):
                self._leading = Intent.WISH

    def _mark_seeds(self, clause: Clause) -> None:
        """Items named in a wish are liked, unless the wish is for the item itself."""
        liking = clause.intent is Intent.LIKE or clause.has("similar", "praise")
        for span in clause.of(Titles):
            if (
                span.meaning.series
                and span.start not in clause.negated
                and not clause.has("similar", "praise")
            ):
                self._wishes.append(Topic(self._message.typed(span.start, span.end)))
                return
        named = named_rows(clause)
        if not named and liking and not clause.of(Values, Subject, Stranger):
            if points_at_items(clause) or self._named:
                named = [(row, is_negative(clause)) for row in referred_rows(clause, self._named)]
        only_named = len(clause.mentions) == len(named) and not any(no for _, no in named)
        if (
            named
            and only_named
            and not liking
            and not clause.has("same")
            and len(self._clauses) <= 2
            and not self._context.asked
        ):
            self._rows, self._leading = tuple(row for row, _ in named), Intent.QUESTION
            return
        if (
            clause.has("similar")
            and not clause.has("adding")
            and not self._named
            and any(not no for _, no in named)
        ):
            self._events += map(Unlike, self._context.state.liked)
        for row, unwanted in named:
            measured_from = "than" in clause.words and not unwanted
            self._mark([row], "rejected" if unwanted else "seen" if measured_from else "liked")

    def _note_absences(self, clause: Clause) -> None:
        for span in clause.of(Stranger):
            if span.start not in clause.negated:
                self._unknown = self._unknown or span.meaning.name
        for subject in clause.of(Subject):
            if subject.meaning.thing and subject.start not in clause.negated:
                if self._is_absent(subject.meaning.text, clause):
                    self._unknown = self._unknown or subject.meaning.text
                    self._wishes.remove(Topic(subject.meaning.text))
        self._unrecorded += [span.meaning.attribute.label for span in clause.of(Unrecorded)]
        free = {at for span in clause.of(Subject) for at in range(span.start, span.end)}
        if not any(
            span.start in free
            for span in self._message.aspects.within(clause.start, clause.end)
            if span.meaning.use == "nouns"
        ):
            named = attributes_named(clause, "nouns")
            self._unrecorded += [
                a.label
                for a in named
                if not a.column and a.label not in ("description", "category", "genre")
            ]

    def _is_absent(self, text: str, clause: Clause) -> bool:
        """Whether a kind of thing is nowhere in the catalogue."""
        if self._index.word_count(text.split()[-1]):
            return False
        if self._message.catalog.number(Measure.PRICE):
            return True
        if self._index.encoder is None:
            return len(clause.mentions) == 1 and not any(map(self._index.word_count, text.split()))
        return self._index.closeness(text) < _NEAR_ENOUGH and not any(
            map(self._index.word_count, text.split())
        )

    def _ask(self, clause: Clause) -> None:
        rows = referred_rows(clause, self._named)
        strangers = [span.meaning.name for span in clause.of(Stranger)]
        question, unrecorded = read_question(clause)
        subjects = clause.of(Subject)
        if subjects and not (
            clause.of(Titles, Positions) or points_at_items(clause) or len(rows) == 1
        ):
            if self._message.cue_until(subjects[-1].start, "title_lead") or not rows:
                strangers.append(subjects[-1].meaning.text)
        if (
            strangers
            and not clause.of(Titles, Positions)
            and not (points_at_items(clause) and question.tests)
        ):
            self._unknown = strangers[0]
        if clause.intent is Intent.COMPARE and len(rows) == 1:
            than = [
                row
                for row in self._context.focus[:1]
                if row not in rows and clause.of(Titles, Positions)
            ]
            rows = (*than, *rows) if than else self._context.present or rows
        if self._leading in _ASKING and rows == self._rows:
            earlier = self._question
            question = replace(
                question, columns=tuple(dict.fromkeys((*earlier.columns, *question.columns)))
            )
        self._rows, self._question, self._leading = rows, question, clause.intent
        self._unrecorded += unrecorded

    def _judge(self, clause: Clause) -> None:
        named = named_rows(clause, whole_series=clause.intent is not Intent.ACCEPT)
        if clause.intent is Intent.ACCEPT:
            self._unknown = next((span.meaning.name for span in clause.of(Stranger)), self._unknown)
            self._rows = referred_rows(clause, self._named)
            if len(self._rows) == 1 or named:
                self._mark(self._rows, "accepted")
            return
        self._wishes += wishes.avoids(clause) if clause.of(Values) else ()
        unnamed = clause.of(Values, Stranger, Subject) and not points_at_items(clause)
        rows = [row for row, _ in named] or ([] if unnamed else referred_rows(clause, self._named))
        if clause.intent is Intent.REJECT or clause.has("blame"):
            self._mark(rows, "rejected")
        elif not (clause.has("false_negation") and "not" in clause.words):
            praised = clause.has("praise") or (
                clause.of(Titles)
                and not {"already", "all"} & set(self._message.words)
                and not self._context.listed
            )
            self._mark(rows, "liked" if praised else "seen")
        self._degrees += [
            _turned(s.meaning, clause, s.start) for s in clause.of(Degree) if s.meaning.comparative
        ]

    def _withdraw(self, clause: Clause) -> None:
        events = withdrawals(clause)
        lifts = any(isinstance(event, Withdraw) for event in events)
        if not lifts and clause.of(Values, Limit) and not only_dismisses(clause):
            clause.intent = Intent.WISH
            self._wish(clause)
            return
        context = self._context
        if not events and not clause.mentions and clause.intent is Intent.WITHDRAW:
            if context.action is Action.NO_MATCH and context.offer:
                events = list(context.offer.events)
            elif only_dismisses(clause) and len(self._clauses) == 1 and not context.asked:
                events = [Withdraw(wish) for wish in context.latest]
        if not events and context.asked:
            events = [NoPreference(context.asked)]
        self._events += events

    def _restart(self, clause: Clause) -> None:
        """Dislikes stay: only a new conversation forgets them."""
        state = self._context.state
        self._events += [
            Withdraw(w) for w in state.wishes if isinstance(w, Want | Range | Topic | Order)
        ]
        self._events += map(Unlike, state.liked)
        self._context = replace(self._context, state=state.after(self._events), latest=())
        if clause.of(Values, Limit, Titles):
            self._wish(clause)

    def _complain(self, clause: Clause) -> None:
        """ "Those are not comedies" asks for comedies; "I never said comedy" does not."""
        disowning = "i" in clause.words and is_negative(clause) or "who" in clause.words
        if clause.of(Values, Limit, Subject) and disowning:
            self._events += [
                e
                for e in withdrawals(clause)
                if isinstance(e, Withdraw) and isinstance(e.wish, Want | Range | Topic)
            ]
        elif clause.of(Values, Limit):
            if "said" not in clause.words and "told" not in clause.words:
                objection = not clause.negated
                clause.negated = (
                    {span.start for span in clause.of(Values)}
                    if objection and points_at_items(clause)
                    else set()
                )
            self._wishes += wishes.wants(clause) + wishes.ranges(clause)
            self._wishes += wishes.avoids(clause)
            self._wishing.append(clause)

    def _read_background(self) -> None:
        """Asides give dislikes, and give wishes where the rest of the message has none."""
        stated = any(isinstance(wish, Want) for wish in self._wishes)
        for clause in self._clauses:
            if clause.intent is not Intent.ASIDE:
                continue
            found: list[Wish] = (
                [*wishes.avoids(clause)]
                if clause.of(Values) or clause.has("blame") or "allergic" in clause.words
                else []
            )
            if not stated and not self._named:
                found += wishes.wants(clause)
            if not any(isinstance(wish, Range) for wish in self._wishes):
                found += wishes.ranges(clause)
            self._wishes += found
            liked = [
                row for row, unwanted in named_rows(clause) if clause.of(Titles) and not unwanted
            ]
            self._mark(liked, "liked")
            if (found or liked) and self._leading is None:
                self._leading = Intent.WISH

    def _mark(self, rows: Sequence[int], verdict: Verdict) -> None:
        self._events += [Mark(self._message.catalog.ref(row), verdict) for row in rows]

    def _all_events(self) -> list[Event]:
        context = replace(self._context, state=self._context.state.after(self._events))
        events = [*self._events, *revise(self._index, context, self._stated(), self._manner())]
        anchors = self._named or (
            self._context.focus if len(self._context.focus) == 1 else self._context.present
        )
        for degree in self._degrees:
            if not any(isinstance(w, Range) and w.column == degree.column for w in self._wishes):
                events += critique(
                    self._index, self._message.context.state.after(events), degree, anchors
                )
        return events

    def _stated(self) -> list[Wish]:
        """The wishes, less those that the same message took back: "comedy, no wait, horror"."""
        stated = list(dict.fromkeys(self._wishes))
        for position, clause in enumerate(self._clauses):
            if position and (_CORRECTING | {"instead", "wait", "actually", "scratch"}) & set(
                clause.words
            ):
                later = [
                    w
                    for c in self._clauses[position:]
                    if c in self._wishing
                    for w in wishes.wants(c)
                ]
                columns = {column for want in later for column in want.columns}
                stated = [
                    w
                    for w in stated
                    if not isinstance(w, Want) or w in later or w.columns.isdisjoint(columns)
                ]
        return stated

    def _manner(self) -> Manner:
        words = set(self._message.words)
        definite = [clause for clause in self._wishing if clause.mentions]
        if _CORRECTING & words:
            return Manner.CORRECTING
        if "instead" in words or "rather" in words:
            return Manner.REPLACING
        if any(_adds(clause) for clause in definite):
            return Manner.ADDING
        if (
            any(clause.has("replacing") for clause in self._clauses)
            or self._message.word(0) == "no"
        ):
            return Manner.REPLACING
        if self._context.action is Action.CLOSE:
            return Manner.REPLACING
        return Manner.REPLACING if any(c.has("request") for c in definite) else Manner.UNMARKED


def _adds(clause: Clause) -> bool:
    """A word such as "and" adds to earlier wishes only if it comes before the clause's own."""
    message, first = clause.message, clause.mentions[0].start
    anywhere = {"too", "also", "well", "ones"} & set(clause.words)
    inside = any(
        cue.meaning == "adding"
        and (cue.end <= first or cue.end - cue.start > 1 and message.words[cue.start] == "in")
        for cue in message.cues.within(clause.start, clause.end)
    )
    return bool(anywhere) and clause.has("adding") or inside or clause.words[0] == "with"


def _turned(degree: Degree, clause: Clause, start: int) -> Degree:
    """ "Not old" asks for the other end of the scale, and so does "not too old"."""
    if start not in clause.negated and not (
        clause.message.word(start) == "too"
        and is_negative(clause)
        and "these" not in clause.words
        and "not" in clause.words
    ):
        return degree
    keeps_direction = clause.message.word(start) == "too"
    upward = degree.upward if keeps_direction else not degree.upward
    return Degree(degree.column, "high" if upward else "low")
