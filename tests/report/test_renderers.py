import csv
import io
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import evenhand

AWKWARD = [
    "<script>alert(1)</script>",
    "=SUM(A1)",
    "[red]a|b*c*[x](y)",
    "\x1b[2Jesc",
    "여성 & 남성",
    "{{ 7*7 }}",
]


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data):
        self.texts.append(data.strip())


@pytest.fixture(scope="module")
def awkward():
    return evenhand.audit(by={"<b>": AWKWARD * 2}, label=[1] * 6 + [0] * 6, score=[0.9, 0.2] * 6)


@pytest.mark.parametrize("lang", ["en", "ko"])
def test_a_report_stands_alone_and_keeps_text_as_text(awkward, lang):
    page = Page(awkward.to_html(lang=lang))
    assert "svg" in page.tags
    assert not page.tags & {"script", "b", "link", "img"}
    assert not page.attributes & {"src", "href", "xlink:href"}
    assert {name.replace("\x1b", r"\x1b") for name in AWKWARD} <= set(page.texts)


def test_markdown_keeps_text_as_text(awkward):
    page = Page(MarkdownIt().enable("table").render(awkward.to_markdown()))
    assert not page.tags & {"script", "b", "a", "em"}
    assert set(AWKWARD[:3]) <= set(page.texts)


def test_the_terminal_and_a_spreadsheet_keep_text_as_text(awkward):
    assert "\x1b" not in awkward.to_text()
    assert "[red]a|b" in awkward.to_text()
    assert "'=SUM(A1)" in [row["group"] for row in csv.DictReader(io.StringIO(awkward.to_csv()))]


def test_a_notebook_gets_a_fragment_and_a_plot_that_need_no_network(awkward, tmp_path):
    assert Page(awkward._repr_html_()).tags.isdisjoint({"html", "script"})
    plot = awkward.plot(tmp_path / "plot.png")
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    assert (
        len(ElementTree.fromstring(plot._repr_svg_()).findall("./{*}g/{*}svg")) == len(plot.to_altair()) == 6
    )


def rows_of(result):
    return list(csv.DictReader(io.StringIO(result.to_csv())))


@pytest.mark.parametrize("name", ["a×b λ", "a × b", "×", "“x” ≥ −1"])
def test_csv_keeps_the_users_names_as_they_are(name):
    table = {name: ["p", "q"] * 2, "sex": list("FFMM"), "ok≤": ["○", "×", "×", "○"]}
    rows = rows_of(evenhand.audit(table, by=[name, "sex"], decision="ok≤", selected="×", rejected="○"))
    assert {row["by"] for row in rows} == {"", name, "sex", f"{name} x sex"}
    assert "ok≤ is ×" in rows[0]["about"]


def test_csv_keeps_the_users_values_as_they_are():
    table = {"age": ["≥65", "≤64"] * 60, "title": ["a", "b"] * 60}
    assert "≥65 (60)" in rows_of(evenhand.proxies(table, by="age"))[0]["about"]


def test_csv_of_ascii_input_is_ascii():
    table = {"a": ["p", "q"] * 2, "b": list("FFMM"), "y": [0, 1, 1, 0], "s": [-4, -3, -2, -1]}
    assert evenhand.audit(table, by=["a", "b"], label="y", score="s", threshold=-2).to_csv().isascii()
    assert (
        evenhand.ll144(table, sex="b", race="a", score="s", category=["p=White", "q=Asian"])
        .to_csv()
        .isascii()
    )
