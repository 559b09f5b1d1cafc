"""Writes a sample of everything that users store, and what this version reads from it.

    PYTHONPATH=tests/outside python tests/outside/stored_samples.py tests/released/stored/NAME.zip

Add an archive when a format changes. Never replace one: later versions must open them all. The data
are the example shop's, the backbones are random, and the study's participant is a script.
"""

import csv
import io
import json
import shutil
import sys
import tempfile
import zipfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

import tiny_neural
from scripted_participant import ScriptedParticipant
from server_process import ServerProcess

from shelftalk.app.config import dotted
from shelftalk.cli import main

PLAIN = ("--encoder", "none")
RATINGS = ("shop/catalog.csv", "--ratings", "shop/ratings.csv")
RATERS = ("--users", "4", "--splits", "1", "--min-ratings", "20", "--min-dislikes", "3")
STUDY = ("--method", "dreams", "--method", "greedy", "--study")
PLAN = """protocol = "replay"
settings = {dataset = "shop", encoder = "none", seed = [0, 1]}
grid = [{method = "ease", penalty = [5, 500]}]
"""
RUNS = {
    "replay": ("eval", "shop", "--method", "ease", "--method", "popularity"),
    "prefixes": ("eval", "shop", "--method", "dreams", "--next-action", "--split", "all"),
    "simulation": ("simulate", "shop/catalog.csv", "--method", "greedy", "--users", "4"),
    "reprompting": ("reprompt", *RATINGS, *RATERS, "--method", "ease", "--judge", "nmf"),
}
RUNS["prefixes"] += ("--labels", "labels.csv")


def printed(*arguments):
    with redirect_stdout(io.StringIO()) as output:
        assert main(arguments) == 0, arguments
    return output.getvalue()


def model_scores(model):
    (row,) = json.loads(printed("eval", "shop", "--method", model, *PLAIN, "--json"))
    return {name: row["metrics"][name] for name in ("R@1", "R@10", "MRR")}


def reported_values(run):
    """Without their places, since a report's layout may change."""
    with tempfile.TemporaryDirectory() as folder:
        printed("report", run, "--out", f"{folder}/report.csv")
        with Path(folder, "report.csv").open(encoding="utf-8-sig", newline="") as file:
            values = (row["value"] for row in csv.DictReader(file))
            return sorted({round(float(value), 6) for value in values if value})


def serve(*arguments):
    """The database is `conversations.db`, in the current folder."""
    return ServerProcess(Path.cwd(), "shop/catalog.csv", *arguments)


def _train():
    printed("train", "ease", "shop", "--out", "models/ease", *PLAIN)
    printed("train", "hybrid", "shop", "--out", "models/hybrid", *PLAIN, "--set", "members=1")
    for method in ("nmf-user", "taste"):
        printed("train", method, *RATINGS, "--out", f"models/{method}", *PLAIN)
    # Just over the 256 bytes, to keep the archive small.
    tiny_neural.WORDS = 270
    tiny_neural.SHAPES["bert"][1]["max_position_embeddings"] = 130
    for method in tiny_neural.QUICK:
        options = dotted(tiny_neural.quick(method))
        for key in options.keys() & {"backbone.name", "encoder.name"}:
            made = Path(options[key])
            options[key] = f"backbones/{made.name.split('-')[1]}"
            shutil.copytree(made, options[key], dirs_exist_ok=True)
        sets = (word for key, value in options.items() for word in ("--set", f"{key}={value}"))
        printed("train", method, "shop", "--out", f"models/{method}", *PLAIN, *sets)


def _run():
    Path("labels.csv").write_text("dialogue,turn,action\n17,1,ask\n17,3,recommend\n")
    for name, command in RUNS.items():
        printed(*command, *PLAIN, "--out", f"runs/{name}")
    Path("plan.toml").write_text(PLAN)
    printed("sweep", "plan.toml", "--out", "runs/sweep")


def _converse():
    with serve(*STUDY) as server:
        conversation = server.start()
        for text in ("a jacket under $300", "I like the second one", "no polyester"):
            server.reply(conversation, text)
        turns = server.turns(conversation)
        participant = ScriptedParticipant(server.client)
        for position in (1, 2):
            participant.complete(position, "a jacket")
    Path("server.log").unlink()
    database = ("shop/catalog.csv", "--db", "conversations.db")
    printed("conversations", "study", *database, "--out", "runs/study")
    return {
        "id": conversation,
        "turns": turns,
        "export": printed("conversations", "export", *database),
    }


def write(archive):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        shutil.copytree(Path(__file__).parents[2] / "examples" / "shop", "shop")
        _train()
        _run()
        expected = {
            "conversation": _converse(),
            "models": {str(one): model_scores(str(one)) for one in Path("models").glob("[!.]*")},
            "runs": {str(one): reported_values(str(one)) for one in Path("runs").glob("[!.]*")},
        }
        Path("expected.json").write_text(json.dumps(expected, indent=1))
        with zipfile.ZipFile(archive, "x", zipfile.ZIP_LZMA) as packed:
            for path in sorted(one for one in Path().rglob("*") if one.is_file()):
                assert folder.encode() not in path.read_bytes(), f"{path} holds this machine's path"
                packed.write(path)


if __name__ == "__main__":
    write(Path(sys.argv[1]).resolve())
