import importlib
import json
import sys

import pytest

from shelftalk.cli import main
from shelftalk.datasets import load_dataset
from shelftalk.datasets.next_actions import action_labels
from shelftalk.evaluation.prefixes.cases import Selection, select_prefixes

OBEDIENT = ("--method", "obedient:Obedient")
# What the user says, which ends with what the method will do, and the label.
CASES = [
    ("hello ask:colour", "ask"),
    ("something red ask:colour", "ask"),
    ("I own the Red Kite ask:colour", "recommend"),
    ("hello recommend", "ask"),
    ("blue recommend:colour", "ask|recommend"),
    ("why answer", "explain"),
    ("hello nonsense", "recommend"),
    ("hello recommend", "recommend"),
    ("bye close", "recommend"),
]


def recorded(name, said):
    turns = [
        {"speaker": "user", "text": said, "items": ["1"] * ("Kite" in said)},
        {"speaker": "system", "text": "the future", "items": ["2"]},
    ]
    return json.dumps({"id": name, "turns": turns}) + "\n"


@pytest.fixture
def logs(tmp_path):
    rows = "".join(f"{at},Thing {at},{('red', 'blue')[at % 2]}\n" for at in range(2, 30))
    folder = tmp_path / "logs"
    folder.mkdir()
    (folder / "catalog.csv").write_text(f"id,title,colour\n1,Red Kite,red\n{rows}")
    tests = (recorded(at, said) for at, (said, _) in enumerate(CASES * 5))
    (folder / "test.jsonl").write_text("".join(tests))
    (folder / "train.jsonl").write_text("".join(recorded(f"t{at}", "Kite ask") for at in range(20)))
    return folder


@pytest.fixture
def labels(tmp_path):
    rows = "".join(f"{at},1,{label}\n" for at, (_, label) in enumerate(CASES * 5))
    (path := tmp_path / "labels.csv").write_text(f"dialogue,turn,action\n{rows}t0,1,ask\n")
    return path


@pytest.fixture
def seen(outside_method):
    contexts = importlib.import_module("obedient").SEEN
    contexts.clear()
    return contexts


@pytest.fixture
def run(logs, labels, seen, capsys):
    def run(*arguments):
        common = ["eval", logs, "--next-action", "--labels", labels, "--encoder", "none"]
        return main([str(one) for one in (*common, *arguments)]), *capsys.readouterr()

    return run


def test_the_measures_are_those_worked_out_on_paper(run, seen):
    _, output, errors = run(*OBEDIENT, "--json")
    method, floor = json.loads(output)
    assert method["metrics"] == pytest.approx(
        {
            "accuracy": 5 / 9,
            "useful_ask": 1 / 3,
            "redundant_question": 2 / 4,
            "premature_recommendation": 1 / 3,
            "errors": 1 / 9,
        }
    )
    assert (method["n"], method["tests"]["accuracy"]["against"]) == (45, "majority")
    assert floor["metrics"]["accuracy"] == pytest.approx(5 / 9)
    assert floor["metrics"]["premature_recommendation"] == 1
    assert "failed on 5 of 45" in errors
    assert "1 of 46 labels" in errors
    assert {len(context) for context in seen} == {1}


def test_labels_may_list_actions_and_say_what_is_known(run, labels):
    rows = [
        {"dialogue": 0, "turn": 1, "action": ["Explain", "ask"], "known": ["Colour"]},
        {"dialogue": "1", "turn": 1.0, "action": "ask", "known": []},
        {"dialogue": 2, "turn": 1, "action": None},
    ]
    labels.write_text("".join(json.dumps(row) + "\n" for row in rows))
    method = json.loads(run(*OBEDIENT, "--json")[1])[0]
    assert (method["n"], method["metrics"]["accuracy"]) == (2, 1)
    assert method["metrics"]["redundant_question"] == 0.5


