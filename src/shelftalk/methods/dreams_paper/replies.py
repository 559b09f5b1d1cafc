"""The replies that `dreams-paper`, `dreams-ea` and their rivals give alike."""

from dataclasses import replace

from shelftalk.dialogue import Action, Reply, Trace, Turn
from shelftalk.language.wording.terms import item_name
from shelftalk.methods.dreams_paper.exnode import plain_query
from shelftalk.methods.dreams_paper.mind import Mind
from shelftalk.methods.dreams_paper.state import State
from shelftalk.methods.dreams_paper.subject import Subject


def ending(mind: Mind, state: State) -> Turn | None:
    """The turn that ends the conversation, if the user has accepted or nothing is left."""
    catalog, row = mind.subject.catalog, mind.subject.latest_row(state)
    if state.attitude == "accepted" and row is not None:
        text = f"{item_name(catalog, row)} it is. Enjoy!"
        return Turn("system", text, items=(catalog.ref(row),), action=Action.CLOSE)
    if not mind.subject.moves(state):
        text = f"We have been through all the {catalog.plural}. Start again to see them afresh."
        return Turn("system", text, action=Action.NO_MATCH)
    return None


def retrieved(subject: Subject, state: State, trace: Trace, refined: str = "") -> Trace:
    """The trace with its rankings. A turn that refined no query is ranked by the state in words."""
    unseen = subject.unseen(state)
    return replace(
        trace,
        ranking=subject.top(refined or plain_query(subject, state), unseen),
        unrefined=subject.top(subject.dialogue_query(state), unseen) if refined else (),
    )


def as_reply(mind: Mind, state: State, turn: Turn, trace: Trace) -> Reply:
    assert turn.action is not None
    rows = mind.subject.retrieval.index.rows_of(turn.items)
    return Reply(
        turn.text,
        turn.action,
        tuple(map(mind.subject.catalog.item, rows)),
        turn.asks,
        state=state.after_reply(turn).preferences,
        trace=replace(trace, notes=(*trace.notes, *mind.calls.report())),
    )
