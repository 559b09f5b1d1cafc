"""The zero-shot baseline: one call for a list of titles, with no retrieval and no questions."""

from collections.abc import Sequence

from pydantic import Field

from shelftalk.catalog import Mask, NameIndex
from shelftalk.dialogue import Action, Dialogue, Reply, Trace, Turn
from shelftalk.errors import warn
from shelftalk.language.title_lists import parse_titles
from shelftalk.language.title_matching import DEFAULT_SIMILARITY, Matches, TitleMatcher
from shelftalk.language.wording.terms import item_name, shortened
from shelftalk.llm import LLM, LLMFailure, Prompts
from shelftalk.methods.counts import Counts
from shelftalk.methods.masks import checked_mask
from shelftalk.methods.options import LONGEST_LIST, Options
from shelftalk.methods.replying import TRACED_ITEMS, check_ends_with_user
from shelftalk.preferences import Mark, Preferences
from shelftalk.retrieval import Index

_PROMPTS = Prompts("shelftalk.methods.zero_shot")
_LAST_TURNS, _LONGEST_TURN = 30, 1_000
_PREAMBLE_TOKENS, _TOKENS_PER_TITLE = 60, 30
_SPARE = 5
"""Titles asked for beyond those needed, as some will not be in the catalogue."""
_MOST_TITLES = 50


class ZeroShotConfig(Options):
    list_size: int = Field(default=3, ge=1, le=LONGEST_LIST)
    """How many items a reply shows."""
    title_similarity: float = Field(default=DEFAULT_SIMILARITY, ge=0, le=1)
    """The least normalised Levenshtein similarity at which a misspelt title still matches."""
    temperature: float = Field(default=0.0, ge=0, le=2)


class ZeroShot:
    Config = ZeroShotConfig
    llm = "required"
    needs_encoder = False

    def __init__(self, index: Index, config: ZeroShotConfig, seed: int, llm: LLM) -> None:
        self._index, self._catalog = index, index.catalog
        self._config, self._seed, self._llm = config, seed, llm
        self._matcher = TitleMatcher(
            index.catalog, NameIndex(index.catalog), config.title_similarity
        )
        self.counts = Counts()
        """The titles that the model named, and those of them that matched no item."""

    def reply(self, dialogue: Dialogue) -> Reply:
        check_ends_with_user(dialogue)
        state, size = _state(dialogue), self._config.list_size
        try:
            matches = self._ask(dialogue, max(size, TRACED_ITEMS))
        except LLMFailure as failure:
            warn(str(failure))
            trace = Trace(notes=(f"The model failed ({failure.kind}).",))
            text = "The language model gave no usable answer. Please try again."
            return Reply(text, Action.OTHER, state=state, trace=trace)
        allowed = self._index.matching(state) & self._index.unmarked(state)
        found = [row for row in matches.rows if allowed[row]]
        rows, ranking = found[:size], tuple(self._catalog.ids[row] for row in found[:TRACED_ITEMS])
        note = f"Titles that matched no item: {len(matches.unmatched)}."
        trace = Trace(notes=(note,), ranking=ranking)
        if not rows:
            text = (
                f"I thought of no new {self._catalog.plural} that this catalogue has. Tell me more."
            )
            return Reply(text, Action.NO_MATCH, state=state, trace=trace)
        items = tuple(self._catalog.item(row) for row in rows)
        entries = (f"{at}. {item_name(self._catalog, row)}" for at, row in enumerate(rows, 1))
        state = state.after(Mark(item.ref, "shown") for item in items)
        text = "\n".join(["You might like:", *entries])
        return Reply(text, Action.RECOMMEND, items, state=state, trace=trace)

    def rank(
        self, dialogues: Sequence[Dialogue], k: int, allowed: Mask | None = None
    ) -> list[list[str]]:
        """A ranking is never padded, and a call that fails leaves it empty."""
        mask = checked_mask(allowed, self._catalog)

        def ranked(dialogue: Dialogue) -> list[str]:
            try:
                rows = self._ask(dialogue, k).rows if k > 0 else ()
            except LLMFailure as failure:
                warn(f"A model call failed ({failure.kind}), so its ranking is empty.")
                return []
            return [self._catalog.ids[row] for row in rows if mask[row]][:k]

        return self._llm.map(ranked, dialogues)

    def _ask(self, dialogue: Dialogue, needed: int) -> Matches:
        count = min(needed + _SPARE, _MOST_TITLES)
        turns = [{turn.speaker: self._said(turn)} for turn in dialogue[-_LAST_TURNS:]]
        answer = self._llm.text(
            _PROMPTS.render("titles", plural=self._catalog.plural, count=count, turns=turns),
            temperature=self._config.temperature,
            max_tokens=_PREAMBLE_TOKENS + _TOKENS_PER_TITLE * count,
            sample=self._seed,
        )
        titles = parse_titles(answer)
        matches = self._matcher.match_all(titles)
        self.counts.add("titles", len(titles))
        self.counts.add("unmatched", len(matches.unmatched))
        return matches

    def _said(self, turn: Turn) -> str:
        """A turn's text or, for one made with buttons, the items that it is about."""
        marks = [(str(one.verdict), one.item) for one in turn.events if isinstance(one, Mark)]
        if not turn.text.strip():
            marks += [("mentioned", item) for item in turn.items]
        notes = (
            f"[{verdict}: {item_name(self._catalog, row)}]"
            for verdict, item in marks
            for row in self._index.rows_of([item])
        )
        return shortened(" ".join([turn.text, *notes]), _LONGEST_TURN)


def _state(dialogue: Dialogue) -> Preferences:
    """Text is left to the model, so the state holds only typed events and what was shown."""
    state = Preferences()
    for turn in dialogue:
        shown = turn.items if turn.speaker == "system" else ()
        state = state.after([*turn.events, *(Mark(item, "shown") for item in shown)])
    return state
