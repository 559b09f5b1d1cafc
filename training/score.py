"""Score a built reader on the held-out messages, as a chat would run it."""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

from shelftalk.catalog.table import column_name
from shelftalk.catalog.words import name_key
from shelftalk.dialogue import Action
from shelftalk.language.context import Context
from shelftalk.language.reading.labels import Role
from shelftalk.language.reading.message import LIKELY, SURE, Mention
from shelftalk.language.reading.model import FOLDER, Model
from shelftalk.language.reading.parser import Parser
from training import sources
from training.catalogs import edition
from training.labels import Example, Mark, Schema

_ACTIONS = {
    "list": Action.RECOMMEND,
    "ask": Action.ASK,
    "offer": Action.NO_MATCH,
    "answer": Action.ANSWER,
    "done": Action.CLOSE,
}


def faults(mark: Mark, mention: Mention | None) -> Iterator[str]:
    if mention is None:
        yield from ["found"] * (mark.role is not Role.NONE)
        return
    if mention.role is not mark.role:
        yield "role"
    column = mention.column or (mention.attribute and mention.attribute.label)
    names = {name_key(value.name) for options in mention.choices for value in options}
    same_value = set(map(name_key, mark.values)) <= names and bool(names) == bool(mark.values)
    if mark.linked and not (column == (mark.column and column_name(mark.column)) and same_value):
        yield "link"
    elif mark.relation and mention.relation is not mark.relation:
        yield "relation"


def score(examples: Sequence[Example], model: Model, show: bool) -> Counter[str]:
    @cache
    def parser(schema: Schema) -> Parser:
        return Parser(edition(schema, 0).proposer, model)

    counts: Counter[str] = Counter()
    for one in examples:
        context = Context(action=_ACTIONS.get(one.situation), asked=one.asked)
        message = parser(one.schema).parse(one.text, context)
        left = [m for m in message.mentions if m.role is not Role.NONE]
        counts.update(messages=1, acts=message.acts != one.acts, marks=len(one.marks))
        for mark in one.marks:
            places = (
                (m, message.tokens[m.start].start, message.tokens[m.end - 1].end) for m in left
            )
            mention = next(
                (m for m, start, end in places if start < mark.end and end > mark.start), None
            )
            wrong = list(faults(mark, mention))
            counts.update([*wrong, *["wrong"] * bool(wrong)])
            if mention:
                left.remove(mention)
                _bin(counts, mention, not wrong)
            if show and wrong:
                print(f"{'+'.join(wrong)}: {one.text}\n  {mark}\n  {mention}")
        for mention in left:
            counts["invented"] += 1
            _bin(counts, mention, False)
            if show:
                print(f"invented: {one.text}\n  {mention}")
    return counts


def _bin(counts: Counter[str], mention: Mention, right: bool) -> None:
    if mention.role is Role.WANT and mention.column:
        name = ("doubtful", "likely", "sure")[
            (mention.certainty >= LIKELY) + (mention.certainty >= SURE)
        ]
        counts.update({name: 1, f"{name} and right": right})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", type=Path, default=FOLDER)
    parser.add_argument("--show", action="store_true", help="print each wrong mention")
    options = parser.parse_args()
    model = Model(options.model)
    for name, examples in sources.split()[1].items():
        counts = score(examples, model, options.show)
        print(f"{name}: {counts['messages']:,} messages, {counts['marks']:,} mentions")
        print(f"  all acts right: {1 - counts['acts'] / counts['messages']:.3f}")
        print(f"  mentions wholly right: {1 - counts['wrong'] / counts['marks']:.3f}")
        for fault in ("found", "role", "link", "relation", "invented"):
            print(f"    {fault} faults: {counts[fault] / counts['marks']:.3f}")
        for level in filter(counts.get, ("doubtful", "likely", "sure")):
            share = counts[f"{level} and right"] / counts[level]
            print(f"  {level} wishes: {counts[level]:,}, of which right: {share:.3f}")


if __name__ == "__main__":
    main()
