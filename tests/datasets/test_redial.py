import pytest

from shelftalk.catalog import Settings
from shelftalk.datasets import load_dataset
from shelftalk.dialogue import Opinion
from shelftalk.errors import ShelftalkError, ShelftalkWarning

SEEKER, RECOMMENDER = 7001, 7002
FILMS = "movieId,movieName,nbMentions\n1,Alien  (1979),9991\n2,Why Him%3F (2016),9992\n3,Up,9993\n"


def dialogue(number, *messages, **fields):
    return {
        "conversationId": number,
        "initiatorWorkerId": SEEKER,
        "respondentWorkerId": RECOMMENDER,
        "movieMentions": [],
        "initiatorQuestions": [],
        "messages": [{"senderWorkerId": who, "text": text} for who, text in messages],
    } | fields


def ids(turn):
    return [item.id for item in turn.items]


@pytest.fixture
def folder(home, write):
    folder = home / "redial"
    write(folder / "movies_with_mentions.csv", FILMS)
    write(folder / "id2info.json", [{"1": {"genre": ["horror"], "star": ["Sigourney Weaver"]}}])
    write(folder / "train_data.jsonl", [dialogue(n, (SEEKER, "@1 or @1")) for n in range(60)])
    test = dialogue(
        100,
        (RECOMMENDER, "Hi"),
        (SEEKER, "I like &quot;@1&quot;&amp;@2."),
        (SEEKER, " "),
        (SEEKER, "@1, really"),
        (RECOMMENDER, "@9 or @8?"),
        movieMentions={"9": "Heat  (1995)", "8": None},
        initiatorQuestions={"1": {"seen": 1, "liked": 2}, "9": {"seen": 0, "liked": None}},
    )
    write(folder / "test_data.jsonl", [test])
    return folder


def test_messages_become_merged_turns_with_titles(folder):
    redial = load_dataset("redial")
    (recording,) = redial.test
    assert [(turn.speaker, turn.text, ids(turn)) for turn in recording.turns] == [
        ("system", "Hi", []),
        ("user", 'I like "Alien (1979)"&Why Him? (2016). Alien (1979), really', ["1", "2"]),
        ("system", "Heat (1995) or @8?", ["9", "8"]),
    ]
    assert recording.opinions == {"1": Opinion(True, None), "9": Opinion(False, None)}
    assert len(redial.unmerged("test")[0].turns) == 5


def test_popularity_counts_only_the_train_split(folder):
    redial = load_dataset("redial")
    assert len(redial.train) + len(redial.validation) == 60
    assert redial.validation
    assert list(redial.catalog.popularity) == [len(redial.train), 0, 0]
    assert tuple(redial.catalog.ids) == redial.item_ids == ("1", "2", "3")
    assert redial.catalog.item(0).fields["cast"] == ["Sigourney Weaver"]


def test_nothing_that_could_leak_is_kept(folder):
    redial = load_dataset("redial")
    items = [redial.catalog.item(row).fields for row in range(3)]
    everything = repr((redial.train, redial.validation, redial.test, items))
    assert not any(secret in everything for secret in ("999", str(SEEKER), str(RECOMMENDER)))


def test_the_test_split_needs_no_training_file(folder):
    (folder / "train_data.jsonl").write_text("not JSON")
    redial = load_dataset("redial")
    assert (len(redial.test), len(redial.item_ids), redial.notes) == (1, 3, ())
    assert len(redial.fingerprints) == 4
    with pytest.raises(ShelftalkError, match=r"train_data\.jsonl, line 1: it is not valid JSON"):
        redial.training()


def test_a_warm_start_reads_no_dialogues(folder, monkeypatch):
    fingerprint = load_dataset("redial").catalog.fingerprint
    monkeypatch.delattr("shelftalk.datasets.redial.json_lines")
    assert load_dataset("redial").catalog.fingerprint == fingerprint


def test_a_changed_file_is_used_and_noted(folder, write):
    before = load_dataset("redial")
    fingerprints, _ = before.fingerprints, before.catalog
    rebuilt = [dialogue(n, (SEEKER, "@3"), rebuilt={}) for n in range(20)]
    write(folder / "train_data.jsonl", rebuilt)
    after = load_dataset("redial")
    assert after.catalog.popularity.argmax() == 2
    assert after.fingerprints["train_data.jsonl"] != fingerprints["train_data.jsonl"]
    assert "20 of its dialogues are reconstructed" in after.notes[0]


def test_film_facts_are_optional(folder):
    (folder / "id2info.json").unlink()
    redial = load_dataset("redial")
    assert len(redial.catalog) == 3
    assert "only a title and a year" in redial.notes[0]


def test_settings_add_to_the_data_sets_own(folder):
    catalog = load_dataset("redial", Settings(noun="movie")).catalog
    assert (catalog.plural, catalog.roles["mentions"]) == ("movies", "popularity")


def test_the_catalogue_opens_without_a_cache(folder, monkeypatch):
    monkeypatch.setenv("SHELFTALK_CACHE", str(folder / "id2info.json"))
    with pytest.warns(ShelftalkWarning, match="Cannot write to the cache"):
        assert len(load_dataset("redial").catalog) == 3


def test_a_missing_file_is_named_with_its_place(home):
    with pytest.raises(ShelftalkError, match="shelftalk data redial --fetch") as caught:
        _ = load_dataset("redial").test
    assert f"test_data.jsonl, movies_with_mentions.csv in {home / 'redial'}" in str(caught.value)


def instances(recording):
    turns = enumerate(recording.turns)
    return [at for at, turn in turns if at and turn.speaker == "system" and turn.items]


def test_the_published_counts(data_dir):
    redial = load_dataset("redial")
    unmerged = redial.unmerged("test")
    assert (len(unmerged), len(redial.item_ids)) == (1_342, 6_924)
    assert sum(len(instances(recording)) for recording in unmerged) == 4_198
    assert sum(len(instances(recording)) for recording in redial.test) == 3_617
    assert sum(recording.turns[0].speaker == "system" for recording in unmerged) == 891
    # The paper counts each dialogue's distinct films up to its last instance.
    films = [
        {item.id for turn in recording.turns[: instances(recording)[-1] + 1] for item in turn.items}
        for recording in unmerged
        if instances(recording)
    ]
    assert (sum(map(len, films)), len(set().union(*films))) == (6_736, 1_936)
