"""The command line: parse, call, print.

Command modules import the layers below inside their functions, so that `--help` is instant.
"""

from shelftalk.cli.program import main

__all__ = ["main"]
