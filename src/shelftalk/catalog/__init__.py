"""Items and column roles, reading users' files, and finding names in text."""

from shelftalk.catalog.catalog import Catalog
from shelftalk.catalog.columns import Facet, Mask, Measure, Number, Role, Rows, Text
from shelftalk.catalog.names import NameIndex, TitleName, ValueName
from shelftalk.catalog.reading import read_catalog
from shelftalk.catalog.settings import Settings, read_settings
from shelftalk.catalog.summary import summarize_columns, summarize_rows

__all__ = [
    "Catalog",
    "Facet",
    "Mask",
    "Measure",
    "NameIndex",
    "Number",
    "Role",
    "Rows",
    "Settings",
    "Text",
    "TitleName",
    "ValueName",
    "read_catalog",
    "read_settings",
    "summarize_columns",
    "summarize_rows",
]
