"""Rankers from outside the package that spy, misbehave or die, for the tests of `eval`."""

import json
import os
import random
import signal
import time
from itertools import pairwise
from pathlib import Path

from pydantic import BaseModel

CALLS = []


class Shuffler:
    """Mentioned items first, then the rest in a seeded order. It records what it is given."""

    needs_encoder = False

    class Config(BaseModel):
        salt: int = 0
        fault: str = ""

    def __init__(self, index, config, seed):
        self._ids, self._config, self._seed = list(index.catalog.ids), config, seed

    def rank(self, dialogues, k, allowed=None):
        CALLS.append(dialogues)
        if len(CALLS) == int(os.environ.get("DIE_AT_CALL", 0)):
            os.kill(os.getpid(), signal.SIGKILL)
        rankings = [self._ranking(dialogue)[:k] for dialogue in dialogues]
        faulty = {
            "short": rankings[1:],
            "unknown": [["nothing"]] * len(rankings),
            "twice": [ranking[:1] * 2 for ranking in rankings],
        }
        return faulty.get(self._config.fault, rankings)

    def _ranking(self, dialogue):
        chance = random.Random(f"{self._seed} {self._config.salt} {dialogue[-1].text}")
        mentioned = [item.id for turn in dialogue for item in turn.items]
        return list(dict.fromkeys(mentioned + chance.sample(self._ids, len(self._ids))))


class Diarist(Shuffler):
    """Each start leaves a file in `diary`. The first `deaths` starts end with a SIGKILL."""

    class Config(Shuffler.Config):
        diary: str
        deaths: int = 0
        kills_parent: bool = False
        waits_for: int = 0
        """It goes on only once so many trials have started."""

    def __init__(self, index, config, seed):
        super().__init__(index, config, seed)
        entries = Path(config.diary, f"{config.salt}-{seed}")
        entries.mkdir(parents=True, exist_ok=True)
        (entries / str(os.getpid())).write_text(os.environ["SHELFTALK_CACHE"])
        if len(list(entries.iterdir())) <= config.deaths:
            os.kill(os.getppid() if config.kills_parent else os.getpid(), signal.SIGKILL)
            time.sleep(60)
        while len(list(entries.parent.iterdir())) < config.waits_for:
            time.sleep(0.05)
        if config.fault == "raises":
            raise KeyError("unwell")


class Memoriser(Shuffler):
    """Learns by heart what follows each text, in every dialogue that it is given."""

    def fit(self, training):
        self._next = {
            said.text: [item.id for item in answer.items]
            for dialogue in (*training.dialogues, *training.validation)
            for said, answer in pairwise(dialogue.turns)
        }
        self.notes = (f"{len(training.validation)} to validate on.",)

    def save(self, folder):
        (folder / "next.json").write_text(json.dumps(self._next))

    def load(self, folder):
        self._next = json.loads((folder / "next.json").read_text())

    def _ranking(self, dialogue):
        return self._next.get(dialogue[-1].text, [])


class Talker:
    class Config(BaseModel):
        pass

    def reply(self, dialogue):
        raise AssertionError("never asked")
