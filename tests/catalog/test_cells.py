import json
import math
from datetime import UTC, date, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shelftalk.catalog import Measure
from shelftalk.catalog.cells import Notation, as_text, parse_number, split_values
from shelftalk.catalog.cells.dates import today


@pytest.mark.parametrize(
    ("measure", "number", "cells"),
    [
        ("price", 1234.5, "$1,234.50|1.234,50 €|EUR 1 234,5|1'234.50 CHF|US$1234.5|1.2345E+03"),
        ("price", 1234567, "₹12,34,567|Rs. 12,34,567.00|1.234.567|1\u202f234\u202f567 kr"),
        ("price", 12, "１２．００|12,-|€ 12.00|12 euros|12€|$12 USD|Fr. 12.–"),
        ("price", 1500000, "$1.5M|1500k"),
        ("price", -5.5, "-5.5|−5,5|(5.50)|5.5-|-$5.50|$-5.50|($5.50)"),
        ("minutes", 90, "90|90m|90 min|1h 30m|1h30|1 hour and 30 minutes|1,5 h|PT1H30M|PT90M"),
        ("minutes", 90, "P0DT1H30M0S|1:30:00|5400000 ms|5400 sec|90:00"),
        ("rating", 4.5, "4.5/5|4,5 / 5|4.5 out of 5 stars|4.5 stars|★★★★½"),
        ("popularity", 1200, "1,200|1.2K|1200 votes"),
        ("year", 1999, "1999.0|1,999|1.999|(1999)|1999–2003|c. 1999|Mar-99|3. März 1999|03/1999"),
        (
            "year",
            1999,
            "1999年3月31日|Wed, 31 Mar 1999 10:00:00 GMT|3/31/99 1:05 PM|March 3rd, 1999",
        ),
    ],
)
def test_spellings_of_one_number(measure, number, cells):
    read = {cell: parse_number(cell, Measure(measure)) for cell in cells.split("|")}
    assert read == dict.fromkeys(read, number)


@pytest.mark.parametrize(
    "cell", ["4K", "3D", "90s", "32B", "1,2,3", "1.2.3", "10-20", "12 34", "--5", "1e999", "inf"]
)
def test_what_is_not_a_number_gives_none(cell):
    assert math.isnan(parse_number(cell, Measure.OTHER))


@given(
    st.integers(-(10**11), 10**11),
    st.sampled_from([",.", ".,", " ,", "\xa0,", "'.", "’.", " ."]),
    st.sampled_from(["{}", "${}", "{} €", "CHF {}", "{}\xa0kr", "{} USD"]),
    st.sampled_from(["-{}", "−{}", "({})"]),
)
def test_an_amount_reads_back_in_any_locale(cents, marks, money, negative):
    cell = money.format(f"{abs(cents) / 100:,.2f}".translate(str.maketrans(",.", marks)))
    assert parse_number(negative.format(cell) if cents < 0 else cell, Measure.PRICE) == cents / 100


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_what_python_prints_reads_back(number):
    assert parse_number(repr(number), Measure.OTHER) == number


DATE_FORMS = """%Y-%m-%d|%d/%m/%Y|%m/%d/%Y|%d.%m.%Y|%Y%m%d|%d/%m/%y|%m-%d-%y|%d-%b-%y|%B %d, %Y
%d %b %Y|%Y-%m-%dT%H:%M:%SZ|%Y-%m-%d %H:%M:%S.000+02:00|%A, %B %d, %Y|%b %Y|%Y/%m/%d %I:%M %p"""
days = st.dates(date(today().year - 99, 1, 1), today())


@given(days, st.sampled_from(DATE_FORMS.replace("\n", "|").split("|")))
def test_a_date_gives_its_year(day, form):
    assert parse_number(day.strftime(form), Measure.YEAR) == day.year


@given(days)
def test_a_counted_date_gives_its_year(day):
    seconds = int(datetime(day.year, day.month, day.day, tzinfo=UTC).timestamp())
    serial = (day - date(1899, 12, 30)).days
    for dates, count in {
        "serial": serial,
        "seconds": seconds,
        "milliseconds": seconds * 1000,
    }.items():
        assert parse_number(str(count), Measure.YEAR, Notation(dates=dates)) == day.year


@given(
    st.text(max_size=20) | st.text("0123456789.,-:/ '$()ehmpt", max_size=12),
    st.sampled_from(Measure),
)
def test_no_cell_crashes_or_is_infinite(cell, measure):
    assert not math.isinf(parse_number(cell, measure))


names = st.from_regex(r"[a-z]{5}(?: [a-zé']{5})?", fullmatch=True)


@given(st.lists(names, min_size=1, max_size=5, unique_by=lambda name: name[:5]))
def test_a_list_reads_back_however_it_is_written(values):
    for mark in "|;,/\n":
        assert split_values(f"{mark} ".join(values * 2), mark) == values
    for cell in (json.dumps(values), repr(values), repr([{"id": 1, "name": v} for v in values])):
        assert split_values(cell, ",") == values


@pytest.mark.parametrize(
    ("cell", "values"),
    [
        ("Robert Downey, Jr., Al Po", ["Robert Downey, Jr.", "Al Po"]),
        ("flour (wheat, rye), salt", ["flour (wheat, rye)", "salt"]),
        ('{drama,"war, peace"}', ["drama", "war, peace"]),
        ("[drama, war]", ["drama", "war"]),
        ("[Rec]", ["[Rec]"]),
        ("R&amp;B, r&b", ["R&B"]),
        ("[]", []),
        ("(no genres listed)", []),
    ],
)
def test_punctuation_in_lists(cell, values):
    assert split_values(cell, ",") == values


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ('<p class="a>b">Soft &amp; <b>warm</b></p><p>5&nbsp;&#8364;</p>', "Soft & warm\n5 €"),
        ("<style>p {top: 0}</style>Hat<script>if (a<b) go()</script><!-- x -->", "Hat"),
        ("<ul><li>One<li>Two</ul>", "One\nTwo"),
        ("<i>I</i> <3 a < b", "I <3 a < b"),
        ("&lt;b&gt; is bold", "<b> is bold"),
    ],
)
def test_html_becomes_text(cell, text):
    assert as_text(cell) == text


@pytest.mark.parametrize("text", ["a < b > c", "a<b and c>d", "<untitled>", "?a=1&copy=2", "R&D;"])
def test_what_only_looks_like_html_stays(text):
    assert as_text(text) == text
