"""Each measure, on conversations that are small enough to score by eye."""

import json

import numpy as np
import pytest

from shelftalk.catalog import read_catalog
from shelftalk.dialogue import Action, Trace, Weighed
from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.simulation.episodes import Condition, Episode, Step, Task, Utterance
from shelftalk.evaluation.simulation.scoring import METRICS, score
from shelftalk.evaluation.simulation.transcripts import (
    CONVERSATIONS_FILE,
    episode_record,
    read_episodes,
)

WARM_COAT, CHEAP_DRESS, DEAR_DRESS, TARGET = "A1", "A2", "A3", "A4"
COAT, DRESS = Condition("category", ("Coats",)), Condition("category", ("Dresses",))
NO_DRESS = Condition("category", ("Dresses",), negated=True)
CHEAP = Condition("price", high=100)
TASK = Task("one", "group", "vague", "terse", (TARGET,), (COAT, CHEAP), 0)


def ask(column, ranking=(), **meant):
    return Step(Utterance("...", **meant), "?", Action.ASK, asks=column, ranking=ranking)


def show(*items, asks=None, ranking=None, **meant):
    return Step(Utterance("...", **meant), "!", Action.RECOMMEND, items, asks, ranking or items)


def because(condition):
    return {"rejects": True, "stated": (condition,), "reason": (condition,)}


@pytest.fixture(scope="module")
def scored(small_shop):
    catalog = read_catalog(small_shop)

    def result(*steps, accepted=None, error=None, **options):
        episode = Episode(TASK, 0, steps, Utterance("...", accepted=accepted), error=error)
        return score(episode, catalog, turns=10, list_size=2, **options)

    return result


def test_a_success_costs_its_turns_and_half_a_turn_for_each_rejected_list(scored):
    steps = ask("price"), show(CHEAP_DRESS), show(WARM_COAT, TARGET)
    values = scored(*steps, accepted=TARGET).values
    assert [values[name] for name in ("SR", "turns", "cost", "R@1", "R@5")] == [1, 3, 3.5, 0, 1]
    assert set(values) <= set(METRICS)


@pytest.mark.parametrize("accepted", [None, DEAR_DRESS])
def test_a_failure_costs_a_turn_more_than_the_limit(scored, accepted):
    values = scored(show(CHEAP_DRESS), accepted=accepted).values
    assert (values["SR"], values["cost"], "turns" in values) == (0, 11.5, False)


def test_recall_reads_only_the_final_turn(scored):
    assert scored(ask("price", (TARGET,)), ask("category", (WARM_COAT,))).values["R@10"] == 0


def test_a_conversation_that_broke_off_is_a_failure(scored):
    values = scored(show(TARGET), accepted=TARGET, error="The judge failed.").values
    assert (values["SR"], values["R@1"], values["errors"]) == (0, 0, 1)
    assert scored(error="The method failed.").values["cost"] == 11
    assert scored(error="The user failed.").values == {"errors": 1, "leaks": 0}


def test_cge2_counts_needless_questions_and_hopeless_lists(scored):
    result = scored(
        ask("price", (WARM_COAT, CHEAP_DRESS, TARGET)),
        ask("category", (WARM_COAT, TARGET)),
        show(WARM_COAT),
        Step(Utterance("Why?"), "Because.", Action.EXPLAIN),
        show(TARGET),
    )
    assert (result.values["CGE2"], result.weights["CGE2"]) == (0.5, 4)


FAULTS = {
    "FGE2": [
        (1, [show(CHEAP_DRESS), show(WARM_COAT, DEAR_DRESS, **because(COAT))]),
        (1, [show(CHEAP_DRESS), ask("price", **because(NO_DRESS)), show(DEAR_DRESS)]),
        (1, [show(CHEAP_DRESS), ask("category", **because(COAT))]),
        (1, [show(CHEAP_DRESS), show(WARM_COAT, asks="category", **because(COAT))]),
        (0, [show(CHEAP_DRESS), ask("category", **because(NO_DRESS))]),
        (0, [show(CHEAP_DRESS), show(WARM_COAT, **because(COAT)), show(DEAR_DRESS)]),
        (0, [show(WARM_COAT), ask("price", **because(DRESS)), show(TARGET, withdrawn=(DRESS,))]),
        (0, [show(DEAR_DRESS, stated=(COAT,))]),
    ],
    "PE2": [
        (1, [ask("price", stated=(COAT,)), show(WARM_COAT, stated=(CHEAP,))]),
        (0, [show(WARM_COAT, stated=(COAT,))]),
        (0, [show(WARM_COAT, ranking=(WARM_COAT, TARGET), stated=(COAT, CHEAP))]),
        (0, [show(CHEAP_DRESS, stated=(DRESS, CHEAP))]),
        (0, [ask("price", stated=(COAT, CHEAP))]),
    ],
    "broken": [
        (1, [ask("category", stated=(CHEAP,)), show(TARGET, WARM_COAT)]),
        (1, [show(TARGET, stated=(DRESS,))]),
        (0, [ask("price", stated=(DRESS,)), show(TARGET, stated=(COAT,), withdrawn=(DRESS,))]),
        (0, [show(WARM_COAT), ask("category", stated=(CHEAP,))]),
    ],
    "repeated": [
        (1, [ask("price"), show(WARM_COAT, asks="price")]),
        (1, [ask("category", stated=(COAT,))]),
        (1, [ask("price", unknown=("price",))]),
        (0, [ask("category", stated=(NO_DRESS,)), ask("price")]),
        (
            0,
            [
                ask("category"),
                show(DEAR_DRESS, stated=(DRESS,)),
                ask("category", withdrawn=(DRESS,)),
            ],
        ),
    ],
    "leaks": [(1, [ask("price", leaked=(TARGET,))]), (0, [ask("price")])],
}


@pytest.mark.parametrize(
    ("measure", "expected", "steps"),
    [(measure, *case) for measure, cases in FAULTS.items() for case in cases],
)
def test_faults(scored, measure, expected, steps):
    assert scored(*steps).values[measure] == expected


def test_a_judge_stands_in_only_where_the_meaning_is_unknown(scored):
    verdict = {"FGE2": 1.0, "PE2": 1.0}
    exact = scored(show(TARGET), verdict=verdict).values
    assert (exact["FGE2"], exact["judged_FGE2"]) == (0, 1)
    judged = scored(show(TARGET), verdict=verdict, exact=False).values
    assert (judged["FGE2"], judged["judged_PE2"], "broken" in judged) == (1, 1, False)
    assert "FGE2" not in scored(show(TARGET), exact=False).values


def test_a_transcript_is_read_back_as_it_was(tmp_path):
    trace = Trace((Weighed("ask", -np.inf, np.True_, np.float32(0.5)),), ranking=(TARGET,))
    odd = Step(Utterance("\ud800\n\u2028"), "", Action.OTHER, state={"liked": [[]]}, trace=trace)
    episode = Episode(TASK, 3, (odd, show(TARGET, **because(CHEAP))), titles={TARGET: "Café"})
    (tmp_path / CONVERSATIONS_FILE).write_text(json.dumps(episode_record(episode)) + "\n")
    assert list(read_episodes(tmp_path)) == [episode]


@pytest.mark.parametrize(
    ("line", "remedy"),
    [('{"format": 2}', "Upgrade"), ('{"format": 1}', "Restore"), ("[", "Restore")],
)
def test_a_newer_or_damaged_transcript_is_refused(tmp_path, line, remedy):
    (tmp_path / CONVERSATIONS_FILE).write_text(line)
    with pytest.raises(ShelftalkError, match=remedy):
        list(read_episodes(tmp_path))
