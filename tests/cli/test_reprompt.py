import json
import zlib

import numpy as np
import pytest
from scripted_server import completion, prompt_of

from shelftalk.app.reprompting import bench
from shelftalk.evaluation.reprompting.lists import read_lists
from shelftalk.evaluation.runs import open_run

KINDS = ("tea", "coffee", "cocoa", "juice")
NAMES = [
    f"{a} {b}"
    for a in ("Amber", "Bold", "Calm", "Dusky", "Early")
    for b in ("Fox", "Heron", "Otter")
]
TITLES = [f"{name} {kind.title()}" for kind in KINDS for name in NAMES]
FEW = ("--users", "4", "--splits", "2", "--min-ratings", "10", "--min-dislikes", "5")
SMALL = (*FEW, "--examples", "2", "--final", "5", "--quantile", "0.8")


class ByKind:
    """Texts that name one kind of drink are alike."""

    def __init__(self, name):
        self.name = name

    def encode(self, texts):
        kinds = np.array([[kind in text.lower() for kind in KINDS] for text in texts], float)
        noise = [np.random.default_rng(zlib.crc32(text.encode())).random(8) / 4 for text in texts]
        vectors = np.hstack([kinds, noise]).astype(np.float32)
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Each user likes one kind of drink and dislikes the next."""
    folder, generator = tmp_path_factory.mktemp("drinks"), np.random.default_rng(0)
    items = (f"d{row},{title},{KINDS[row // 15]}" for row, title in enumerate(TITLES))
    (folder / "drinks.csv").write_text("\n".join(["id,title,category", *items]))
    lines = ["user,item_id,rating"]
    for user in range(24):
        for kind, stars in ((user % 4, 5), ((user + 1) % 4, 1)):
            lines += (f"u{user},d{15 * kind + at},{stars}" for at in generator.permutation(15)[:11])
    (folder / "stars.csv").write_text("\n".join(lines))
    return str(folder / "drinks.csv"), "--ratings", str(folder / "stars.csv")


@pytest.fixture
def reprompt(run, files, monkeypatch, tmp_path):
    monkeypatch.setattr(
        bench, "load_encoder", lambda name: None if name == "none" else ByKind(name)
    )
    monkeypatch.setenv("SHELFTALK_CACHE", str(tmp_path / "cache"))
    return lambda *arguments: run("reprompt", *files, *SMALL, *map(str, arguments))


@pytest.fixture
def rows(reprompt):
    def scored(*arguments):
        status, out, err = reprompt(*arguments, "--json")
        assert status == 0, err
        return {row["method"]: row for row in json.loads(out)}

    return scored


@pytest.fixture
def model(scripted_llm):
    scripted_llm.reply_with(numbered(TITLES[::12]))
    return "--llm", "any", "--base-url", scripted_llm.url


def numbered(titles):
    return "\n".join(f"{place}. {title}" for place, title in enumerate(titles, 1))


def test_a_method_that_learns_tastes_beats_chance_on_both_precisions(rows):
    zeros = ("--set", "nmf-user.factors=4", "--set", "nmf-user.unrated=zero")
    found = rows("--method", "random", "--method", "nmf-user", *zeros, "--k", 3)
    chance, learnt = found["random"], found["nmf-user"]
    assert learnt["n"] == 8
    for metric in ("precision", "held_out_precision"):
        gain = learnt["metrics"][metric] - chance["metrics"][metric]
        assert gain > 0.1
        assert learnt["tests"][metric]["difference"] == pytest.approx(gain)


def test_methods_that_know_nothing_of_ratings_take_part(rows, model):
    found = rows("--method", "naive", "--method", "bm25", "--prompts", 2)
    # All that `naive` can do is to repeat the examples, which are not allowed.
    assert [row["metrics"]["empty"] for row in found.values()] == [2, 0]
    assert rows("--method", "t-epl", *model, "--dry-run")["t-epl"]["calls"] > 0


def test_one_command_pairs_one_prompt_with_several(rows, reprompt):
    found = rows("--method", "random", "--prompts", 1, "--prompts", 3)
    assert [row["settings"]["prompts"] for row in found.values()] == [1, 3]
    assert found["random@prompts=3"]["tests"]["precision"]["against"] == "random@prompts=1"
    assert "round_precision_2" in found["random@prompts=3"]["metrics"]
    both = ("--method", "random", "--method", "random@prompts=1")
    assert "minus random@prompts=1" in reprompt(*both, "--against", "random@prompts=1")[1]


def test_rows_that_rank_by_the_judges_embeddings_are_marked(rows, reprompt):
    methods = ("dense", "random", "nmf-user", "nmf-user@judge=nmf", "dense@judge=nmf")
    arguments = [word for method in methods for word in ("--method", method)] + ["--prompts", 1]
    found = rows(*arguments)
    assert [row["shares_judge"] for row in found.values()] == [True, False, False, True, False]
    assert "flatters" in found["dense"]["notes"][-1]
    out = reprompt(*arguments[:4])[1]
    assert "dense * " in out
    assert "random *" not in out
    assert "* ranks by the judge's own embeddings" in out
    assert not rows("--method", "dense", "--judge-encoder", "other")["dense"]["shares_judge"]


def test_a_run_keeps_its_lists_and_refuses_other_conditions(rows, reprompt, tmp_path):
    out = ("--method", "random", "--replicates", 2, "--k", 3, "--out", tmp_path / "run")
    assert rows(*out) == rows(*out)
    (method,) = open_run(tmp_path / "run").methods
    lists = list(read_lists(tmp_path / "run" / "random"))
    assert [one.key for one in lists] == [one.key for one in method.results]
    assert len({one.rounds for one in lists}) == 16
    assert [len(one.ids) for one in lists[0].rounds] == [3, 3, 3, 3, 5]
    status, _, err = reprompt(*out, "--prompts", 1)
    assert status == 2
    assert "prompts was" in err


def test_faulty_replies_are_counted_and_the_rest_is_scored(reprompt, model, scripted_llm):
    cut = completion(numbered(TITLES[:3]) + "\n4. Calm He", finish="length")
    by_prompt = ["I'm sorry, but I cannot help.", "", cut, numbered(TITLES[4:6])]
    by_prompt += [numbered(TITLES[6:8]), numbered([*TITLES[:4], "Plain Water"])]
    scripted_llm.reply_with(
        lambda request: by_prompt[sum(one["role"] == "assistant" for one in request["messages"])]
    )
    scripted_llm.delay = 0.02
    status, out, err = reprompt("--method", "reprompt", *model, "--prompts", 6, "--json")
    found = json.loads(out)[0]["metrics"]
    assert status == 0
    assert [found[name] for name in ("refused", "empty", "truncated", "unmatched_lines")] == [1] * 4
    assert "8 refused, 8 empty, 8 truncated" in err
    assert scripted_llm.most_at_once > 1


def test_a_model_that_mostly_refuses_gets_no_scores(reprompt, model, scripted_llm):
    scripted_llm.reply_with(completion(None, refusal="No."))
    status, out, err = reprompt("--method", "reprompt", *model, "--prompts", 2)
    assert (status, out, "16 of 16 calls" in err) == (2, "", True)


def test_a_spent_budget_loses_no_finished_conversation(
    rows, reprompt, model, scripted_llm, tmp_path
):
    asked = ("--method", "reprompt", *model, "--prompts", 2, "--llm-set", "cache=false")
    assert reprompt(*asked, "--out", tmp_path / "run", "--max-calls", 8)[0] == 2
    resumed = rows(*asked, "--out", tmp_path / "run")["reprompt"]
    assert len(scripted_llm.requests) == 16
    assert resumed["metrics"] == rows(*asked)["reprompt"]["metrics"]


def test_replicates_are_separate_draws_from_the_model(rows, model, scripted_llm):
    rows("--method", "reprompt@temperature=1", *model, "--prompts", 1, "--replicates", 3)
    assert len(scripted_llm.requests) == 24
    assert len(set(map(prompt_of, scripted_llm.requests))) == 8


def test_a_dry_run_counts_the_calls_and_makes_none(rows, model, scripted_llm):
    found = rows("--method", "reprompt", "--method", "random", *model, "--dry-run")
    assert [row["calls"] for row in found.values()] == [4 * 2 * 5, 0]
    assert not scripted_llm.requests


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "--method"),
        ("--method random --users 99", "Give --users 24"),
        ("--method random --min-dislikes 12", "--min-dislikes 12 (met by 0)"),
        ("--method random --prompts 0", "'prompts'"),
        ("--method random --band 80 20", "two percentiles"),
        ("--method random --judge llm", "'content' or 'nmf'"),
        ("--method random --judge-encoder none", "--judge nmf"),
        ("--method random --against dreams", "Choose random"),
        ("--method random --final 99", "--final"),
        ("--method random@prompts", "random@KEY=VALUE"),
        ("--method random@users=3", "All rows of a run share"),
        ("--method random@rating_error=true", "predicts no ratings"),
        ("--method ./trained/model", "may have learnt from the ratings"),
        ("--method reprompt", "--llm"),
    ],
)
def test_a_mistake_names_its_remedy(reprompt, arguments, message):
    status, out, err = reprompt(*arguments.split())
    assert (status, out) == (2, "")
    assert message in err


@pytest.mark.slow
def test_the_protocol_completes_with_a_real_model(reprompt, llama_url):
    asked = ("--method", "reprompt", "--llm", "any", "--base-url", llama_url, "--users", 1)
    sizes = ("--splits", 1, "--prompts", 2, "--k", 2, "--final", 2)
    status, out, err = reprompt(*asked, *sizes, "--json")
    if status:
        # A tiny model may ramble past every limit, and then has no scores.
        assert "2 of 2 calls to the method's model failed (2 truncated)" in err
    else:
        assert [(row["n"], row["usage"]["calls"]) for row in json.loads(out)] == [(1, 2)]
