"""`shelftalk serve --study`, and `shelftalk conversations study`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer.core import TyperCommand

from shelftalk.cli import llm_options
from shelftalk.cli.db_options import DbOption, database_for
from shelftalk.cli.options import CatalogArgument
from shelftalk.cli.output import printable
from shelftalk.errors import ShelftalkError

if TYPE_CHECKING:
    from shelftalk.evaluation.study.definition import StudyFile

StudyOption = Annotated[
    str | None,
    typer.Option(
        "--study",
        metavar="[FILE.toml]",
        help="Compare the methods with people, at /study. The file sets tasks, questions and text.",
    ),
]


class WithStudy(TyperCommand):
    """Lets --study go without its file. Typer has no option whose value may be left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        filled = []
        for argument, following in zip(args, [*args[1:], ""], strict=False):
            bare = argument == "--study" and not following.lower().endswith(".toml")
            filled += [argument, ""] if bare else [argument]
        return super().parse_args(ctx, filled)


def study_file(option: str | None, methods: list[str] | None) -> "StudyFile | None":
    if option is None:
        return None
    from shelftalk.app.entrants import read_entrants
    from shelftalk.app.studies import read_study

    if len(read_entrants(methods or (), {})) < 2:
        raise ShelftalkError("A study compares methods. Name two or more, each with --method.")
    return read_study(Path(option) if option else None)


def study(
    out: Annotated[Path, typer.Option("--out", metavar="FOLDER", help="A new folder.")],
    catalog: CatalogArgument = None,
    db: DbOption = None,
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Which study, if the database has several."),
    ] = None,
    judge_model: llm_options.JudgeModel = None,
    judge_base_url: Annotated[
        str | None,
        typer.Option(
            "--judge-base-url",
            metavar="URL",
            help="Its server, with the key in SHELFTALK_JUDGE_API_KEY. By default "
            "OPENAI_BASE_URL, or else OpenAI.",
        ),
    ] = None,
) -> None:
    """Export a study with people as a folder for report.

    \b
    Examples:
      shelftalk conversations study shop.csv --out runs/people
      shelftalk conversations study shop.csv --out runs/judged --judge-llm gpt-4o
      shelftalk report runs/people
    """
    from shelftalk.app.language_models import settings_by_role
    from shelftalk.app.studies import write_export
    from shelftalk.llm import connect
    from shelftalk.server.store import open_store
    from shelftalk.server.study.export import collect

    roles = {"judge": (judge_model, judge_base_url)}
    judge = settings_by_role(None, None, roles, {}).get("judge")
    with open_store(database_for(db, catalog), create=False) as store:
        export = collect(store, name)
    write_export(export, out, connect(judge) if judge else None)
    statuses = Counter(one.status for one in export.participants)
    counts = ", ".join(f"{count:,} {status}" for status, count in statuses.most_common())
    print(printable(f"Wrote {out}. Participants: {counts or 'none yet'}."))
