import csv
import re
from dataclasses import replace

import pytest

from shelftalk.cli import main
from shelftalk.dialogue import Action, Trace, Weighed
from shelftalk.evaluation.journal import Entry, open_journal, start_run
from shelftalk.evaluation.report import build_document
from shelftalk.evaluation.report.document import Figure, Note, Table, Transcripts
from shelftalk.evaluation.report.formats import html
from shelftalk.evaluation.runs import Run, open_run
from shelftalk.evaluation.simulation.episodes import Condition, Episode, Step, Task, Utterance
from shelftalk.evaluation.simulation.scoring import score
from shelftalk.evaluation.simulation.transcripts import CONVERSATIONS_FILE, episode_record
from shelftalk.evaluation.statistics import compare, estimate, holm

LIMIT = 4
SETTINGS = {"tasks": "vague", "user": "rules", "turns": LIMIT, "list_size": 3, "practice": False}
ASK = Step(Utterance("hello"), "Which colour?", Action.ASK)


def episode(user, wins_at=None, step=ASK, **changes):
    """No list is rejected, so it costs its turns, or 5 if it fails."""
    profile = (Condition("colour", ("red", "blue")), Condition("price", high=40))
    persona = ("terse", "chatty")[user % 2]
    task = Task(f"u{user:04}", f"g{user}", "vague", persona, ("t",), profile, user)
    last = Utterance("bye", accepted="t" if wins_at else None)
    made = Episode(task, 0, (step,) * (wins_at or LIMIT), last, {"t": "Teapot", "x": "Kettle"})
    return replace(made, **changes)


def users(*turns, times=1):
    return [episode(user, turn) for user, turn in enumerate(turns * times)]


@pytest.fixture
def run_of(tmp_path):
    def build(methods, dataset="shop", name=None, unfinished=(), **settings):
        path = tmp_path / (name or dataset)
        data = {"catalog": f"hash of {dataset}", "tasks": f"hash of {settings}"}
        start_run(Run(path, "simulation", dataset, SETTINGS | settings, data), [])
        for method, episodes in methods.items():
            with open_journal(path, Entry(method, {}, [0], {})) as journal:
                results = [score(e, None, turns=LIMIT, list_size=3, exact=False) for e in episodes]
                journal.append(results, 1, {CONVERSATIONS_FILE: map(episode_record, episodes)})
                if method not in unfinished:
                    journal.finish({})
        return open_run(path)

    return build


def blocks(kind, *runs):
    return [block for block in build_document(runs).blocks() if isinstance(block, kind)]


def titled(title, *runs, kind=Table):
    return [block for block in blocks(kind, *runs) if block.title == title]


def row(table, name):
    (found,) = (row for row in table.rows if row.name == name)
    return dict(zip(table.columns[1:], found.cells, strict=True))


def values(table, name):
    return {column: cell and cell.value for column, cell in row(table, name).items()}


def warnings_of(*runs):
    return " ".join(note.text for note in blocks(Note, *runs) if note.warning)


def test_measures_have_intervals_and_the_lowest_cost_wins(run_of):
    run = run_of({"slow": users(4, None, times=5), "quick": users(1, 2, times=5)})
    (table,) = titled("Success and cost", run)
    slow, quick, expected = row(table, "slow"), row(table, "quick"), estimate(run.methods[0], "SR")
    assert (slow["SR"].value, slow["SR"].interval) == (0.5, (expected.low, expected.high))
    assert (slow["Cost"].value, quick["Cost"].value) == (4.5, 1.5)
    assert [quick["Cost"].best, quick["SR"].best, slow["Cost"].best] == [True, True, False]
    assert table.conditions == (
        "shop; vague tasks; rule-based users; turn limit 4; lists of 3; n = 10 users."
    )
    assert not warnings_of(run)


def test_tests_are_against_dreams_and_against_a_cheaper_leader(run_of):
    methods = {"slow": users(4, None, times=4), "dreams": users(3, times=8)}
    run = run_of(methods | {"quick": users(1, times=8)})
    (table,) = titled("Paired tests against dreams", run)
    raw = {
        (t.name, one): t.p
        for one in ("cost", "SR")
        for t in compare(run.methods, one, run.methods[1])
    }
    assert [values(table, name)[f"{one[0].upper()}{one[1:]} p"] for name, one in raw] == holm(
        list(raw.values())
    )
    assert values(table, "slow")["Cost difference"] == 1.5
    assert values(table, "slow")["dreams saves"] == pytest.approx(1 / 3)
    assert titled("Paired tests against quick", run)


