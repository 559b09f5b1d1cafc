"""From the model's outputs to a message's acts and mentions."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from shelftalk.language.context import Context
from shelftalk.language.reading.labels import ASKING, Act, Kind, Role
from shelftalk.language.reading.message import SURE, Mention, Message
from shelftalk.language.reading.model import HEADS, Floats, Model, last_turn, softmax
from shelftalk.language.reading.needs import Need, Needs
from shelftalk.language.reading.proposals import Proposer
from shelftalk.language.reading.quantities import places, quantity
from shelftalk.language.reading.resolving import Resolver
from shelftalk.language.reading.tokens import Token, key_of, text_of, tokenize
from shelftalk.preferences import Audience

_WINDOW = 90
"""The most tokens that the model reads at once."""
_MOST_PIECES, _MOST_MENTIONS = 1000, 32
"""They bound the cost of a message. Prose of 4,000 characters has about 900 pieces."""
_AVOIDED = 0.35
"""A doubtful exclusion is kept from this chance on, unless a wish is likelier."""
_ABOUT_ITEMS = (*ASKING, Act.LIKE, Act.SEEN, Act.REJECT, Act.ACCEPT)
_KINDS, _ROLES = list(Kind), list(Role)


class Parser:
    def __init__(self, proposer: Proposer, model: Model, needs: Needs | None = None) -> None:
        self._proposer, self._model, self._catalog = proposer, model, proposer.catalog
        self._needs = needs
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
        signed = (self._with_sign(tokens, span) for span in _spans(edges, tokens))
        needs = self._needs.find(tokens)[:_MOST_MENTIONS] if self._needs else []
        rest = (part for span in signed for part in _without(needs, span, tokens))
        spans = [part for span in rest for part in self._parts(tokens, span)]
        chances = dict(zip(Act, (1 / (1 + np.exp(-logits))).tolist(), strict=True))
        message = Message(
            tokens, chances, [], len(tokens) < len(every) or len(spans) > _MOST_MENTIONS
        )
        for span in spans[:_MOST_MENTIONS]:
            output, chance = outputs[span].mean(axis=0), 1 - float(edges[span, 0].mean())
            if mention := self._mention(message, span, output, context):
                message.mentions.append(replace(mention, certainty=chance * mention.certainty))
        for need in needs:
            own = slice(need.start, need.end)
            noticed = edges[own, 0].min() <= 0.5
            message.mentions.append(_stating(need, outputs[own].mean(axis=0) * noticed, message))
        message.mentions.sort(key=lambda mention: mention.start)
        return message

    def _with_sign(self, tokens: Sequence[Token], span: slice) -> slice:
        """A name goes on through its "+" or "#"."""
        longer, names = slice(span.start, span.stop + 1), self._proposer.names
        key, is_sign = key_of(tokens[longer]), tokens[longer][-1].text[0] in "+#"
        return longer if is_sign and (names.has_title(key) or names.best_value(key)) else span

    def _parts(self, tokens: Sequence[Token], span: slice) -> list[slice]:
        """Two values that were taken for one mention, as in "action comedy"."""
        names = self._proposer.names

        def is_value(part: slice) -> bool:
            found = names.best_value(key_of(tokens[part]))
            return found is not None and found.whole

        shorter = slice(span.start, span.stop - 1)
        if (
            tokens[span][-1].key in self._proposer.lexicon.item_nouns
            and is_value(shorter)
            and is_value(span)
        ):
            return [shorter]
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
        if kind is Kind.COLUMN and mention.role is Role.WANT:
            # Nobody wants a column: "any director" waives it, and "on a budget" names a value.
            if tokens[span.start - 1].word == "any":
                mention = replace(mention, role=Role.DROP, certainty=1.0)
            elif proposer.values(tokens[span]):
                mention = replace(mention, kind=Kind.TERM)
        match kind:
            case Kind.COUNT | Kind.AGE:
                return replace(mention, quantity=quantity(text))
            case Kind.PLACE:
                return replace(mention, rows=_placed(tokens[span], context))
            case Kind.TITLE:
                return replace(mention, rows=tuple(rows if series else rows[:1]), series=series)
        telling = any(t.key and t.word not in proposer.lexicon.chatter for t in tokens[span])
        linked = self._resolver.linked(mention, tokens, output, context)
        if linked and (telling or not linked.paraphrase or linked.certainty >= SURE):
            return linked
        return mention if kind is Kind.COLUMN or (kind is Kind.TERM and telling) else None


def _without(needs: Sequence[Need], span: slice, tokens: Sequence[Token]) -> Iterator[slice]:
    """What is left of a span beside the set phrases: "socks", of "men's socks"."""
    places = range(span.start, span.stop)
    for taken, run in groupby(places, lambda at: any(n.start <= at < n.end for n in needs)):
        own = list(run)
        if len(own) == len(places) and not taken:
            yield span
        elif not taken and (said := [at for at in own if tokens[at].key]):
            yield slice(said[0], said[-1] + 1)


def _stating(need: Need, output: Floats, message: Message) -> Mention:
    """The model tells only whether a set phrase is taken back, or is no wish at all."""
    role = _ROLES[output[HEADS.roles].argmax()]
    if role is Role.ASK or not (role is Role.DROP or Act.WISH in message.acts):
        role = Role.WANT if message.acts.isdisjoint(ASKING) else Role.ASK
    elif role is not Role.DROP:
        refused = role is Role.AVOID and isinstance(need.meaning, Audience)
        role = Role.NONE if refused else Role.WANT
    text = text_of(message.tokens[need.start : need.end])
    return Mention(need.start, need.end, text, Kind.TERM, role, 1.0, need=need.meaning)


def _role(chances: Floats, kind: Kind, message: Message) -> tuple[Role, float]:
    """The likeliest role that suits the mention's kind and the message's acts, and its chance."""
    own, acts = dict(zip(Role, chances.tolist(), strict=True)), message.acts
    if kind not in (Kind.TITLE, Kind.PLACE):
        instead = {Role.LIKE: Role.WANT, Role.SEEN: Role.NONE, Role.TAKE: Role.PICK}
        instead |= {Role.ASK: Role.WANT} if acts.isdisjoint(ASKING) else {}
        instead |= {Role.PICK: Role.WANT} if acts.isdisjoint(_ABOUT_ITEMS) else {}
    else:
        instead = {Role.WANT: Role.LIKE} if Act.LIKE in acts else {}
    if Act.WITHDRAW in acts and own[Role.KEEP] < SURE and own[Role.DROP] >= _AVOIDED:
        instead[Role.KEEP] = Role.DROP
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
