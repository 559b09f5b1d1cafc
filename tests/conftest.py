"""Fixtures and settings that every test shares."""

import os
import warnings
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from shelftalk.errors import ShelftalkError, ShelftalkWarning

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

    with warnings.catch_warnings():
        warnings.simplefilter("error", ShelftalkWarning)
        try:
            return load_encoder()
        except (ShelftalkError, ShelftalkWarning) as problem:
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
