import datetime
import io
import json
import subprocess
import sys

import numpy as np
import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shelftalk.catalog.formats import Limits, read_items
from shelftalk.catalog.table import LIST_MARK
from shelftalk.errors import ShelftalkError


def listed(*values):
    return "".join(LIST_MARK + value for value in values)


def workbook(formats=(), **sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
        for cell, number_format in formats:
            sheet[cell].number_format = number_format
    book.save(content := io.BytesIO())
    return content.getvalue()


def parquet(records):
    pl.DataFrame(records).write_parquet(content := io.BytesIO())
    return content.getvalue()


WRITERS = {
    "list": lambda items: json.dumps(items, indent=1),
    "lines": lambda items: "\n".join(map(json.dumps, items)),
    "fenced": lambda items: f"```json\n// Our range\n{json.dumps(items)}\n```\n",
    "sequence": lambda items: "\n".join(json.dumps(item, indent=1) for item in items),
    "keyed": lambda items: json.dumps({item["id"]: {"title": item["title"]} for item in items}),
    "wrapped": lambda items: json.dumps({"meta": {"page": 1}, "data": {"films": items}}),
    "edges": lambda items: json.dumps({"edges": [{"node": item} for item in items]}),
    "columns": lambda items: pd.DataFrame(items).to_json(),
    "split": lambda items: pd.DataFrame(items).to_json(orient="split"),
    "parquet": parquet,
    "xlsx": lambda items: workbook(Items=[list(items[0]), *(list(i.values()) for i in items)]),
}
titles = st.text('abé猫 ,"\n{}:', max_size=9).map(lambda text: f"x{text}".strip())


@pytest.mark.parametrize("shape", WRITERS)
@settings(max_examples=15)
@given(st.lists(titles | st.sampled_from(["None", "NA", "1917"]), min_size=1, max_size=60))
def test_any_format_gives_back_what_was_written_whatever_its_name(table_of, shape, titles):
    ids = [f"{number:03}" for number in range(len(titles))]
    items = [{"id": key, "title": title} for key, title in zip(ids, titles, strict=True)]
    assert table_of(WRITERS[shape](items), "export.txt").columns == {"id": ids, "title": titles}


def test_nested_values_become_columns_and_lists(table_of):
    item = {
        "Title": "Hat",
        "TITLE": "Cap",
        "spec": {"size": {"cm": 57.0}},
        "makers": [{"id": 1, "name": "Ann"}, {"id": 2, "name": "Bo"}],
        "attributes": [{"name": "Colour", "value": "Red"}],
        "stores": [{"city": "Oslo"}, {"city": "Rome"}],
    }
    assert table_of(json.dumps([item, {"Title": "Bag", "spec": None}])).columns == {
        "title": ["Hat", "Bag"],
        "title 2": ["Cap", ""],
        "spec.size.cm": ["57", ""],
        "makers": [listed("Ann", "Bo"), ""],
        "attributes.colour": [listed("Red"), ""],
        "stores.city": [listed("Oslo", "Rome"), ""],
    }


def test_several_lists_need_a_key(table_of):
    text = json.dumps({"hats": [{"name": "Fez"}] * 2, "bags": [{"name": "Tote"}] * 2})
    with pytest.raises(ShelftalkError, match="items_key to one of: 'hats', 'bags'"):
        table_of(text)
    assert table_of(text, items_key="bags").columns == {"name": ["Tote"] * 2}
    assert "2 under 'bags' are left out" in table_of(text.replace("hats", "items")).warnings[0]


def test_json_items_and_faults_have_their_lines(table_of):
    table = table_of('[\n{"a": 1},\nnull,\n\n{"a": 2}\n]')
    assert table.lines == [2, 5]
    assert "(line 3) held null" in table.warnings[0]
    with pytest.raises(ShelftalkError, match="line 3: this is not valid JSON"):
        table_of('[\n{"a": 1},\n{"a": 2')


def test_a_sheet_is_read_as_it_is_shown(table_of):
    row = [7, 1917, 0.1 + 0.2, 0.25, 12.5, datetime.date(2020, 3, 1), True, "#N/A"]
    formats = [("A4", "00000"), ("D4", "0%"), ("E4", "#,##0.00 [$€-407]")]
    header = ["id", "title", *"cdefgh"]
    table = table_of(workbook(formats, Items=[["Stock list"], [], header, row]))
    shown = ["00007", "1917", "0.3", "25%", "€12.5", "2020-03-01", "yes", ""]
    assert ([cell for (cell,) in table.columns.values()], table.lines) == (shown, [4])
    assert "(line 4) had a formula's error" in table.warnings[-1]


def test_the_sheet_is_chosen_or_asked_for(table_of):
    hats, bags = [["name", "price"], ["Fez", 5]], [["name", "price"], ["Tote", 9]]
    table = table_of(workbook(Cover=[["Our range"]], Hats=hats))
    assert table.columns["name"] == ["Fez"]
    assert "not 'Cover'" in table.warnings[0]
    with pytest.raises(ShelftalkError, match="sheet to one of: 'Hats', 'Bags'"):
        table_of(both := workbook(Hats=hats, Bags=bags))
    assert table_of(both, sheet="bags").columns["name"] == ["Tote"]


@pytest.mark.parametrize("shape", ["parquet", "xlsx"])
def test_a_file_that_is_cut_short_is_called_damaged(table_of, shape):
    with pytest.raises(ShelftalkError, match="damaged"):
        table_of(WRITERS[shape]([{"title": "Hat"}])[:-30])


def test_frames_lose_their_gaps_and_keep_their_lists():
    columns = {
        "year": [1999, None],
        "price": np.array([19.99, np.nan], np.float32),
        "tags": [["a", "b"], []],
        "added": [datetime.datetime(2020, 3, 1), None],
    }
    frame = pl.DataFrame(columns)
    for items in (pd.DataFrame(columns), frame, frame.lazy(), frame.to_pandas()):
        assert read_items(items, Limits()).columns == {
            "year": ["1999", ""],
            "price": ["19.99", ""],
            "tags": [listed("a", "b"), ""],
            "added": ["2020-03-01", ""],
        }


def test_only_an_index_with_meaning_becomes_a_column():
    frame = pd.DataFrame({"sku": ["007", "008"], "title": ["Hat", pd.NA]})
    assert read_items(frame[1:], Limits()).columns == {"sku": ["008"], "title": [""]}
    assert read_items(frame.set_index("sku"), Limits()).columns["sku"] == ["007", "008"]


def test_reading_dicts_imports_no_heavy_library():
    code = (
        "import sys; from shelftalk.catalog import read_catalog; read_catalog([{'title': 'Hat'}]);"
        "sys.exit(bool({'pandas', 'polars', 'pyarrow', 'openpyxl'} & set(sys.modules)))"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("content", "limit"),
    [
        ("title\n" + "Hat\n" * 11, "rows"),
        ("id,title,a,b,c\n1,2,3,4,5\n", "columns"),
        ('[{"a": 1, "b": {"c": 1, "d": 1}}, {"e": 1, "f": 1}]', "columns"),
        ("id,title\n1," + "x" * 101, "cell_length"),
        ('id,title\n1,"' + "x\n" * 101, "cell_length"),
        ('[{"a": [[[[1]]]]}]', "depth"),
        ("[" * 100_000, "depth"),
        ('{"a":' * 100_000, "depth"),
        ("title\n" + " " * 1_100_000, "megabytes"),
        (parquet({"title": ["Hat"] * 11}), "rows"),
        (parquet({"title": ["x" * 1_100_000]}), "megabytes"),
        (workbook(Items=[[f"{n}" * 16_000] for n in range(10, 60)]), "megabytes"),
    ],
    ids=lambda value: value if len(value) < 12 else "",
)
def test_a_limit_that_is_passed_is_named(table_of, content, limit):
    limits = Limits(megabytes=1, rows=10, columns=4, cell_length=100, depth=3)
    with pytest.raises(ShelftalkError, match=f"limits.{limit}"):
        table_of(content, limits=limits)
