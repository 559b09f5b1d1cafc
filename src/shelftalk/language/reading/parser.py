"""From the model's outputs to a message's acts and mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from shelftalk.language.context import Context
from shelftalk.language.reading.labels import ASKING, Act, Kind, Role
from shelftalk.language.reading.message import Mention, Message
from shelftalk.language.reading.model import HEADS, Floats, Model, last_turn, softmax
from shelftalk.language.reading.proposals import Proposer
from shelftalk.language.reading.quantities import places, quantity
from shelftalk.language.reading.resolving import Resolver
from shelftalk.language.reading.tokens import Token, key_of, text_of, tokenize

_WINDOW = 90
"""The most tokens that the model reads at once."""
_MOST_PIECES, _MOST_MENTIONS = 1000, 32
"""They bound the cost of a message. Prose of 4,000 characters has about 900 pieces."""
_AVOIDED = 0.35
"""A doubtful exclusion is kept from this chance on, unless a wish is likelier."""
_ABOUT_ITEMS = (*ASKING, Act.LIKE, Act.SEEN, Act.REJECT, Act.ACCEPT)
_KINDS, _ROLES = list(Kind), list(Role)


class Parser:
    def __init__(self, proposer: Proposer, model: Model) -> None:
        self._proposer, self._model, self._catalog = proposer, model, proposer.catalog
        self._resolver = Resolver(proposer, model)
        self.linker = self._resolver.linker

    def parse(self, text: str, context: Context) -> Message:
        every = tokenize(text)
        tokens = every[: self._model.vocabulary.fitting((t.text for t in every), _MOST_PIECES)]
        if not any(token.key for token in tokens):
            return Message(tokens, dict.fromkeys(Act, 0.0) | {Act.HELP: 1.0}, [])
        asked = (a.label for a in self.linker.attributes if a.column and a.column == context.asked)
        last = last_turn(context, next(asked, ""))
        hints = self._proposer.hints(tokens, context.present)
        said = [token.text for token in tokens]
        parts = [self._model.read(last, said[part], hints[part]) for part in _windows(tokens)]
        logits = np.max([whole[HEADS.acts] for whole, _ in parts], axis=0)
        outputs = np.concatenate([own for _, own in parts])
        edges = softmax(outputs[:, HEADS.edges])
        spans = [part for span in _spans(edges, tokens) for part in self._parts(tokens, span)]
        chances = dict(zip(Act, (1 / (1 + np.exp(-logits))).tolist(), strict=True))
        message = Message(
            tokens, chances, [], len(tokens) < len(every) or len(spans) > _MOST_MENTIONS
        )
        for span in spans[:_MOST_MENTIONS]:
            output, chance = outputs[span].mean(axis=0), 1 - float(edges[span, 0].mean())
            if mention := self._mention(message, span, output, context):
                message.mentions.append(replace(mention, certainty=chance * mention.certainty))
        return message

    def _parts(self, tokens: Sequence[Token], span: slice) -> list[slice]:
        """Two values that were taken for one mention, as in "action comedy"."""
        names = self._proposer.names

        def is_value(part: slice) -> bool:
            found = names.best_value(key_of(tokens[part]))
            return found is not None and found.whole

        if not (is_value(span) or names.has_title(key_of(tokens[span]))):
            for cut in range(span.start + 1, span.stop):
                if all(map(is_value, halves := [slice(span.start, cut), slice(cut, span.stop)])):
                    return halves
        return [span]

    def _mention(
        self, message: Message, span: slice, output: Floats, context: Context
    ) -> Mention | None:
        tokens, proposer = message.tokens, self._proposer
        kind, text = _KINDS[output[HEADS.kinds].argmax()], text_of(tokens[span])
        rows, series = list[int](), False
        chances = softmax(output[HEADS.roles])
        about_item = _ROLES[chances.argmax()] in (Role.LIKE, Role.SEEN, Role.TAKE)
        if kind is Kind.TITLE or (kind is Kind.TERM and about_item):
            recent = (*context.focus, *context.present)
            rows, series = proposer.titles(_dated(tokens, span, proposer), recent)
            value = proposer.names.best_value(key_of(tokens[span]))
            is_value = value is not None and (not rows or (value.whole and series))
            kind = Kind.TERM if is_value else Kind.TITLE if rows else kind
        mention = Mention(span.start, span.stop, text, kind, *_role(chances, kind, message))
        match kind:
            case Kind.COUNT | Kind.AGE:
                return replace(mention, quantity=quantity(text))
            case Kind.PLACE:
                return replace(mention, rows=_placed(tokens[span], context))
            case Kind.TITLE:
                return replace(mention, rows=tuple(rows if series else rows[:1]), series=series)
        if linked := self._resolver.linked(mention, tokens, output, context):
            return linked
        telling = any(t.key and t.word not in proposer.lexicon.chatter for t in tokens[span])
        return mention if kind is Kind.COLUMN or (kind is Kind.TERM and telling) else None


def _role(chances: Floats, kind: Kind, message: Message) -> tuple[Role, float]:
    """The likeliest role that suits the mention's kind and the message's acts, and its chance."""
    own, acts = dict(zip(Role, chances.tolist(), strict=True)), message.acts
    if kind not in (Kind.TITLE, Kind.PLACE):
        instead = {Role.LIKE: Role.WANT, Role.SEEN: Role.NONE, Role.TAKE: Role.PICK}
        instead |= {Role.ASK: Role.WANT} if acts.isdisjoint(ASKING) else {}
        instead |= {Role.PICK: Role.WANT} if acts.isdisjoint(_ABOUT_ITEMS) else {}
    else:
        instead = {Role.WANT: Role.LIKE} if Act.LIKE in acts else {}
    for role, other in instead.items():
        own[other] += own.pop(role)
    avoided = own[Role.AVOID] >= max(_AVOIDED, own.get(Role.WANT, 0))
    role = Role.AVOID if avoided else max(own, key=own.__getitem__)
    # All of these ask for the thing, so doubt between them is no doubt of that.
    wishing = (Role.WANT, Role.ALLOW, Role.KEEP)
    return role, sum(own.get(one, 0) for one in wishing) if role in wishing else own[role]


def _windows(tokens: Sequence[Token]) -> list[slice]:
    """Stretches that the model can read, which end with a sentence where one ends."""
    cuts = [0]
    while len(tokens) - cuts[-1] > _WINDOW:
        reach = range(cuts[-1] + _WINDOW, cuts[-1] + _WINDOW // 2, -1)
        cuts.append(next((at for at in reach if tokens[at - 1].ends_sentence), reach[0]))
    return [slice(start, end) for start, end in pairwise([*cuts, len(tokens)])]


def _spans(edges: Floats, tokens: Sequence[Token]) -> Iterator[slice]:
    start = None
    for at, (outside, opening, further) in enumerate([*edges.tolist(), [1, 0, 0]]):
        if start is not None and (outside > 0.5 or opening > further):
            if any(token.key for token in tokens[start:at]):
                yield slice(start, at)
            start = None
        if start is None and outside <= 0.5:
            start = at


def _placed(tokens: Sequence[Token], context: Context) -> tuple[int, ...]:
    listed = context.listed
    if (found := places(text_of(tokens), len(listed))) is not None:
        return tuple(listed[at] for at in found if 0 <= at < len(listed) and listed[at] >= 0)
    said = [token.word for token in tokens]
    if said[-1] in ("it", "one", "that", "this") and said[0] not in ("none", "neither", "which"):
        return context.focus
    several = len(context.focus) > 1 and said[0] in ("both", "they")
    return context.focus if several else context.present or context.focus


def _dated(tokens: Sequence[Token], span: slice, proposer: Proposer) -> Sequence[Token]:
    """A title with the year after it, where that picks one of its namesakes: "Dune (2021)"."""
    year = [t for t in tokens[span.stop : span.stop + 2] if len(t.word) == 4 and t.word.isdecimal()]
    longer = [*tokens[span], *year]
    return longer if proposer.names.has_title(key_of(longer)) else tokens[span]
