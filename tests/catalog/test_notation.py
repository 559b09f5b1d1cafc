"""What is decided for a whole column: its decimal mark, unit, dates, separator and privacy."""

import pytest

from shelftalk.catalog import Measure, Role, Settings, read_catalog
from shelftalk.catalog.cells.dates import today
from shelftalk.errors import ShelftalkError


def read_columns(settings=None, **columns):
    rows = zip(*(cells.split("¦") for cells in columns.values()), strict=True)
    records = [
        {"title": f"Thing {number}", **dict(zip(columns, row, strict=True))}
        for number, row in enumerate(rows)
    ]
    return read_catalog(records, settings)


def values(catalog, name):
    return [catalog.item(row).fields.get(name) for row in range(len(catalog))]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("price", "1.234¦12,50", [1234, 12.5]),
        ("price", "1,234¦12.50¦N/A", [1234, 12.5, None]),
        ("price", "$1,234¦$5", [1234, 5]),
        ("price", "1.299¦899", [1299, 899]),
        ("price", "1,299¦25¦40", [1299, 25, 40]),
        ("price", "$1.299¦$899", [1299, 899]),
        ("price", "1.234 €¦5 €", [1234, 5]),
        ("price", "1.799¦1.85¦2", [1.799, 1.85, 2]),
        ("mileage", "42,000¦31,000", [42000, 31000]),
        ("mileage", "42.000¦900¦9500", [42000, 900, 9500]),
        ("weight", "5¦1.234¦2.500", [5, 1.234, 2.5]),
        ("temperature", "-1¦20", [-1, 20]),
        ("flavour", "-1¦sweet", [None, ["sweet"]]),
        ("duration (min)", "1:30¦0:45", [1.5, 0.75]),
        ("duration (h)", "1:30¦0:45", [90, 45]),
        ("weight", "500 g¦1.5 kg¦20g", [500, 1500, 20]),
        ("weight (kg)", "500 g¦2", [0.5, 2]),
        ("duration_ms", "225000¦90000", [3.75, 1.5]),
        ("runtime", "1:30¦2:05", [90, 125]),
        ("rating", "4.5/5¦3/5¦80%¦9/10", [4.5, 3, 4, 4.5]),
        ("release_date", "36250¦43831", [1999, 2020]),
        ("released", "922838400¦1577836800", [1999, 2020]),
        ("released", "19990331¦20200101", [1999, 2020]),
        ("rent per year", "36250¦43831", [36250, 43831]),
        ("genres", "Action/Comedy¦Action¦N/A", [["Action", "Comedy"], ["Action"], None]),
        ("genres", "['a, b', 'c']¦[]¦None", [["a, b", "c"], None, None]),
        ("tags", "R&amp;B¦Soul &amp; Funk", [["R&B"], ["Soul & Funk"]]),
        ("region", "EU¦NA¦APAC", [["EU"], ["NA"], ["APAC"]]),
        ("colour", "Red¦NA¦Blue", [["Red"], None, ["Blue"]]),
        ("description", "<p>A warm hat.</p>¦null", ["A warm hat.", None]),
    ],
)
def test_a_column_is_read_as_a_whole(name, cells, expected):
    catalog = read_columns(**{name: cells})
    assert (values(catalog, name), catalog.warnings) == (expected, ())


@pytest.mark.parametrize(
    ("name", "cells", "expected", "warning"),
    [
        ("prep time", "-1¦20", [None, 20], "(line 1) had a negative number in 'prep time'"),
        ("price", "-1¦20", [None, 20], "a negative number"),
        ("weight", "-1¦20", [None, 20], "a negative number"),
        ("price", "$5¦$6¦€7", [5, 6, None], "(line 3) had an amount that cannot be converted to $"),
        ("price", "5¦ask us", [5, None], "(line 2) had no number in 'price', such as 'ask us'"),
        ("year", "1999¦soon", [1999, None], "(line 2) had no year or date"),
        ("released", "31/03/99¦01/02/03", [1999, 2003], "last two digits"),
        ("released", "99-03-31¦03-02-01", [1999, 2003], "first two digits"),
    ],
)
def test_a_guess_or_a_loss_is_reported(name, cells, expected, warning):
    catalog = read_columns(**{name: cells})
    assert values(catalog, name) == expected
    assert [warning in message for message in catalog.warnings] == [True]


