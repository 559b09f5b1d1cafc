import gc
import json
from collections import Counter
from pathlib import Path

import pytest

from shelftalk.app.training import train
from shelftalk.dialogue import Opinion, Recording, Turn
from shelftalk.evaluation.replay.instances import instances_of
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.replay.scoring import Scorer
from shelftalk.preferences import ItemRef

SHUFFLER = ("--method", "rankers:Shuffler")


def said(speaker, ids):
    return Turn(speaker, ids, items=tuple(map(ItemRef, ids)), asks="a secret")


TURNS = [("system", "a"), ("user", "bx"), ("user", "b"), ("system", "bc"), ("system", "x")]
TURNS += [("user", ""), ("system", "a"), ("user", ""), ("system", "dy")]
OPINIONS = {"c": Opinion(seen=True, liked=True), "a": Opinion(seen=True, liked=False)}
CASE = instances_of(Recording("7", tuple(said(*turn) for turn in TURNS), OPINIONS))
RANKINGS = {"7:2": ["c", "d", "b"], "7:4": ["a"], "7:6": ["a", "d"]}


def values(**rules):
    results = Scorer([CASE], Rules(**rules), Counter(c=6, d=6)).results(CASE, RANKINGS, 0, True)
    return {result.key: result.values for result in results}


def rankings_in(path):
    rows = map(json.loads, path.read_text().splitlines())
    return {(row["dialogue"], row["turn"]): row["ranking"] for row in rows}


def test_instances_are_merged_system_turns_after_the_first():
    found = [(one.turn, "".join(one.targets(True)), "".join(one.targets(False))) for one in CASE]
    assert found == [(2, "bcx", "c"), (4, "a", ""), (6, "dy", "dy")]


def test_context_has_known_mentions_in_latest_order_and_nothing_else():
    assert CASE[0].context(set("abcd")) == (
        Turn("system", "a", items=(ItemRef("a"),)),
        Turn("user", "bx b", items=(ItemRef("b"),)),
    )
    assert [item.id for item in CASE[0].context(set("bx"))[1].items] == ["x", "b"]


def test_a_target_that_no_method_can_name_is_a_miss():
    assert values()["7:6"]["R@50"] == 0.5


def test_each_reading_of_repeats_has_its_own_targets():
    found = values()
    assert found["7:2"]["R@1"] == found["7:2"]["R@1 without repeats"] == 1
    assert found["7:2"]["R@1 with repeats"] == pytest.approx(1 / 3)
    assert "R@1" not in found["7:4"]


@pytest.mark.parametrize(
    ("repeats", "compatible", "reward"), [(True, False, 1.5), (True, True, 0.5), (False, True, 1)]
)
def test_success_and_reward_count_once_a_dialogue(repeats, compatible, reward):
    found = values(keep_repeats=repeats, compatible=compatible).values()
    assert [(one["SR"], one["RDL"]) for one in found if "SR" in one] == [(1, reward / 7)]


def test_popularity_bias_is_relative_to_the_targets():
    assert values()["7:2"]["popularity_bias"] == pytest.approx(4 / 4.5)


def test_a_spying_method_reaches_only_earlier_turns(scores, calls):
    scores(*SHUFFLER)
    longest = Counter()
    for batch in calls:
        names = [context[0].text.split()[0] for context in batch]
        assert len(set(names)) == len(names), "a longer context would give away a target"
        for name, context in zip(names, batch, strict=True):
            assert len(context) > longest[name]
            longest[name] = len(context)
            assert [turn.text for turn in context] == [f"{name} {n}" for n in range(len(context))]
            assert context[-1].speaker == "user"
    reached, kinds = [calls], set()
    while reached:
        kinds |= set(map(type, reached))
        reached = [one for one in gc.get_referents(*reached) if not isinstance(one, type)]
    assert kinds <= {list, tuple, str, Turn, ItemRef, type(None)}
    assert len(calls) < 20, "inference is batched"


def test_hiding_treats_methods_and_files_alike_and_leaves_fifty(scores, tmp_path):
    scores(*SHUFFLER, "--out", tmp_path / "shown")
    file = tmp_path / "shown/rankers_Shuffler/predictions.jsonl"
    methods = (*SHUFFLER, "--method", file, "--method", "naive")
    own, read, _ = scores(*methods, "--hide-mentioned", "--out", tmp_path / "hidden")
    hidden, filed, naive = (
        rankings_in(tmp_path / "hidden" / name / "predictions.jsonl")
        for name in ("rankers_Shuffler", "predictions.jsonl", "naive")
    )
    assert {len(ranking) for ranking in hidden.values()} == {50}
    assert not any(naive.values())
    assert hidden != rankings_in(file)
    assert all(hidden[key][: len(ranking)] == ranking for key, ranking in filed.items())
    assert own["metrics"]["R@10"] == read["metrics"]["R@10"]


