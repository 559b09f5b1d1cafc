"""What a typed line does: it is a message for the recommender, or a slash command."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from shelftalk.app import opening_examples
from shelftalk.app.conversation import PrimedConversation
from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action, Recommender, Reply, Weighed
from shelftalk.errors import ShelftalkError
from shelftalk.language import summarize_state
from shelftalk.language.wording.terms import joined
from shelftalk.preferences import Mark, Verdict

# One word after the slash, so that "/r/books sent me" is still a message.
_COMMAND = re.compile(r"/[\w?]*(\s|$)")
_RATED: tuple[tuple[Verdict, str], ...] = (
    ("liked", "like"),
    ("rejected", "dislike"),
    ("seen", "know another"),
)


class Session:
    """A user at the command line, who may hold several conversations one after another."""

    def __init__(
        self, catalog: Catalog, recommender: Recommender, rated: Sequence[Mark] = ()
    ) -> None:
        self.catalog = catalog
        self.has_quit = False
        self._recommender, self._rated = recommender, rated
        self._conversation = PrimedConversation(recommender, rated)
        self.commands: dict[str, tuple[Callable[[], Reply], str]] = {
            "/state": (self._state, "what I have understood so far"),
            "/why": (self._why, "how I decided on the last reply"),
            "/undo": (self._undo, "take back your last message"),
            "/new": (self._new, "start again"),
            "/help": (self._help, "show this list"),
            "/quit": (self._quit, "leave (or press Ctrl-D)"),
        }

    def welcome(self) -> str:
        size = len(self.catalog)
        noun = self.catalog.noun if size == 1 else self.catalog.plural
        return (
            f"I know {size:,} {noun}. {self._ratings()}Tell me what you are looking for.\n"
            f"{self._examples()} Type /help for commands."
        )

    def answer(self, line: str) -> Reply:
        """Every line gets a reply. Commands and their replies stay out of the conversation."""
        line = line.strip()
        if command := self.commands.get(line.lower()):
            run, _ = command
            return run()
        if _COMMAND.match(line):
            return self._aside(f"That is not a command. Type one of {', '.join(self.commands)}.")
        try:
            return self._conversation.say(line)
        except ShelftalkError as error:
            return self._aside(str(error))

    def _aside(self, *lines: str, action: Action = Action.OTHER) -> Reply:
        return Reply("\n".join(lines), action, state=self._conversation.state)

    def _ratings(self) -> str:
        counts = Counter(mark.verdict for mark in self._rated)
        parts = [f"{said} {counts[verdict]:,}" for verdict, said in _RATED if counts[verdict]]
        return f"Going by your ratings, you {joined(parts)} of them. " if parts else ""

    def _examples(self) -> str:
        examples = opening_examples(self.catalog)[:2]
        return "Try " + " or ".join(f'"{text}"' for text in examples) + "."

    def _state(self) -> Reply:
        summary = summarize_state(self.catalog, self._conversation.state)
        return self._aside(*_aligned(summary) or ["I don't know what you want yet."])

    def _why(self) -> Reply:
        reply = self._conversation.last_reply
        if reply is None:
            return self._aside("I have not decided anything yet.")
        trace = reply.trace
        parts = (_table("Action", trace.actions), _table("Query", trace.queries), trace.notes)
        text = "\n\n".join("\n".join(part) for part in parts if part)
        return self._aside(text or "That reply needed no search.")

    def _undo(self) -> Reply:
        if not self._conversation.undo():
            return self._aside("There is nothing to undo.")
        if reply := self._conversation.last_reply:
            return self._aside("Undone. We were here:", reply.text)
        return self._aside("Undone. We are back at the start.")

    def _new(self) -> Reply:
        self._conversation = PrimedConversation(self._recommender, self._rated)
        kept = ", with your ratings kept" if self._rated else ""
        return self._aside(f"Starting again{kept}. What are you looking for?")

    def _help(self) -> Reply:
        commands = [(name, purpose) for name, (_, purpose) in self.commands.items()]
        opening = f"Say what you want in your own words. {self._examples()}"
        return self._aside(opening, "", *_aligned(commands))

    def _quit(self) -> Reply:
        self.has_quit = True
        return self._aside("Goodbye.", action=Action.CLOSE)


def _aligned(pairs: Sequence[tuple[str, str]]) -> list[str]:
    width = max((len(label) for label, _ in pairs), default=0)
    return [f"  {label:<{width}}  {text}" for label, text in pairs]


def _table(kind: str, weighed: Sequence[Weighed]) -> list[str]:
    """A row per alternative, the chosen one starred. The name comes last, as it may be long."""
    if not weighed:
        return []
    columns = {
        "Prior": ["" if one.prior is None else f"{one.prior:.2f}" for one in weighed],
        "Visits": ["" if one.visits is None else f"{one.visits:,}" for one in weighed],
        "Value": [f"{one.value:.3f}" for one in weighed],
    }
    filled = [[heading, *cells] for heading, cells in columns.items() if any(cells)]
    names = [f"  {kind}", *(f"{'*' if one.chosen else ' '} {one.name}" for one in weighed)]
    return [
        "".join(f"{cell:>8}" for cell in cells) + f" {name}"
        for *cells, name in zip(*filled, names, strict=True)
    ]
