"""From a filled form to a meaning. A note that fails a check is left out."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from shelftalk.catalog.words import name_key
from shelftalk.language.context import Context
from shelftalk.language.llm import grounding
from shelftalk.language.llm.form import Kind, Note
from shelftalk.language.llm.utterance import names
from shelftalk.language.meaning import Intent, Meaning, Question
from shelftalk.language.reading.critiques import Degree, critique
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.revision import Manner, revise
from shelftalk.language.title_matching import TitleMatcher
from shelftalk.preferences import (
    Avoid,
    AvoidText,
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
    columns_of,
)

ABOUT_ITEMS = (Intent.QUESTION, Intent.COMPARE, Intent.WHY)
_VERDICTS: dict[Kind, Verdict] = {Kind.LIKED: "liked", Kind.SEEN: "seen", Kind.REJECTED: "rejected"}
_LONGEST_TOPIC = 80


@dataclass
class Interpretation:
    knowledge: Knowledge
    matcher: TitleMatcher
    context: Context
    translated: bool
    """The message is not in English, so a value need not resemble the words that it came from."""
    events: list[Event] = field(default_factory=list)
    wishes: list[Wish] = field(default_factory=list)
    degrees: list[Degree] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)
    columns: list[str] = field(default_factory=list)
    count: int | None = None
    unknown: str | None = None

    def meaning(self, intent: Intent, notes: Iterable[Note]) -> Meaning:
        for note in notes:
            self._take(note)
        if intent in (*ABOUT_ITEMS, Intent.OPTIONS):
            return self._question(intent)
        if intent is Intent.RESTART:
            self._restart()
        rows = tuple(dict.fromkeys(self.rows)) or self.context.focus
        if intent is Intent.ACCEPT and len(rows) == 1:
            self._mark(rows, "accepted")
        if intent is Intent.INDIFFERENT and self.context.asked:
            self.events.append(NoPreference(self.context.asked))
        rows = rows if intent is Intent.ACCEPT else ()
        return Meaning(intent, self._events(), rows, count=self.count, unknown=self.unknown)

    def _take(self, note: Note) -> None:
        numeric = note.column in self.knowledge.catalog.numbers
        match note.kind:
            case Kind.WANT | Kind.AVOID if not numeric:
                self._wish(note)
            case Kind.MIN | Kind.MAX if numeric:
                self._limit(note)
            case Kind.MORE | Kind.LESS | Kind.MOST | Kind.LEAST if numeric:
                self.degrees.append(Degree(note.column, note.kind.value))
            case Kind.DROP:
                self._drop(note)
            case Kind.LIKED | Kind.SEEN | Kind.REJECTED:
                self._mark(self._rows(note), _VERDICTS[note.kind])
            case Kind.ITEM:
                self.rows += self._rows(note)
            case Kind.ASKS if self._is_column(note.column):
                self.columns.append(note.column)
            case Kind.COUNT if note.value.isdecimal() and len(note.value) <= 2:
                self.count = int(note.value) or None

    def _wish(self, note: Note) -> None:
        options, text = grounding.values(note, self.knowledge), note.value.strip()
        wanted, facet = note.kind is Kind.WANT, self.knowledge.catalog.facets.get(note.column)
        if options and not wanted:
            self.wishes += map(Avoid, options)
        elif options:
            disliked = self._unnamed_dislikes(note)
            free = tuple(option for option in options if name_key(option.name) not in disliked)
            self.wishes += [Want(free)] if free else []
        elif not name_key(text) or len(text) > _LONGEST_TOPIC:
            return
        elif facet and facet.people:
            if wanted and grounding.is_said(note, text):
                self.unknown = note.said
        elif not wanted:
            self.wishes.append(self.knowledge.lexicon.ban(text))
        elif name_key(text) not in self._unnamed_dislikes(note):
            self.wishes.append(Topic(text))

    def _unnamed_dislikes(self, note: Note) -> set[str]:
        disliked = map(dislike_name, self.context.state.wishes)
        return {name_key(name) for name in disliked if name and not names(note.said, name)}

    def _limit(self, note: Note) -> None:
        figure = grounding.bound(note, self.knowledge.catalog.numbers[note.column], self.translated)
        if figure is None:
            return
        # Two bounds make one range, or the second would override the first.
        same = [w for w in self.wishes if isinstance(w, Range) and w.column == note.column]
        limit = same[0] if same else Range(note.column)
        limit = replace(limit, low=figure) if note.kind is Kind.MIN else replace(limit, high=figure)
        self.wishes = [*(wish for wish in self.wishes if wish not in same), limit]

    def _drop(self, note: Note) -> None:
        held = self.context.state.wishes
        named = [w for w in held if name_key(note.value) in map(name_key, _names_in(w))]
        if not named and self._is_column(note.column):
            named = [w for w in held if note.column in columns_of(w) and not dislike_name(w)]
            self.events.append(NoPreference(note.column))
        disliked = self._unnamed_dislikes(note)
        self.events += [Withdraw(w) for w in named if name_key(dislike_name(w)) not in disliked]

    def _restart(self) -> None:
        state = self.context.state
        self.events += [Withdraw(wish) for wish in state.wishes if not dislike_name(wish)]
        self.events += map(Unlike, state.liked)

    def _rows(self, note: Note) -> list[int]:
        rows = grounding.rows(note, self.context, self.matcher, self.translated)
        if not rows and any(map(str.isalpha, note.value)) and names(note.said, note.value):
            self.unknown = note.said
        return rows

    def _mark(self, rows: Iterable[int], verdict: Verdict) -> None:
        self.events += [Mark(self.knowledge.catalog.ref(row), verdict) for row in rows]

    def _is_column(self, name: str) -> bool:
        catalog = self.knowledge.catalog
        return name in catalog.facets or name in catalog.numbers or name in catalog.texts

    def _question(self, intent: Intent) -> Meaning:
        extremes = (Order(degree.column, degree.upward) for degree in self.degrees)
        tests = tuple(wish for wish in self.wishes if not isinstance(wish, Topic))
        question = Question(tuple(dict.fromkeys(self.columns)), tests, next(extremes, None))
        several = question.extreme or intent is Intent.COMPARE
        rows = self.rows or (self.context.present if several else self.context.focus)
        return Meaning(intent, (), tuple(dict.fromkeys(rows)), question, unknown=self.unknown)

    def _events(self) -> tuple[Event, ...]:
        index, context = self.knowledge.index, self.context
        cleared = replace(context, state=context.state.after(self.events))
        revision = revise(index, cleared, list(dict.fromkeys(self.wishes)), Manner.UNMARKED)
        # A guessed value must not lift a dislike in passing, as "nut roast" would lift "no nuts".
        kept = (e for e in revision if not (isinstance(e, Withdraw) and dislike_name(e.wish)))
        events = [*self.events, *kept]
        anchors = self.rows or (context.focus if len(context.focus) == 1 else context.present)
        for degree in self.degrees:
            events += critique(index, context.state.after(events), degree, anchors)
        return tuple(events)


def dislike_name(wish: Wish) -> str:
    """What a dislike rules out. Empty for any other wish."""
    return _names_in(wish)[0] if isinstance(wish, Avoid | AvoidText) else ""


def _names_in(wish: Wish) -> list[str]:
    match wish:
        case Want(options):
            return [option.name for option in options]
        case Avoid(value):
            return [value.name]
        case Topic(text) | AvoidText(text):
            return [text]
    return []
