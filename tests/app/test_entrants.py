import pytest

from shelftalk import ShelftalkError
from shelftalk.app.entrants import read_entrants
from shelftalk.evaluation.journal import method_folder


def test_a_method_can_take_part_twice_with_options_of_its_own():
    methods = ["ease@a=1", "ease@a=x/y,z,b.c=null", "bm25", "bm25"]
    assert read_entrants(methods, {"ease.a": "0", "ease.d": "4"}) == {
        "ease@a=1": ("ease", {"a": "1", "d": "4"}),
        "ease@a=x/y,z,b.c=null": ("ease", {"a": "x/y,z", "b.c": None, "d": "4"}),
        "bm25": ("bm25", {}),
    }


def test_a_path_keeps_its_own_at_sign(tmp_path):
    (folder := tmp_path / "me@home" / "m@k=v").mkdir(parents=True)
    other = folder.with_name("model")
    assert read_entrants([str(folder), f"{other}@rerank=true", str(other)], {}) == {
        "m@k=v": (str(folder), {}),
        "model@rerank=true": (str(other), {"rerank": "true"}),
        "model": (str(other), {}),
    }


@pytest.mark.parametrize("text", ["ease@", "ease@a", "ease@a=", "ease@=1"])
def test_an_unreadable_option_shows_the_form(text):
    with pytest.raises(ShelftalkError, match="ease@KEY=VALUE"):
        read_entrants([text], {})


def test_long_names_get_folders_of_their_own(tmp_path):
    for last in "ab":
        method_folder(tmp_path, f"ease@key={'é' * 300}{last}").mkdir()
    assert len(list(tmp_path.iterdir())) == 2
