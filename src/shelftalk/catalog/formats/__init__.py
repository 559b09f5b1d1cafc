"""From any source to a raw `Table`: files, folders, dicts and data frames."""

from shelftalk.catalog.formats.faults import blaming
from shelftalk.catalog.formats.files import read_file, short_name
from shelftalk.catalog.formats.folder import read_folder
from shelftalk.catalog.formats.frames import Items, read_items
from shelftalk.catalog.formats.identity import Snapshot
from shelftalk.catalog.formats.options import FileOptions, Limits

__all__ = [
    "FileOptions",
    "Items",
    "Limits",
    "Snapshot",
    "blaming",
    "read_file",
    "read_folder",
    "read_items",
    "short_name",
]
