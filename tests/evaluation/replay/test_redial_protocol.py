"""The counts and the Naive row of the standardized protocol, on the real test dialogues."""

import pytest

from shelftalk.app.evaluating import replay
from shelftalk.datasets import load_dataset
from shelftalk.evaluation.replay.instances import scored, select_cases
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.statistics import estimate, mean


@pytest.fixture(scope="module")
def redial(data_dir):
    return load_dataset("redial")


def naive(redial, **rules):
    return replay(redial, ["naive"], Rules(**rules)).methods[0]


def test_unmerged_counts_match_the_papers_first_table(redial):
    instances = fresh = 0
    mentioned = []
    for recording in redial.unmerged("test"):
        earlier, at_last_instance = set(), set()
        for number, turn in enumerate(recording.turns):
            ids = {item.id for item in turn.items}
            if number and ids and turn.speaker == "system":
                instances, fresh = instances + 1, fresh + bool(ids - earlier)
                at_last_instance = earlier | ids
            earlier |= ids
        mentioned += at_last_instance
    assert (instances, fresh, len(mentioned), len(set(mentioned))) == (4198, 3838, 6736, 1936)


@pytest.mark.parametrize(("repeats", "counts"), [(True, (3617, 4897)), (False, (3372, 4426))])
def test_merged_instances_and_targets(redial, repeats, counts):
    rules = Rules(keep_repeats=repeats)
    instances = scored(select_cases(redial.unmerged("test"), rules), rules)
    assert (len(instances), sum(len(one.targets(repeats)) for one in instances)) == counts


def test_naive_gives_the_published_row(redial):
    method = naive(redial, keep_repeats=True, compatible=True)
    found = [round(mean(method, name), 4) for name in ("R@1", "R@10", "R@50", "SR", "RDL")]
    assert found == [0.0435, 0.0909, 0.0909, 0.1002, 0.0094]
    assert (estimate(method, "R@1").n, estimate(method, "SR").n) == (3617, 1327)


def test_naive_under_the_other_readings(redial):
    method = naive(redial, keep_repeats=True, per_target=True)
    assert [mean(method, "R@1"), mean(method, "R@10")] == pytest.approx([233 / 4897, 471 / 4897])
    assert (round(mean(method, "SR"), 3), round(mean(method, "RDL"), 4)) == (0.142, 0.0133)


def test_naive_scores_nothing_without_repeats_and_the_run_still_knows_both_readings(redial):
    method = naive(redial)
    assert [mean(method, name) for name in ("R@1", "R@10", "R@50", "SR", "RDL")] == [0] * 5
    assert (estimate(method, "R@1").n, estimate(method, "SR").n) == (3372, 1325)
    assert round(mean(method, "R@1 with repeats"), 4) == 0.0435
