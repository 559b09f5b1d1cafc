import json
import random
import shutil

import pytest

from shelftalk.app import open_catalog
from shelftalk.datasets import load_dataset, starter_catalog

CIRCLES, CIRCLE_SIZE, DIALOGUES = 12, 5, 400


@pytest.fixture(scope="session")
def planted(tmp_path_factory, isolated_cache):
    """The starter films, with dialogues that each keep to one circle of five unrelated ones."""
    folder, catalog, chance = tmp_path_factory.mktemp("planted"), open_catalog(), random.Random(0)
    shutil.copy(starter_catalog(), folder / "catalog.csv")
    rows = chance.sample(range(len(catalog)), CIRCLES * CIRCLE_SIZE)

    def turn(speaker, text, row):
        text = text.format(catalog.titles[row])
        return {"speaker": speaker, "text": text, "items": [catalog.ids[row]]}

    with (folder / "dialogues.jsonl").open("w") as file:
        for number in range(DIALOGUES):
            circle = chance.sample(rows[number % CIRCLES :: CIRCLES], 4)
            speakers, texts = ("user", "system") * 2, ("I loved {}", "Try {}.") * 2
            turns = list(map(turn, speakers, texts, circle))
            print(json.dumps({"id": str(number), "turns": turns}), file=file)
    return load_dataset(folder)
