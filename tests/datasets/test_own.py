import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.datasets import SPLITS, dataset_catalog, load_dataset, write_dialogues
from shelftalk.datasets.log_format import read_dialogues
from shelftalk.datasets.recordings import VALIDATION_SEED, hold_out, mentions, merge
from shelftalk.dialogue import Opinion, Recording, Turn
from shelftalk.errors import ShelftalkError

answers = st.none() | st.booleans()
turns = st.builds(
    Turn,
    st.sampled_from(["user", "system"]),
    st.text(),
    items=st.lists(st.text(max_size=2), max_size=3).map(mentions),
)
recordings = st.builds(
    Recording,
    st.text(min_size=1),
    st.lists(turns, max_size=6).map(tuple),
    st.dictionaries(st.text(), st.builds(Opinion, answers, answers), max_size=2),
)
any_json = st.recursive(
    st.none() | st.integers() | st.sampled_from(["user", ""]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["id", "turns", "speaker", "items", "opinions"]), inner)
    ),
    max_leaves=6,
)


def dialogue(number, item=2):
    said = [
        {"speaker": "user", "text": "A café chair"},
        {"speaker": "user", "text": "please"},
        {"speaker": "system", "items": [item]},
    ]
    return {"id": number, "turns": said}


@pytest.fixture
def shop(tmp_path, write):
    write(tmp_path / "shop" / "products.csv", "id,name\n1,Desk\n2,Chair\n3,Lamp\n")
    write(tmp_path / "shop" / "dialogues.jsonl", [dialogue(n) for n in range(100)])
    return tmp_path / "shop"


def test_one_log_is_split_and_merged(shop):
    dataset = load_dataset(shop)
    # Pinned, because a change of split would change everyone's figures.
    assert [len(dataset.unmerged(split)) for split in SPLITS] == [86, 6, 8]
    assert dataset.test[0].turns[0] == Turn("user", "A café chair please")
    assert list(dataset.catalog.popularity) == [0, len(dataset.train), 0]
    assert list(dataset.fingerprints) == ["products.csv", "dialogues.jsonl"]
    assert dataset_catalog(shop).fingerprint == dataset.catalog.fingerprint


def test_given_splits_are_used(shop, write, data_command):
    (shop / "dialogues.jsonl").unlink()
    write(shop / "train.jsonl", [dialogue("a")])
    write(shop / "validation.jsonl", [dialogue("b", "3")])
    dataset = load_dataset(shop)
    assert (dataset.train[0].id, dataset.validation[0].id) == ("a", "b")
    assert list(dataset.catalog.popularity) == [0, 1, 0]
    assert json.loads(data_command(shop, "--json")[1])["splits"]["test"] is None
    write(shop / "test.jsonl", [dialogue("a")])
    with pytest.raises(ShelftalkError, match=r"test\.jsonl, line 1: train\.jsonl already has"):
        _ = load_dataset(shop).test


def test_a_file_from_windows_reads_the_same(shop):
    log, plain = shop / "dialogues.jsonl", load_dataset(shop).train
    log.write_bytes(b"\xef\xbb\xbf" + log.read_bytes().replace(b"\n", b"\r\n \r\n"))
    assert load_dataset(shop).train == plain


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"id": ', "not valid JSON"),
        (b"[]", "not a JSON object"),
        (b'{"id": "caf\xe9"}', "not UTF-8"),
        (b'{"turns": []}', "id: Field required"),
        (b'{"format": 2, "new": 1}', "its format is 2"),
        (b'{"id": 2, "turns": [{"speaker": "bot"}]}', "'user' or 'system'"),
        (b'{"id": 2, "turns": [{"speaker": "user", "item": [1]}]}', r"turns\.0\.item"),
        (json.dumps(dialogue(2, "77")).encode(), "no item with the id '77'"),
    ],
)
def test_a_fault_is_reported_with_its_line(shop, line, message):
    (shop / "dialogues.jsonl").write_bytes(json.dumps(dialogue(1)).encode() + b"\n\n" + line)
    with pytest.raises(ShelftalkError, match=rf"dialogues\.jsonl, line 3: .*{message}"):
        _ = load_dataset(shop).test


def test_an_unclear_folder_is_refused(shop, write):
    write(shop / "orders.csv", "order\n1\n")
    with pytest.raises(ShelftalkError, match="could be the catalogue"):
        load_dataset(shop)
    (shop / "products.csv").rename(shop / "catalog.csv")
    assert load_dataset(shop).item_ids == ("1", "2", "3")
    write(shop / "train.jsonl", [dialogue(1)])
    with pytest.raises(ShelftalkError, match="Remove one"):
        load_dataset(shop)


@given(written=st.lists(recordings, max_size=3))
def test_what_is_written_is_read_back(tmp_path_factory, written):
    path, text = tmp_path_factory.getbasetemp() / "written.jsonl", io.StringIO()
    write_dialogues(written, text)
    path.write_text(text.getvalue())
    assert list(read_dialogues(path)) == written


@given(value=any_json)
def test_any_line_is_read_or_refused(tmp_path_factory, value):
    path = tmp_path_factory.getbasetemp() / "odd.jsonl"
    path.write_text(json.dumps(value))
    try:
        assert len(read_dialogues(path)) == 1
    except ShelftalkError as error:
        assert "line 1" in str(error)


@given(recordings)
def test_merging_alternates_speakers_and_keeps_mentions(recording):
    merged = merge(recording).turns
    assert all(merged[at].speaker != merged[at - 1].speaker for at in range(1, len(merged)))
    before, after = (
        {(turn.speaker, item) for turn in said for item in turn.items}
        for said in (recording.turns, merged)
    )
    assert before == after


@given(st.lists(st.integers(), unique=True))
def test_more_dialogues_move_none_to_another_split(numbers):
    every = [Recording(str(number), ()) for number in numbers]
    held = hold_out(every, VALIDATION_SEED)[1]
    assert hold_out(every[::2], VALIDATION_SEED)[1] == tuple(r for r in every[::2] if r in held)
