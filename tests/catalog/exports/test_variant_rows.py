"""Variants and stock in files of no known layout."""

import pytest

from shelftalk.catalog import Settings, read_catalog
from shelftalk.errors import ShelftalkError

SAME_NAME = """
    sku,name,colour,size,price,stock
    A2,Tee,red,S,10,0
    A1,Tee,blue,M,12,4
    A3,Tee,green,M,14,
    B1,Cap,red,M,8,2
"""


def summary(catalog, *columns):
    items = map(catalog.item, range(len(catalog)))
    return [(item.id, item.title, *map(item.fields.get, columns)) for item in items]


def test_rows_that_differ_only_in_size_colour_and_price_are_one_item(read):
    catalog = read(SAME_NAME)
    assert summary(catalog, "colour", "price", "stock") == [
        ("A1", "Tee", ["blue", "green"], 12, None),
        ("B1", "Cap", ["red"], 8, None),
    ]
    assert catalog.warnings[0].startswith("1 row (line 2) hidden as sold out")


def test_namesakes_that_differ_in_more_stay_apart(read):
    text = """
        name,brand,colour,price
        Tee,Marlow,red,10
        Tee,Ostrava,blue,12
    """
    assert len(read(text)) == 2
    assert len(read(text, settings=Settings(group_by="name"))) == 1


def test_grouping_can_be_switched_off(read):
    assert len(read(SAME_NAME, settings=Settings(group_by=False))) == 3


def test_group_by_must_name_a_column(read):
    with pytest.raises(ShelftalkError, match="group_by names a column 'family'"):
        read(SAME_NAME, settings=Settings(group_by="family"))


def test_rows_that_share_a_product_id_share_a_name(read):
    catalog = read("""
        product_id,sku,name,color,price
        007,A1,Soft Tee - Red,Red,10
        008,B1,Cap,Red,8
        007,A2,Soft Tee - Navy Blue,Navy Blue,12
    """)
    assert summary(catalog, "color") == [
        ("007", "Soft Tee", ["Red", "Navy Blue"]),
        ("008", "Cap", ["Red"]),
    ]


def test_an_id_repeated_by_mistake_joins_nothing(read):
    assert len(read("id,name,color,price\n1,Tee,Red,10\n1,Cap,Blue,8\n")) == 2


def test_a_parent_row_describes_its_variants_and_can_hide_them(read):
    catalog = read("""
        id,parent_id,name,brand,size,price,status
        1,,Tee,Marlow,,,active
        2,1,Tee S,,S,10,active
        3,1,Tee M,,M,12,active
        4,,Coat,Marlow,,,draft
        5,4,Coat S,,S,90,active
        6,,Cap,Ostrava,M,8,active
    """)
    assert summary(catalog, "brand", "size") == [
        ("1", "Tee", ["Marlow"], ["S", "M"]),
        ("6", "Cap", ["Ostrava"], ["M"]),
    ]


def test_nested_variants():
    variants = [
        {"id": 1, "options": {"color": "Red", "size": "S"}, "price": 10, "stock": 0, "cost": 3},
        {"id": 2, "options": {"color": "Blue", "size": "M"}, "price": 12, "stock": 5, "cost": 3},
        {"id": 3, "options": {"color": "Grey", "size": "L"}, "price": 14, "stock": 5, "cost": 3},
    ]
    catalog = read_catalog(
        [{"id": "t", "name": "Tee", "variants": variants}, {"id": "c", "name": "Cap", "price": 8}]
    )
    assert [(item.id, item.fields) for item in map(catalog.item, range(2))] == [
        ("t", {"price": 12, "color": ["Blue", "Grey"], "size": ["M", "L"]}),
        ("c", {"price": 8}),
    ]


def test_nested_option_slots_take_their_names_from_the_product():
    product = {
        "handle": "tee",
        "title": "Tee",
        "options": [{"name": "Size", "values": ["S", "M"]}],
        "variants": [
            {"title": "S", "option1": "S", "price": "10.00", "available": False},
            {"title": "M", "option1": "M", "price": "12.00", "available": True},
        ],
    }
    assert summary(read_catalog([product]), "size", "price") == [("tee", "Tee", ["M"], 12)]


@pytest.mark.parametrize(
    ("header", "shown", "hidden"),
    [
        ("status", "active", "Draft"),
        ("status", "live", "archived"),
        ("availability", "preorder", "out_of_stock"),
        ("In stock?", "yes", "no"),
        ("available", "TRUE", "FALSE"),
        ("published", "1", "0"),
        ("sold_out", "no", "yes"),
        ("qty", "", "0"),
        ("isDraft", "false", "true"),
        ("isPublished", "true", "false"),
        ("is_visible_online", "Y", "N"),
        ("Not published", "", "yes"),
        ("private", "no", "yes"),
        ("Published", "Published", "Not published"),
        ("productStatus", "Live", "Not Active"),
        ("status", "1", "0"),
        ("availability", "In stock", "Temporarily out of stock - back in May"),
        ("offers.availability", "https://schema.org/InStock", "https://schema.org/OutOfStock"),
        ("stockQuantity", "5", "0"),
        ("Stock on hand", "5", "0"),
        ("Total inventory units", "5", "0"),
        ("product_online", "1", "2"),
        ("Stock Level", "3", "-1"),
    ],
)
def test_what_cannot_be_bought_is_hidden_and_row_numbers_stay(read, header, shown, hidden):
    catalog = read(f"name,price,{header}\nTee,10,{hidden}\nCap,8,{shown}\n")
    assert summary(catalog) == [("2", "Cap")]
    assert "1 row (line 2) hidden" in catalog.warnings[0]


@pytest.mark.parametrize(
    ("header", "cell"),
    [("min stock", "0"), ("reorder qty", "0"), ("online", "no"), ("status", "sold by weight")],
)
def test_what_only_resembles_a_status_hides_nothing(read, header, cell):
    assert len(read(f"name,price,{header}\nTee,10,{cell}\nCap,8,1\n")) == 2


def test_what_is_unpublished_is_hidden_outside_a_shop_too(read):
    assert list(read("name,isPublished\nSoup,false\nStew,true\n").titles) == ["Stew"]


def test_a_status_outside_a_shop_hides_nothing(read):
    assert len(read("name,status\nEtna,active\nEifel,inactive\n")) == 2


def test_a_shop_with_nothing_for_sale_names_the_setting(read):
    with pytest.raises(ShelftalkError, match="show_unavailable"):
        read("name,price,stock\nTee,10,0\n")


def test_a_shopkeepers_columns_are_ignored_and_part_no_variants(read):
    catalog = read("""
        name,size,price,cost,supplier,qty,notes
        Tee,S,10,3,Acme Mills,4,reorder soon
        Tee,M,12,4,Bolt Mills,7,
    """)
    assert [catalog.item(row).fields for row in range(len(catalog))] == [
        {"size": ["S", "M"], "price": 10}
    ]
