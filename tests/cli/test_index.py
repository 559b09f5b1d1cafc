"""`shelftalk index` and the cache, with real processes."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PROGRAM = Path(__file__).parents[1] / "outside" / "toy_encoder.py"
ROWS = 1000


class Shop:
    def __init__(self, folder):
        self.file, self.cache = folder / "things.csv", folder / "cache"

    def write(self, rows=ROWS, edition=""):
        """The edition changes one row in a hundred."""
        lines = (f"Thing {n}{edition * (n % 100 == 0)},{'ab'[n % 2]}\n" for n in range(rows))
        self.file.write_text("title,kind\n" + "".join(lines))

    def start(self, command, *options, **environment):
        return subprocess.Popen(
            [sys.executable, PROGRAM, command, self.file, *options],
            env=os.environ | {"SHELFTALK_CACHE": str(self.cache)} | environment,
            text=True,
            **dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE),
        )

    def stalled_build(self):
        process = self.start("index", STALL="1")
        assert process.stdout.readline() == "stalled\n"
        return process

    def chat(self):
        """What a chat says on stderr, having recommended something."""
        process = self.start("chat", "--json")
        output, errors = process.communicate("surprise me\n", timeout=120)
        assert process.returncode == 0, errors
        assert json.loads(output)["items"]
        return errors


def embedded(process):
    output, errors = process.communicate("\n", timeout=120)
    assert process.returncode == 0, errors
    return int(output.split()[-1].strip(".").replace(",", ""))


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    shop = Shop(tmp_path_factory.mktemp("indexed"))
    shop.write()
    assert embedded(shop.start("index")) == ROWS
    return shop


@pytest.fixture
def shop(tmp_path, indexed):
    """A shop whose cache holds only what does not depend on the catalogue."""
    shop = Shop(tmp_path)
    shop.write()
    shutil.copytree(indexed.cache / "english", shop.cache / "english")
    return shop


def test_complete_embeddings_are_used_without_a_word(indexed):
    assert indexed.chat() == ""
    assert embedded(indexed.start("index")) == 0


def test_a_chat_runs_beside_a_build_and_a_killed_build_resumes(shop):
    with shop.stalled_build() as build:
        notice = shop.chat()
        build.kill()
    assert "256 of 1,000" in notice
    assert "shelftalk index CATALOG" in notice
    assert embedded(shop.start("index")) == ROWS - 256


@pytest.mark.parametrize(("killed", "left"), [(False, 0), (True, ROWS - 256)])
def test_a_second_builder_waits_and_does_only_what_is_left(shop, killed, left):
    with shop.stalled_build() as first:
        second = shop.start("index")
        assert "Waiting" in second.stderr.readline()
        if killed:
            first.kill()
        else:
            assert embedded(first) == ROWS
    assert embedded(second) == left


def test_builders_that_start_together_embed_each_row_once(shop):
    assert sum(map(embedded, [shop.start("index"), shop.start("index")])) == ROWS
    assert shop.chat() == ""


def test_an_edit_embeds_only_its_rows_and_the_cache_does_not_grow(shop):
    embedded(shop.start("index"))
    files = len(list(shop.cache.rglob("*")))
    shop.write(edition=" never indexed")
    shop.start("inspect").communicate(timeout=120)
    shop.write(edition=" revised")
    assert embedded(shop.start("index")) == ROWS // 100
    assert len(list(shop.cache.rglob("*"))) == files


DAMAGE = {
    "truncated": lambda file: os.truncate(file, file.stat().st_size // 2),
    "zeroed": lambda file: file.write_bytes(file.read_bytes()[:-8] + bytes(8)),
    "missing": Path.unlink,
}


@pytest.mark.parametrize(
    ("damage", "lost"), [("truncated", ROWS - 256), ("zeroed", ROWS % 256), ("missing", ROWS)]
)
def test_a_damaged_cache_chats_and_heals(tmp_path, indexed, damage, lost):
    shop = Shop(tmp_path)
    shop.write()
    shutil.copytree(indexed.cache, shop.cache)
    for file in (*shop.cache.glob("*/*/0.npy"), *shop.cache.rglob("vectors")):
        if file.parts[-3] != "english":
            DAMAGE[damage](file)
    assert f"{ROWS - lost} of 1,000" in shop.chat()
    assert embedded(shop.start("index")) == lost
    assert shop.chat() == ""


def test_an_unwritable_cache_still_chats_but_cannot_be_indexed(shop):
    shop.write(rows=300)
    # Permissions would not stop a test that runs as root.
    for kind in ("catalog", "names", "postings", "texts", "embeddings", "sources"):
        (shop.cache / kind).write_text("a file in the folder's place")
    assert "Cannot write to the cache" in shop.chat()
    process = shop.start("index")
    assert "Cannot save the embeddings" in process.communicate(timeout=120)[1]
    assert process.returncode == 2
