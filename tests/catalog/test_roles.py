import pytest

from shelftalk.catalog import Measure, Role, read_catalog

# Three rows each, so that hardly any value repeats. The second line gives the expected roles.
SAMPLES = {
    "car": """
        VIN,Make,Model,Year,Price (USD),Mileage,Body,Dealer Phone,Notes
        id facet title number number number facet ignored text
        1HGC004352,Honda,Accord,2018,"18,500",42000,Sedan,555-0101,One owner and a full history
        2T1B123456,Toyota,Corolla,2020,17900,31000,Hatchback,555-0102,Small dent on the rear door
        WBA8T12345,BMW,320d,2016,12500,88000,Estate,555-0104,Tow bar fitted
    """,
    "track": """
        trackId,Artists,Album Name,Track Name,Plays,Explicit,Length,ReleaseDate
        id facet facet title popularity facet number number
        a1x,Ann Lee,Dawn,Early Light,730,False,3:50,2022-04-08
        b2y,Bo Ray;ZED,Noon,High Sun,55,True,2:29,2021-04-30
        c3z,The Owls,Dusk,Hold On,8200,False,3:18,2017-02-03
    """,
    "property": """
        ref,address,zip,bedrooms,size_sqft,asking_price,has_garden,date_added,summary
        id title facet number number number facet ignored text
        A12,12 Oak Lane,78701,3,1850,"$450,000",yes,2024-01-02,Bright family home near the park.
        B77,4 Mill Road,75201,1,1900,"$210,000",no,2024-01-03,Compact flat with a balcony.
        C31,9 High Street,02108,2,2000,"$650,000",no,2024-02-02,Brick house on a quiet street.
    """,
    "product": """
        Brand Name,Product Name,Size,Price,Cost,Stock,Stars,Reviews,URL,Photo,Internal Notes
        facet title facet number ignored ignored number popularity link image ignored
        Acme,Trail Runner,8,£59.99,20,4,4.5,120,https://a.test/1,a.jpg,reorder soon
        Bolt,Loafer,9,£29,10,3,4.0,12,https://a.test/2,b.jpg,
        Cog,Snow Boot,10,£120.50,50,9,3.5,7,https://a.test/3,c.jpg,late
    """,
    "dish": """
        Dish,Cuisine,Cost,Total Time,Ingredients,Calories
        title facet number number facet number
        Pad Thai,Thai,12.5,1 h 10 min,"noodles, egg, peanuts",1900
        Miso Soup,Japanese,4,15 min,"miso, tofu, spring onion",1950
        Mango Rice,Lao,6,2 h,"sticky rice, mango",2000
    """,
    "item": """
        c0,c1,c2,c3,c4,c5
        id facet title number facet text
        10,Jane Austen,Emma,1815,romance|comedy,A young woman meddles in her friends' lives.
        11,George Orwell,Animal Farm,1945,satire,Farm animals revolt and find new masters.
        14,Mary Shelley,Frankenstein,1818,horror|sci-fi,A student builds a creature.
    """,
}


def read_sample(read, noun):
    header, roles, *rows = map(str.strip, SAMPLES[noun].strip().splitlines())
    return read("\n".join([header, *rows])), roles.split()


@pytest.mark.parametrize("noun", SAMPLES)
def test_roles_and_noun_of_a_tiny_file(read, noun):
    catalog, roles = read_sample(read, noun)
    assert (list(catalog.roles.values()), catalog.noun) == (roles, noun)
    assert not catalog.warnings


def test_measures_units_and_labels(read):
    homes, dishes = (read_sample(read, noun)[0] for noun in ("property", "dish"))
    assert (homes.number(Measure.PRICE).unit, homes.number(Measure.YEAR)) == ("$", None)
    assert (homes.numbers["size_sqft"].label, homes.numbers["size_sqft"].unit) == ("size", "sq ft")
    assert "garden" in homes.prose(0)
    assert "garden" not in homes.prose(1)
    assert dishes.number(Measure.MINUTES).values.tolist() == [70, 15, 120]
    assert dishes.facets["ingredients"].label == "ingredient"


