"""Shopify, WooCommerce and Goodreads exports, read as they are. The fixtures are model-written."""

from datetime import datetime
from pathlib import Path
from unittest.mock import Mock

import pytest

from shelftalk.catalog import Settings, read_catalog
from shelftalk.errors import ShelftalkError

HERE = Path(__file__).parent
NEWER_HEADERS = {
    "Handle": "URL handle",
    "Body (HTML)": "Description",
    "Published": "Published on online store",
    "Variant SKU": "SKU",
    "Variant Inventory Tracker": "Inventory tracker",
    "Variant Inventory Qty": "Inventory quantity",
    "Variant Inventory Policy": "Continue selling when out of stock",
    "Variant Price": "Price",
    "Variant Compare At Price": "Compare-at price",
    "Image Src": "Product image URL",
    "Variant Image": "Variant image URL",
}


def items(name, **settings):
    catalog = read_catalog(HERE / name, Settings(**settings))
    return {catalog.ids[row]: catalog.item(row) for row in range(len(catalog))}


def test_shopify_rows_make_one_item_for_each_handle():
    found = items("shopify.csv")
    assert list(found) == [
        "wrap-dress", "tea-dress", "silk-gown", "sun-dress", "trail-boot", "canvas-tote",
    ]  # fmt: skip
    tea = found["tea-dress"].fields
    assert (tea["color"], tea["size"]) == (["Red", "Green"], ["M", "L", "S"])
    assert tea["type"] == ["Dresses"]
    assert found["wrap-dress"].fields["fabric"] == ["linen", "cotton"]
    assert "Default" not in str(found["canvas-tote"])


def test_the_price_is_never_that_of_a_sold_out_variant():
    assert items("shopify.csv")["wrap-dress"].fields["variant price"] == 45


def test_newer_shopify_headers_give_the_same_items(write):
    header, rest = (HERE / "shopify.csv").read_text("utf-8").split("\n", 1)
    header = ",".join(NEWER_HEADERS.get(name, name) for name in header.split(","))
    newer, classic = items(write(f"{header}\n{rest}")), items("shopify.csv")
    assert {key: list(item.fields.values()) for key, item in newer.items()} == {
        key: list(item.fields.values()) for key, item in classic.items()
    }


def test_each_cause_of_hiding_is_reported():
    warnings = read_catalog(HERE / "shopify.csv").warnings
    assert [warning.partition(";")[0] for warning in warnings] == [
        "2 rows (first on line 17) hidden as a draft",
        "1 row (line 19) hidden as archived or unpublished",
        "2 rows (first on line 3) hidden as sold out",
    ]


def test_a_setting_shows_what_is_hidden():
    assert {"next-season", "straw-hat"} < items("shopify.csv", show_unavailable=True).keys()


def test_grouping_can_be_switched_off():
    titles = [item.title for item in items("shopify.csv", group_by=False).values()]
    assert titles.count("Tea Dress") == 3


@pytest.mark.parametrize("name", ["shopify.csv", "woocommerce.csv", "goodreads.csv"])
def test_nothing_private_reaches_an_item(name):
    shown = str(items(name, show_unavailable=True))
    assert not [secret for secret in ("Secret", "731", "11.37") if secret in shown]


def test_a_link_is_made_from_its_template():
    found = items("shopify.csv", link="https://shop.example/p/{Handle}?by={title}")
    assert found["tea-dress"].fields["link"] == "https://shop.example/p/tea-dress?by=Tea%20Dress"


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("javascript:go({handle})", "must start with http"),
        ("https://{vendor}.example/", "must start with http"),
        ("https://shop.example/{handle", "must start with http"),
        ("https://shop.example/{colours}", "does not have"),
        ("https://shop.example/{cost per item}", "ignored column"),
    ],
)
def test_a_bad_link_is_refused(link, cause):
    with pytest.raises(ShelftalkError, match=cause):
        items("shopify.csv", link=link)


