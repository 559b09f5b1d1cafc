"""Choosing a few of a method's conversations, and laying each out turn by turn."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from shelftalk.dialogue import Weighed
from shelftalk.evaluation.metrics import hit_places
from shelftalk.evaluation.report.document import (
    Number,
    Round,
    Row,
    Speech,
    Table,
    Transcript,
    Transcripts,
)
from shelftalk.evaluation.report.facts import labelled, named
from shelftalk.evaluation.report.simulation.endings import Ending, ending_of
from shelftalk.evaluation.report.simulation.labels import condition_text, state_facts
from shelftalk.evaluation.simulation.episodes import Episode, Step, Utterance

_MOST_WEIGHED = 6
_LONGEST_NAME = 300
_LONGEST_SPEECH = 2_000


def transcripts_of(name: str, episodes: Sequence[Episode], most: int, file: Path) -> Transcripts:
    """Failures come first, but leave a fifth of the places to successes."""
    failures = _varied([episode for episode in episodes if not episode.succeeded])
    successes = _varied([episode for episode in episodes if episode.succeeded])
    failed = failures[: most - min(len(successes), most // 5)]
    succeeded = successes[: most - len(failed)]
    caption = (
        f"Shown: {len(failed):,} of {len(failures):,} failures "
        f"and {len(succeeded):,} of {len(successes):,} successes. "
        f"Left out: {len(episodes) - len(failed) - len(succeeded):,}. All are in {file}."
    )
    several_seeds = len({episode.seed for episode in episodes}) > 1
    shown = sorted(failed + succeeded, key=lambda episode: list(Ending).index(ending_of(episode)))
    return Transcripts(name, caption, tuple(_transcript(one, several_seeds) for one in shown))


def _varied(episodes: Sequence[Episode]) -> list[Episode]:
    """In an order that takes each ending in turn, and within it each persona."""
    alike: Counter[object] = Counter()

    def place_among(kind: object) -> int:
        alike[kind] += 1
        return alike[kind]

    ordered = sorted(episodes, key=lambda episode: (episode.task.key, episode.seed))
    ordered.sort(key=lambda episode: place_among(episode.task.group))
    ordered.sort(key=lambda episode: place_among((ending_of(episode), episode.task.persona)))
    ordered.sort(key=lambda episode: place_among((ending_of(episode),)))
    return ordered


def _transcript(episode: Episode, with_seed: bool) -> Transcript:
    task, ending, turns = episode.task, ending_of(episode), len(episode.steps)
    targets = named(task.targets, episode.titles)
    title = [
        f"{turns} {'turn' if turns == 1 else 'turns'}",
        task.persona,
        targets[0] if len(targets) == 1 else f"{len(task.targets):,} targets",
        *(["leak"] if episode.leaked else []),
    ]
    facts = {
        "Task": [task.key, *([f"seed {episode.seed}"] if with_seed else [])],
        "Persona": [task.persona],
        "Profile": map(condition_text, task.profile),
        "Targets": targets,
        "Error": [_clipped(episode.error or "", _LONGEST_SPEECH)],
    }
    rounds = [_round(episode, turn, step) for turn, step in enumerate(episode.steps, start=1)]
    if episode.last_word:
        rounds.append(Round("Last word", (_said(episode, episode.last_word),)))
    failed = not episode.succeeded
    return Transcript(str(ending), " · ".join(title), failed, labelled(facts), tuple(rounds))


def _round(episode: Episode, turn: int, step: Step) -> Round:
    offered = [item for item in step.items if item in episode.task.targets]
    reply = Speech(
        f"System: {step.action}" + (f", asking about {step.asks}" if step.asks else ""),
        _clipped(step.text, _LONGEST_SPEECH),
        labelled({"Target shown": named(offered, episode.titles)}),
    )
    search = {
        "Target's rank": _places(step, episode.task.targets),
        "Search": [_clipped(" ".join(step.trace.notes), _LONGEST_SPEECH)],
    }
    state = state_facts(step.state, episode.titles) or (("State", "empty"),)
    weighed = {"Action": step.trace.actions, "Query": step.trace.queries}
    tables = tuple(_weighed(kind, options) for kind, options in weighed.items() if options)
    speeches = _said(episode, step.said), reply
    return Round(f"Turn {turn}", speeches, state + labelled(search), tables)


def _said(episode: Episode, said: Utterance) -> Speech:
    asides = {
        "States": map(condition_text, said.stated),
        "Takes back": map(condition_text, said.withdrawn),
        "Rejects for": map(condition_text, said.reason),
        "Does not know": said.unknown,
        "Accepts": named([] if said.accepted is None else [said.accepted], episode.titles),
        "Leaks": named(said.leaked, episode.titles),
        "Thinks": [_clipped(" ".join(said.thoughts), _LONGEST_SPEECH)],
    }
    return Speech("User", _clipped(said.text, _LONGEST_SPEECH), labelled(asides), by_user=True)


def _places(step: Step, targets: Sequence[str]) -> Iterator[str]:
    def place(ranking: Sequence[str]) -> str:
        places = hit_places(ranking, targets)
        return str(places[0]) if places else f"not in the top {len(ranking)}"

    if step.ranking:
        yield place(step.ranking)
    if step.trace.unrefined and place(step.trace.unrefined) != place(step.ranking):
        yield f"unrefined: {place(step.trace.unrefined)}"


def _weighed(kind: str, options: Sequence[Weighed]) -> Table:
    """The chosen one on top and in bold, then the best of the rest."""
    shown = sorted(options, key=lambda one: (not one.chosen, -one.value))[:_MOST_WEIGHED]
    figures: dict[str, list[Number | None]] = {
        "Prior": [None if one.prior is None else Number(one.prior, ".2f") for one in shown],
        "Visits": [None if one.visits is None else Number(one.visits, ",") for one in shown],
        "Value": [Number(one.value, ".3f", best=one.chosen) for one in shown],
    }
    filled = {heading: cells for heading, cells in figures.items() if any(cells)}
    rows = (
        Row(_clipped(one.name, _LONGEST_NAME), tuple(cells))
        for one, *cells in zip(shown, *filled.values(), strict=True)
    )
    more = (f"and {len(options) - len(shown):,} more",) if len(options) > len(shown) else ()
    return Table(kind, "", (kind, *filled), tuple(rows), more)


def _clipped(text: str, longest: int) -> str:
    return text if len(text) <= longest else f"{text[:longest]} […]"
