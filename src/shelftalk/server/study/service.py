"""Taking a participant through their conversations, without telling them which method is which."""

import asyncio
from collections.abc import Sequence
from typing import Any

from shelftalk.app.studies import define_study
from shelftalk.evaluation.study.definition import StudyFile
from shelftalk.language import describe_state
from shelftalk.preferences import Preferences
from shelftalk.server.conversations import Conversations
from shelftalk.server.errors import Refusal, invalid
from shelftalk.server.event_schemas import Event
from shelftalk.server.study.assignment import assign
from shelftalk.server.study.export import titles_shown
from shelftalk.server.study.ledger import Ledger, Progress, Redefined
from shelftalk.server.study.schemas import Invitation, Rating, Standing, TaskCard
from shelftalk.storage import digest


class Study:
    """The browser knows a conversation only by its position, so no other route can read it."""

    def __init__(self, file: StudyFile, conversations: Conversations) -> None:
        engines = conversations.engines
        catalog = engines.current.catalog
        self._conversations = conversations
        self._definition = define_study(file, catalog, engines.entries())
        self._ledger = Ledger(conversations.store, self._definition)
        self._ledger.register()
        self._blanks = {
            "state": describe_state(catalog, Preferences()),
            "trace": {"actions": [], "queries": [], "notes": []},
        }

    async def invitation(self) -> Invitation:
        catalog = await self._conversations.catalog_info()
        return Invitation(
            **self._definition.model_dump(
                include={"title", "introduction", "consent", "questions"}
            ),
            id=digest(self._definition.name),
            conversations=len(self._definition.methods),
            # An example may name a target.
            catalog=catalog.model_copy(update={"examples": []}),
        )

    async def join(self, key: str | None) -> Standing:
        try:
            return self._standing(await asyncio.to_thread(self._ledger.join, key))
        except Redefined as error:
            raise Refusal(503, "unavailable", str(error)) from None

    async def standing(self, token: str) -> Standing:
        return self._standing(await self._find(token))

    async def withdraw(self, token: str) -> None:
        await self._find(token)
        await asyncio.to_thread(self._ledger.withdraw, token)

    async def transcript(self, token: str, position: int) -> dict[str, Any]:
        progress, turns = await self._find(token), []
        if sitting := progress.sittings.get(position):
            turns = (await self._conversations.transcript(sitting.conversation))["turns"]
        else:
            _require_due(progress, position)
        blind = [turn | self._blanks if turn["speaker"] == "system" else turn for turn in turns]
        return {"id": str(position), "turns": blind}

    async def say(
        self, token: str, position: int, text: str, events: Sequence[Event], key: str | None
    ) -> dict[str, Any]:
        progress = await self._find(token)
        _require_due(progress, position)
        if position not in progress.sittings:
            method = assign(self._definition, progress.number).order[position - 1]
            await asyncio.to_thread(self._ledger.open, token, position, method)
            progress = await self._find(token)
            _require_due(progress, position)
        conversation = progress.sittings[position].conversation
        try:
            return await self._conversations.say(conversation, text, events, key) | self._blanks
        except Refusal as refusal:
            if refusal.kind != "turn_limit":
                raise
            message = "This conversation is at its limit. Finish it, and answer the questions."
            raise Refusal(refusal.status, refusal.kind, message) from None

    async def rate(self, token: str, position: int, rating: Rating) -> Standing:
        progress = await self._find(token)
        sitting = progress.sittings.get(position)
        if sitting is None or sitting.rating is None:
            _require_due(progress, position)
        read = self._conversations.store.read
        stored = await asyncio.to_thread(read, sitting.conversation) if sitting else None
        if stored is None or not stored.exchanges:
            raise Refusal(409, "out_of_turn", "Send a message before you rate the conversation.")
        if rating.chosen is not None and rating.chosen not in titles_shown(stored):
            raise invalid("chosen: Give the id of an item from this conversation, or null.")
        self._check(rating)
        if not await asyncio.to_thread(self._ledger.rate, stored.id, rating.model_dump()):
            raise Refusal(409, "out_of_turn", "This conversation has already been rated.")
        return await self.standing(token)

    def _check(self, rating: Rating) -> None:
        questions = {question.id: question for question in self._definition.questions}
        if not rating.answers.keys() <= questions.keys():
            raise invalid(f"answers: The questions are {', '.join(questions)}.")
        for name, question in questions.items():
            if wanted := question.fault(rating.answers.get(name)):
                raise invalid(f"answers.{name}: Give {wanted}.")

    async def _find(self, token: str) -> Progress:
        if (progress := await asyncio.to_thread(self._ledger.find, token)) is None:
            raise Refusal(404, "not_found", "There is no such participant in this study.")
        return progress

    def _standing(self, progress: Progress) -> Standing:
        task = self._definition.tasks[assign(self._definition, progress.number).task - 1]
        return Standing(
            id=progress.token,
            status=progress.status,
            position=progress.position,
            task=TaskCard(text=task.text, details=list(task.details)),
            thanks=self._definition.thanks if progress.status == "finished" else None,
        )


def _require_due(progress: Progress, position: int) -> None:
    if progress.position != position:
        raise Refusal(409, "out_of_turn", "This conversation is not open. Reload the page.")
