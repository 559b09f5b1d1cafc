"""The reader's labelled data, and the model that is shipped."""

import random
import re

import pytest

from shelftalk.language import evidence
from shelftalk.language.reading.model import FOLDER
from training import sources
from training.catalogs import edition
from training.labels import DATA, schema
from training.variation import Variation


def test_every_message_follows_the_format_and_none_is_about_hotels():
    examples = sources.written()
    assert len(examples) >= 20_000
    assert not [one.schema.name for one in examples if re.search("hotel|hostel", one.schema.noun)]


def test_every_made_up_catalogue_opens_with_all_its_columns():
    for path in (DATA / "catalogs").iterdir():
        made = edition(schema(path.stem), 1)
        catalog = made.proposer.catalog
        assert {*made.names.values()} <= {*catalog.facets, *catalog.numbers, *catalog.texts}


def test_variation_keeps_each_mark_on_its_words():
    rng = random.Random(0)
    examples = rng.sample(sources.written(), 2_000)
    for one in map(Variation(examples, rng).of, examples):
        for mark in one.marks:
            said = one.text[mark.start : mark.end]
            assert said and said == said.strip(), one


def test_labels_on_public_text_hold_none_of_it():
    for path in (DATA / "public").iterdir():
        assert not re.search(r"\[(?!\d+-\d+\|)", path.read_text("utf-8"))


def test_labels_on_public_text_find_their_words(data_dir):
    assert all(mark.end <= len(one.text) for one in sources.referenced() for mark in one.marks)


@pytest.mark.parametrize("folder", [FOLDER, evidence.FOLDER])
def test_a_model_is_small_enough_to_ship(folder):
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 30_000_000
