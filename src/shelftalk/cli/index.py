"""`shelftalk index`."""

from shelftalk.cli import options
from shelftalk.cli.output import printable


def index(
    catalog: options.CatalogArgument = None,
    encoder: options.EncoderOption = None,
    settings: options.SettingsOption = None,
) -> None:
    """Index a catalogue ahead of time, embeddings included.

    Run it again to resume, or after an edit: only new and changed rows are embedded.

    \b
    Examples:
      shelftalk index shop.csv
      shelftalk index shop.csv --settings shop.toml
    """
    from shelftalk.app.loading import build_index, open_catalog
    from shelftalk.retrieval import DEFAULT_ENCODER

    opened = open_catalog(catalog, settings)
    embedded = build_index(opened, encoder or DEFAULT_ENCODER)
    print(
        printable(f"Indexed {opened.name}. Items: {len(opened):,}. Newly embedded: {embedded:,}.")
    )
