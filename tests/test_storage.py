from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest

from shelftalk.errors import ShelftalkWarning
from shelftalk.storage import cached, digest, nest, part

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
        ("manifest.json", b'{"format": 1, "arrays": ["a", "b", "absent"]}'),
    ],
)
def test_a_damaged_entry_is_rebuilt_with_a_warning(cache, name, content):
    cached("kind", "key", build)
    (cache / "kind" / "key" / name).write_bytes(content)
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
    assert [path.name for path in (cache / "kind").iterdir()] == ["key"]


def test_a_digest_tells_where_parts_end_and_takes_any_text():
    assert len({digest("ab", "c"), digest("a", "bc"), digest("abc"), digest("\ud800")}) == 4


def test_part_undoes_nest():
    assert_whole(part("one", nest("one", build()) | nest("one_more", {"x": np.ones(1)})))
