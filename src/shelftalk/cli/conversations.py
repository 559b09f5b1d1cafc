"""`shelftalk conversations`."""

import csv
import json
import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TextIO

import typer

from shelftalk.cli.db_options import DbOption, database_for, parse_age
from shelftalk.cli.options import CatalogArgument, SettingsOption
from shelftalk.cli.output import printable
from shelftalk.cli.private_output import private_file, private_stdout
from shelftalk.cli.studies import study
from shelftalk.errors import ShelftalkError, warn

if TYPE_CHECKING:
    from shelftalk.server.store import Store, Stored
    from shelftalk.server.store.summary import Summary

_MOST_LISTED = 30

conversations = typer.Typer(rich_markup_mode=None)

LastOption = Annotated[
    str | None,
    typer.Option("--last", metavar="AGE", help="Only those begun in this time, such as 7d."),
]


@conversations.callback()
def _overview() -> None:
    """Export, sum up, expire and delete what serve has stored.

    \b
    Examples:
      shelftalk conversations summary shop.csv
      shelftalk conversations export shop.csv --out dialogues.jsonl
    """


@conversations.command()
def export(
    catalog: CatalogArgument = None,
    db: DbOption = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", metavar="FILE", help="A .jsonl file. By default, standard output."),
    ] = None,
    last: LastOption = None,
    settings: SettingsOption = None,
) -> None:
    """Write the conversations as dialogues for train and eval.

    \b
    Examples:
      shelftalk conversations export shop/catalog.csv --out shop/dialogues.jsonl
      shelftalk train hybrid shop --out model
    """
    from shelftalk.app import open_catalog
    from shelftalk.datasets import write_dialogues
    from shelftalk.datasets.own import send_settings, settings_of
    from shelftalk.server.store.export import Tally, recordings

    tally = Tally()
    with _open(db, catalog) as store:
        stored = _real_use(store, last)
        items = open_catalog(catalog, settings)
        with _destination(out) as file:
            write_dialogues(recordings(stored, items, tally), file)
    own = settings or (catalog and settings_of(Path(catalog)))
    if out and own and (copy := send_settings(own, out)):
        print(printable(f"Copied the catalogue's settings to {copy}."), file=sys.stderr)
    if tally.vanished:
        warn(
            f"Left out {_count(tally.vanished, 'mention')} of items that are not in the catalogue "
            f"{items.name}. If that is not the one that was served, name it."
        )
    if not tally.targets:
        warn("Nobody has liked or accepted a listed item, so train and eval will find no target.")
    counts = f"{_count(tally.dialogues, 'dialogue')} with {_count(tally.targets, 'target')}"
    print(f"Exported {counts}.", file=sys.stderr)


@conversations.command()
def summary(
    catalog: CatalogArgument = None,
    db: DbOption = None,
    last: LastOption = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print all of it as JSON.")] = False,
    as_csv: Annotated[bool, typer.Option("--csv", help="Print every row as CSV.")] = False,
) -> None:
    """Show what people asked for and did not find.

    \b
    Examples:
      shelftalk conversations summary shop.csv --last 7d
      shelftalk conversations summary shop.csv --csv > missing.csv
    """
    from shelftalk.server.store.summary import summarize

    if as_json and as_csv:
        raise ShelftalkError("Give either --json or --csv.")
    with _open(db, catalog) as store:
        found = summarize(_real_use(store, last))
    private_stdout()
    if as_json:
        print(json.dumps(asdict(found)))
    elif as_csv:
        _print_csv(found)
    else:
        print("\n".join(map(printable, _lines(found))))


@conversations.command()
def expire(
    older_than: Annotated[
        str,
        typer.Option("--older-than", metavar="AGE", help="Time since the last message, as in 30d."),
    ],
    catalog: CatalogArgument = None,
    db: DbOption = None,
) -> None:
    """Erase the conversations that have been idle for some time.

    \b
    Examples:
      shelftalk conversations expire shop.csv --older-than 30d
    """
    age = parse_age(older_than, "--older-than")
    with _open(db, catalog) as store:
        print(f"Erased {_count(store.expire(age), 'conversation')}.")


@conversations.command()
def delete(
    id_: Annotated[str, typer.Option("--id", metavar="ID", help="The conversation's id.")],
    catalog: CatalogArgument = None,
    db: DbOption = None,
) -> None:
    """Erase one conversation.

    \b
    Examples:
      shelftalk conversations delete shop.csv --id ID
    """
    with _open(db, catalog) as store:
        store.delete(id_.strip())
    print("Erased 1 conversation.")


conversations.command()(study)


def _open(db: str | None, catalog: str | None) -> "Store":
    from shelftalk.server.store import open_store

    return open_store(database_for(db, catalog), create=False)


def _real_use(store: "Store", last: str | None) -> Iterator["Stored"]:
    """A study's participants ask for what their task tells them to."""
    stored = store.conversations(None if last is None else parse_age(last, "--last"))
    return (one for one in stored if one.exchanges and "study" not in one.labels)


def _destination(path: Path | None) -> AbstractContextManager[TextIO]:
    if path is None:
        return nullcontext(private_stdout())
    # The catalogue and the database are both on the command line, a slip away from --out.
    if path.suffix != ".jsonl":
        raise ShelftalkError(f"--out needs a name that ends in .jsonl, not {path}.")
    return private_file(path)


def _lines(found: "Summary") -> Iterator[str]:
    from shelftalk.language.wording.terms import shortened

    yield (
        f"{_count(found.conversations, 'conversation')}, {_count(found.messages, 'message')}. "
        f"An item was accepted in {found.accepted:,}; something was not found in {found.missed:,}."
    )
    if found.misses:
        yield from ("", f"Conversations  {'Kind':<12}  Asked for")
    for miss in found.misses[:_MOST_LISTED]:
        yield f"{miss.conversations:>13,}  {miss.kind:<12}  {shortened(miss.wanted, 70)}"
    if (rest := len(found.misses) - _MOST_LISTED) > 0:
        yield from ("", f"And {rest:,} more, which --csv and --json give.")


def _print_csv(found: "Summary") -> None:
    from shelftalk.evaluation.report.formats.csv import inert

    writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(("conversations", "kind", "wanted", "example"))
    for miss in found.misses:
        writer.writerow((miss.conversations, miss.kind, inert(miss.wanted), inert(miss.example)))


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
