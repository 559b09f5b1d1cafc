"""From a turn to what the search is told about it."""

from itertools import pairwise

from shelftalk.dialogue import Action, Turn
from shelftalk.language.meaning import Intent
from shelftalk.methods.dreams.exchange import Exchange
from shelftalk.methods.dreams.retrieve import Retrieval
from shelftalk.methods.dreams.search import Situation
from shelftalk.methods.options import LONGEST_LIST
from shelftalk.preferences import Mark, Order, Range, Topic, Want, Wish, columns_of

_WANTS_ITEMS = {
    Intent.MORE,
    Intent.SURPRISE,
    Intent.LIKE,
    Intent.SEEN,
    Intent.COMPLAIN,
    Intent.WITHDRAW,
    Intent.UNDO,
}


def list_size(exchange: Exchange) -> int:
    return min(exchange.meaning.count or exchange.config.list_size, LONGEST_LIST)


def situation_of(exchange: Exchange, found: Retrieval, total: int) -> Situation:
    meaning, context, state = exchange.meaning, exchange.context, exchange.state
    steered = bool(state.liked or state.of(Topic) or found.preferred)
    informed = bool(state.wishes or state.liked)
    critiqued = any(
        isinstance(w, Order) or (isinstance(w, Range) and w.relative) for w in exchange.added
    )
    insists = (
        meaning.intent in _WANTS_ITEMS
        or (meaning.insists and informed)
        or critiqued
        or bool(meaning.count)
    )
    repeated = (
        meaning.intent is Intent.WISH
        and not exchange.added
        and context.turn > 0
        and context.action is not Action.OTHER
    )
    rejected = [e.item for e in meaning.events if isinstance(e, Mark) and e.verdict == "rejected"]
    turned_down = [row for row in exchange.index.rows_of(rejected) if row in context.listed]
    if meaning.intent is Intent.NO:
        turned_down = list(context.present)
    # With a topic, only the items on it are worth asking questions about.
    on_topic = min(int(found.on_topic.sum()), found.preferred or len(found.rows))
    on_topic = max(on_topic, list_size(exchange))
    return Situation(
        rows=found.rows[:on_topic],
        scores=found.scores[:on_topic],
        total=total if on_topic >= len(found.rows) else on_topic,
        list_size=list_size(exchange),
        settled=state.settled | context.asked_before,
        may_ask=not (insists or repeated or exchange.invited),
        may_invite=not _invited_in_vain(exchange),
        may_recommend=meaning.intent is not Intent.INTERVIEW,
        rejected=() if exchange.added else turned_down,
        hesitant=meaning.intent in (Intent.INDIFFERENT, Intent.YES)
        and context.action is Action.RECOMMEND
        and not context.asked,
        wanted=frozenset(option for want in state.of(Want) for option in want.options),
        questions_in_a_row=context.questions_in_a_row,
        steered=steered,
        ordered=bool(state.of(Order)) or exchange.finder.scorer is not None,
        requested=_expects_a_list(exchange),
        indifferent=frozenset(state.indifferent),
        turn=context.turn,
    )


def _expects_a_list(exchange: Exchange) -> bool:
    """An answer does not call for a list, nor does a period or a budget with nothing else."""
    context, state = exchange.context, exchange.state
    if exchange.meaning.intent is Intent.INTERVIEW:
        return False
    if state.liked != context.state.liked or context.action is Action.NO_MATCH:
        return True
    if state.liked and context.action is Action.OTHER and not context.listed:
        # Likes that were known beforehand, as from a file of ratings, have yet to bring a list.
        return True
    if 0 < len(state.rejected) - len(context.state.rejected) < len(context.present):
        # Someone who turns down one item of a list wants another in its place.
        return True
    unasked = any(context.asked not in columns_of(wish) for wish in exchange.added)
    return unasked and not all(isinstance(wish, Range) for wish in state.wishes)


def _invited_in_vain(exchange: Exchange) -> bool:
    """Whether an open question has already brought out nothing."""
    replies = [turn for turn in exchange.finder.turns if turn.state]
    return any(
        asked.action is Action.ASK and not asked.asks and _wishes(asked) == _wishes(following)
        for asked, following in pairwise(replies)
    )


def _wishes(turn: Turn) -> tuple[Wish, ...]:
    return turn.state.wishes if turn.state else ()