def test_limit_draws_a_seeded_sample(scores, tmp_path):
    def sample(name, seed):
        options = ("--limit", 25, "--seed", seed, "--out", tmp_path / name)
        assert scores("--method", "naive", *options)[0]["n"] == 25
        return rankings_in(tmp_path / name / "naive/predictions.jsonl")

    assert sample("a", 1) == sample("b", 1) != sample("c", 2)
    assert scores("--method", "naive", "--limit", 10**6)[0]["n"] == scores(*SHUFFLER)[0]["n"]


def test_validation_comes_from_the_training_dialogues(scores, calls):
    scores(*SHUFFLER, "--split", "validation")
    assert min(int(context[0].text.split()[0]) for batch in calls for context in batch) >= 1000


def test_seeds_give_a_mean_a_spread_and_a_file_each(scores, tmp_path):
    each = [scores(*SHUFFLER, "--seed", seed)[0]["metrics"]["R@10"] for seed in (3, 4)]
    (both,) = scores(*SHUFFLER, "--seed", 3, "--seed", 4, "--out", tmp_path / "run")
    assert both["metrics"]["R@10"] == pytest.approx(sum(each) / 2)
    assert both["spread"]["R@10"] == pytest.approx(abs(each[0] - each[1]) / 2**0.5)
    for name in ("predictions.jsonl", "predictions.seed-4.jsonl"):
        assert len(rankings_in(tmp_path / "run/rankers_Shuffler" / name)) == both["n"]


def test_tables_carry_the_readings_and_test_against_popularity(run_eval):
    readings = ("--hide-mentioned", "--per-target", "--compatible", "--keep-repeats")
    _, output, errors = run_eval(*SHUFFLER, "--method", "popularity", *readings)
    for table in output.split("\n\n"):
        for words in ("with repeats", "items hidden", "per target", "the first target"):
            assert words in table.splitlines()[0]
    assert all(words in output for words in ("95% interval", "minus popularity", "p (Holm)"))
    assert "popularity alone beats rankers:Shuffler on R@1" in errors


def test_popularity_is_a_floor_even_when_it_was_not_asked_for(run_eval):
    asked = run_eval(*SHUFFLER, "--method", "popularity")[2]
    assert "popularity alone beats" in asked
    assert run_eval(*SHUFFLER)[2] == asked
    assert "popularity" not in run_eval("--method", "naive")[2]


def test_a_data_set_without_training_dialogues_can_be_scored(run_eval, logs):
    (logs / "train.jsonl").unlink()
    status, _, errors = run_eval(*SHUFFLER)
    assert status == 0
    assert "popularity is not measured" in errors


def test_a_trained_folder_scores_like_its_method_under_its_own_name(scores, logs, tmp_path):
    train("ease", str(logs), tmp_path / "mine")
    named, saved = scores("--method", "ease", "--method", tmp_path / "mine")
    assert (saved["method"], saved["metrics"]) == ("mine", named["metrics"])
    assert saved["tests"]["R@10"]["against"] == "ease"


def test_options_go_to_the_method_that_they_name(scores, refusal):
    alone = scores(*SHUFFLER, "--set", "salt=1")[0]["metrics"]
    several = (*SHUFFLER, "--method", "naive")
    assert scores(*several, "--set", "rankers:Shuffler.salt=1")[0]["metrics"] == alone
    assert scores(*several)[0]["metrics"] != alone
    assert "METHOD.KEY=VALUE" in refusal(*several, "--set", "salt=1")


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("--method", "rankers:Talker"), "can chat but cannot rank"),
        (("--method", "nave"), "no method named 'nave'"),
        (("--method", "absent.jsonl"), "Cannot read absent.jsonl"),
        (("--set", "naive.depth=1"), "no option 'depth'"),
        (("--limit", "0"), "--limit"),
        (("--split", "train"), "--split"),
    ],
)
def test_mistakes_are_refused_before_any_work(refusal, tmp_path, arguments, words):
    assert words in refusal("--method", "naive", *arguments, "--out", tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize(
    ("fault", "words"), [("short", "did not give"), ("unknown", "unknown id"), ("twice", "twice")]
)
def test_a_bad_ranking_is_refused_and_binds_no_config(refusal, scores, tmp_path, fault, words):
    assert words in refusal(*SHUFFLER, "--set", f"fault={fault}", "--out", tmp_path / "run")
    scores(*SHUFFLER, "--out", tmp_path / "run")


def test_nothing_is_left_behind_without_out(scores, tmp_path, monkeypatch):
    (tmp_path / "empty").mkdir()
    monkeypatch.chdir(tmp_path / "empty")
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "empty"))
    scores("--method", "naive")
    assert not list(Path().iterdir())
