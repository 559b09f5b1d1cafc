"""Which column is the price. A wrong guess would quote what the shop paid, so there is none."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from shelftalk.catalog.cells import parse_number
from shelftalk.catalog.columns import Measure, Role
from shelftalk.catalog.hints import Kind, load_hints
from shelftalk.catalog.inference.profile import MOST, Profile, share
from shelftalk.catalog.prices import Tier, is_selling_price, tier_of
from shelftalk.catalog.settings import Settings
from shelftalk.errors import ShelftalkError

_COMPARED_ROWS = 3000
_HIGHEST_MARKUP = 6


class Pricing(NamedTuple):
    price: Profile | None
    buying: list[Profile]
    """What may be the shop's own prices, beside the one that it sells at."""


def read_prices(kinds: Mapping[Profile, Kind], settings: Settings) -> Pricing:
    free = {
        column: kind
        for column, kind in kinds.items()
        if settings.roles.get(column.name, Role.NUMBER) is Role.NUMBER
        and column.name not in settings.measures
    }
    prices = [column for column, kind in free.items() if kind is Kind.PRICE]
    costs = [column for column, kind in free.items() if kind is Kind.COST]
    named = [
        column
        for column in kinds
        if settings.measures.get(column.name) is Measure.PRICE
        and settings.roles.get(column.name, Role.NUMBER) is Role.NUMBER
    ]
    tiers = {column: tier_of(column.name) for column in (*named, *prices, *costs)}
    candidates = [column for column in (*prices, *costs) if tiers[column] is not Tier.EXTRA]
    # A price column that is empty or broken still shows that the others are something else.
    has_own = any(is_selling_price(column.name) for column in kinds)
    if has_own:
        candidates = [column for column in candidates if tiers[column] is not Tier.UNKNOWN]
    price = min(named, key=tiers.__getitem__, default=None) or _choose(candidates, tiers, free)
    doubtful = [c for c in prices if tiers[c] in (Tier.SELLING, Tier.UNKNOWN) and c is not price]
    buying = [c for c in doubtful if (_is_below(c, price) if price else has_own)]
    return Pricing(price, buying + [c for c in costs if c is not price])


def _choose(
    candidates: Sequence[Profile], tiers: Mapping[Profile, Tier], kinds: Mapping[Profile, Kind]
) -> Profile | None:
    if not candidates:
        return None
    # A sale price that most items lack is not their price, and a cost gives way to any price.
    best = min(
        candidates,
        key=lambda c: (
            c.filled < (1 if tiers[c] is Tier.REDUCED else 1 / 2),
            tiers[c],
            kinds[c] is Kind.COST,
        ),
    )
    others = [c for c in candidates if c is not best and kinds[c] is Kind.PRICE]
    rivals: Iterable[Profile] = ()
    if tiers[best] is Tier.SELLING:
        # A "sales price" that is the higher of the two is no reduction.
        higher = [c for c in others if tiers[c] is Tier.REDUCED and _is_below(best, c)]
        alike = [c for c in others if tiers[c] is Tier.SELLING]
        rivals = (c for c in (*alike, *higher) if c.filled >= 1 / 2)
    elif tiers[best] is Tier.REFERENCE:
        rivals = (c for c in others if tiers[c] is Tier.UNKNOWN)
    elif tiers[best] is Tier.UNKNOWN:
        unnamed = (c for c, kind in kinds.items() if kind is Kind.QUANTITY and not c.header.hints)
        marked_up = [c for c in unnamed if not c.unit and _is_marked_up(best, c)]
        rivals = (c for c in (*others, *marked_up) if c in marked_up or tiers[c] is Tier.UNKNOWN)
    if rivals := [column for column in rivals if _competes(column, best)]:
        names = [repr(column.name) for column in kinds if column is best or column in rivals]
        raise ShelftalkError(
            f"The price could be in {' or in '.join(names)}. In the settings, name the one that "
            'shoppers pay: under [measures], write "its name" = "price".'
        )
    return best


def _competes(one: Profile, other: Profile) -> bool:
    """The same price twice, or in two currencies, is right whichever is taken."""
    currencies = {one.unit, other.unit} & load_hints().currencies
    return len(currencies) < 2 and any(a != b for a, b in _pairs(one, other))


def _is_below(one: Profile, other: Profile) -> bool:
    return _competes(one, other) and share(lambda p: p[0] < p[1], _pairs(one, other)) > 1 / 2


def _is_marked_up(low: Profile, high: Profile) -> bool:
    return share(lambda p: p[0] < p[1] <= p[0] * _HIGHEST_MARKUP, _pairs(low, high)) >= MOST


def _pairs(one: Profile, other: Profile) -> list[tuple[float, float]]:
    cells = islice(filter(all, zip(one.cells, other.cells, strict=True)), _COMPARED_ROWS)
    pairs = ((parse_number(a, Measure.PRICE), parse_number(b, Measure.PRICE)) for a, b in cells)
    return [pair for pair in pairs if not any(map(math.isnan, pair))]