def test_woocommerce_variations_join_their_parents():
    found = items("woocommerce.csv")
    assert [item.title for item in found.values()] == ["Pocket Tee", "Zip Hoodie", "Wool Cap"]
    tee, hoodie = found["10"].fields, found["20"].fields
    assert (tee["color"], tee["size"]) == (["Red", "Blue"], ["Small", "Medium", "Large"])
    assert tee["price"] == 15
    assert tee["categories"] == ["Shirts", "Clothing"]
    assert tee["tags"] == ["plain", "salt, pepper"]
    assert "\\n" not in tee["description"]
    assert (hoodie["size"], hoodie["material"]) == (["Medium"], ["Cotton", "Wool"])


def test_a_variation_without_its_parent_is_reported(read):
    catalog = read("""
        ID,Type,Name,Regular price,Parent
        1,simple,Cap,5,
        2,variation,Tee - Red,9,id:7
    """)
    assert len(catalog) == 2
    assert "1 row (line 3) named a parent" in catalog.warnings[0]


def test_a_goodreads_library():
    found = items("goodreads.csv")
    first, unread = found["101"].fields, found["102"].fields
    assert first["author"] == ["Ines Varga", "Tom Okafor", "Mei Larsen"]
    assert first["bookshelves"] == ["fantasy", "favorites", "read"]
    assert [book["original publication year"] for book in (first, unread)] == [1998, 2020]
    assert "my rating" not in unread
    assert found["103"].title == "1917"


def test_an_isbn_can_make_a_link():
    found = items("goodreads.csv", link="https://books.example/{isbn}", roles={"isbn": "text"})
    assert found["101"].fields["link"] == "https://books.example/0123456789"
    assert "link" not in found["102"].fields


GERMAN = {
    "Type": "Typ",
    "SKU": "Artikelnummer",
    "Published": "Veröffentlicht",
    "Visibility in catalog": "Sichtbarkeit im Katalog",
    "Short description": "Kurzbeschreibung",
    "Description": "Beschreibung",
    "In stock?": "Vorrätig?",
    "Stock": "Bestand",
    "Backorders allowed?": "Lieferrückstande erlaubt?",
    "Sale price": "Angebotspreis",
    "Regular price": "Regulärer Preis",
    "Categories": "Kategorien",
    "Tags": "Schlagwörter",
    "Images": "Bilder",
    "Parent": "Übergeordnetes Produkt",
}


@pytest.mark.parametrize("names", [{"Visibility in catalog": "Visibility in catalogue"}, GERMAN])
def test_translated_woocommerce_headers_give_the_same_items(write, names):
    header, rest = (HERE / "woocommerce.csv").read_text("utf-8").split("\n", 1)
    header = ",".join(names.get(name, name) for name in header.split(","))
    header = header.replace("Attribute", "Attribut").replace("value(s)", "Wert(e)")
    assert items(write(f"{header}\n{rest}")) == items("woocommerce.csv")


def test_a_whole_woocommerce_export_is_read_in_any_language(read):
    def row(number, name, published, visibility):
        start = f"{number},simple,,{name},{published},0,{visibility},,,,,taxable,,1,,,0,0,,,,,1"
        return f"{start},Secret,,20,Hats,,,,,,"

    rows = [row(1, "Cap", 1, "visible"), row(2, "Hat", -1, "visible"), row(3, "Fez", 1, "hidden")]
    header = ",".join(f"sarake {number}" for number in range(33))
    catalog = read("\n".join([header, *rows]))
    assert list(catalog.titles) == ["Cap"]
    assert catalog.item(0).fields == {"categories": ["Hats"], "price": 20}
    with pytest.raises(ShelftalkError, match="Export all of its columns"):
        read("tunnus,tyyppi,nimi,julkaistu,näkyvyys\nA,simple,Cap,-1,visible\n")


def test_a_sale_price_holds_on_its_days_only(write, monkeypatch):
    path = write("""
        ID,Type,Name,Parent,Date sale price starts,Date sale price ends,Sale price,Regular price
        1,simple,Cap,,2031-06-01 0:00:00,2031-06-07 23:59:59,5,9
    """)
    for day, price in (("05-31", 9), ("06-01", 5), ("06-07", 5), ("06-08", 9)):
        noon = datetime.fromisoformat(f"2031-{day}T12:00").timestamp()
        monkeypatch.setattr(
            "shelftalk.catalog.cells.dates.time", Mock(**{"time.return_value": noon})
        )
        assert items(path)["1"].fields["price"] == price