@pytest.mark.parametrize(
    ("name", "cells", "remedy"),
    [
        ("price", "1.299¦2.499", 'decimal = ","'),
        ("price", "1.299¦899.50¦1450.00", 'decimal = ","'),
        ("weight", "1.299¦2,499", 'decimal = ","'),
        ("duration", "1:30¦0:45", r"\(h\) or \(min\)"),
    ],
)
def test_what_the_cells_leave_open_is_refused(name, cells, remedy):
    with pytest.raises(ShelftalkError, match=f"line 1.* in '{name}'.*{remedy}"):
        read_columns(**{name: cells})


def test_semicolons_put_a_comma_in_doubt(read):
    text = "name;weight\nSofa;42,000\nLamp;1,250\n"
    with pytest.raises(ShelftalkError, match="decimal"):
        read(text)
    assert values(read(text, settings=Settings(decimal=",")), "weight") == [42, 1.25]


def test_a_short_year_is_never_in_the_future():
    now = today().year

    def released(*years):
        return read_columns(released="¦".join(f"31/03/{year % 100:02}" for year in years))

    years = [now - 98, now - 70, now - 30, now]
    assert values(released(*years), "released") == years
    with pytest.raises(ShelftalkError, match="century"):
        released(now - 1, now, now + 1)


def test_the_setting_or_another_column_settles_the_decimal_mark():
    settled = read_columns(Settings(decimal=","), weight="1.234¦5")
    for catalog in (settled, read_columns(weight="1.234¦5", rating="4,5¦3")):
        assert (values(catalog, "weight"), catalog.warnings) == ([1234, 5], ())


def test_one_cell_outside_the_sample_settles_the_decimal_mark():
    catalog = read_columns(weight="1.234¦" * 12_000 + "0,5")
    assert (catalog.item(0).fields["weight"], catalog.warnings) == (1234, ())


def test_names_and_ids_are_never_numbers_or_missing():
    names = ["None", "NA", "null", "1917", "N/A"]
    catalog = read_catalog([{"id": f"00{n}", "name": name} for n, name in enumerate(names)])
    assert (list(catalog.titles), catalog.ids[1]) == (names, "001")


@pytest.mark.parametrize(
    ("header", "cells", "role"),
    [
        ("release year", "1999¦2004", "number"),
        ("audience num ratings", "120¦4000", "popularity"),
        ("rt critics num fresh", "12¦40", "ignored"),
        ("dealer phone", "555-0101¦555-0102", "ignored"),
        ("supplier xref", "Acme¦Bolt", "ignored"),
        ("private notes", "Call first¦Damaged", "ignored"),
        ("gross margin", "40%¦35%", "ignored"),
        ("stock remaining", "12 left¦3 left", "ignored"),
        ("our cost", "about 5¦about 7", "ignored"),
        ("owner", "a@b.test¦c@d.test", "ignored"),
        ("thumbnail width", "200¦264", "ignored"),
        ("phone brand", "Acme¦Bolt", "facet"),
        ("broadcast", "Live¦Taped", "facet"),
    ],
)
def test_the_spelling_of_a_header_never_changes_its_role(header, cells, role):
    for name in (header.title(), header.replace(" ", "_"), header.title().replace(" ", "")):
        catalog = read_columns(price="5¦6", **{name: cells})
        assert catalog.roles[name.lower()] == role
        shown = catalog.prose(0) + repr(catalog.item(0))
        assert role != Role.IGNORED or cells.split("¦")[0] not in shown


def test_a_lone_cost_is_the_price():
    assert read_columns(cost="5¦6").number(Measure.PRICE).name == "cost"
