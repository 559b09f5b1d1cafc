"""Say the turns that people typed in CRSArena-Dial to a chat, and count the replies by action.

    crsarena.py CATALOG crs_arena_dial_open.json

The turns answered other systems, so some are out of place here.
"""

import json
import sys
from collections import Counter
from pathlib import Path

import shelftalk


def main(catalog: str, dialogues: str) -> None:
    recommender, actions = shelftalk.load(catalog), Counter[str]()
    for dialogue in json.loads(Path(dialogues).read_bytes()):
        chat = shelftalk.Conversation(recommender)
        said = (turn for turn in dialogue["conversation"] if turn["participant"] == "USER")
        actions.update(chat.say(turn["utterance"]).action.value for turn in said)
    share = (actions["other"] + actions["no_match"]) / actions.total()
    print(f"{actions.total():,} turns: {dict(actions.most_common())}")
    print(f"other or no_match: {share:.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
