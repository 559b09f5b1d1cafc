import gzip
import os

import pytest

from shelftalk.catalog import Settings, read_catalog, reading
from shelftalk.catalog.formats import identity
from shelftalk.errors import ShelftalkError


def test_like_files_in_a_folder_are_joined(tmp_path, write):
    write("title,price\nHat,5\n", "part 2.csv")
    write('[{"Price": 7, "title": "Cap", "colour": "red"}]', "part 10.json")
    write("title,price\n,9\n", "part 11.csv")
    for name in ("README.txt", ".hidden.csv", "~$lock.xlsx", "other.shelftalk.toml", "logo.png"):
        write("Not, a, table\n", name)
    catalog = read_catalog(tmp_path)
    assert list(catalog.titles) == ["Hat", "Cap", "3"]
    assert "1 in all, first 'logo.png'" in catalog.warnings[0]
    assert "(line 2 of part 11.csv) had no title" in " ".join(catalog.warnings)
    (tmp_path / "part 11.csv").unlink()
    assert len(read_catalog(tmp_path)) == 2


def test_a_folder_of_nothing_or_of_unrelated_tables_is_refused(tmp_path, write):
    with pytest.raises(ShelftalkError, match="has no CSV"):
        read_catalog(tmp_path)
    write("id,title\n1,Hat\n", "items.csv")
    write("user,id,stars\n1,1,5\n", "ratings.csv")
    with pytest.raises(ShelftalkError, match=r"items\.csv and ratings\.csv have different columns"):
        read_catalog(tmp_path)


def test_gzip_is_limited_by_its_unpacked_size(tmp_path, write):
    path = tmp_path / "hats.csv.gz"
    path.write_bytes(gzip.compress(b"title\nFez\n" + b" " * 1_100_000))
    write("limits.megabytes = 1", "hats.shelftalk.toml")
    with pytest.raises(ShelftalkError, match=r"limits\.megabytes"):
        read_catalog(path)
    assert read_catalog(path, Settings()).name == "hats"
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ShelftalkError, match="cut short"):
        read_catalog(path, Settings())


def test_a_large_file_is_hashed_once_until_it_changes(write, monkeypatch):
    monkeypatch.setattr(identity, "_LARGE_BYTES", 0)
    monkeypatch.setattr(identity, "_SETTLED_NS", -(10**10))
    path = write("title\nHat\n")
    before = path.stat()
    read_catalog(path)
    with monkeypatch.context() as patch:
        patch.setattr(identity, "_hash", None)
        assert list(read_catalog(path).titles) == ["Hat"]
    copy = write("title\nCap\n", "copy.csv")
    os.utime(copy, ns=(before.st_atime_ns, before.st_mtime_ns))
    copy.replace(path)
    assert list(read_catalog(path).titles) == ["Cap"]


def test_a_file_that_changes_while_it_is_read_is_not_cached(write, monkeypatch):
    read_file = reading.read_file
    monkeypatch.setattr(
        reading, "read_file", lambda _, options: read_file(write("title\nBeret\n"), options)
    )
    with pytest.raises(ShelftalkError, match="changed while"):
        read_catalog(write("title\nBoater\n"))


@pytest.mark.parametrize(
    ("name", "items"),
    [
        ("wikipedia-films", 12_833),
        ("opendialkg/id2info.json", 3_672),
        ("ml-latest-small/movies.csv", 9_742),
        ("hetrec2011/movies.dat", 10_197),
        ("redial/id2info.json", 6_583),
    ],
)
def test_published_catalogues_need_no_settings(data_dir, name, items):
    assert len(read_catalog(data_dir / name)) == items
