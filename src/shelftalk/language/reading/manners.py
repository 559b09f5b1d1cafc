"""How a message presents its wishes: as additions, corrections or a change of subject."""

from itertools import pairwise

from shelftalk.dialogue import Action
from shelftalk.language.meaning import Intent
from shelftalk.language.reading.clauses import Clause
from shelftalk.language.reading.draft import Draft
from shelftalk.language.reading.mentions import Limit, Values
from shelftalk.language.reading.naming import is_led
from shelftalk.language.reading.phrases import Span
from shelftalk.language.reading.shapes import demands
from shelftalk.language.revision import Manner
from shelftalk.preferences import Avoid, AvoidText, Want, Wish, Withdraw

_REFUSALS = (Intent.REJECT, Intent.NO, Intent.COMPLAIN)
_CONTENT = (Intent.ACCEPT, Intent.LIKE, Intent.THANKS, Intent.YES, Intent.RESTART)
_JOINING = {"and", ",", "with", "a", "an", "some", "in"}


def takes_back(clause: Clause) -> bool:
    turning = not {"instead", "actually"}.isdisjoint(clause.words) or clause.words == ["no"]
    return turning or _corrects(clause)


def _corrects(clause: Clause) -> bool:
    """ "Wrong" alone refuses a list, and the apology in "not those, sorry" is for a refusal."""
    if clause.words == ["wrong"]:
        return False
    trailing = clause.words == ["sorry"] and clause.message.word(clause.start - 1) == ","
    return clause.has("correcting") and not (trailing and clause.message.word(clause.end) == ".")


def manner_of(draft: Draft) -> Manner:
    message = draft.message
    definite = [clause for clause in draft.wishing if clause.mentions]
    instead = not {"instead", "rather"}.isdisjoint(message.words)
    adds = any(c.has("adding") and not {"need", "looking"} & set(c.words) for c in definite)
    # "It has to be sturdy" is one more need, and takes the place of none.
    adds |= any(demands(c) and not c.of(Values, Limit) for c in definite)
    if adds and not instead:
        return Manner.ADDING
    if any(map(_corrects, draft.clauses)):
        return Manner.CORRECTING
    if instead:
        return Manner.REPLACING
    if any(map(_narrows, definite)):
        return Manner.NARROWING
    turning = any(clause.has("replacing") for clause in draft.clauses) or (
        message.word(0) == "no"
        and bool(message.word(1) in ",." or message.cue_from(1, "after_bare_no"))
    )
    if (
        turning
        or message.context.action is Action.CLOSE
        or any(c.has("request", "noun") for c in definite)
    ):
        return Manner.REPLACING
    return Manner.UNMARKED


def _narrows(clause: Clause) -> bool:
    """Whether a clause hangs on the earlier request: "with some romance", "funny ones"."""
    if clause.words[0] in ("with", "and", "but"):
        return not clause.has("request", "replacing")
    first = clause.mentions[0].start
    return any(
        cue.meaning == "narrowing"
        and (cue.end <= first or clause.message.words[cue.start] in ("in", "ones"))
        for cue in clause.message.cues.within(clause.start, clause.end)
    )


def spared_wishes(draft: Draft, wishes: list[Wish]) -> list[Want]:
    """Earlier wishes that the new ones must not displace, whatever their manner."""
    context = draft.message.context
    old, new = context.state.of(Want), [wish for wish in wishes if isinstance(wish, Want)]
    # "War instead of drama" and "Ann or Bo, then" say exactly what changes.
    widens = any(set(wide.options) > set(want.options) for want in old for wide in new)
    swaps = ("instead", "of") in pairwise(draft.message.words)
    swaps = swaps and any(isinstance(wish, AvoidText) for wish in wishes)
    if (
        widens
        or swaps
        or _set_against_new(draft)
        or any(_is_given_up(want, draft, wishes) for want in old)
    ):
        return list(old)
    columns = {column for want in new for column in want.columns}
    turning = any(clause.has("replacing") or _corrects(clause) for clause in draft.wishing)
    if context.asked in columns and not turning:
        return list(old)
    # A reason for turning a list down is one more wish, unless it replaces one of its own kind.
    refuses = any(clause.intent in _REFUSALS for clause in draft.clauses) or _opens_coolly(draft)
    in_role = any(is_led(draft.message, s.start) for c in draft.wishing for s in c.of(Values))
    explains = refuses and context.action is not Action.NO_MATCH and (in_role or not turning)
    return [want for want in old if explains and want.columns.isdisjoint(columns)]


def _is_given_up(want: Want, draft: Draft, wishes: list[Wish]) -> bool:
    return Withdraw(want) in draft.events or any(Avoid(value) in wishes for value in want.options)


def _opens_coolly(draft: Draft) -> bool:
    """Whether a list is met with a remark of its own that is no praise, such as "keep looking"."""
    if len(draft.clauses) < 2:
        return False
    first, message = draft.clauses[0], draft.message
    remark = not first.of(Values) and message.word(first.end) == "."
    return remark and message.context.action is Action.RECOMMEND and first.intent not in _CONTENT


def swapped_out(draft: Draft) -> list[Want]:
    """The earlier wishes that a message names only to replace them: "swap drama for war"."""
    message = draft.message
    if not any(clause.has("replacing") or _corrects(clause) for clause in draft.clauses):
        return []
    if message.has_cue(0, len(message), "adding", "narrowing", "together", "either"):
        return []
    return _set_against_new(draft)


def _set_against_new(draft: Draft) -> list[Want]:
    """The earlier wishes that a message names again, apart from a new value of their column."""
    old = draft.message.context.state.of(Want)
    spans = [span for clause in draft.clauses for span in clause.of(Values)]
    named = {span: Want(span.meaning.choices[0]) for span in spans}
    found = []
    for span, want in named.items():
        rivals = [s for s, w in named.items() if w not in old and w.columns == want.columns]
        if want in old and rivals and all(_are_apart(draft, span, rival) for rival in rivals):
            found.append(want)
    return found


def _are_apart(draft: Draft, one: Span[Values], other: Span[Values]) -> bool:
    """Not so in "make it a crime drama", "war and drama" or "a drama with some war"."""
    between = draft.message.words[min(one.end, other.end) : max(one.start, other.start)]
    if between == ["with"]:
        return "replace" in draft.message.words
    negated = any(other.start in clause.negated for clause in draft.clauses)
    return not negated and not set(between) <= _JOINING
