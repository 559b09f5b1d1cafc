"""The one growing chat that the model sees, rebuilt from the rounds."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import groupby

import numpy as np

from shelftalk.catalog import Measure
from shelftalk.errors import ShelftalkError
from shelftalk.language.wording.terms import item_name
from shelftalk.llm import Message, Prompts
from shelftalk.methods.reprompt.config import RepromptConfig
from shelftalk.methods.reprompt.example import Example, made_up_user
from shelftalk.methods.reprompt.rounds import Round
from shelftalk.retrieval import Index

_PROMPTS = Prompts("shelftalk.methods.reprompt")
_LARGEST_EXAMPLE = 20
_MOST_NAMED = 50
"""Of each verdict in one prompt. A file of ratings would overflow a small model's context."""
_NO_ANSWER = "(No list.)"


class Transcript:
    def __init__(self, index: Index, config: RepromptConfig) -> None:
        self._catalog, self._config = index.catalog, config
        self._example = lru_cache(_LARGEST_EXAMPLE)(partial(made_up_user, index))
        years = index.catalog.number(Measure.YEAR) if config.release_cutoff else None
        dated = years is not None and not np.isnan(years.values).all()
        self._latest = int(np.nanmax(years.values)) if years and dated else None

    def messages(
        self, rounds: Sequence[Round], count: int, final_count: int | None = None
    ) -> list[Message]:
        """Every round asks for `count` items, unless the last one sums up in `final_count`."""
        parts = [*self._say("role"), *self._demonstration(count)]
        for at, one in enumerate(rounds):
            last = at == len(rounds) - 1
            parts += self._taste(one, judging=at > 0)
            if last and final_count:
                parts += self._request("final" if at else "first", final_count)
            else:
                parts += self._request("more" if at else "first", count)
            if not last:
                parts.append(_answer(one.answer))
        return _merged(parts)

    def again(self, messages: list[Message], answer: str, count: int) -> list[Message]:
        """The chat goes on after a list that had nothing to show."""
        request = [*self._say("unavailable"), *self._request("more", count)]
        return _merged([*messages, _answer(answer), *request])

    def _taste(self, told: Round, judging: bool) -> Iterator[Message]:
        verdicts = [("liked", told.liked), ("disliked", told.disliked)]
        # Feedback gives the misses first, as in the paper.
        for name, rows in [*(reversed(verdicts) if judging else verdicts), ("known", told.known)]:
            if rows:
                yield from self._say(name, titles=list(map(self._name, rows[-_MOST_NAMED:])))
        if judging and told.liked and not (told.disliked or told.messages):
            yield from self._say("approved")
        if told.messages:
            yield from self._say("said", messages=told.messages)
        if told.wishes:
            yield from self._say("wishes", wishes=told.wishes)

    def _request(self, kind: str, count: int, nudge: bool = True) -> Iterator[Message]:
        config = self._config
        yield from self._say(kind, count=count)
        if self._latest is not None:
            yield from self._say("cutoff", year=self._latest)
        if config.nudge and nudge and kind != "final":
            yield from self._say("nudge")
        yield from self._say("form")
        if config.style == "chain-of-thought":
            yield from self._say("reasoned")
        yield from self._say("explained" if config.explanations else "unexplained")

    def _demonstration(self, count: int) -> Iterator[Message]:
        if self._config.style == "zero-shot":
            return
        example = self._example(min(count, _LARGEST_EXAMPLE))
        if not example.picks:
            raise ShelftalkError(
                f"This catalogue has too few similar items to make an example for "
                f"{self._config.style}. Use style=zero-shot."
            )
        yield from self._say("example")
        yield from self._taste(Round(example.liked, example.disliked), judging=False)
        # Its picks were made with no regard to popularity.
        yield from self._request("first", len(example.picks), nudge=False)
        yield _answer("\n".join(self._worked_answer(example)))
        yield from self._say("real")

    def _worked_answer(self, example: Example) -> Iterator[str]:
        for place, pick in enumerate(example.picks, 1):
            like, dislike = self._name(pick.like), self._name(pick.dislike)
            if self._config.style == "chain-of-thought":
                yield f"Reasoning: you like {like}, which is far from your dislike {dislike}."
            remark = f" - It has much in common with {like}." * self._config.explanations
            yield f"{place}. {self._name(pick.row)}{remark}"

    def _say(self, name: str, **fields: object) -> list[Message]:
        return _PROMPTS.render(name, plural=self._catalog.plural, **fields)

    def _name(self, row: int) -> str:
        return item_name(self._catalog, row)


def _answer(text: str) -> Message:
    return {"role": "assistant", "content": text.strip() or _NO_ANSWER}


def _merged(parts: Sequence[Message]) -> list[Message]:
    """Many chat templates insist that the two sides take turns."""
    return [
        {"role": role, "content": "\n".join(part["content"] for part in group)}
        for role, group in groupby(parts, lambda part: part["role"])
    ]
