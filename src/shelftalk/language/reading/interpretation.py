"""From a message's acts and mentions to its meaning."""

from dataclasses import replace

from shelftalk.dialogue import Action
from shelftalk.language.context import Context
from shelftalk.language.meaning import Intent, Meaning
from shelftalk.language.reading import withdrawals
from shelftalk.language.reading.acts import corrected
from shelftalk.language.reading.items import Items
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.labels import ASKING, Act, Kind, Role
from shelftalk.language.reading.message import SURE, Message
from shelftalk.language.reading.questions import with_question
from shelftalk.language.reading.tokens import key_of
from shelftalk.language.reading.wishes import Wishes
from shelftalk.preferences import Mark, Withdraw

_BY_WEIGHT = (
    Act.MORE, Act.LIKE, Act.REJECT, Act.SEEN, Act.WITHDRAW, Act.RESTART, Act.REPEAT, Act.RECAP,
    Act.SURPRISE, Act.COMPLAIN, Act.BYE, Act.INDIFFERENT, Act.WISH, Act.OFFTOPIC, Act.HELP,
    Act.YES, Act.NO, Act.THANKS, Act.GREET, Act.ASIDE,
)  # fmt: skip
"""Which act speaks for a message that has no question and no definite request."""
_REACTIONS = {"liked": Act.LIKE, "seen": Act.SEEN, "rejected": Act.REJECT}
_LARGEST_COUNT = 100


def interpret(message: Message, knowledge: Knowledge, context: Context) -> Meaning:
    message = corrected(message, knowledge, context)
    for act in (Act.FOREIGN, Act.OFFTOPIC):
        if message.chances[act] > max(0.5, message.chances[Act.WISH] * (act is Act.OFFTOPIC)):
            return Meaning(Intent(act))
    if Act.UNDO in message.acts and message.chances[Act.UNDO] > message.chances[Act.WISH]:
        message = replace(message, mentions=[m for m in message.mentions if m.certainty >= SURE])
    opening = withdrawals.of_everything(message, context)
    meaning = _meaning(message, knowledge, replace(context, state=context.state.after(opening)))
    undone = Act.UNDO in message.acts and not meaning.events
    intent = Intent.UNDO if undone else meaning.intent
    return replace(meaning, intent=intent, events=(*opening, *meaning.events))


def _meaning(message: Message, knowledge: Knowledge, context: Context) -> Meaning:
    items = Items(message, knowledge, context)
    wishes = Wishes(message, knowledge, context, items.anchors)
    marks = items.marks()
    counts = (m.quantity for m in message.mentions if m.kind is Kind.COUNT)
    count = next((int(n.high) for n in counts if n and 1 <= n.high <= _LARGEST_COUNT), None)
    meaning = Meaning(
        Intent.WISH,
        (*wishes.events(), *marks),
        count=count,
        insists=not message.acts.isdisjoint((Act.SURPRISE, Act.MORE))
        or key_of(message.tokens[:2]) == "showme",
        unknown=wishes.unknown or items.unknown(),
        unknown_liked=not wishes.unknown and bool(message.having(Role.LIKE)),
        unrecorded=tuple(dict.fromkeys(wishes.unrecorded)),
    )
    asking = max(ASKING, key=message.chances.__getitem__)
    asks = asking in message.acts and message.chances[asking] > message.chances[Act.HELP]
    taken = any(isinstance(mark, Mark) and mark.verdict == "accepted" for mark in marks)
    if taken or (Act.ACCEPT in message.acts and not wishes and not asks):
        return replace(meaning, intent=Intent.ACCEPT, rows=tuple(items.given(Role.TAKE)))
    # "A cheap one, and what is its address?" has to be found before it can be asked about.
    if asks and (not wishes or items.picked or items.named(Role.ASK)):
        return with_question(replace(meaning, intent=Intent(asking)), items)
    if items.named(Role.WANT) and not wishes:
        return with_question(replace(meaning, intent=Intent.QUESTION), items)
    return replace(meaning, intent=_intent(message, meaning, bool(wishes), context))


def _intent(message: Message, meaning: Meaning, wishes: bool, context: Context) -> Intent:
    if Act.INTERVIEW in message.acts:
        return Intent.INTERVIEW
    if wishes:
        return Intent.COMPLAIN if Act.COMPLAIN in message.acts else Intent.WISH
    if meaning.count:
        return Intent.MORE
    # A reaction or a withdrawal counts only if it came to something.
    acts = {*message.acts} - {Act.WITHDRAW, Act.LIKE, Act.SEEN}
    for event in meaning.events:
        if isinstance(event, Mark | Withdraw):
            acts.add(_REACTIONS[event.verdict] if isinstance(event, Mark) else Act.WITHDRAW)
    if context.offer and not meaning.events and (answers := acts & {Act.YES, Act.NO}):
        return Intent(max(answers, key=message.chances.__getitem__))
    if context.action is Action.ASK and Act.INDIFFERENT in acts:
        acts.discard(Act.BYE)
    otherwise = Act.INDIFFERENT if Act.WITHDRAW in message.acts else Act.WISH
    return Intent(next((act for act in _BY_WEIGHT if act in acts), otherwise))
