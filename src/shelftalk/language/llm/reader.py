"""Understanding a message with one model call at most, on top of the local reading."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from shelftalk.language.context import Context
from shelftalk.language.llm.form import Form, describe_columns, form_for
from shelftalk.language.llm.interpretation import Interpretation
from shelftalk.language.llm.merging import accounts_for, is_settled, merge
from shelftalk.language.llm.utterance import Tongue, Utterance, setting_language
from shelftalk.language.meaning import Intent, Meaning
from shelftalk.language.reader import LocalReader
from shelftalk.language.title_matching import TitleMatcher
from shelftalk.language.wording.terms import item_name, phrases, shortened
from shelftalk.llm import LLM, Prompts

_PROMPTS = Prompts("shelftalk.language.llm")
_REMEMBERED_MESSAGES = 12
_LONGEST_SAMPLE = 200
_FORM_TOKENS, _TOKENS_PER_CHARACTER, _MOST_TOKENS = 140, 2, 400


@dataclass(frozen=True)
class Language:
    name: str = "English"
    sample: str | None = None
    """A message of the user's in that language, unless it is English."""


@dataclass(frozen=True)
class Reading:
    meaning: Meaning
    language: Language = Language()
    ignored: int = 0
    """The model's notes that quoted nothing which it had a say over."""


class ModelReader:
    def __init__(self, local: LocalReader, llm: LLM) -> None:
        self._local, self._llm, self._knowledge = local, llm, local.knowledge
        self._catalog = catalog = local.knowledge.catalog
        self._form, self._columns = form_for(catalog), describe_columns(catalog)
        self._matcher = TitleMatcher(catalog, local.knowledge.names)

    def language(self, messages: Sequence[str]) -> Language:
        """The language that the user's messages, oldest first, show without a model's help."""
        sample = setting_language(self._heard(messages), model_says_english=True)
        return _language("", sample)

    def read(self, text: str, context: Context, earlier: Sequence[str]) -> Reading:
        """`earlier` holds the user's other messages, oldest first. A failed call raises."""
        local, said = self._local.read(text, context), Utterance(text, context, self._local)
        heard = [said, *self._heard(earlier)]
        sample = setting_language(heard, model_says_english=False)
        if sample is None and is_settled(local, said.is_news(text)):
            return Reading(local)
        form = self._ask(said.text, context, sample)
        sample = setting_language(heard, _is_english(form.language))
        translated = sample is not None and said.may_be_foreign
        meaning, used = self._meaning(form, said, context, translated)
        if translated and _is_first_sign(heard) and not accounts_for(meaning, local):
            translated, sample = False, None
            meaning, used = self._meaning(form, said, context, translated)
        if not translated:
            meaning = merge(local, meaning, self._knowledge.index, context, said.changes_course)
        meaning = replace(meaning, truncated=local.truncated)
        return Reading(meaning, _language(form.language, sample), len(form.notes) - used)

    def _heard(self, messages: Sequence[str]) -> list[Utterance]:
        recent = reversed(messages[-_REMEMBERED_MESSAGES:])
        return [
            Utterance(shortened(text, _LONGEST_SAMPLE), Context(), self._local) for text in recent
        ]

    def _ask(self, text: str, context: Context, sample: str | None) -> Form:
        catalog = self._catalog
        situation = {
            "wishes": phrases(catalog, context.state.wishes),
            "list": {
                at: item_name(catalog, row) for at, row in enumerate(context.listed, 1) if row >= 0
            },
            "asked_about": context.asked,
            "offered": context.offer and context.offer.label,
            "earlier_message": sample != text and sample,
        }
        messages = _PROMPTS.render(
            "understand",
            plural=catalog.plural,
            columns=self._columns,
            situation={name: part for name, part in situation.items() if part},
            message=text,
        )
        tokens = min(_FORM_TOKENS + _TOKENS_PER_CHARACTER * len(text.encode()), _MOST_TOKENS)
        return self._llm.structured(messages, self._form, max_tokens=tokens)

    def _meaning(
        self, form: Form, said: Utterance, context: Context, translated: bool
    ) -> tuple[Meaning, int]:
        """What the grounded notes mean, and how many they are."""
        quoting = (note for note in form.notes if said.has(note.said))
        notes = [note for note in quoting if translated or said.is_news(note.said)]
        interpretation = Interpretation(self._knowledge, self._matcher, context, translated)
        return interpretation.meaning(Intent(form.intent), notes), len(notes)


def _is_first_sign(heard: Sequence[Utterance]) -> bool:
    """Whether only a stray word or two suggest that the conversation is not in English."""
    return all(said.tongue not in (Tongue.STRANGE, Tongue.FOREIGN) for said in heard)


def _is_english(language: str) -> bool:
    return language.strip().lower().partition("-")[0] in ("english", "en", "")


def _language(name: str, sample: str | None) -> Language:
    if sample is None:
        return Language()
    return Language("" if _is_english(name) else name, shortened(sample, _LONGEST_SAMPLE))
