"""Fixtures and settings that every test shares."""

import os
import secrets
import shutil
from functools import cache
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from scripted_server import ScriptedServer

import shelftalk
from shelftalk.errors import ShelftalkError

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("repeatable")


def unavailable(reason):
    """Skip the test, except in CI, where a skip would hide that it never runs."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture(scope="session", autouse=True)
def isolated_cache(tmp_path_factory):
    """An empty cache for the run, so that no test reads or fills the user's."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SHELFTALK_CACHE", str(folder))
        yield folder


@pytest.fixture(scope="session", autouse=True)
def no_provider():
    """Without a key, a test that forgets its base URL stops before it reaches any provider."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("OPENAI_") or name.endswith(("_API_KEY", "_SERVER_KEY")):
                patch.delenv(name)
        yield


@pytest.fixture
def scripted_llm():
    """A model server on loopback that answers as it is told."""
    with ScriptedServer() as server:
        yield server


@pytest.fixture(scope="session")
def llama_url():
    """The base URL of a real llama.cpp server."""
    if not (url := os.environ.get("SHELFTALK_TEST_LLM_URL")):
        unavailable("needs a llama.cpp server: set SHELFTALK_TEST_LLM_URL to its base URL")
    return url


@pytest.fixture
def postgres_url():
    """The URL of an empty database on a real PostgreSQL server."""
    if not (server := os.environ.get("SHELFTALK_TEST_POSTGRES_URL")):
        unavailable("needs PostgreSQL: set SHELFTALK_TEST_POSTGRES_URL, as .ci/postgres.sh does")
    import psycopg
    from sqlalchemy import make_url

    name = f"shelftalk_test_{secrets.token_hex(6)}"
    with psycopg.connect(server, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield make_url(server).set(database=name).render_as_string(hide_password=False)
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def db_url(request, tmp_path):
    """Runs a test on an empty SQLite database, and again on PostgreSQL."""
    if request.param == "postgres":
        return request.getfixturevalue("postgres_url")
    return f"sqlite:///{tmp_path / 'conversations.db'}"


@pytest.fixture(scope="session")
def nginx():
    """The path of the program."""
    if not (program := shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")):
        unavailable("needs nginx: install it, as .ci/nginx.sh does")
    return program


@pytest.fixture(scope="session")
def chromium():
    """The path of the browser."""
    if not (program := shutil.which("chromium")):
        unavailable("needs Chromium on the PATH: install it, as .ci/browser.sh does")
    return program


@pytest.fixture(scope="session")
def data_dir():
    """The folder of real data sets."""
    folder = os.environ.get("SHELFTALK_DATA")
    if not folder or not Path(folder).is_dir():
        unavailable("needs real data: set SHELFTALK_DATA to the folder that holds it")
    return Path(folder)


@pytest.fixture(scope="session")
def encoder(isolated_cache):
    """The default sentence encoder, which is downloaded on first use."""
    from shelftalk.retrieval import load_encoder

    try:
        return load_encoder()
    except ShelftalkError as problem:
        unavailable(f"needs the sentence encoder: {problem}")


@pytest.fixture
def outside_method(monkeypatch):
    """The name of a small method from outside the package. Child processes can import it too."""
    folder = str(Path(__file__).parent / "outside")
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", folder, prepend=os.pathsep)
    return "in_order:InOrder"


@pytest.fixture(scope="session")
def small_shop():
    """The path of a catalogue of six clothes."""
    return Path(__file__).parent / "outside" / "shop.csv"


@pytest.fixture(scope="session")
def recommender_for(isolated_cache):
    """Gives the run's one recommender for "films" or "shop", since each takes seconds to build."""
    files = {"films": None, "shop": Path(__file__).parent / "conversations" / "shop.csv"}

    @cache
    def build(catalog, encoder=None, method="dreams"):
        return shelftalk.load(files[catalog], encoder=encoder, method=method)

    return build


@pytest.fixture(scope="session", params=["words", "meaning"])
def either_encoder(request):
    """Runs a test without the sentence encoder, and again with it."""
    return request.getfixturevalue("encoder") if request.param == "meaning" else None


@pytest.fixture(scope="session")
def talk(recommender_for, either_encoder):
    """Gives the replies to some messages, said in a new conversation."""

    def say(catalog, *messages):
        chat = shelftalk.Conversation(recommender_for(catalog, either_encoder))
        return [chat.say(message) for message in messages]

    return say
