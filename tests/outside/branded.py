"""A catalogue in which only a brand ties items together, for planting patterns."""

from shelftalk.catalog import Role, Settings, read_catalog
from shelftalk.dialogue import Turn
from shelftalk.preferences import ItemRef
from shelftalk.retrieval import Index


def branded_index(brands, each):
    rows = [
        {"id": f"{group}-{n}", "title": f"Model {group}x{n}", "brand": brand}
        for group, brand in enumerate(brands)
        for n in range(each)
    ]
    roles = {"id": Role.ID, "title": Role.TITLE, "brand": Role.FACET}
    return Index(read_catalog(rows, Settings(roles=roles)), None)


def naming(group, number, speaker="user", text=""):
    return Turn(speaker, text, items=(ItemRef(f"{group}-{number}"),))
