"""Calls, tokens and seconds a turn for each method that uses a language model.

The model is a scripted server on loopback that takes a fixed time for every call, so this measures
what a method asks of a model and nothing of its quality. Exits 1 if a speed-up is under its limit.
"""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter

from rich import box
from rich.console import Console
from rich.table import Table

from shelftalk import Conversation
from shelftalk.app import open_catalog
from shelftalk.dialogue import Learner, Training
from shelftalk.llm import LLMSettings, connect
from shelftalk.methods.registry import find_method
from shelftalk.retrieval import DEFAULT_ENCODER, Index, load_encoder

sys.path.append(str(Path(__file__).parents[1] / "tests" / "outside"))
from scripted_dreams import ScriptedMind, ScriptedUser, given, step_of
from scripted_server import ScriptedServer, schema_name

LOCAL_SEARCH_LIMIT, CONCURRENCY_LIMIT = 10, 2

CONVERSATION = {
    "Hello, I need a film": "",
    "I like horror": "genres=horror",
    "Maybe by Ridley Scott": "directors=Ridley Scott",
    "With Sigourney Weaver": "cast=Sigourney Weaver",
    "No, something else": "not that",
}
"""Each message, and what the scripted model makes of it."""


class Model(ScriptedMind):
    """Its imagined user answers a question, and asks about an item or takes it if it fits."""

    def __call__(self, request):
        if step_of(request):
            return super().__call__(request)
        if schema_name(request) == "Form":
            return self.form(given(request, "Message"))
        if "Lines: " in request["messages"][-1]["content"]:
            return given(request, "Lines")
        return "1. Alien (1979)\n2. Aliens (1986)\n3. The Thing (1982)\n4. Jaws (1975)\n5. Psycho"

    def form(self, message):
        column, _, value = CONVERSATION[message].partition("=")
        notes = [{"said": value, "kind": "want", "column": column, "value": value}] * bool(value)
        intent = "reject" if column == "not that" else "wish"
        return {"language": "English", "intent": intent, "notes": notes}

    def update(self, request):
        said = given(request, "Dialogue")[-1]["user"]
        return self.reading(CONVERSATION.get(said, said))

    def user(self, request):
        asked = given(request, "Dialogue")[-1]["system"]
        if asked.startswith("Try"):
            fits = "missing" not in given(request, "Known wishes") and "Alien" in asked
            return {"message": "take it" if fits else "tell me more"}
        wishes = (wish for wish in CONVERSATION.values() if "=" in wish)
        return {"message": next(wish for wish in wishes if wish.partition("=")[0] in asked)}


@dataclass(frozen=True)
class Cost:
    """The means over a conversation's turns."""

    calls: float
    tokens_in: float
    tokens_out: float
    seconds: float


def measure(name: str, index: Index, delay: float, concurrency: int = 8) -> Cost:
    with ScriptedServer() as server:
        server.reply_with(Model())
        llm = connect(LLMSettings(model="any", base_url=server.url, concurrency=concurrency))
        kind = find_method(name)
        method = kind(index, kind.Config(), 0, llm=llm)
        if isinstance(method, Learner):
            users = [ScriptedUser(*CONVERSATION, pleased=pleased) for pleased in (True, False)]
            method.fit(Training(users=users))
        # The first turn of all pays for imports and connections.
        Conversation(method).say(next(iter(CONVERSATION)))
        server.delay, chat = delay, Conversation(method)
        before, start = llm.usage.snapshot(), perf_counter()
        for message in CONVERSATION:
            chat.say(message)
        seconds, used = perf_counter() - start, llm.usage.since(before)
    if used.failures:
        sys.exit(f"The script no longer fits the prompts of {name}: {used}")
    totals = (used.calls, used.tokens_in, used.tokens_out, seconds)
    return Cost(*(total / len(CONVERSATION) for total in totals))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--delay", type=float, default=0.5, help="seconds for each call")
    delay = parser.parse_args().delay
    index = Index(open_catalog(), load_encoder(DEFAULT_ENCODER))
    names = ("zero-shot", "dreams", "dreams-ea", "dreams-paper")
    costs = {name: measure(name, index, delay) for name in names}
    serial = costs["dreams-paper, one by one"] = measure("dreams-paper", index, delay, 1)

    table = Table("A turn of", "Calls", "Tokens in", "Tokens out", "Seconds", box=box.MARKDOWN)
    for name, cost in costs.items():
        tokens = (f"{count:,.0f}" for count in (cost.tokens_in, cost.tokens_out))
        table.add_row(name, f"{cost.calls:.1f}", *tokens, f"{cost.seconds:.2f}")
    Console().print(table)
    local = costs["dreams-paper"].seconds / costs["dreams"].seconds
    concurrent = serial.seconds / costs["dreams-paper"].seconds
    print(f"dreams is {local:.1f} times as fast as dreams-paper (limit {LOCAL_SEARCH_LIMIT}).")
    print(f"Concurrency makes that {concurrent:.1f} times as fast (limit {CONCURRENCY_LIMIT}).")
    return int(local < LOCAL_SEARCH_LIMIT or concurrent < CONCURRENCY_LIMIT)


if __name__ == "__main__":
    sys.exit(main())
