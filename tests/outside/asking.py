"""Methods from outside the package that use a language model."""

from pydantic import BaseModel

from shelftalk.dialogue import Action, Reply
from shelftalk.llm import LLMFailure


class Asker:
    """Asks once for each ranking, and puts the item that the model names first."""

    llm = "required"
    needs_encoder = False

    class Config(BaseModel):
        pass

    def __init__(self, index, config, seed, llm):
        self._ids, self._llm = list(index.catalog.ids), llm

    def reply(self, dialogue):
        return Reply(self._ask(dialogue[-1].text), Action.OTHER)

    def rank(self, dialogues, k, allowed=None):
        named = self._llm.map(lambda dialogue: self._ask(dialogue[-1].text), dialogues)
        return [sorted(self._ids, key=first.__ne__)[:k] for first in named]

    def _ask(self, text):
        try:
            return self._llm.text([{"role": "user", "content": text}], max_tokens=10)
        except LLMFailure:
            return ""


class Student(Asker):
    """Asks five times while it learns."""

    def fit(self, training):
        for lesson in range(5):
            self._ask(f"lesson {lesson}")

    def save(self, folder):
        pass

    def load(self, folder):
        pass