def test_an_interrupted_run_resumes_and_is_reported(run, seen, tmp_path, monkeypatch, labels):
    out, obedient = tmp_path / "run", importlib.import_module("obedient").Obedient
    reply = obedient.reply
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(obedient, "reply", lambda *given: sys.exit() if seen[39:] else reply(*given))
        run(*OBEDIENT, "--out", out)
    seen.clear()
    resumed = run(*OBEDIENT, "--out", out, "--json")[1]
    assert len(seen) == 45 - 32
    assert resumed == run(*OBEDIENT, "--json")[1]
    assert main(["report", str(out), "--out", str(tmp_path / "report.md")]) == 0
    report = (tmp_path / "report.md").read_text()
    assert all(part in report for part in ("0.5556", "against majority", "ask or recommend"))
    labels.write_text("dialogue,turn,action\n0,1,other\n")
    assert "fingerprints.labels" in run(*OBEDIENT, "--out", out)[2]


def test_a_plain_ranker_chats_and_a_trained_one_never_meets_its_training_data(run):
    status, output, errors = run("--method", "ease", "--limit", 4, "--json")
    assert status == 0, errors
    assert json.loads(output)[0]["n"] == 4
    assert "is trained" in run("--method", "ease", "--split", "all")[2]
    assert json.loads(run(*OBEDIENT, "--split", "all", "--json")[1])[0]["n"] == 46


def test_popularity_leaves_out_the_dialogues_that_are_scored(run, logs, monkeypatch):
    obedient, met = importlib.import_module("obedient").Obedient, []
    start = obedient.__init__

    def spy(self, index, *rest):
        met.append(index.catalog.popularity.sum())
        start(self, index, *rest)

    monkeypatch.setattr(obedient, "__init__", spy)
    assert run(*OBEDIENT)[0] == run(*OBEDIENT, "--split", "all")[0] == 0
    assert met[1] == met[0] - 2, "the one labelled training dialogue names two items"


def test_a_method_that_mostly_raises_gets_no_scores(run):
    status, output, errors = run("--method", "troubled:Broken")
    assert (status, output, "failed on 45 of 45" in errors) == (2, "", True)


def test_model_calls_are_estimated_and_counted(run, scripted_llm):
    asking = ("--method", "asking:Asker", "--llm", "any", "--base-url", scripted_llm.url, "--json")
    assert json.loads(run(*asking, "--dry-run")[1])[0]["calls"] == 45
    assert not scripted_llm.requests
    usage = json.loads(run(*asking)[1])[0]["usage"]
    assert usage["calls"] + usage["cached"] == 45


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("dialogue,turn,action\n0,1,ponder", "line 2: 'ponder' is not an action"),
        ("dialogue,turn,action\n0,0,ask", "line 2: dialogue 0 has no system turn 0"),
        ("dialogue,turn,action\n0,7,ask", "no system turn 7"),
        ("dialogue,turn,action\n0,-1,ask", "whole number"),
        ("dialogue,turn,action\nt0,1,ask", "--split all"),
        ("dialogue,turn,action,known\n0,1,ask,size", "no column 'size'"),
        ("dialogue,action\n0,ask", "no column 'turn'"),
    ],
)
def test_bad_labels_are_refused(run, labels, rows, cause):
    labels.write_text(rows)
    status, output, errors = run(*OBEDIENT)
    assert (status, output) == (2, "")
    assert cause in errors


def test_options_of_the_other_protocol_are_refused(run, logs, capsys):
    assert "scores no rankings" in run(*OBEDIENT, "--keep-repeats")[2]
    assert main(["eval", str(logs), *OBEDIENT, "--split", "all"]) == 2
    assert main(["eval", str(logs), *OBEDIENT, "--next-action"]) == 2
    assert "comes with no labels" in capsys.readouterr().err


def test_iard_lines_up_with_redial(data_dir):
    redial = load_dataset("redial")
    labels = action_labels(redial, None).labels
    assert (len(labels), len({label.dialogue for label in labels})) == (1_747 + 575, 336)
    assert not any("IARD" in name for name in redial.fingerprints)
    prefixes, _ = select_prefixes(redial, labels, Selection())
    assert {prefix.dialogue for prefix in prefixes} <= {one.id for one in redial.test}
    turns = {one.id: one.turns for one in redial.test}
    offers = [turns[one.dialogue][one.turn] for one in prefixes if "recommend" in one.actions]
    assert sum(bool(turn.items) for turn in offers) > 0.95 * len(offers)
