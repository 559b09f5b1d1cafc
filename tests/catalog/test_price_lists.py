"""Which column is the price, and which rows of a price list are no items."""

import pytest

from shelftalk.catalog import Measure, Settings
from shelftalk.errors import ShelftalkError


def two_prices(low, high):
    return f"name,{low},{high}\nHat,4.37,10\nCap,8.37,20\nFez,9.37,30\n"


@pytest.mark.parametrize(
    ("buying", "selling"),
    [
        ("supply_price", "retail_price"),
        ("Prix d'achat", "Prix de vente"),
        ("EK-Preis", "VK-Preis"),
        ("Inkoopprijs", "Verkoopprijs"),
        ("precio de compra", "PVP"),
        ("dealerPrice", "msrp"),
        ("cost", "retail"),
        ("net price", "price"),
        ("tier b price", "Selling Price"),
    ],
)
def test_a_buying_price_is_hidden_everywhere(read, buying, selling):
    catalog = read(two_prices(buying, selling))
    assert catalog.number(Measure.PRICE).name == selling.lower()
    assert catalog.item(0).fields == {selling.lower(): 10}


@pytest.mark.parametrize(
    ("low", "high"),
    [
        ("price a", "price b"),
        ("price", "retail price"),
        ("price", "sales price"),
        ("net price", "list price"),
        ("cost", "myynti"),
    ],
)
def test_a_choice_of_prices_is_left_to_the_settings(read, low, high):
    with pytest.raises(ShelftalkError, match=rf"'{low}' or in '{high}'.*\[measures\]"):
        read(two_prices(low, high))
    catalog = read(two_prices(low, high), settings=Settings(measures={high: "price"}))
    assert catalog.item(0).fields == {high: 10}


@pytest.mark.parametrize(
    ("low", "high", "price"),
    [
        ("sale price", "price", "price"),
        ("discounted price", "original price", "discounted price"),
        ("price_usd", "price_eur", "price_usd"),
        ("price glass", "price bottle", "price glass"),
    ],
)
def test_prices_that_shoppers_see_stand_side_by_side(read, low, high, price):
    catalog = read(two_prices(low, high)).published()
    assert (catalog.number(Measure.PRICE).name, len(catalog.numbers)) == (price, 2)


def test_nothing_stands_in_for_broken_prices(read):
    catalog = read("name,price,cost,net price\nHat,#REF!,4,5\nCap,#REF!,6,7\n")
    assert catalog.item(0).fields == {}


@pytest.mark.parametrize(
    "units", [",EUR,g", "-,in €,grams", "(text),[EUR],[g]", "Unit,€,g", "text,EUR,g"]
)
def test_a_row_of_units_gives_the_units_and_no_item(read, units):
    catalog = read(f"name,price,weight\n{units}\nHat,5,\nCap,6,0.2 kg\n")
    assert list(catalog.titles) == ["Hat", "Cap"]
    assert (catalog.numbers["price"].unit, catalog.item(1).fields["weight"]) == ("€", 200)


@pytest.mark.parametrize(
    "headings", [("SOFAS", "LAMPS"), ("Sofas", "Lamps"), ("Sofas:", "** Lamps **")]
)
def test_headings_become_a_category_and_row_numbers_stay(read, headings):
    catalog = read("name;price\n{};\nOslo;899\nRiga;1.299\n{};\nLuna;49\n".format(*headings))
    items = map(catalog.item, range(len(catalog)))
    assert [(i.id, i.fields["category"][0].lower(), i.fields["price"]) for i in items] == [
        ("2", "sofas", 899),
        ("3", "sofas", 1299),
        ("5", "lamps", 49),
    ]


@pytest.mark.parametrize(
    "rows",
    ["Oslo,899\nRiga,\nLuna,49", "Riga,\nOslo,899\nLuna,49", "SOFAS,\nOslo,9\nRiga,\nLuna,4"],
)
def test_an_item_without_a_price_is_no_heading(read, rows):
    assert sorted(read(f"name,price\n{rows}\n").titles) == ["Luna", "Oslo", "Riga"]


def test_an_unquoted_comma_never_shortens_a_price(read):
    with pytest.raises(ShelftalkError, match=r"line 2.*1,299.*quotes"):
        read("name,price\nSofa,1,299\nLamp,49\n")
