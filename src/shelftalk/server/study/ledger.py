"""A study's rows. Workers hold nothing, so any of them can serve any participant."""

import json
import re
import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sqlalchemy import Row, delete, func, insert, select, update

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.journal import first_change
from shelftalk.evaluation.study.definition import Definition
from shelftalk.evaluation.study.records import Status
from shelftalk.server.store import Store
from shelftalk.server.store.codec import to_json
from shelftalk.server.store.tables import conversations, participants, studies, trials
from shelftalk.storage import digest

_TOKEN = re.compile("[0-9a-f]{32}")
_PEOPLE = (
    select(participants, trials.c.conversation, trials.c.position, trials.c.rating)
    .outerjoin(trials)
    .order_by(participants.c.number, trials.c.position)
)


class Redefined(ShelftalkError):
    def __init__(self) -> None:
        super().__init__("Another server has changed this study. Restart this one to match.")


@dataclass(frozen=True, slots=True)
class Sitting:
    conversation: str
    rating: dict[str, Any] | None
    """The answers and the chosen item, once given."""


@dataclass(frozen=True, slots=True)
class Progress:
    token: str
    number: int
    status: Status
    sittings: dict[int, Sitting]
    """By position, from 1."""

    @property
    def position(self) -> int | None:
        """The conversation that they are to hold or rate now."""
        rated = sum(one.rating is not None for one in self.sittings.values())
        return rated + 1 if self.status == "unfinished" else None


def stored_definitions(store: Store) -> dict[str, Definition]:
    rows = store.database.read(select(studies).order_by(studies.c.name))
    return {row.name: _definition(row.name, row.definition) for row in rows}


class Ledger:
    def __init__(self, store: Store, definition: Definition) -> None:
        self.store, self.definition = store, definition
        self._database = store.database
        self._ours = participants.c.study == definition.name
        self._named = studies.c.name == definition.name

    def register(self) -> None:
        """Store the definition. It may be changed only until the first participant arrives."""
        name, wanted = self.definition.name, self.definition.model_dump(mode="json")
        with self._database.transaction() as connection:
            stored = connection.scalar(select(studies.c.definition).where(self._named))
            if stored is None:
                connection.execute(insert(studies).values(name=name, definition=to_json(wanted)))
            elif change := self._change(stored):
                if connection.scalar(select(func.count()).where(self._ours)):
                    raise ShelftalkError(
                        f"The study {name!r} in {self.store.name} already has participants, and "
                        f"{change}. Restore that, or begin a new study: give another --db, or "
                        'another name = "..." in the file for --study.'
                    )
                replaced = update(studies).where(self._named).values(definition=to_json(wanted))
                connection.execute(replaced)

    def join(self, key: str | None) -> Progress:
        """Take the next number. A repeated `key` gives the participant that it made before."""
        key_digest = None if key is None else digest(key)
        # Transactions take turns across processes, so numbers have no gaps and no doubles.
        with self._database.transaction() as connection:
            stored = connection.scalar(select(studies.c.definition).where(self._named))
            if stored is None or self._change(stored):
                raise Redefined
            earlier = select(participants.c.id).where(participants.c.key_digest == key_digest)
            token = connection.scalar(earlier.where(self._ours)) if key else None
            if token is None:
                token = secrets.token_hex(16)
                last = connection.scalar(select(func.max(participants.c.number)).where(self._ours))
                who = {"id": token, "study": self.definition.name, "key_digest": key_digest}
                start = {"number": (last or 0) + 1, "opened": 0, "withdrawn": False}
                connection.execute(insert(participants), {**who, **start})
            rows = connection.execute(_PEOPLE.where(participants.c.id == token)).all()
        return self._progress(rows)

    def find(self, token: str) -> Progress | None:
        if not _TOKEN.fullmatch(token):
            return None
        rows = self._database.read(_PEOPLE.where(self._ours, participants.c.id == token))
        return self._progress(rows) if rows else None

    def everyone(self) -> Iterator[Progress]:
        rows = self._database.read(_PEOPLE.where(self._ours))
        return (self._progress(list(own)) for _, own in groupby(rows, lambda row: row.id))

    def open(self, token: str, position: int, method: str) -> None:
        """Begin the conversation in that position, unless another request has just done so."""
        conversation = self.store.create(method, {"study": self.definition.name})
        due = participants.c.id == token, participants.c.opened == position - 1
        advance = update(participants).where(*due, ~participants.c.withdrawn)
        with self._database.transaction() as connection:
            if connection.execute(advance.values(opened=position)).rowcount:
                row = {"conversation": conversation, "participant": token, "position": position}
                connection.execute(insert(trials), row)
            else:
                connection.execute(delete(conversations).where(conversations.c.id == conversation))

    def rate(self, conversation: str, rating: dict[str, Any]) -> bool:
        """Commit the first rating. False if this one is not what is now stored."""
        this = trials.c.conversation == conversation
        first = func.coalesce(trials.c.rating, to_json(rating))
        change = update(trials).where(this).values(rating=first).returning(trials.c.rating)
        return any(json.loads(row.rating) == rating for row in self._database.write(change))

    def withdraw(self, token: str) -> None:
        theirs = select(trials.c.conversation).where(trials.c.participant == token)
        with self._database.transaction() as connection:
            connection.execute(delete(conversations).where(conversations.c.id.in_(theirs)))
            leave = update(participants).where(participants.c.id == token).values(withdrawn=True)
            connection.execute(leave)
        self._database.scrub()

    def _change(self, stored: str) -> str | None:
        return _difference(_definition(self.definition.name, stored), self.definition)

    def _progress(self, rows: Sequence[Row[Any]]) -> Progress:
        person = rows[0]
        sittings = {
            row.position: Sitting(row.conversation, row.rating and json.loads(row.rating))
            for row in rows
            if row.conversation
        }
        status: Status = "unfinished"
        if person.withdrawn:
            status = "withdrawn"
        elif len(sittings) < person.opened:
            status = "erased"
        elif sum(bool(one.rating) for one in sittings.values()) == len(self.definition.methods):
            status = "finished"
        return Progress(person.id, person.number, status, sittings)


def _definition(name: str, stored: str) -> Definition:
    try:
        return Definition.model_validate(json.loads(stored))
    except ValueError:
        raise ShelftalkError(
            f"The study {name!r} is stored in a form that this version cannot read. Upgrade "
            "shelftalk."
        ) from None


def _difference(stored: Definition, wanted: Definition) -> str | None:
    if stored.contents != wanted.contents:
        return "its catalogue has changed"
    names = [", ".join(method.name for method in one.methods) for one in (stored, wanted)]
    if names[0] != names[1]:
        return f"its methods were {names[0]} and are now {names[1]}"
    for old, new in zip(stored.methods, wanted.methods, strict=True):
        if old.code not in (None, new.code):
            return f"the code of {new.name} has changed"
    codes = {"methods": {"__all__": {"code"}}}
    before, now = (_numbered(d.model_dump(mode="json", exclude=codes)) for d in (stored, wanted))
    return first_change(before, now)


def _numbered(record: dict[str, Any]) -> dict[str, Any]:
    """So that a difference is told of one task or question, and not of them all."""
    return {
        key: {str(n): one for n, one in enumerate(value, 1)} if isinstance(value, list) else value
        for key, value in record.items()
    }
