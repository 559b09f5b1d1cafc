"""Wishes hold together on one variant that can be bought."""

from hypothesis import given, seed, settings
from hypothesis import strategies as st

from shelftalk.catalog import Settings, read_catalog
from shelftalk.preferences import Avoid, Range, Value, Want
from shelftalk.retrieval import Index

CHOICES = {"colour": ["red", "blue", "grey"], "size": ["S", "M", "L"], "brand": ["Arlo", "Bex"]}
ROLES = {**dict.fromkeys(CHOICES, "facet"), "price": "number", "name": "title"}

variants = st.fixed_dictionaries(
    {
        "handle": st.sampled_from("abcd"),
        "colour": st.sampled_from([*CHOICES["colour"], ""]),
        "size": st.sampled_from(CHOICES["size"]),
        "price": st.integers(1, 6),
        "stock": st.integers(0, 3),
    }
)
values = st.sampled_from([Value(c, name) for c, names in CHOICES.items() for name in names])
bounds = st.none() | st.integers(1, 6)
wishes = st.one_of(
    st.lists(values, min_size=1, max_size=2).map(lambda options: Want(tuple(options))),
    values.map(Avoid),
    st.builds(Range, st.just("price"), bounds, bounds, outside=st.booleans()),
)


def meets(row, wish):
    match wish:
        case Want(options):
            return any(row[option.column] == option.name for option in options)
        case Avoid(value):
            return row[value.column] != value.name
    return ((wish.low or 0) <= row["price"] <= (wish.high or 9)) != wish.outside


@seed(3)
@settings(max_examples=200, deadline=None)
@given(st.lists(variants, min_size=1, max_size=10), st.lists(wishes, max_size=4))
def test_the_filter_agrees_with_a_check_of_each_variant(rows, wanted):
    rows = [
        row | {"name": f"Coat {row['handle']}", "brand": CHOICES["brand"][row["handle"] < "c"]}
        for row in [*rows, rows[0] | {"stock": 1}]
    ]
    catalog = read_catalog(rows, Settings(roles=ROLES))
    filters = Index(catalog, None).filter
    mask, lowest = filters.matching(wanted), filters.figures("price", wanted)
    assert set(catalog.ids) == {row["handle"] for row in rows if row["stock"]}
    for at, handle in enumerate(catalog.ids):
        own = [row for row in rows if row["handle"] == handle and row["stock"]]
        fitting = [row for row in own if all(meets(row, wish) for wish in wanted)]
        assert mask[at] == bool(fitting)
        if fitting:
            fields = catalog.item(at, filters.offer(at, wanted)).fields
            assert fields["price"] == lowest[at] == min(row["price"] for row in fitting)
            for column in ("colour", "size"):
                assert set(fields.get(column, ())) == {row[column] for row in fitting} - {""}
