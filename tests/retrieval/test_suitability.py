"""What a row says of what it lacks and whom it suits."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.catalog import Role, Settings, read_catalog
from shelftalk.preferences import Audience, AvoidText
from shelftalk.retrieval import Index

NUTS = AvoidText("nuts", ("almond", "peanut"))
DAIRY = AvoidText("dairy", ("milk", "butter"), ("vegan",))


def standing(wish, text, title="Thing", **cells):
    rows = [
        {"name": title, "price": 3, "description": text, **cells},
        {"name": "Other", "price": 4, "description": "Plain.", **dict.fromkeys(cells, "")},
    ]
    roles = {"description": Role.TEXT} | dict.fromkeys(cells, Role.FACET)
    unfit, confirmed = Index(read_catalog(rows, Settings(roles=roles)), None).claims.of(wish)
    assert not (unfit[1] or confirmed[1] or (unfit[0] and confirmed[0]))
    return "unfit" if unfit[0] else "confirmed" if confirmed[0] else "silent"


@pytest.mark.parametrize(
    "text",
    [
        "Nut-free.",
        "Made in a nut free kitchen.",
        "Contains no nuts.",
        "Free from gluten, nuts and soy.",
        "Gluten, nut and egg free.",
        "It does not contain nuts.",
        "No eggs or nuts.",
        "Baked without nuts.",
    ],
)
def test_a_denial_confirms(text):
    assert standing(NUTS, text) == "confirmed"


@pytest.mark.parametrize(
    "text",
    [
        "Oats and almonds.",
        "Not nut-free.",
        "May contain traces of peanuts.",
        "A nut-free recipe, but it may contain traces of nuts.",
        "A nut-free recipe. May contain peanuts.",
        "Nuts, gluten free oats and honey.",
        "Without gluten, contains nuts.",
        "No sugar, just nuts.",
        "Free from dairy and made with nuts.",
        "Contains nuts and gluten free flour.",
    ],
)
def test_a_trace_or_a_neighbouring_denial_leaves_it_unfit(text):
    assert standing(NUTS, text) == "unfit"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Rice and coconut milk.", "silent"),
        ("Coconut milk and butter.", "unfit"),
        ("Vegan, with a milk chocolate taste.", "confirmed"),
        ("Not vegan: it has milk.", "unfit"),
    ],
)
def test_a_group_goes_by_what_its_members_are_made_of(text, expected):
    assert standing(DAIRY, text) == expected


@given(
    st.lists(st.sampled_from(["no", "free", "not", "and", ",", "with", "oats", "or"]), max_size=6)
)
def test_a_sentence_that_affirms_outweighs_any_other(others):
    assert standing(NUTS, f"{' '.join(others)} nuts. Has chopped nuts on top.") == "unfit"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("For 16 years and over.", "unfit"),
        ("Adults only.", "unfit"),
        ("Do not give to children under 12 years.", "unfit"),
        ("Ages 8+.", "unfit"),
        ("Ages 3-6.", "confirmed"),
        ("Gentle on children.", "confirmed"),
        ("Guaranteed for 10 years.", "silent"),
        ("Keep out of the reach of children.", "silent"),
    ],
)
def test_an_age_in_the_text_is_a_limit(text, expected):
    assert standing(Audience("children", 5), text) == expected


@pytest.mark.parametrize(
    ("mark", "expected"),
    [("PG", "confirmed"), ("PG-13", "unfit"), ("R", "unfit"), ("NR", "silent")],
)
def test_a_certificate_is_a_limit(mark, expected):
    assert standing(Audience("children", 6), "A story.", certificate=mark) == expected


@pytest.mark.parametrize(
    ("title", "gender", "expected"),
    [
        ("Boot", "Unisex", "confirmed"),
        ("Boot", "Women", "unfit"),
        ("Women's Boot", "", "unfit"),
        ("Men's Boot", "", "confirmed"),
        ("Wonder Woman Mug", "", "silent"),
    ],
)
def test_unisex_suits_everyone(title, gender, expected):
    assert standing(Audience("men"), "Sturdy.", title, gender=gender) == expected
