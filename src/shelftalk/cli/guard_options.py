"""The options of `serve` that say who may call, and how much."""

from typing import Annotated

import typer

Origins = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-origin",
        metavar="URL",
        help="Let pages on this site embed the chat, with no key. Repeat it for several.",
    ),
]
Hosts = Annotated[
    list[str] | None,
    typer.Option(
        "--allow-host",
        metavar="NAME",
        help="Answer only to this name, localhost and IP addresses. Repeat it for several.",
    ),
]
Proxies = Annotated[
    list[str] | None,
    typer.Option(
        "--trust-proxy",
        metavar="ADDRESS",
        help="Believe X-Forwarded-For from this IP address or network. Repeat it for several.",
    ),
]
RateLimit = Annotated[
    int,
    typer.Option(
        "--rate-limit",
        metavar="N",
        min=0,
        help="The most requests a minute from one client; 0 for no limit. Loopback is spared "
        "unless it is a proxy.",
    ),
]
MaxBody = Annotated[
    int, typer.Option("--max-body", metavar="BYTES", min=1, help="The largest request body.")
]
DailyCalls = Annotated[
    int,
    typer.Option(
        "--daily-calls",
        metavar="N",
        min=0,
        help="The most calls to the language model in a day. Later turns are made without it.",
    ),
]
