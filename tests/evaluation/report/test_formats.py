import csv as csv_reader
import io
import re
import sys
from html.parser import HTMLParser

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from shelftalk.errors import ShelftalkError
from shelftalk.evaluation.report.document import (
    Document,
    Figure,
    Note,
    Number,
    Plot,
    Row,
    Section,
    Series,
    Table,
)
from shelftalk.evaluation.report.formats import csv, html, latex, markdown
from shelftalk.evaluation.report.formats.text import one_line

PIECES = [
    *"\\`*_[]<>|~&#$%^{}=+-@!()\"', \t\r\n\0\u202e\ud800a1.é",
    *("<b>", "</td>", "&amp;", "[a](b)", "1. ", "---", r"\input{a}"),
]
awkward = st.lists(st.sampled_from(PIECES), max_size=6).map("".join).filter(one_line)
NUMBER = Number(-0.25, interval=(-0.5, 0.125), spread=0.01, best=True)


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.texts = [], [], []
        self.feed(source)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes += attrs

    def handle_data(self, data):
        self.texts.append(data.strip())


def everywhere(text):
    """A document with the text in every place that takes text."""
    row = Row(text, (NUMBER, Number(0.5, doubt=text), text, None), text)
    table = Table(text, text, (text,) * 5, (row,), (text,))
    return Document(text, (Section(text, (table, Note(text), Note(text, warning=True))),))


def plotted(text):
    series = (Series(text, ((0, 0.1), (1, 0.2))),)
    plots = (
        Plot(text, text, text, series, (text, text)),
        Plot(text, "Seconds", "R@10", (Series(text, ((0.5, 0.0),)),)),
    )
    return Document("Title", (Section("Plots", (Figure(text, text, text, plots),)),))


def from_markdown(document):
    return (
        MarkdownIt("commonmark")
        .enable(["table", "strikethrough"])
        .render(markdown.render(document))
    )


@pytest.mark.parametrize("to_html", [html.render, from_markdown])
@given(text=awkward)
def test_text_never_becomes_markup(to_html, text):
    page, plain = Page(to_html(everywhere(text))), Page(to_html(everywhere("word")))
    assert page.tags == plain.tags
    assert page.texts.count(one_line(text)) >= plain.texts.count("word")


@given(awkward)
def test_text_never_becomes_a_latex_command(text):
    def structure(words):
        lines = latex.render(everywhere(words)).splitlines()
        source = "\n".join(line for line in lines if not line.startswith("% "))
        symbols = r"\\text(backslash|ascii\w+|less|greater|bar)\{\}|\{[][*-]\}|\\[&%$#_{}]"
        # A line break is matched first, so that its second half does not start an escape.
        source = re.sub(rf"(\\\\)|{symbols}", lambda found: found[1] or "", source)
        return re.findall(r"[\\&%$#_{}^~\[\]*\n]", source)

    # The letter keeps a lone "-" in a command's braces from looking like an escape.
    assert structure(f"{text}x") == structure("word")


@given(awkward)
@example("=1+1")
@example("\t@SUM(A1)")
def test_text_never_becomes_a_formula(text):
    records = list(csv_reader.DictReader(io.StringIO(csv.render(everywhere(text)))))
    assert records[0]["row"] in (one_line(text), f"'{one_line(text)}")
    for record in records:
        for column in record.keys() - {"value", "low", "high"}:
            assert not record[column].startswith(tuple("=+-@\t\r"))


def test_csv_keeps_figures_as_numbers_with_their_conditions():
    first, doubted, *_ = csv_reader.DictReader(io.StringIO(csv.render(everywhere("word"))))
    figures = [float(first[column]) for column in ("value", "low", "high", "spread")]
    assert figures == [-0.25, -0.5, 0.125, 0.01]
    assert first["conditions"] == doubted["doubt"] == "word"


@pytest.mark.parametrize("renderer", [html, markdown, latex])
def test_a_figure_is_shown_with_its_interval_and_spread(renderer):
    text = renderer.render(everywhere("word"))
    assert all(part in text for part in ("-0.2500", "-0.5000, 0.1250", "0.0100"))


def test_labels_of_plots_stay_text():
    text = r"$\frac{$ </text><script>"
    page = Page(html.render(plotted(text)))
    assert page.tags == Page(html.render(plotted("word"))).tags
    assert text in page.texts


def test_the_page_refers_only_to_itself():
    source = html.render(plotted("word"))
    page = Page(source)
    ids = [value for name, value in page.attributes if name == "id"]
    links = [value for name, value in page.attributes if name.endswith(("href", "src"))]
    assert page.tags.count("svg") == 2
    assert len(ids) == len(set(ids))
    assert {*links, *re.findall(r"url\((.*?)\)", source)} <= {f"#{one}" for one in ids}
    assert "://" not in source


def test_plots_take_every_colour_from_the_theme():
    source = html.render(plotted("word"))
    assert not re.search(r"(fill|stroke): #", source)
    for variable in set(re.findall(r"var\((--[\w-]+)\)", source)):
        assert source.count(f"{variable}: #") == 2, "one value for light and one for dark"


def test_the_same_document_gives_the_same_page():
    assert html.render(plotted("word")) == html.render(plotted("word"))


def test_only_plots_need_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    assert markdown.render(plotted("word"))
    with pytest.raises(ShelftalkError, match=r'pip install "\.\[eval\]"'):
        html.render(plotted("word"))
