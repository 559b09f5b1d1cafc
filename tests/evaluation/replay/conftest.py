import importlib
import json
import random

import pytest

from shelftalk.cli import main


def dialogue(name, chance):
    """Four rounds. Low ids are the popular ones, and each text names its dialogue and turn."""
    turns = [
        {
            "speaker": ("user", "system")[turn % 2],
            "text": f"{name} {turn}",
            "items": [f"{int(80 * chance.random() ** 3)}" for _ in range(chance.randrange(3))],
        }
        for turn in range(8)
    ]
    return {"id": name, "turns": turns, "opinions": {"0": {"liked": True}, "1": {"seen": True}}}


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def logs(tmp_path):
    """A user's own data set of 80 items, with enough test dialogues for three batches."""
    folder, chance = tmp_path / "logs", random.Random(0)
    folder.mkdir()
    rows = "".join(f"{number},Thing {number}\n" for number in range(80))
    (folder / "catalog.csv").write_text(f"id,title\n{rows}")
    for split, count, first in (("train", 200, 1000), ("test", 300, 0)):
        dialogues = (dialogue(str(first + number), chance) for number in range(count))
        write_lines(folder / f"{split}.jsonl", dialogues)
    return folder


@pytest.fixture
def calls(outside_method):
    """The batches that `rankers:Shuffler` has been given."""
    seen = importlib.import_module("rankers").CALLS
    seen.clear()
    return seen


@pytest.fixture
def run_eval(logs, calls, capsys):
    """Run `eval` on the logs. Gives its status, standard output and standard error."""

    def run(*arguments):
        return main(["eval", str(logs), *map(str, arguments)]), *capsys.readouterr()

    return run


@pytest.fixture
def scores(run_eval):
    def run(*arguments):
        status, output, errors = run_eval(*arguments, "--json")
        assert status == 0, errors
        return json.loads(output)

    return run


@pytest.fixture
def refusal(run_eval):
    def run(*arguments):
        status, output, errors = run_eval(*arguments)
        assert (status, output) == (2, "")
        return errors

    return run
