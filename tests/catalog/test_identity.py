import pytest

from shelftalk.catalog import Settings, read_catalog
from shelftalk.preferences import ItemRef


def test_a_film_listed_twice_is_one_work_and_a_remake_is_not(read):
    catalog = read("""
        title,year,director,plot,mentions
        The Thing!,,John Carpenter,A creature stalks a polar base.,9
        "Thing, The",1982,John Carpenter,Researchers meet a shape-shifter.,2
        The Thing,2011,Matthijs van Heijningen,A creature stalks a polar base.,1
        The Thing,1983,John Carpenter,Researchers meet a shape-shifter.,1
    """)
    assert catalog.works.tolist() == [1, 1, 2, 1]


def test_namesakes_of_another_colour_price_or_description_are_different_products(read):
    text = """
        name,colour,price,description
        Tee,Red,10,A plain cotton tee.
        Tee,Blue,10,A plain cotton tee.
        Tee,Red,12,A plain cotton tee.
        Tee,Red,10,A tee with a printed owl.
        Tee,red,10,A plain cotton tee.
    """
    catalog = read(text, settings=Settings(group_by=False))
    assert catalog.works.tolist() == [0, 1, 2, 3, 0]


def test_a_reference_follows_its_item_when_rows_move():
    red, blue = {"name": "Tee", "colour": "Red"}, {"name": "Tee", "colour": "Blue"}
    before = read_catalog([red, blue, {"name": "Hat", "colour": "Red"}, {"name": "Bag"}])
    after = read_catalog([{"name": "Hat", "colour": "Tan"}, {"name": "Cap"}, blue, red])
    assert [after.row(before.ref(row)) for row in range(4)] == [3, 2, 0, None]


def test_an_id_from_the_file_survives_a_new_title():
    before = read_catalog([{"id": "a", "name": "Tee"}, {"id": "b", "name": "Hat"}])
    after = read_catalog([{"id": "b", "name": "Sun Hat"}])
    assert [after.row(before.ref(row)) for row in range(2)] == [None, 0]
    assert after.row(ItemRef("b", "not a key")) == 0


BLUE = {"name": "Focus", "brand": "Ford", "price": "4000", "mileage": "90500"}
OTHERS = [{"name": name, "brand": "Kia", "price": "8000"} for name in ("Rio", "Ceed", "Soul")]
IDS = {
    "none": lambda at, row: {},
    "running": lambda at, row: {"id": str(at)},
    "in tens": lambda at, row: {"id": str(1000 + 10 * at)},
    "running codes": lambda at, row: {"id": f"P{at + 1:03}"},
    "lasting": lambda at, row: {"sku": f"{row['name']}-{row.get('mileage', 7)}"},
}


def cars(ids, rows):
    return read_catalog([IDS[ids](at, row) | row for at, row in enumerate(rows)])


@pytest.mark.parametrize("ids", IDS)
@pytest.mark.parametrize("brand", ["Ford", "Shelby"])
def test_a_removed_item_never_becomes_another(ids, brand):
    namesake = BLUE | {"brand": brand, "price": "15500", "mileage": "12100"}
    before = cars(ids, [BLUE, namesake, *OTHERS])
    after = cars(ids, [namesake | {"price": "14000"}, *OTHERS[1:]])
    assert [after.row(before.ref(row)) for row in range(5)] == [None, 0, None, 1, 2]


@pytest.mark.parametrize("ids", IDS)
def test_an_item_is_not_the_namesake_that_replaces_it(ids):
    newcomer = BLUE | {"brand": "Shelby", "price": "15500", "mileage": "12100"}
    assert cars(ids, [newcomer, *OTHERS]).row(cars(ids, [BLUE, *OTHERS]).ref(0)) is None


@pytest.mark.parametrize("ids", ["none", "running"])
@pytest.mark.parametrize("edit", [{"name": "Focus ST"}, {"brand": "FoMoCo"}, {"price": "3500"}])
def test_an_item_outlasts_an_edit_of_one_cell(ids, edit):
    assert cars(ids, [BLUE | edit, *OTHERS]).row(cars(ids, [BLUE, *OTHERS]).ref(0)) == 0


@pytest.mark.parametrize("ids", IDS)
def test_a_key_of_the_first_release_still_finds_its_item(ids):
    ref = cars(ids, [BLUE, *OTHERS]).ref(0)
    stored = ItemRef(ref.id, ref.key[:33])
    assert cars(ids, [*OTHERS, BLUE]).row(stored) == 3
    assert cars(ids, OTHERS).row(stored) is None
