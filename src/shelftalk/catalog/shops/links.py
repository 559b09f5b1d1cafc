"""Links made from a template such as `https://shop.example/products/{handle}`."""

import re
from urllib.parse import quote

from shelftalk.catalog.cells import as_text
from shelftalk.catalog.columns import Role
from shelftalk.catalog.layout import Layout
from shelftalk.catalog.table import Table, column_name
from shelftalk.errors import ShelftalkError

LINK = "link"

_PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
# No cell may choose the scheme or the host.
_TEMPLATE = re.compile(r"https?://[^\s/?#{}\\]+(?:[/?#](?:[^\s{}]|\{[^{}]+\})*)?", re.I)


def fill_links(template: str, table: Table) -> list[str]:
    """A link for each row; none where a cell that it needs is empty."""
    names = _placeholders(template)
    if not names or not _TEMPLATE.fullmatch(template):
        raise ShelftalkError(
            f"The setting link = {template!r} must start with http:// or https:// and a host, and "
            "then name a column in braces, as in 'https://shop.example/products/{handle}'."
        )
    if unknown := [name for name in names if name not in table.columns]:
        raise ShelftalkError(
            f"The link in the settings names a column {unknown[0]!r} that the catalogue does not "
            f"have. Use one of: {', '.join(map(repr, table.columns))}."
        )
    form = _PLACEHOLDER.sub("{}", template)
    rows = zip(*(table.columns[name] for name in names), strict=True)
    return [form.format(*map(_quoted, cells)) if all(cells) else "" for cells in rows]


def check_link(template: str, layout: Layout) -> None:
    for column in layout.with_role(Role.IGNORED):
        if column.name in _placeholders(template):
            raise ShelftalkError(
                f"The link in the settings would show the ignored column {column.name!r}. Use "
                "another column, or give that one the role 'link' or 'text' in the settings."
            )


def _placeholders(template: str) -> list[str]:
    return [column_name(name) for name in _PLACEHOLDER.findall(template)]


def _quoted(cell: str) -> str:
    return quote(as_text(cell), safe="", errors="replace")
