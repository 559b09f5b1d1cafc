"""What a header says about a price: whose it is, and whether a shopper pays it."""

from enum import IntEnum, auto

from shelftalk.catalog.hints import Kind, load_hints, phrase, read_header


class Tier(IntEnum):
    """The lower, the better a column serves as the price. The words are in `data/hints.toml`."""

    SELLING = auto()
    PORTION = auto()
    REDUCED = auto()
    REFERENCE = auto()
    UNKNOWN = auto()
    EXTRA = auto()


def tier_of(name: str) -> Tier:
    header, lists = read_header(name), load_hints()
    parts = [word for word in phrase(header.words) if not word.isdigit()]
    said = {Tier[tier.upper()] for tier, known in lists.price_tiers.items() if known & set(parts)}
    if Tier.EXTRA in said and Tier.SELLING not in said:
        return Tier.EXTRA
    known = set[str]().union(*lists.price_tiers.values(), lists.price_fillers, lists.units)
    others = (word for word in parts if word not in known)
    if not all(_means_price(word) for word in others):
        return Tier.UNKNOWN
    if said := said - {Tier.EXTRA}:
        return max(said)
    return Tier.SELLING if header.suggests(Kind.PRICE) else Tier.UNKNOWN


def is_selling_price(name: str) -> bool:
    """Whether the header alone says so, as "price" and "prix de vente" do."""
    return read_header(name).suggests(Kind.PRICE) and tier_of(name) is Tier.SELLING


def _means_price(word: str) -> bool:
    return any(hint.kind is Kind.PRICE for hint in load_hints().kinds.get((word,), ()))
