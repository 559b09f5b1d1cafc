import pytest

from shelftalk.catalog import Settings, read_catalog
from shelftalk.datasets import dataset_catalog, starter_catalog


def with_column(name, cell, **settings):
    rows = [{"name": title, "price": 9, name: cell} for title in ("Hat", "Cap")]
    return read_catalog(rows, Settings(**settings))


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("wholesaler", "Acme Trading"),
        ("vendor", "Acme Trading"),
        ("buyer notes", "Push this one, we have too many."),
        ("gp", 61.5),
        ("abc category", "Slow"),
        ("factory country", "Peru"),
        ("customer address", "4 Mill Road"),
        ("units sold", 731),
        ("source url", "https://mill.example/7"),
    ],
)
def test_an_unknown_column_is_usable_but_not_published(name, cell):
    catalog = with_column(name, cell)
    served = catalog.published()
    assert name in catalog.item(0).fields
    assert (served.item(0).fields, served.prose(0)) == ({"price": 9}, "Hat")
    assert served.fingerprint != catalog.fingerprint
    assert served.ref(0) == with_column("empty", "").ref(0)
    for settings in ({"publish": [name]}, {"roles": {name: catalog.roles[name]}}):
        assert name in with_column(name, cell, **settings).published().item(0).fields


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("Colours", "red"),
        ("mainGenre", "drama"),
        ("Weight (kg)", 2),
        ("is_gluten_free", "yes"),
        ("Farbe", "rot"),
        ("original_title", "Le Chapeau"),
        ("image_link", "https://shop.example/7.jpg"),
        ("short description", "A warm hat for winter."),
    ],
)
def test_an_ordinary_attribute_is_published(name, cell):
    assert name.lower() in with_column(name, cell).published().item(0).fields


@pytest.mark.parametrize(
    "name",
    ["custom_label_0", "auto_pricing_min_price", "tax_class_name", "google_product_category"],
)
def test_an_exports_back_office_is_hidden_everywhere(name):
    assert with_column(name, "12").item(0).fields == {"price": 9}


def test_variants_keep_their_unknown_columns_back_too(read):
    catalog = read("handle,name,size,price,bin\nt,Tee,S,10,Left\nt,Tee,M,12,Right\n").published()
    assert catalog.item(0, catalog.offer(0, [1])).fields == {"size": ["M"], "price": 12}


def test_the_starter_catalogue_is_published_whole():
    assert not read_catalog(starter_catalog()).unvetted


@pytest.mark.parametrize("name", ["ml-latest-small", "wikipedia-films"])
def test_a_data_set_is_published_whole(data_dir, monkeypatch, name):
    monkeypatch.setenv("SHELFTALK_DATA", str(data_dir))
    assert not dataset_catalog(name).unvetted
