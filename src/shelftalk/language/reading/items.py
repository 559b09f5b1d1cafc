"""Which items a message speaks of, and what it says of them."""

from collections.abc import Sequence

import numpy as np

from shelftalk.catalog.words import words
from shelftalk.language.context import Context
from shelftalk.language.reading.knowledge import Knowledge
from shelftalk.language.reading.labels import Act, Kind, Role
from shelftalk.language.reading.message import LIKELY, SURE, Mention, Message
from shelftalk.language.reading.wishes import degree_of, demands
from shelftalk.preferences import Event, Mark, Topic, Unlike, Verdict

_VERDICTS: dict[Role, tuple[Act, Verdict]] = {
    Role.SEEN: (Act.SEEN, "seen"),
    Role.LIKE: (Act.LIKE, "liked"),
    Role.AVOID: (Act.REJECT, "rejected"),
    Role.TAKE: (Act.ACCEPT, "accepted"),
}


class Items:
    def __init__(self, message: Message, knowledge: Knowledge, context: Context) -> None:
        self.message, self.knowledge, self.context = message, knowledge, context
        self.mentions = [mention for mention in message.mentions if mention.is_item]
        self.picked: list[int] = []
        """The listed items in "the blue one", "the cheaper one" or "the one about sharks"."""
        for rows in map(self._described, message.having(Role.PICK)):
            self.picked = [row for row in self.picked if row in rows] or [*self.picked, *rows]

    @property
    def anchors(self) -> Sequence[int]:
        """The items that "cheaper" or "the same author" goes by."""
        named = [row for mention in self.mentions for row in mention.rows] or self.picked
        focus = self.context.focus
        return named or (focus if len(focus) == 1 else self.context.present)

    def named(self, role: Role) -> list[int]:
        """The items given that role by title or place. A series is liked through its best known."""
        own = [mention for mention in self.mentions if mention.role is role]
        # In "all but the second", the narrower mention wins.
        singled = [m.rows[0] for m in self.mentions if m not in own and len(m.rows) == 1]
        whole_series = role in (Role.SEEN, Role.AVOID)
        rows = (
            row
            for mention in own
            for row in (mention.rows[:1] if mention.series and not whole_series else mention.rows)
            if len(mention.rows) == 1 or row not in singled
        )
        return list(dict.fromkeys(rows))

    def given(self, role: Role) -> Sequence[int]:
        """The items that get a verdict: those named with it, or else what "it" stands for."""
        act, focus = _VERDICTS[role][0], self.context.focus
        if any(mention.role is role for mention in self.mentions) or act not in self.message.acts:
            return self.named(role)
        if self.picked:
            return self.picked
        if self.mentions:
            return self.named(Role.WANT) if role is Role.TAKE else ()
        if self.context.offer:
            # "It" is then the offer.
            return ()
        # Of a whole list, "I like it" says too little.
        return () if role is Role.LIKE and len(focus) > 1 else focus

    def marks(self) -> list[Event]:
        ref, acts, liked = self.knowledge.catalog.ref, self.message.acts, self.context.state.liked
        replaced = Act.INSTEAD in acts and bool(self.given(Role.LIKE))
        dropped = list(map(ref, self.named(Role.DROP)))
        events: list[Event] = [Unlike(item) for item in liked if replaced or item in dropped]
        for role, (_, verdict) in _VERDICTS.items():
            rows = self.given(role)
            singly = any(m.role is role and len(m.rows) == 1 for m in self.mentions)
            if role is not Role.TAKE or len(rows) == 1 or singly:
                events += [Mark(ref(row), verdict) for row in rows]
        return events

    def unknown(self) -> str | None:
        """A title that matters to the message and that the catalogue lacks."""
        for mention in self.message.having(Role.WANT, Role.LIKE, Role.ASK, Role.TAKE):
            if mention.kind is Kind.TITLE and not mention.rows and mention.certainty >= LIKELY:
                wanted, idle = mention.role is Role.WANT, self.knowledge.lexicon.is_idle
                vague = mention.text.islower() and mention.certainty < SURE
                if vague or all(idle(word) or word.isdigit() for word in words(mention.text)):
                    continue
                if not (wanted and self.knowledge.is_searchable(mention.text)):
                    return mention.text
        return None

    def _described(self, mention: Mention) -> list[int]:
        index, rows = self.knowledge.index, list(self.context.present)
        if mention.is_item or not rows:
            return list(mention.rows)
        if degree := degree_of(mention):
            figures = index.filter.figures(degree.column, self.context.state.wishes)[rows]
            return [
                rows[np.nan_to_num(figures if degree.upward else -figures, nan=-np.inf).argmax()]
            ]
        wishes = demands(mention, self.knowledge)
        scores = index.filter.matching(wishes)[rows].astype(np.float32)
        if isinstance(wishes[0], Topic):
            scores = index.keywords(wishes[0].text).scores[rows]
        return [row for row, score in zip(rows, scores, strict=True) if score == scores.max() > 0]
