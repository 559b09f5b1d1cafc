"""Every address here is that of a server which the test starts."""

import io
import threading
import zipfile
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from shelftalk.datasets.fetching import fetch
from shelftalk.datasets.sources import Download, Source, sources
from shelftalk.errors import ShelftalkError, ShelftalkWarning

CONTENT = b"id,title\n1,Up\n"
CHECKSUM = sha256(CONTENT).hexdigest()


class Publisher(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.files.get(self.path)
        self.send_response(404 if body is None else 200)
        self.send_header("Content-Length", str(len(body or b"") + self.server.withheld))
        self.end_headers()
        self.wfile.write(body or b"")

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Publisher) as server:
        server.files, server.withheld = {}, 0
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def toy(server, name, **fields):
    download = Download(url=f"{server.url}/{name}", files=("a.csv",), **fields)
    return Source(name="toy", folder="toy", about="", licence="", credit="", downloads=(download,))


def zipped(members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def files_in(folder):
    return [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]


def test_a_file_is_fetched_and_never_replaced(home, server):
    server.files["/a.csv"] = CONTENT
    source, path = toy(server, "a.csv", sha256=CHECKSUM), home / "toy" / "a.csv"
    fetch(source)
    assert path.read_bytes() == CONTENT
    path.write_text("mine")
    fetch(source)
    assert path.read_text() == "mine"


def test_only_the_wanted_members_are_unpacked(home, server):
    server.files["/a.zip"] = zipped({"../../a.csv": CONTENT, "../other.txt": b"x"})
    fetch(toy(server, "a.zip", members={"a.csv": CHECKSUM}))
    assert files_in(home.parent) == ["data/toy/a.csv"]


@pytest.mark.parametrize(
    ("name", "body", "cause"),
    [
        ("a.csv", None, "answered 404"),
        ("a.csv", b"changed", "its checksum is"),
        ("a.zip", b"<html>", "not a sound zip"),
        ("a.zip", zipped({"b.csv": CONTENT}), "has no a.csv"),
        ("a.zip", zipped({"a.csv": b"changed"}), "checksum of its a.csv"),
    ],
    ids=["absent", "changed", "no archive", "no member", "changed member"],
)
def test_a_failure_leaves_nothing_and_says_what_to_do(home, server, name, body, cause):
    server.files[f"/{name}"] = body
    checks = {"sha256": CHECKSUM} if name == "a.csv" else {"members": {"a.csv": CHECKSUM}}
    with pytest.raises(ShelftalkError, match=f"{cause}.*By hand") as caught:
        fetch(toy(server, name, **checks))
    assert str(home / "toy") in str(caught.value)
    assert files_in(home) == []


def test_a_file_without_a_checksum_must_be_whole_and_warns(home, server):
    server.files["/a.csv"], server.withheld = CONTENT, 5
    with pytest.raises(ShelftalkError, match="cut short"):
        fetch(toy(server, "a.csv"))
    server.withheld = 0
    with pytest.warns(ShelftalkWarning, match="No checksum is known"):
        fetch(toy(server, "a.csv"))


@pytest.mark.filterwarnings("error::shelftalk.errors.ShelftalkWarning")
def test_a_file_can_be_pinned_by_its_id_in_git(home, server):
    source = toy(server, "a.csv", git_blob="ce013625030ba8dba906f756967f9e9ca394464a")
    server.files["/a.csv"] = b"hullo\n"
    with pytest.raises(ShelftalkError, match="Git checksum"):
        fetch(source)
    server.files["/a.csv"] = b"hello\n"
    fetch(source)
    assert files_in(home) == ["toy/a.csv"]


def test_every_single_file_has_a_checksum():
    downloads = [one for source in sources().values() for one in source.downloads]
    assert all(one.sha256 or one.git_blob for one in downloads if not one.is_archive)


def test_an_optional_file_only_warns(home, server):
    with pytest.warns(ShelftalkWarning, match="loads without it"):
        fetch(toy(server, "a.csv", optional=True))


def test_an_oversized_download_is_stopped(home, server, monkeypatch):
    monkeypatch.setattr("shelftalk.datasets.fetching._MOST_BYTES", 5)
    server.files["/a.csv"] = CONTENT
    with pytest.raises(ShelftalkError, match="over 5 bytes"):
        fetch(toy(server, "a.csv"))


def test_a_folder_that_cannot_be_written(home, server):
    (home / "toy").touch()
    with pytest.raises(ShelftalkError, match="Set SHELFTALK_DATA"):
        fetch(toy(server, "a.csv"))


def test_the_mirror_replaces_the_publisher(home, server, monkeypatch):
    monkeypatch.setenv("SHELFTALK_MIRROR", f"{server.url}/copy/")
    server.files["/copy/toy/a.csv"] = CONTENT
    fetch(toy(server, "a.csv", sha256=CHECKSUM))
    assert files_in(home) == ["toy/a.csv"]


def test_the_command_refuses_mistakes(home, server, data_command):
    status, _, error = data_command("goodbooks", "--fetch", "--mirror", server.url)
    assert (status, str(home / "catalogs" / "books.csv") in error) == (2, True)
    assert "needs the name" in data_command("--fetch")[2]
    assert "not an address" in data_command("redial", "--fetch", "--mirror", "here")[2]


def test_the_command_fetches_real_files(data_dir, home, server, data_command):
    for file in sources()["opendialkg"].files:
        server.files[f"/opendialkg/{file}"] = (data_dir / "opendialkg" / file).read_bytes()
    status, shown, _ = data_command("opendialkg", "--fetch", "--mirror", server.url)
    assert (status, "ready" in shown, "3,672" in shown) == (0, True, True)
