import json

import pytest

from shelftalk.datasets import SPLITS, dataset_catalog, load_dataset
from shelftalk.errors import ShelftalkError

ITEMS = {
    "0": {"name": "Up", "actor": ["Ed Asner", "Ed Asner"], "director": ["Pete Docter"]},
    "1": {"name": "Emma", "writer": ["Jane Austen"], "genre": ["Romance"]},
    "2": {"name": "Weeds", "actor": ["Mary-Louise Parker"], "genre": ["Television"]},
}
INSPIRED = (
    "dialog_id\tspeaker\ttext\tmovies\n"
    "a\tSEEKER\tI liked QUOTATION_MARKUpQUOTATION_MARK\tUp (2009)\n"
    "a\tRECOMMENDER\tTry Coco\tCoco (2017)\n"
    "a\tRECOMMENDER\tor Cars\tCars (2006); Coco (2017)\n"
)


def said(recording):
    return [(turn.speaker, [item.id for item in turn.items]) for turn in recording.turns]


def record(dialogue, context, entity, rec):
    return {"dialog_id": dialogue, "context": context, "entity": entity, "resp": "Ok", "rec": rec}


@pytest.fixture
def opendialkg(home, write):
    folder = home / "opendialkg"
    write(folder / "id2info.json", [ITEMS])
    later = record(1, ["Like Up?", "Ok", "Upbeat, like weeds"], ["Up", "Up", "Weeds"], ["Up"])
    write(folder / "train_data_processed.jsonl", [later, record(2, ["Hi"], [], ["Weeds"])])
    write(folder / "valid_data_processed.jsonl", [record(3, ["Hi"], [], ["Up"])])
    write(folder / "test_data_processed.jsonl", [record(1, ["Like Up?"], ["Up"], ["Emma"])])
    return load_dataset("opendialkg")


def test_an_opendialkg_dialogue_is_whole_and_in_one_split(opendialkg):
    assert [[r.id for r in opendialkg.unmerged(split)] for split in SPLITS] == [["2"], ["3"], ["1"]]
    turns = [("user", ["0"]), ("system", ["1"]), ("user", ["2"]), ("system", ["0"])]
    assert said(opendialkg.test[0]) == turns
    assert list(opendialkg.catalog.popularity) == [0, 0, 1]


def test_opendialkg_has_catalogues_of_one_kind(opendialkg):
    assert list(dataset_catalog("opendialkg/films").titles) == ["Up"]
    assert dataset_catalog("opendialkg/books").item(0).fields["authors"] == ["Jane Austen"]


def test_opendialkgs_dialogues_about_one_kind_name_only_that_kind(opendialkg):
    films = load_dataset("opendialkg/films")
    recordings = [one for split in SPLITS for one in films.unmerged(split)]
    assert "3" in [one.id for one in recordings] and "2" not in [one.id for one in recordings]
    assert {item for one in recordings for _, items in said(one) for item in items} == {"0"}


def test_inspired_loads_what_is_there_and_names_what_is_not(home, write):
    write(home / "inspired" / "dev.tsv", INSPIRED)
    inspired = load_dataset("inspired")
    (recording,) = inspired.validation
    assert said(recording) == [("user", ["Up (2009)"]), ("system", ["Coco (2017)", "Cars (2006)"])]
    assert recording.turns[0].text == 'I liked "Up"'
    assert list(inspired.catalog.titles) == ["Cars", "Coco", "Up"]
    assert "makes ranking easier" in inspired.notes[0]
    with pytest.raises(ShelftalkError, match=r"lacks test\.tsv") as caught:
        _ = inspired.test
    assert str(home / "inspired" / "test.tsv") in str(caught.value)


def test_inspired_takes_its_catalogue_from_the_database(home, write):
    write(home / "inspired" / "train.tsv", INSPIRED)
    films = "title\tyear\tgenre\nHeat\t1995\tCrime, Drama\nCoco\t2017\tAnimation\n"
    write(home / "inspired" / "movie_database.tsv", films)
    inspired = load_dataset("inspired")
    assert tuple(inspired.catalog.ids) == inspired.item_ids == ("Heat (1995)", "Coco (2017)")
    assert (list(inspired.catalog.popularity), inspired.notes) == ([0, 1], ())


def test_a_bad_row_is_reported_with_its_line(home, write):
    write(home / "inspired" / "dev.tsv", f"{INSPIRED}a\tJUDGE\tHi\t\n")
    with pytest.raises(ShelftalkError, match="line 5: the speaker is 'JUDGE'"):
        _ = load_dataset("inspired").validation


def test_a_real_file_wins_over_a_name(opendialkg, home, tmp_path, monkeypatch):
    monkeypatch.chdir(home)
    assert len(dataset_catalog("opendialkg")) == 3
    monkeypatch.chdir(tmp_path)
    (tmp_path / "opendialkg").write_text("title\nMine\n")
    assert dataset_catalog("opendialkg") is None
    assert dataset_catalog("shop.csv") is None


@pytest.mark.parametrize(
    ("name", "message"), [("goodbooks", "without dialogues"), ("redail", "Use one of redial")]
)
def test_other_names_are_refused(home, name, message):
    with pytest.raises(ShelftalkError, match=message):
        load_dataset(name)


def test_the_command_lists_and_describes(opendialkg, data_command):
    listed = {facts["name"]: facts["status"] for facts in json.loads(data_command("--json")[1])}
    assert (listed["opendialkg"], listed["redial"]) == ("ready", "missing")
    facts = json.loads(data_command("opendialkg", "--json")[1])
    assert (facts["items"], facts["licence"], len(facts["fingerprints"])) == (3, "CC BY-NC 4.0", 4)
    assert facts["splits"]["test"]["recommendations"] == 2
    for name in listed:
        status, shown, _ = data_command(name)
        assert (status, "Add --fetch" in shown) == (0, name != "opendialkg")


def test_real_opendialkg_keeps_every_record(data_dir):
    dataset = load_dataset("opendialkg")
    assert [len(dataset.unmerged(split)) for split in SPLITS] == [3_076, 981, 1_113]
    turns = [turn for split in SPLITS for r in dataset.unmerged(split) for turn in r.turns]
    assert sum(turn.speaker == "system" and bool(turn.items) for turn in turns) == 7_923


def test_real_inspired(data_dir):
    assert sum(len(r.turns) for r in load_dataset("inspired").unmerged("validation")) == 3_538


@pytest.mark.parametrize(("name", "size"), [("ml-latest-small", 9_742), ("hetrec2011", 10_197)])
def test_real_catalogues(data_dir, name, size):
    catalog = dataset_catalog(name)
    assert (len(catalog), catalog.warnings) == (size, ())
    assert "Animation" in catalog.item(catalog.row("1")).fields["genres"]
