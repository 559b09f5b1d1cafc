import csv
import json
import random
from dataclasses import asdict, replace

import pytest

from shelftalk.cli import main
from shelftalk.evaluation.replay.rules import Rules
from shelftalk.evaluation.report import build_document
from shelftalk.evaluation.report.document import Figure, Note, Table
from shelftalk.evaluation.runs import MethodRun, Result, Run, open_run
from shelftalk.evaluation.statistics import compare, estimate, holm, mean

RECALLS = ("R@1", "R@10", "R@50")
NOTE = "The training file is reconstructed."
WHOLE = {"n": 3372, "repeats_only": 245}


def method(name, skill, n=90, repeats_only=0, seeds=(0,)):
    results = []
    for seed in seeds:
        luck = random.Random(f"{name} {seed}")
        for place in range(n + repeats_only):
            hit = float(luck.random() < skill)
            readings = [" with repeats", *(("", " without repeats") if place < n else ())]
            values = {metric + reading: hit for metric in RECALLS for reading in readings}
            tags = {"turn": 1 + place % 3 * 2, "target_popularity": place / 2}
            results.append(Result(str(place), str(place % 30), seed, values, tags))
    seconds = {"training": 0.0, "inference": 1.5}
    return MethodRun(name, {"depth": 7}, seconds, ("Uses side data.",), results, {"coverage": 0.5})


@pytest.fixture
def run_of(tmp_path):
    def build(*methods, name="run", dataset="shop", **rules):
        settings, versions = asdict(Rules(**rules)), {"numpy": "2.1"}
        data = {"test.jsonl": "abc123"}
        return Run(tmp_path / name, "replay", dataset, settings, data, versions, (NOTE,), methods)

    return build


def save(run, unfinished=()):
    run.path.mkdir()
    header = {**asdict(replace(run, methods=())), "path": None, "format": 1}
    (run.path / "run.json").write_text(json.dumps(header))
    for place, one in enumerate(run.methods):
        folder = run.path / str(place)
        folder.mkdir()
        record = {**asdict(one), "format": 1, "complete": one.name not in unfinished}
        lines = (json.dumps(result) + "\n" for result in record.pop("results"))
        (folder / "results.jsonl").write_text("".join(lines))
        (folder / "method.json").write_text(json.dumps(record))
    return str(run.path)


def blocks(kind, *runs):
    return [block for block in build_document(runs).blocks() if isinstance(block, kind)]


def tables(start, *runs):
    return [table for table in blocks(Table, *runs) if table.title.startswith(start)]


def warnings_of(*runs):
    return " ".join(note.text for note in blocks(Note, *runs) if note.warning)


def cell(table, name, column):
    (row,) = (row for row in table.rows if row.name == name)
    return row.cells[table.columns.index(column) - 1]


def test_results_carry_the_interval_and_the_spread_of_seeds(run_of):
    good = method("good", 0.7, seeds=(0, 1))
    table, others = tables(("Ranking", "Dialogues"), run_of(method("poor", 0.1), good))
    shown, expected = cell(table, "good", "R@10"), estimate(good, "R@10")
    assert (shown.value, shown.interval) == (expected.mean, (expected.low, expected.high))
    assert shown.spread == expected.spread > 0
    assert shown.best
    assert not cell(table, "poor", "R@10").best
    assert cell(table, "poor", "R@10").spread is None
    assert cell(others, "poor", "Coverage").value == 0.5
    assert cell(others, "poor", "RDL") is None
    assert "good: Uses side data." in table.notes


def test_every_table_says_what_was_measured(run_of):
    methods = method("popularity", 0.2, repeats_only=9), method("good", 0.7, repeats_only=9)
    run = run_of(*methods, split="validation", hide_mentioned=True, limit=90, sample_seed=3)
    stated = ("shop", "validation", "n = 90 ", "without repeats", "items hidden", "sample of 90")
    for table in blocks(Table, run):
        assert all(words in table.conditions for words in stated)
        assert NOTE in table.notes


