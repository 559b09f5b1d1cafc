import json
import shutil
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.replay.predictions import read_predictions
from shelftalk.evaluation.runs import open_run
from shelftalk.evaluation.statistics import has_metric

GOOD = b'{"dialogue": "7", "turn": 1, "ranking": ["1", "2"]}'
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(0, 8) | st.floats() | st.text(max_size=2),
    lambda inner: st.lists(inner, max_size=3),
)


def read(folder, content):
    (folder / "mine.jsonl").write_bytes(content)
    return read_predictions(folder / "mine.jsonl", {"7": [1, 3]}, {"1", "2"}, [])


@pytest.fixture
def written(scores, tmp_path):
    """A predictions file, and what its method scored."""
    (found,) = scores("--method", "rankers:Shuffler", "--out", tmp_path / "first")
    file = tmp_path / "first/rankers_Shuffler/predictions.jsonl"
    return file.rename(tmp_path / "mine.jsonl"), found


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + GOOD + b"\r\n\r\n",
        GOOD.decode().encode("utf-16"),
        b'{"dialogue": 7, "turn": 1.0, "ranking": [1, 2.0], "model": "mine"}',
    ],
)
def test_other_programs_habits_are_accepted(tmp_path, content):
    assert read(tmp_path, content) == {"7:1": ["1", "2"]}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (GOOD[:-4], "not valid JSON"),
        (b"\xff", "not valid JSON"),
        (b"[]", "not a JSON object"),
        (GOOD, "repeats the dialogue and turn of line 1"),
        (b'{"dialogue": "7", "turn": 3}', '"ranking" is missing'),
        (b'{"dialogue": "7", "turn": 3, "ranking": "1"}', "not a list"),
        (b'{"dialogue": "7", "turn": true, "ranking": []}', "not a whole number"),
        (b'{"dialogue": "7", "turn": 3, "ranking": [null]}', "null is not an id"),
        (b'{"dialogue": "7", "turn": 3, "ranking": ["9"]}', 'unknown id "9"'),
        (b'{"dialogue": "7", "turn": 3, "ranking": ["1", 1]}', "ranked twice"),
        (b'{"dialogue": "7", "turn": 2, "ranking": []}', "not an instance .it has 1, 3"),
        (b'{"dialogue": "8", "turn": 1, "ranking": []}', 'no dialogue "8"'),
    ],
)
def test_a_fault_is_reported_with_its_line(tmp_path, line, words):
    with pytest.raises(ShelftalkError, match=f"mine.jsonl, line 3: .*{words}"):
        read(tmp_path, GOOD + b"\n\n" + line)


@given(st.binary() | st.fixed_dictionaries(dict.fromkeys(("dialogue", "turn", "ranking"), JSON)))
def test_any_content_is_read_or_refused(tmp_path_factory, row):
    content = row if isinstance(row, bytes) else json.dumps(row).encode()
    with suppress(ShelftalkError):
        assert read(tmp_path_factory.getbasetemp(), content).keys() <= {"7:1", "7:3"}


def test_a_runs_file_scores_the_same_in_any_order(scores, written, tmp_path):
    file, original = written
    file.write_text("\n".join(reversed(file.read_text().splitlines())))
    (again,) = scores("--method", file, "--out", tmp_path / "second")
    assert (again["method"], again["metrics"]) == ("mine.jsonl", original["metrics"])
    assert not has_metric(open_run(tmp_path / "second").methods[0], "R@1 with repeats")


def test_missing_instances_are_named(refusal, written):
    file, _ = written
    assert "leave out --keep-repeats" in refusal("--method", file, "--keep-repeats")
    first, *rest = file.read_text().splitlines()
    file.write_text("\n".join(rest))
    errors, lost = refusal("--method", file), json.loads(first)
    assert f"ends at line {len(rest)} with 1 of" in errors
    assert f"dialogue {lost['dialogue']} turn {lost['turn']}" in errors


def test_files_of_one_name_are_told_apart_by_their_folders(scores, written, tmp_path):
    for folder in "ab":
        (tmp_path / folder).mkdir()
        shutil.copy(written[0], tmp_path / folder)
    found = scores("--method", tmp_path / "a/mine.jsonl", "--method", tmp_path / "b/mine.jsonl")
    assert [one["method"] for one in found] == ["a/mine.jsonl", "b/mine.jsonl"]


def test_a_run_refuses_a_file_that_has_changed(scores, refusal, written, tmp_path):
    file, _ = written
    scores("--method", file, "--out", tmp_path / "run")
    file.write_text(file.read_text() + "\n")
    assert "source.file was" in refusal("--method", file, "--out", tmp_path / "run")
