"""The turn that searches: filter, retrieve (EXNode), choose an action (ELNode), and word it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from shelftalk.catalog import Mask, Measure
from shelftalk.dialogue import Action, Reply, Trace
from shelftalk.language.meaning import Intent
from shelftalk.language.wording.terms import joined, phrase, phrases, quoted, shortened
from shelftalk.methods.dreams.answers import explain, pick
from shelftalk.methods.dreams.dead_ends import nothing_left
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.methods.dreams.history import marked
from shelftalk.methods.dreams.retrieve import Retrieval
from shelftalk.methods.dreams.search import Decision, Situation
from shelftalk.methods.dreams.situations import list_size, situation_of
from shelftalk.methods.options import LONGEST_LIST
from shelftalk.methods.replying import TRACED_ITEMS
from shelftalk.preferences import (
    Audience,
    AvoidText,
    ItemRef,
    Order,
    Range,
    Topic,
    Unlike,
    Want,
    Wish,
    plain,
)

_CANDIDATES = 500
_MOST_NAMED, _SHORT_TOPIC = 3, 3


def recommend_or_ask(exchange: Exchange) -> Reply:
    index, state = exchange.index, exchange.state
    fitting = index.matching(state)
    allowed = fitting & index.unmarked(state)
    if exchange.meaning.intent is Intent.UNDO or any(isinstance(w, Order) for w in exchange.added):
        # "The cheapest" is a question about all of them, those just shown included.
        allowed = fitting & _unjudged(exchange)
    if not allowed.any():
        if (
            exchange.meaning.intent is Intent.SURPRISE
            and fitting[list(exchange.context.present[:1])].any()
        ):
            return pick(exchange)
        return _from_those_shown(exchange, fitting) or nothing_left(exchange, bool(fitting.any()))
    found = exchange.finder.best(state, allowed, _CANDIDATES)
    found = exchange.finder.reranked(state, found)
    is_new = any(isinstance(wish, Topic) for wish in exchange.added)
    if (
        is_new
        and not found.on_topic.any()
        and (again := _from_those_shown(exchange, fitting, False))
    ):
        return again
    situation = situation_of(exchange, found, int(allowed.sum()))
    decision = exchange.policy(
        exchange.catalog, situation, exchange.config.search, exchange.seed + exchange.context.turn
    )
    trace = replace(
        _trace(exchange, found, decision.rows), actions=decision.weighed, notes=decision.notes
    )
    if decision.action is Action.EXPLAIN:
        return explain(exchange, exchange.context.present, trace)

    if found.exact:
        # Someone who asks for mittens is not helped by the gloves that would fill the list.
        decision = replace(decision, rows=decision.rows[: found.exact])
    speaker, asking = exchange.speaker, decision.action is Action.ASK
    suggestions = speaker.suggestions(_obtainable(exchange, decision.options))
    question = ""
    if decision.column:
        question = speaker.question("ask" if asking else "follow_up", decision.column, suggestions)
    elif asking:
        question = speaker.say("ask_open")
    notes = _notes(exchange)
    if asking:
        if exchange.added:
            notes.append(
                speaker.say("acknowledge", wishes=joined(phrases(exchange.catalog, exchange.added)))
            )
        lines = [" ".join([*notes, question])]
    else:
        opening = " ".join([*notes, _opening(exchange, decision)])
        closing = " ".join(
            filter(None, [*_caveats(exchange, situation, found, decision), question])
        )
        lines = [opening, *_entries(exchange, decision.rows), closing]
    return exchange.reply(
        decision.action,
        *lines,
        rows=decision.rows,
        asks=decision.column,
        suggestions=suggestions,
        trace=trace,
    )


def show_again(exchange: Exchange) -> Reply:
    """The last list, less any item that breaks a wish made since."""
    fitting = exchange.index.matching(exchange.state)
    rows = [row for row in exchange.context.present if fitting[row]]
    if not rows:
        return recommend_or_ask(exchange)
    opening = exchange.speaker.say("list_again")
    return exchange.reply(Action.RECOMMEND, opening, *_entries(exchange, rows), rows=rows)


def _from_those_shown(exchange: Exchange, fitting: Mask, exhausted: bool = True) -> Reply | None:
    """A wish that only earlier items meet is a request for those."""
    state = exchange.state
    stated = [plain(event) for event in exchange.meaning.events if isinstance(event, Wish)]
    limits = any(isinstance(w, Want) or (isinstance(w, Range) and not w.relative) for w in stated)
    allowed = fitting & _unjudged(exchange)
    found = exchange.finder.best(state, allowed, LONGEST_LIST)
    on_topic = found.on_topic.any() and any(isinstance(wish, Topic) for wish in stated)
    if not (allowed.any() and ((limits and exhausted) or on_topic)):
        return None
    rows = (found.rows[found.on_topic] if on_topic else found.rows)[: list_size(exchange)].tolist()
    opening = exchange.speaker.say("list_narrowed", wishes=exchange.speaker.wishes(state.wishes))
    lines = opening, *_entries(exchange, rows)
    return exchange.reply(Action.RECOMMEND, *lines, rows=rows, trace=_trace(exchange, found, rows))


def _trace(exchange: Exchange, found: Retrieval, shown: Sequence[int]) -> Trace:
    def top_ids(rows: Iterable[int]) -> tuple[str, ...]:
        return tuple(exchange.catalog.ids[row] for row in dict.fromkeys(rows))[:TRACED_ITEMS]

    ranking = top_ids([*shown, *found.rows[:TRACED_ITEMS].tolist()])
    unrefined = ranking if found.unrefined is None else top_ids(found.unrefined.tolist())
    return Trace(queries=found.queries, ranking=ranking, unrefined=unrefined)


def _obtainable(exchange: Exchange, options: Sequence[Want | Range]) -> Sequence[Want | Range]:
    """The search knows items and not their variants, so it may offer a size sold only in blue."""
    filters, wishes = exchange.index.filter, exchange.state.wishes
    if not any(map(filters.tells_variants_apart, wishes)):
        return options
    return [option for option in options if filters.matching([*wishes, option]).any()] or options


def _unjudged(exchange: Exchange) -> Mask:
    return exchange.index.unmarked(replace(exchange.state, shown=()))


def _notes(exchange: Exchange) -> list[str]:
    """What the user should know before the list or the question."""
    meaning, speaker = exchange.meaning, exchange.speaker
    notes = [speaker.say("apology")] if meaning.intent is Intent.COMPLAIN else []
    if meaning.unknown:
        notes.append(speaker.say("unknown_ignored", name=shortened(meaning.unknown, 60)))
    if meaning.unrecorded:
        notes.append(exchange.on_unrecorded("unrecorded_ignored"))
    # A wish that lives on as a preference, or in a wider one, has not gone.
    held = list(map(plain, exchange.state.wishes))
    values = {option for wish in held if isinstance(wish, Want) for option in wish.options}
    dropped = [
        wish
        for wish in map(plain, exchange.context.state.wishes)
        if wish not in held and not (isinstance(wish, Want) and values.issuperset(wish.options))
    ]
    # A limit that only moves is plain from the reply.
    moved = {wish.column for wish in exchange.added if isinstance(wish, Range)}
    dropped = [wish for wish in dropped if not (isinstance(wish, Range) and wish.column in moved)]
    if dropped:
        notes.append(speaker.say("dropped", wishes=quoted(exchange.catalog, dropped)))
    if names := _titles(exchange, (e.item for e in meaning.events if isinstance(e, Unlike))):
        notes.append(speaker.say("unliked", names=names))
    wanted = marked(meaning.events, "liked") + marked(meaning.events, "accepted")
    if len(exchange.index.rows_of(wanted)) < len(wanted):
        notes.append(speaker.say("vanished"))
    return notes


def _opening(exchange: Exchange, decision: Decision) -> str:
    state, speaker, intent = exchange.state, exchange.speaker, exchange.meaning.intent
    before = exchange.context.state
    if decision.doubted:
        return speaker.say("list_doubted", value=decision.doubted.name)
    wishes = speaker.wishes(state.wishes, topics=False) if state.wishes else ""
    if intent is Intent.UNDO and wishes:
        return speaker.say("list_undone", wishes=wishes)
    unchanged = (state.wishes, state.liked) == (before.wishes, before.liked)
    if unchanged and exchange.context.listed and intent is not Intent.COMPLAIN:
        # A button is read as a wish, and its reply says which item it was about.
        for key, verdict in (("list_not_that", "rejected"), ("list_known", "seen")):
            names = _titles(exchange, marked(exchange.meaning.events, verdict))
            if names and intent is Intent.WISH:
                return speaker.say(key, names=names)
        keys = {
            Intent.REJECT: "list_rejected",
            Intent.NO: "list_rejected",
            Intent.SEEN: "list_seen",
        }
        return speaker.say("list_more" if exchange.invited else keys.get(intent, "list_more"))
    liked = exchange.index.rows_of(state.liked)[-3:]
    if liked and (state.liked != before.liked or not wishes):
        titles = joined(exchange.catalog.titles[row] for row in liked)
        return speaker.say(
            "list_similar", liked=titles, wishes=f", and want {wishes}" * bool(wishes)
        )
    if wishes and wishes == speaker.wishes(state.wishes):
        return speaker.say("list_wishes", wishes=wishes)
    if wishes:
        bare = wishes == exchange.catalog.plural
        return speaker.say("list_topics" if bare else "list_suited", wishes=wishes)
    ranked = exchange.catalog.number(Measure.POPULARITY) or exchange.catalog.number(Measure.RATING)
    return speaker.say("list_plain" if ranked else "list_plain_unranked")


def _titles(exchange: Exchange, items: Iterable[ItemRef]) -> str:
    """Empty where there are too many to name."""
    rows = exchange.index.rows_of(items)
    return joined(exchange.catalog.titles[row] for row in rows) if len(rows) <= _MOST_NAMED else ""


def _caveats(
    exchange: Exchange, situation: Situation, found: Retrieval, decision: Decision
) -> list[str]:
    speaker = exchange.speaker
    is_all = len(decision.rows) < situation.list_size and not found.exact
    caveats = [speaker.say("short")] if is_all else []
    on_topic = int(np.isin(decision.rows, found.rows[found.on_topic]).sum())
    # No row spells out a situation, so only short topics are worth a caveat.
    short = [t for t in exchange.state.of(Topic) if len(t.text.split()) <= _SHORT_TOPIC]
    topics = joined(phrases(exchange.catalog, short))
    untold = not exchange.catalog.lists_products and exchange.catalog.description is None
    if topics and untold and any(isinstance(w, Topic) for w in exchange.added):
        caveats.append(speaker.say("titles_only", topics=topics))
    elif topics and on_topic == 0:
        caveats.append(speaker.say("off_topic", topics=topics))
    elif topics and on_topic < len(decision.rows):
        count = "is" if on_topic == 1 else f"{on_topic} are"
        caveats.append(speaker.say("partly_on_topic", count=count, topics=topics))
    return [*caveats, *_unconfirmed(exchange, decision.rows)]


def _unconfirmed(exchange: Exchange, rows: Sequence[int]) -> Iterator[str]:
    """Where a row's silence could do harm: about an allergen, or about a child's age."""
    for wish in exchange.state.wishes:
        if isinstance(wish, AvoidText):
            claim = f"free from {wish.text}"
        elif isinstance(wish, Audience) and wish.who == "children":
            claim = f"suitable {phrase(exchange.catalog, wish)}"
        else:
            continue
        confirmed = exchange.index.claims.of(wish).confirmed
        matters = confirmed.any() or not isinstance(wish, AvoidText) or wish.including
        silent = [exchange.catalog.titles[row] for row in rows if not confirmed[row]]
        if silent and matters and (exchange.catalog.lists_products or isinstance(wish, Audience)):
            claim = f"{'are' if silent[1:] else 'is'} {claim}"
            names = "these" if len(silent) == len(rows) > 1 else joined(silent)
            yield exchange.speaker.say("unconfirmed", names=names, claim=claim)


def _entries(exchange: Exchange, rows: Sequence[int]) -> list[str]:
    """Numbered lines. With a topic each also has a line of description, to show that it fits."""
    facts, state = exchange.facts, exchange.state
    lines = []
    for place, row in enumerate(rows, start=1):
        lines.append(f"{place}. {facts.line(row, state)}")
        if state.of(Topic) and (blurb := facts.blurb(row)):
            lines.append(f"   {blurb}")
    return lines