def test_tests_are_corrected_over_their_whole_table(run_of):
    methods = [method("popularity", 0.3), method("better", 0.5), method("best", 0.9)]
    first, second = tables("Paired", run_of(*methods))
    raw = {(t.name, one): t.p for one in RECALLS for t in compare(methods, one, methods[0])}
    assert [cell(first, name, f"{one} p").value for name, one in raw] == holm(list(raw.values()))
    assert second.title.endswith("against best")
    assert cell(second, "better", "R@10 gain").value < 0


def test_methods_that_popularity_beats_are_named(run_of):
    floor, good = method("popularity", 0.4), method("good", 0.9)
    assert "beats poor on R@1, R@10, R@50." in warnings_of(run_of(floor, good, method("poor", 0)))
    assert not warnings_of(run_of(floor, good))


@pytest.mark.parametrize(
    "change",
    [
        {"dataset": "other"},
        {"fingerprints": {"test.jsonl": "edited"}},
        {"settings": asdict(Rules(hide_mentioned=True))},
        {"settings": asdict(Rules(limit=90, sample_seed=1))},
    ],
)
def test_unlike_runs_share_no_table(run_of, change):
    runs = run_of(method("one", 0.2)), replace(run_of(method("two", 0.6), name="b"), **change)
    assert [len(table.rows) for table in tables("Ranking", *runs)] == [1, 1]
    assert not tables("Paired", *runs)


def test_like_runs_share_tables_and_namesakes_stay_apart(run_of):
    first, second = run_of(method("ease", 0.2)), run_of(method("ease", 0.6), name="b")
    (table,) = tables("Ranking", first, second, first)
    assert [row.name for row in table.rows] == [f"ease ({first.path})", f"ease ({second.path})"]
    assert len(tables("Paired", first, second)) == 1


def test_published_rows_stand_apart_with_their_doubts(run_of):
    run = run_of(method("ours", 0.3, **WHOLE), dataset="redial")
    without, with_repeats = tables("Measured and published", run)
    assert "n = 3,372" in without.conditions
    assert "with repeats; " in with_repeats.conditions
    assert "n = 3,617" in with_repeats.conditions
    assert [row.group.startswith("Published") for row in without.rows] == [False] + [True] * 8
    assert cell(without, "ReFICR", "R@50").value == 0.465
    assert cell(with_repeats, "Naive", "R@1").value == 0.043
    assert cell(without, "KGSF", "RDL").doubt
    assert cell(without, "PECRS", "R@50").doubt
    assert cell(with_repeats, "UniCRS", "R@10").doubt
    assert not cell(without, "UniCRS", "R@10").doubt
    assert not cell(with_repeats, "Naive", "RDL").doubt
    assert not warnings_of(run)


def test_hiding_mentioned_items_is_called_not_comparable(run_of):
    run = run_of(method("ours", 0.3, **WHOLE), dataset="redial", hide_mentioned=True)
    for table in tables("Measured and published", run):
        assert "not comparable" in table.rows[0].group
        assert table.notes[0].startswith("Not comparable")
    assert "Not comparable" in warnings_of(run)


@pytest.mark.parametrize(
    ("size", "terms"),
    [
        ({}, {"dataset": "redial"}),
        (WHOLE, {"dataset": "redial", "split": "validation"}),
        (WHOLE, {}),
    ],
)
def test_published_rows_need_the_same_instances(run_of, size, terms):
    assert not tables("Measured and published", run_of(method("ours", 0.3, **size), **terms))


def test_plots_show_the_mean_of_each_group(run_of):
    ours = method("ours", 0.5)
    _, by_turn, by_popularity, against_time = blocks(Figure, run_of(ours))
    first_turns = [result.values["R@1"] for result in ours.results if result.tags["turn"] == 1]
    assert by_turn.plots[0].categories == ("1–2", "3–4", "5+")
    assert by_turn.plots[0].series[0].points[0] == (0, sum(first_turns) / len(first_turns))
    assert len(by_popularity.plots[0].series[0].points) == 5
    assert [plot.series[0].points for plot in against_time.plots] == [((1.5, mean(ours, "R@10")),)]


