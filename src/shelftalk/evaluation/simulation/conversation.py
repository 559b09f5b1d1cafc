"""One conversation between a method and a simulated user."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from threading import Event
from time import perf_counter

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Action, Ranker, Recommender, Reply, Turn
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.failures import describe_failure
from shelftalk.evaluation.simulation.episodes import Episode, Player, Step, Task, Utterance
from shelftalk.evaluation.simulation.metering import metered
from shelftalk.language import describe_state
from shelftalk.llm import LLMStop

TURNS = 10
LIST_SIZE = 3
DEPTH = 10
"""How much of a method's ranking is kept at each turn."""
MOVES = (Action.ASK, Action.RECOMMEND)
"""The replies that rest on a retrieval. The others only speak of what was said or shown."""


def play(
    method: Recommender,
    player: Player,
    task: Task,
    catalog: Catalog,
    *,
    turns: int = TURNS,
    list_size: int = LIST_SIZE,
    seed: int = 0,
    stopped: Event | None = None,
) -> Episode:
    """Talk until the user accepts or leaves, or the method has replied `turns` times.

    If either side raises, the episode ends there and holds the error. Only `LLMStop` gets out,
    which is also raised at the next turn once another thread has set `stopped`.
    """
    dialogue: list[Turn] = []
    steps: list[Step] = []
    said: Utterance | None = None
    error, speaker = None, "user"
    try:
        said = player.opening()
        while len(steps) < turns and said.accepted is None and not said.leaves:
            if stopped and stopped.is_set():
                raise LLMStop("The run was stopped.")
            speaker = "method"
            dialogue.append(Turn("user", said.text))
            reply, step = _answer(method, tuple(dialogue), said, catalog, list_size)
            steps.append(replace(step, ranking=_ranking(method, dialogue, step, steps)))
            dialogue.append(reply.as_turn())
            speaker, said = "user", None
            said = player.respond(reply)
    except Exception as raised:
        error = describe_failure(speaker, raised)
    named = [*task.targets, *(item for step in steps for item in step.items)]
    return Episode(task, seed, tuple(steps), said, _titles(catalog, named), error)


def _answer(
    method: Recommender, dialogue: Sequence[Turn], said: Utterance, catalog: Catalog, size: int
) -> tuple[Reply, Step]:
    with metered() as meter:
        start = perf_counter()
        reply = method.reply(dialogue)
        seconds = perf_counter() - start
    # A longer list would be more chances to be right.
    reply = replace(reply, items=tuple(reply.items[:size]))
    items = tuple(item.id for item in reply.items)
    if invented := [item for item in items if catalog.row(item) is None]:
        raise ShelftalkError(f"It listed the id {invented[0]!r}, which is not in the catalogue.")
    return reply, Step(
        said,
        reply.text,
        Action(reply.action),
        items,
        reply.asks,
        state=describe_state(catalog, reply.state),
        trace=reply.trace,
        seconds=seconds,
        calls=meter.calls,
    )


def _ranking(
    method: Recommender, dialogue: Sequence[Turn], step: Step, earlier: Sequence[Step]
) -> tuple[str, ...]:
    """The method's own account of its top ten, or else the nearest that can be had."""
    if step.trace.ranking:
        return tuple(step.trace.ranking[:DEPTH])
    if step.action in MOVES and isinstance(method, Ranker):
        (ranked,) = method.rank([tuple(dialogue)], DEPTH)
        return tuple(dict.fromkeys([*step.items, *ranked]))[:DEPTH]
    if step.action is Action.RECOMMEND:
        return step.items[:DEPTH]
    return earlier[-1].ranking if earlier else ()


def _titles(catalog: Catalog, items: Iterable[str]) -> dict[str, str]:
    return {item: catalog.titles[row] for item in items if (row := catalog.row(item)) is not None}
