"""How truly the chat answers yes or no questions about real rows.

    python benchmarks/questions.py tests/conversations/questions.jsonl FOLDER [--show]

FOLDER holds the catalogues that the questions name. Each is asked just after its item was shown.
"""

import argparse
import json
from collections import Counter
from functools import cache
from pathlib import Path
from typing import Any

import shelftalk
from shelftalk.app import open_catalog
from shelftalk.preferences import Preferences


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("questions", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print the wrong answers")
    options = parser.parse_args()

    @cache
    def opened(name: str) -> tuple[Any, Any]:
        return open_catalog(options.folder / name), shelftalk.load(
            options.folder / name, encoder=None
        )

    counts: Counter[tuple[str, str]] = Counter()
    for case in map(json.loads, options.questions.read_text("utf-8").splitlines()):
        catalog, recommender = opened(case["catalog"])
        item = catalog.ref(catalog.row(case["id"]))
        shown = shelftalk.Turn(
            "system", "", (), (item,), shelftalk.Action.ANSWER, state=Preferences()
        )
        text = recommender.reply([shown, shelftalk.Turn("user", case["question"])]).text
        said = {"Yes.": "yes", "No.": "no"}.get(text.split()[0], "unsettled")
        counts[case["answer"], said] += 1
        if options.show and said != case["answer"]:
            print(f"{case['question']} [{case['answer']}]\n    {text[:200]!r}")
    total = counts.total()
    settled = sum(n for (right, _), n in counts.items() if right != "unsettled")
    for said in ("yes", "no"):
        wrong = sum(n for (right, own), n in counts.items() if own == said != right)
        print(f"A false {said}: {wrong} of {total} ({wrong / total:.1%})")
    answered = counts["yes", "yes"] + counts["no", "no"]
    print(f"Settled by the row, and answered: {answered} of {settled} ({answered / settled:.1%})")


if __name__ == "__main__":
    main()