def test_catalogues_are_pooled_user_by_user_though_their_keys_are_alike(run_of):
    first = run_of({"dreams": users(1, 1, 1), "rule": users(2, 2, 2), "extra": users(1, 1, 1)})
    second = run_of({"rule": users(None), "dreams": users(2)}, "books")
    (table,) = titled("Paired tests against dreams, pooled", first, second)
    assert [one.name for one in table.rows] == ["rule"]
    assert values(table, "rule")["Cost difference"] == (1 + 1 + 1 + 3) / 4
    assert values(table, "rule")["SR difference"] == -1 / 4
    assert "n = 4 users" in table.conditions
    assert any("Left out" in note and "extra" in note for note in table.notes)
    (means,) = titled("Pooled success and cost", first, second)
    assert values(means, "rule") == {
        "SR": 0.75,
        "Cost": 2.75,
        "Cost on shop": 2,
        "Cost on books": 5,
    }


def test_only_other_catalogues_under_the_same_setup_are_pooled(run_of):
    methods, title = {"dreams": users(1, 1), "rule": users(2, 2)}, "Pooled success and cost"
    shop, books = run_of(methods), run_of(methods, "books")
    fewer = run_of({name: own[:1] for name, own in methods.items()}, name="fewer", users=1)
    assert not titled(title, shop, fewer)
    assert not titled(title, shop, run_of(methods, "toys", list_size=5))
    assert not titled(title, shop, run_of(methods, "games", user="a-model"))
    assert "n = 4 users" in titled(title, fewer, shop, books)[0].conditions
    alone = run_of({"dreams": users(1)}, "wines")
    assert any(note.text.startswith("Not pooled") for note in blocks(Note, shop, alone))


def test_success_is_broken_down_by_persona_and_by_turn(run_of):
    run = run_of({"dreams": users(1, 3, 1, None)})
    (table,), (figure,) = titled("SR by persona", run), titled("Success by turn", run, kind=Figure)
    assert values(table, "terse") == {"n": 2, "dreams": 1}
    assert values(table, "chatty") == {"n": 2, "dreams": 0.5}
    assert [share for _, share in figure.plots[0].series[0].points] == [0.5, 0.5, 0.75, 0.75]


@pytest.mark.parametrize("user", ["rules", "a-model"])
@pytest.mark.parametrize(("dataset", "success"), [("redial", 0.56), ("opendialkg/books", 0.594)])
def test_published_figures_stand_apart_as_not_comparable(run_of, dataset, success, user):
    run = run_of({"ours": users(1)}, dataset, user=user)
    (table,) = titled("Published figures, not comparable", run)
    assert values(table, "DREAMS")["SR"] == success
    assert "ours" not in [one.name for one in table.rows]
    assert "not comparable with the ones measured here: the paper's user is an LLM" in warnings_of(
        run
    )


def test_refinement_compares_the_two_rankings_of_a_turn(run_of):
    refined = replace(ASK, trace=Trace(ranking=("t", "x"), unrefined=("x", "t")))
    plain = replace(ASK, trace=Trace(ranking=("t",)))
    run = run_of({"plain": [episode(0, 2, plain)], "dreams": [episode(0, 2, refined)]})
    (table,) = titled("Gain in MRR@10 from refinement", run)
    assert [one.name for one in table.rows] == ["dreams"]
    assert list(values(table, "dreams").values())[:5] == [2, 2, 0.5, 1, 0.5]
    (by_turn,) = titled("Refined against unrefined queries", run, kind=Figure)[0].plots
    assert {line.name: line.points for line in by_turn.series} == {
        "unrefined query (dashed)": ((0, 0.5), (1, 0.5)),
        "refined query": ((0, 1), (1, 1)),
    }


def test_errors_and_leaks_are_counted_and_warned_of(run_of):
    leak = replace(ASK, said=Utterance("the Teapot", leaked=("t",)))
    episodes = [
        episode(0, 1, leak),
        episode(1),
        episode(2, last_word=Utterance("no", leaves=True)),
        episode(3, last_word=Utterance("that", accepted="x")),
        episode(4, steps=(), last_word=None, error="It crashed."),
    ]
    run = run_of({"dreams": episodes})
    (table,), (shown,) = titled("Endings, errors and leaks", run), blocks(Transcripts, run)
    assert list(values(table, "dreams").values()) == [1] * 7
    assert "It crashed." in table.notes[-1]
    assert warnings_of(run).count("dreams, 1 of 5") == 2
    outcomes = ["Error", "Wrong item", "User left", "Out of turns", "Success"]
    assert [one.outcome for one in shown.shown] == outcomes


