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
