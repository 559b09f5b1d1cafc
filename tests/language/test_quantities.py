"""The number grammar."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.language.reading.quantities import exchange, places, quantity


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("$1,200.50", 1200.5, 1200.5),
        ("£20-£40", 20, 40),
        ("10 to 15k", 10_000, 15_000),
        ("8 lakh", 800_000, 800_000),
        ("1,50,000", 150_000, 150_000),
        ("a couple of hundred", 200, 200),
        ("one thousand five hundred and twenty-five", 1525, 1525),
        ("a tenner", 10, 10),
        ("half a dozen", 6, 6),
        ("four point five", 4.5, 4.5),
        ("4.5 out of 5", 4.5, 4.5),
        ("nineteen ninety five", 1995, 1995),
        ("1990-95", 1990, 1995),
        ("the 80's", 1980, 1989),
        ("late 90s", 1995, 1999),
        ("first half of the seventies", 1970, 1974),
        ("80s or 90s", 1980, 1999),
        ("1800s", 1800, 1899),
        ("19th century", 1800, 1899),
    ],
)
def test_figures_and_periods(text, low, high):
    found = quantity(text)
    assert (found.low, found.high) == (low, high)


@pytest.mark.parametrize(
    ("text", "unit", "size"),
    [
        ("an hour and a half", "min", 90),
        ("three quarters of an hour", "min", 45),
        ("1h30", "min", 90),
        ("1 hour 20 minutes", "min", 80),
        ("2 and a half hours", "min", 150),
        ("half a kilo", "g", 500),
        ("1.2m", "cm", 120),
        ("1TB", "GB", 1024),
    ],
)
def test_units_convert(text, unit, size):
    found = quantity(text)
    assert found.high * exchange(found.unit, unit) == pytest.approx(size)


def test_unlike_units_do_not_convert():
    assert exchange("kg", "cm") is None


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("the second one", [1]),
        ("#3", [2]),
        ("number two", [1]),
        ("the first two", [0, 1]),
        ("the last two", [2, 3]),
        ("first and third", [0, 2]),
        ("second to last", [2]),
        ("all three", None),
        ("that one", None),
    ],
)
def test_places_in_a_list_of_four(text, meant):
    assert places(text, 4) == meant


@given(st.integers(0, 10**9), st.sampled_from(["{}", "{:,}", "${:,}", "{} euros"]))
def test_a_whole_number_reads_back(number, form):
    found = quantity(form.format(number))
    assert found.low == found.high == number


PIECES = (
    "a an and half of the one twenty hundred k point quarters last early 90s 7 1.5 - / $ h years"
)


@given(st.lists(st.sampled_from(PIECES.split()) | st.text(max_size=4), max_size=7).map(" ".join))
def test_any_text_gives_an_ordered_range_or_nothing(text):
    found = quantity(text)
    assert found is None or found.low <= found.high
