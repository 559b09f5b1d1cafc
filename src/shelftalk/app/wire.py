"""Replies as outside programs see them."""

from typing import Any

from shelftalk.catalog import Catalog
from shelftalk.dialogue import Item, Reply
from shelftalk.language import describe_state


def reply_json(reply: Reply, catalog: Catalog) -> dict[str, Any]:
    """The JSON object for a reply. Programs depend on it: keys may be added, never changed."""
    return {
        "text": reply.text,
        "action": reply.action.value,
        "asks": reply.asks,
        "items": [_item_json(item) for item in reply.items],
        "suggestions": [suggestion.label for suggestion in reply.suggestions],
        "missing": reply.missing,
        "table": [{"label": label, "cells": cells} for label, *cells in reply.table],
        "state": describe_state(catalog, reply.state),
    }


def _item_json(item: Item) -> dict[str, Any]:
    return {
        "id": item.id,
        "title": item.title,
        "fields": dict(item.fields),
        "reasons": list(item.reasons),
    }
