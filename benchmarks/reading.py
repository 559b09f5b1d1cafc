"""A child of chat.py: for each line of input, prints the seconds taken to read it in its context.

reading.py CATALOG
"""

import sys
from time import perf_counter

from shelftalk.app import open_catalog
from shelftalk.dialogue import Turn
from shelftalk.language.context import Context
from shelftalk.language.reader import LocalReader
from shelftalk.methods.dreams.recommender import Dreams
from shelftalk.retrieval import Index


def main(path: str) -> None:
    index = Index(open_catalog(path), None)
    reader, recommender, turns = LocalReader(index), Dreams(index), list[Turn]()
    for line in map(str.strip, sys.stdin):
        if line == "/new":
            turns.clear()
            print(0, flush=True)
            continue
        context = Context.after(turns, index.catalog)
        start = perf_counter()
        reader.read(line, context)
        seconds = perf_counter() - start
        turns.append(Turn("user", line))
        turns.append(recommender.reply(turns).as_turn())
        print(seconds, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
