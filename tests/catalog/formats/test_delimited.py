import csv
import gzip
import io
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelftalk.errors import ShelftalkError

PLAIN = {"id": ["007", "8"], "title": ["Amélie", "None"], "price": ["5", "7"]}
TEXT = "id,title,price\n007,Amélie,5\n8,None,7\n"


@pytest.mark.parametrize(
    "text",
    [
        *(TEXT.replace(",", mark) for mark in ("\t", ";", "|", "::", "^", "~", ", ", " | ")),
        "sep=!\n" + TEXT.replace(",", "!"),
        TEXT.replace("\n", ",,\n"),
        TEXT.replace("5\n", "5,\n"),
        TEXT.replace("\n", "\r\r\n"),
        "\n,,,\n,id,title,,price\n\n,007,Amélie,,5\n,,,,\n,8,None,,7",
        TEXT.replace("id,title", " ID\xa0,TITLE "),
        "# " + TEXT,
        TEXT.replace("007", '="007"'),
        TEXT.replace("007", '"=""007"""'),
        TEXT.replace("007", "'007").replace("8", "'8"),
        "'id','title','price'\n'007','Amélie',5\n'8','None',7\n",
        unicodedata.normalize("NFD", TEXT),
    ],
)
def test_dialects_need_no_settings_and_no_warning(table_of, text):
    table = table_of(text)
    assert (table.columns, table.warnings) == (PLAIN, [])


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("Our films\nExported:,2024\n\n" + TEXT, "2 rows (first on line 1) came before"),
        ('# made by a tool, for a shop, "today\n' + TEXT, "(line 1) came before"),
        (TEXT.replace("8,", "ID,Title,Price\n8,"), "(line 3) repeated the header"),
        (TEXT.replace("8,", "# sold out below\n8,"), "(line 3) held a comment"),
        (TEXT.replace("007", "--,-----,--\n007"), "(line 2) held a comment or a ruled line"),
        (TEXT.replace("007", ",,(EUR)\n007"), "(line 2) held the units"),
        (TEXT + "Total,,12\n(2 rows)\n", "2 rows (first on line 4) held a total"),
        (TEXT.replace("7\n", "7,x\n"), "(line 3) had more cells"),
    ],
)
def test_what_is_left_out_is_reported(table_of, text, warning):
    table = table_of(text)
    assert table.columns == PLAIN
    assert [warning in given for given in table.warnings] == [True]


@pytest.mark.parametrize("title", ["Total Recall", "#Alive", "'71", "Total", "Title", "# 9"])
def test_items_that_resemble_clutter_are_kept(table_of, title):
    assert table_of(f"title,genre\nHeat,crime\n{title},war\n").columns["title"] == ["Heat", title]


def test_a_single_column_is_not_split(table_of):
    titles = ["Matrix, The", "Godfather, The", "Alien: Covenant"]
    assert table_of("\n".join(["Title", *titles])).columns == {"title": titles}
    assert list(table_of("Film name\nToy Story\nRed River\n").columns) == ["film name"]


def test_decimal_commas_do_not_pass_for_the_delimiter(table_of):
    assert table_of("Ware;Preis\nHut;1,5\nRock;2,5\n").columns["preis"] == ["1,5", "2,5"]


def test_a_missing_header_costs_no_item(table_of):
    table = table_of("1::Heat (1995)::Crime|Drama\n2::Up (2009)::\\N\n", "films.dat")
    assert table.columns["column 3"] == ["Crime|Drama", ""]
    assert "header_row = 1" in table.warnings[0]


def test_settings_overrule_what_is_guessed(table_of):
    table = table_of('id!title\nx!y\n"a!b\n', delimiter="!", quote="", header_row=2)
    assert table.columns == {"x": ['"a'], "y": ["b"]}
    with pytest.raises(ShelftalkError, match="header_row"):
        table_of(TEXT, header_row=9)


