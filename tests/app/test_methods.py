import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from shelftalk.app.config import configure
from shelftalk.app.entrants import is_predictions
from shelftalk.app.recipe import Recipe
from shelftalk.errors import ShelftalkError
from shelftalk.methods.registry import find_method, method_names


@pytest.fixture
def model(outside_method):
    return find_method(outside_method).Config


def test_every_listed_method_loads_with_its_defaults():
    for name in method_names():
        assert find_method(name).Config() == configure(find_method(name).Config, {})


def test_a_plug_in_is_found_by_its_entry_point(outside_method, tmp_path, monkeypatch):
    info = tmp_path / "plug-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text("Name: plug\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text(f"[shelftalk.methods]\nin-order = {outside_method}\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert "in-order" in method_names()
    assert find_method("in-order") is find_method(outside_method)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("dream", "Choose from dreams"),
        ("", "Choose from dreams"),
        ("no_such_module:Method", "PYTHONPATH"),
        ("json:Missing", "spelling"),
        ("not a:name", "spelling"),
        ("json:JSONDecoder", "not a method"),
        ("json:", "not a method"),
    ],
)
def test_a_bad_method_name_gets_advice(name, advice):
    with pytest.raises(ShelftalkError, match=advice):
        find_method(name)


@pytest.mark.parametrize("name", ["mine.py", "mine.py:Mine", "src/mine.py", "src/mine.py:Mine"])
def test_a_python_file_is_not_taken_for_predictions_or_a_model(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine.py").touch()
    assert not is_predictions(name)
    with pytest.raises(ShelftalkError, match="module:Class"):
        Recipe.of(name, 0)


def test_a_learner_that_cannot_be_saved_is_refused(outside_method, monkeypatch):
    monkeypatch.setattr(find_method(outside_method), "fit", lambda *_: None, raising=False)
    with pytest.raises(ShelftalkError, match=r"save\(folder\) and load\(folder\)"):
        find_method(outside_method)


@pytest.mark.parametrize("options", [{"wording.opening": "Hi"}, {"wording": {"opening": "Hi"}}])
def test_one_key_of_a_section_changes_and_the_others_stay(model, options):
    wording = configure(model, options).wording
    assert (wording.opening, wording.closing) == ("Hi", "More?")


def test_text_becomes_the_type_of_its_option(model):
    config = configure(model, {"size": "5", "wording.opening": "5"})
    assert (config.size, config.wording.opening) == (5, "5")


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ({"sise": 1}, "Did you mean 'size'"),
        ({"wording.openin": "x"}, "Did you mean 'wording.opening'"),
        ({"colour": 1}, "size, tags, wording.opening, wording.closing"),
        ({"size": "many"}, "'size'.*integer"),
        ({"size.up": 1}, "'size'"),
    ],
)
def test_a_bad_option_gets_advice(model, options, advice):
    with pytest.raises(ShelftalkError, match=advice):
        configure(model, options)


class Inner(BaseModel):
    b: int = 0


class Outer(BaseModel):
    a: Inner = Inner()


@given(st.dictionaries(st.text("ab.", max_size=5), st.none() | st.text("1x", max_size=2)))
def test_any_options_give_a_config_or_one_error(options):
    try:
        configure(Outer, options)
    except ShelftalkError:
        return
    assert options.keys() <= {"a", "a.b"}