def test_headers_in_an_unknown_language_fall_back_on_values(read):
    catalog = read("""
        tunnus;ryhmä;nimi;hinta;vuosi;kuvaus
        T-001;Takit;Lämmin villatakki;89,90;2021;Lämmin ja kevyt takki kylmiin talvipäiviin
        T-002;Mekot;Pitkä kesämekko;39,95;2022;Ilmava mekko, joka sopii juhliin ja arkeen
    """)
    assert list(catalog.roles.values()) == ["id", "facet", "title", "number", "number", "text"]
    assert catalog.number(Measure.PRICE).values.tolist() == [89.9, 39.95]
    assert (catalog.number(Measure.YEAR).name, catalog.description.name) == ("vuosi", "kuvaus")


@pytest.mark.parametrize(
    ("name", "cells", "first"),
    [
        ("rating", ["PG-13", "R"], ["PG-13"]),
        ("stars", ["Al Po, Bo Li, Jr.", "Cy Wu"], ["Al Po", "Bo Li, Jr."]),
        ("author", ["Austen, Jane", "Le Guin, Ursula", "Eco, Umberto"], ["Austen, Jane"]),
        ("artist", ["AC/DC", "Blur"], ["AC/DC"]),
        ("contents", ["500 g", "1 l"], ["500 g"]),
        ("resolution", ["4K", "8K"], ["4K"]),
        ("sizes", ["8|9", "10"], ["8", "9"]),
    ],
)
def test_values_overrule_names(name, cells, first):
    catalog = read_catalog([{"title": f"T{row}", name: cell} for row, cell in enumerate(cells)])
    assert catalog.item(0).fields[name] == first


def test_the_id_is_the_first_id_like_column_that_is_unique(read):
    catalog = read("shop_id,isbn,sku,title\n1,,a,Hat\n1,123,b,Cap")
    assert [name for name, role in catalog.roles.items() if role is Role.ID] == ["sku"]


def test_titles_give_the_year_where_no_column_does(read):
    catalog = read("title,genres\nHeat (1995),Crime\n1917,(no genres listed)")
    assert [catalog.item(row).fields for row in (0, 1)] == [{"genres": ["Crime"], "year": 1995}, {}]
    assert (catalog.titles[0], "year" in catalog.roles) == ("Heat (1995)", False)


@pytest.mark.parametrize(
    ("name", "plural"),
    [("top_movies", "movies"), ("wine-glasses", "glasses"), ("exports", "products")],
)
def test_the_file_name_gives_the_noun(read, name, plural):
    assert read("name,price\nA,5", f"{name}.csv").plural == plural


def test_real_books(data_dir):
    books = read_catalog(data_dir / "catalogs" / "books.csv")
    kept = {name: role for name, role in books.roles.items() if role not in ("ignored", "image")}
    assert kept == {
        "book_id": "id",
        "authors": "facet",
        "original_publication_year": "number",
        "original_title": "text",
        "title": "title",
        "language_code": "facet",
        "average_rating": "number",
        "ratings_count": "popularity",
    }
    assert books.description is None
    assert books.facets["authors"].values_of(1) == ["J.K. Rowling", "Mary GrandPré"]
    assert [books.number(m).label for m in (Measure.YEAR, Measure.RATING)] == ["year", "rating"]


def test_real_films(data_dir):
    films = read_catalog(data_dir / "catalogs" / "films.csv")
    assert [facet.label for facet in films.facets.values()] == ["genre", "director", "actor"]
    assert (films.description.name, films.roles["mentions"]) == ("plot", Role.POPULARITY)


@pytest.mark.filterwarnings("ignore::shelftalk.errors.ShelftalkWarning")
@pytest.mark.parametrize(
    ("path", "noun", "facets", "description", "popularity"),
    [
        ("wikipedia-films", "film", "actor genre", "extract", None),
        ("opendialkg/id2info.json", "film", "actor director genre language writer", None, None),
        ("ml-latest-small/movies.csv", "movie", "genre", None, None),
        ("hetrec2011/movies.dat", "movie", "", None, "rtaudiencenumratings"),
        ("redial/id2info.json", "film", "genre director writer actor", "plot", None),
    ],
)
def test_published_catalogues_need_no_settings(
    data_dir, path, noun, facets, description, popularity
):
    catalog = read_catalog(data_dir / path)
    labels = [facet.label for facet in catalog.facets.values()]
    assert (catalog.noun, labels, catalog.number(Measure.YEAR).name) == (
        noun,
        facets.split(),
        "year",
    )
    mains = (catalog.description, catalog.number(Measure.POPULARITY))
    assert [column and column.name for column in mains] == [description, popularity]