@pytest.mark.parametrize(
    ("written", "title"),
    [
        ('12" Pizza', '12" Pizza'),
        ('"Weird Al" Live', '"Weird Al" Live'),
        ('"Say "hi", Bob"', 'Say "hi", Bob'),
        (r'"Say \"hi\", Bob"', 'Say "hi", Bob'),
        ('"C:\\"', "C:\\"),
        ('"Hat, red" ', "Hat, red"),
    ],
)
def test_stray_quotes_spoil_no_other_cell(table_of, written, title):
    table = table_of(f'id,title,tags\n1,{written},"a, b"\n2,Cap,c\n')
    assert (table.columns["title"], table.columns["tags"]) == ([title, "Cap"], ["a, b", "c"])


@pytest.mark.parametrize("rest", ["2,Cap\n3,Bag\n", '2,Cap\n3,"Bag, red"\n'])
def test_an_unclosed_quote_is_refused(table_of, rest):
    with pytest.raises(ShelftalkError, match=r"line 2: a quote.*quote = "):
        table_of(f'id,title\n1,"Hat\n{rest}')


def test_a_quote_that_a_later_row_happens_to_close_is_noticed(table_of):
    text = 'id,title\n1,"Hat\n2,Cap\n3,Pizza 12"\n'
    assert "(line 2) had a quoted cell that runs over" in table_of(text).warnings[0]
    assert table_of(text.replace(",", "\t")).columns["title"] == ['"Hat', "Cap", 'Pizza 12"']


def test_mixed_encodings_are_read_with_a_warning(table_of):
    table = table_of("title\nAmélie\n".encode() + "Léon – 5 €\n".encode("cp1252"))
    assert table.columns["title"] == ["Amélie", "Léon – 5 €"]
    assert "first line 3" in table.warnings[0]


@pytest.mark.parametrize(
    ("title", "encoding"),
    [("Сталкер", "cp1251"), ("七人の侍", "shift_jis"), ("Amélie", "mac_roman")],
)
def test_other_encodings_are_asked_for(table_of, title, encoding):
    content = f"title\n{title}\n".encode(encoding)
    with pytest.raises(ShelftalkError, match=r"line 2.*encoding = "):
        table_of(content)
    assert table_of(content, encoding=encoding).columns["title"] == [title]


def test_repeated_cells_are_stored_once(table_of):
    brands = table_of("title,brand\n" + "Hat, Acme Ltd\n" * 5_000).columns["brand"]
    assert (len(brands), len(set(map(id, brands)))) == (5_000, 1)


cells = st.text('abZ019 ,;|\t\n"é€ü', max_size=12).map(lambda text: f"x{text}".strip())
encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-be"]


@settings(max_examples=300)
@given(
    rows=st.lists(st.tuples(cells, cells | st.just("")), min_size=1, max_size=6),
    delimiter=st.sampled_from(",;\t|"),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(encodings),
    above=st.sampled_from([[], [["Stock list"], []]]),
    pack=st.sampled_from([bytes, gzip.compress]),
)
def test_any_dialect_gives_back_what_was_written(
    table_of, rows, delimiter, line_end, quoting, encoding, above, pack
):
    rows = [(f"{number:03}", *row) for number, row in enumerate(rows)]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows([*above, ["ID", "Title", "Notes"], *rows])
    table = table_of(pack(text.getvalue().replace("\n", line_end).encode(encoding)))
    assert list(table.columns) == ["id", "title", "notes"]
    assert list(zip(*table.columns.values(), strict=True)) == rows


@settings(max_examples=400)
@given(st.binary(max_size=60) | st.text("a1,;\t\"'\\\n #={}[]:", max_size=60).map(str.encode))
def test_any_bytes_give_a_table_or_a_clear_refusal(table_of, content):
    try:
        table = table_of(content)
    except ShelftalkError:
        return
    assert all(len(cells) == len(table) for cells in table.columns.values())