def test_the_page_goes_into_the_run_with_its_provenance(run_of, capsys):
    run = run_of(method("ours", 0.5))
    assert main(["report", save(run)]) == 0
    page = (run.path / "report.html").read_text("utf-8")
    assert "report.html" in capsys.readouterr().out
    assert all(part in page for part in ("<svg", "depth = 7", "abc123", "numpy", "side data"))


@pytest.mark.parametrize(("name", "sign"), [("a.md", "| --- |"), ("new/a.TEX", r"\toprule")])
def test_the_ending_picks_the_format(run_of, tmp_path, name, sign):
    assert main(["report", save(run_of(method("ours", 0.5))), "--out", str(tmp_path / name)]) == 0
    assert sign in (tmp_path / name).read_text("utf-8")


@pytest.mark.parametrize("unfinished", [("half",), ("half", "done")])
def test_an_unfinished_method_is_marked_and_has_no_figures(run_of, tmp_path, unfinished):
    run = save(run_of(method("done", 0.5), method("half", 0.9)), unfinished)
    assert main(["report", run, "--out", str(tmp_path / "a.csv")]) == 0
    records = list(csv.DictReader((tmp_path / "a.csv").read_text("utf-8").splitlines()))
    assert not any("half" in record["row"] and record["value"] for record in records)
    assert any(record["column"] == "warning" and "half" in record["text"] for record in records)


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        ("run.json", "{", ""),
        ("run.json", '"replay"', '"unheard-of"'),
        ("run.json", '"split"', '"splat"'),
        ("run.json", '"shop"', "[]"),
        ("0/method.json", "1.5", '"soon"'),
        ("0/results.jsonl", '"R@10": 1.0', '"R@10": null'),
        ("0/results.jsonl", '"R@10": 1.0', '"R@10": NaN'),
    ],
)
def test_a_damaged_run_gives_one_error(run_of, capsys, file, before, after):
    run = run_of(method("ours", 0.5))
    folder, path = save(run), run.path / file
    path.write_text(path.read_text().replace(before, after, 1))
    assert main(["report", folder]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert folder in line
    assert not (run.path / "report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["nowhere"], "not a run"),
        (["run", "--out", "a.pdf"], ".tex"),
        (["run", "--out", "run/run.json/a.md"], "--out"),
    ],
)
def test_a_bad_path_gives_one_error(run_of, tmp_path, monkeypatch, capsys, arguments, remedy):
    save(run_of(method("ours", 0.5)))
    monkeypatch.chdir(tmp_path)
    assert main(["report", *arguments]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert remedy in line


def test_a_real_run_of_naive_agrees_with_its_published_row(data_dir, tmp_path):
    arguments = ["redial", "--method", "naive", "--compatible", "--out", str(tmp_path / "run")]
    assert main(["eval", *arguments]) == 0
    both = tables("Measured and published", open_run(tmp_path / "run"))
    assert len(both) == 2
    for table in both:
        for metric in table.columns[1:]:
            ours, theirs = (cell(table, name, metric).value for name in ("naive", "Naive"))
            assert ours == pytest.approx(theirs, abs=0.001)


def test_the_papers_models_are_drawn_as_reported_standardized_and_deduplicated(run_of):
    def drawn(*methods):
        figures = blocks(Figure, run_of(*methods, dataset="redial"))
        return [figure for figure in figures if figure.title.startswith("R@1 as reported")]

    folder = replace(method("mine", 0.3, **WHOLE), method="kgsf")
    ((theirs, ours),) = (figure.plots for figure in drawn(folder, method("ease", 0.1, **WHOLE)))
    assert len(theirs.series) == 7
    assert theirs.series[-1].points == ((0, 0.061), (1, 0.049), (2, 0.018))
    measured = (mean(folder, "R@1 with repeats"), mean(folder, "R@1"))
    assert [(one.name, one.points) for one in ours.series] == [
        ("KGSF", tuple(enumerate((0.039, *measured))))
    ]
    assert not drawn(method("ease", 0.1, **WHOLE))