def test_a_transcript_has_the_profile_on_top_and_the_search_beside_each_turn(run_of):
    state = {
        "liked": [[{"column": "colour", "value": "red"}]],
        "ranges": [{"column": "price", "min": 5.5, "below": 40}],
        "items": {"rejected": ["x"]},
    }
    actions = (Weighed("recommend", -1), Weighed("ask colour", -2, chosen=True, visits=30))
    step = replace(ASK, state=state, ranking=("x", "t"), trace=Trace(actions, notes=("Close.",)))
    ((shown,),) = (one.shown for one in blocks(Transcripts, run_of({"m": [episode(0, 1, step)]})))
    assert dict(shown.facts)["Profile"] == "colour: red or blue; price: up to 40"
    assert dict(shown.facts)["Targets"] == "Teapot"
    turn, last = shown.rounds
    assert [speech.text for speech in (*turn.speeches, *last.speeches)] == [
        *("hello", "Which colour?", "bye")
    ]
    assert dict(turn.facts) == {
        "Wants": "colour: red; price: from 5.5 below 40",
        "Rejected": "Kettle",
        "Target's rank": "2",
        "Search": "Close.",
    }
    assert turn.tables[0].rows[0].name == "ask colour"
    assert values(turn.tables[0], "ask colour") == {"Visits": 30, "Value": -2}


def test_transcripts_are_capped_and_say_where_the_others_are(run_of):
    episodes = [*users(None, 1, 1, times=100), episode(999, error="Rare.")]
    run = run_of({"a": episodes, "b": episodes})
    first, _ = blocks(Transcripts, run)
    assert [one.failed for one in first.shown] == [True] * 24 + [False] * 6
    assert first.shown[0].outcome == "Error"
    assert first.caption == (
        "Shown: 24 of 101 failures and 6 of 200 successes. Left out: 271. "
        f"All are in {run.path / 'a' / CONVERSATIONS_FILE}."
    )


def test_all_text_of_a_conversation_stays_text(run_of):
    def page(text, name):
        wish = (Condition(text, (text,)),)
        said = Utterance(text, wish, wish, wish, (text,), leaked=(text,), thoughts=(text,))
        trace = Trace((Weighed(text, 1),), (Weighed(text, 1),), (text,))
        state = {"topics": [text], "corrected": [text]}
        step = Step(said, f"{text}\n{text}", Action.RECOMMEND, (text,), text, (), state, trace)
        task = Task(text, text, text, text, (text,), wish, 0)
        run = run_of({text: [Episode(task, 0, (step,), said, {text: text}, text)]}, name=name)
        return html.render(build_document([run]))

    awkward, plain = page('</details><script>"&', "one"), page("word", "other")
    assert re.findall(r"</?\w+", awkward) == re.findall(r"</?\w+", plain)
    assert "&lt;/details&gt;&lt;script&gt;&quot;&amp;</p><p>" in awkward
    assert "<details open" not in awkward


def test_practice_and_unfinished_runs_are_flagged(run_of):
    assert "practice tasks" in warnings_of(run_of({"m": users(1)}, practice=True))
    with pytest.warns(match="unfinished"):
        run = run_of({"m": users(1)}, "books", unfinished=["m"])
    assert "Unfinished" in warnings_of(run)
    assert not blocks(Table, run)


def test_the_command_writes_every_format(run_of, tmp_path):
    run = run_of({"dreams": users(1, 2), "rule": users(3, None)}, "redial")
    for ending in ("html", "md", "tex", "csv"):
        out = tmp_path / f"report.{ending}"
        assert main(["report", str(run.path), "--out", str(out)]) == 0
        text = out.read_text("utf-8")
        assert all(words in text for words in ("Paired tests against dreams", "not comparable"))
        assert ("Which colour?" in text) == (ending == "html")
    costs = (one for one in csv.DictReader(text.splitlines()) if one["column"] == "Cost")
    assert {one["row"]: float(one["value"]) for one in costs} == {"dreams": 1.5, "rule": 4}


def test_what_simulate_writes_is_reported(tmp_path):
    command = ["simulate", "--method", "dreams", "--method", "greedy", "--encoder", "none"]
    for count in ("2", "3"):
        assert main([*command, "--users", count, "--out", str(tmp_path / count)]) == 0
    runs = open_run(tmp_path / "2"), open_run(tmp_path / "3")
    shown = [one for block in blocks(Transcripts, *runs) for one in block.shown]
    assert len(shown) == 2 * (2 + 3)
    assert any("Wants" in dict(turn.facts) for one in shown for turn in one.rounds)
    assert not titled("Pooled success and cost", *runs), "one catalogue is no pool"


@pytest.mark.parametrize("state", [{"liked": [3]}, {"ranges": ["a"]}, {"items": [1]}])
def test_a_damaged_state_is_one_error(run_of, capsys, state):
    run = run_of({"m": [episode(0, 1, replace(ASK, state=state))]})
    assert main(["report", str(run.path)]) == 2
    assert CONVERSATIONS_FILE in capsys.readouterr().err
