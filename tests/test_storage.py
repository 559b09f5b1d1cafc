import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from shelftalk.errors import ShelftalkWarning
from shelftalk.storage import cached, digest, entries_of, nest, part, supersede

pytestmark = pytest.mark.filterwarnings("error")


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SHELFTALK_CACHE", str(tmp_path))
    return tmp_path


def build():
    return {"../odd name": np.arange(3), "empty": np.empty((0, 2), np.float32)}


def interrupt():
    raise KeyboardInterrupt


def assert_whole(arrays):
    np.testing.assert_equal(arrays, build())


def test_an_entry_is_built_once_and_is_read_only():
    cached("kind", "key", build)
    arrays = cached("kind", "key", pytest.fail)
    assert_whole(arrays)
    assert not any(array.flags.writeable for array in arrays.values())


def test_kinds_and_keys_do_not_share_entries():
    cached("kind", "key", build)
    assert cached("kind", "other", dict) == cached("other", "key", dict) == {}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("0.npy", b""),
        ("0.npy", b"rubbish"),
        ("manifest.json", b"{"),
        ("manifest.json", b"{}"),
        ("manifest.json", b'{"format": 99, "arrays": []}'),
        ("manifest.json", b'{"format": 2, "checksum": "", "arrays": ["a", "b", "absent"]}'),
        ("manifest.json", b"[]"),
    ],
)
def test_a_damaged_entry_is_rebuilt_with_a_warning(cache, name, content):
    cached("kind", "key", build)
    next(cache.rglob(name)).write_bytes(content)
    with pytest.warns(ShelftalkWarning, match="damaged"):
        assert_whole(cached("kind", "key", build))
    assert_whole(cached("kind", "key", pytest.fail))


def test_an_unwritable_cache_is_done_without(cache):
    (cache / "kind").write_text("a file in the folder's place")
    with pytest.warns(ShelftalkWarning, match="SHELFTALK_CACHE"):
        assert_whole(cached("kind", "key", build))


def test_an_interrupted_build_leaves_nothing(cache):
    with pytest.raises(KeyboardInterrupt):
        cached("kind", "key", interrupt)
    assert not list(cache.iterdir())


def test_racing_builders_leave_one_entry(cache):
    all_building = Barrier(4, timeout=30)

    def build_together():
        all_building.wait()
        return build()

    with ThreadPoolExecutor(4) as pool:
        for arrays in pool.map(lambda _: cached("kind", "key", build_together), range(4)):
            assert_whole(arrays)
    assert len(list((cache / "kind").iterdir())) == 1


def test_a_digest_tells_where_parts_end_and_takes_any_text():
    assert len({digest("ab", "c"), digest("a", "bc"), digest("abc"), digest("\ud800")}) == 4


def test_part_undoes_nest():
    assert_whole(part("one", nest("one", build()) | nest("one_more", {"x": np.ones(1)})))


def test_zeroed_numbers_are_noticed(cache):
    cached("kind", "key", build)
    file = next(cache.rglob("0.npy"))
    file.write_bytes(file.read_bytes()[:-16] + bytes(16))
    with pytest.warns(ShelftalkWarning, match="damaged"):
        assert_whole(cached("kind", "key", build))


def test_a_superseded_entry_goes_once_no_source_holds_it_and_stays_readable():
    old, new = digest("old"), digest("new")
    arrays = cached("kind", old, build)
    supersede("file", old)
    supersede("copy", old)
    supersede("file", new)
    assert entries_of(old)
    supersede("copy", new)
    assert not entries_of(old)
    assert_whole(arrays)


def test_only_the_last_used_entries_are_kept(cache):
    for number in range(80):
        cached("kind", digest(str(number)), build)
        cached("kind", digest("0"), pytest.fail)
    assert len(list((cache / "kind").iterdir())) == 64


def test_idle_entries_and_abandoned_drafts_go_but_foreign_files_stay(cache):
    cached("kind", digest("idle"), build)
    (cache / "kind" / ".draft-killed").mkdir()
    (cache / "kind" / "notes.txt").touch()
    for path in (cache / "kind").iterdir():
        os.utime(path, (0, 0))
    cached("kind", "new", build)
    assert {path.stem for path in (cache / "kind").iterdir()} == {"new", "notes"}
