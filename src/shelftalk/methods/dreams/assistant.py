"""A language model's part in a turn of `dreams`: one call to understand, and one to word."""

from dataclasses import replace

from shelftalk.dialogue import Dialogue, Reply
from shelftalk.errors import warn
from shelftalk.language.context import Context
from shelftalk.language.lexicon import table
from shelftalk.language.llm.reader import Language, ModelReader
from shelftalk.language.llm.writer import ModelWriter, Unfaithful
from shelftalk.language.meaning import Meaning
from shelftalk.language.reader import LocalReader
from shelftalk.llm import LLM, LLMFailure, LLMStop
from shelftalk.methods.counts import Counts


class Assistant:
    def __init__(self, local: LocalReader, llm: LLM, counts: Counts) -> None:
        self.local, self.counts = local, counts
        self.reader, self.writer = ModelReader(local, llm), ModelWriter(local.knowledge, llm)

    def for_turn(self, dialogue: Dialogue) -> "AssistedTurn":
        return AssistedTurn(self, [turn.text for turn in dialogue if turn.speaker == "user"])


class AssistedTurn:
    """Once a call has failed, the turn makes no other."""

    def __init__(self, assistant: Assistant, messages: list[str]) -> None:
        self._assistant, self._messages = assistant, messages
        self._language: Language | None = None
        self._notes: list[str] = []
        self._failed = False

    def read(self, text: str, context: Context) -> Meaning:
        assistant = self._assistant
        try:
            reading = assistant.reader.read(text, context, self._messages[:-1])
        except (LLMFailure, LLMStop) as error:
            self._fail("reading", error)
            return assistant.local.read(text, context)
        self._language = reading.language
        if reading.ignored:
            assistant.counts.add("notes_ignored", reading.ignored)
            self._notes.append(f"Ignored {reading.ignored} of the model's notes on the message.")
        return reading.meaning

    def worded(self, reply: Reply) -> Reply:
        text = reply.text if self._failed else self._word(reply)
        if self._failed:
            text = f"{text}\n{table('replies')['model_failed'][0]}"
        trace = replace(reply.trace, notes=(*reply.trace.notes, *self._notes))
        return replace(reply, text=text, trace=trace)

    def _word(self, reply: Reply) -> str:
        assistant = self._assistant
        language = self._language or assistant.reader.language(self._messages)
        try:
            text = assistant.writer.word(reply, self._messages[-1], language)
        except (LLMFailure, LLMStop) as error:
            self._fail("wording", error)
            return reply.text
        except Unfaithful as fault:
            assistant.counts.add("wording_refused")
            self._notes.append(f"The model's wording gave way to the local one: {fault}.")
            return reply.text
        assistant.counts.add("wording_used")
        return text

    def _fail(self, step: str, error: LLMFailure | LLMStop) -> None:
        self._failed = True
        self._assistant.counts.add(f"{step}_failed")
        cause = error.kind if isinstance(error, LLMFailure) else "stopped"
        self._notes.append(f"The model's {step} failed ({cause}), so the turn ended locally.")
        warn(f"{error} The turn was finished without the model.")
