import csv
import hashlib
import io
import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

import evenhand
from evenhand import InputError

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


@pytest.fixture
def hires(tmp_path):
    (tmp_path / "hires.csv").write_text("sex,hired,year\nF,1,2020\nF,,2020\nM,0,2020\nM,1,2019\n")
    return tmp_path / "hires.csv"


def test_a_report_records_how_it_was_made(cli, hires, tmp_path):
    options = [
        "--by",
        "sex",
        "--decision",
        "hired",
        "--where",
        "year=2020",
        "--skip-incomplete",
        "--min-group",
        1,
    ]
    assert cli("audit", hires, *options, "--report", tmp_path / "report.html").status == 0
    text = re.sub(r"\s+", " ", " ".join(Page((tmp_path / "report.html").read_text("utf-8")).texts))
    assert hashlib.sha256(hires.read_bytes()).hexdigest() in text
    for words in (
        "year = 2020 are counted (1 left out)",
        "skipped: 1 (F 1)",
        "min_group 1",
        evenhand.__version__,
    ):
        assert words in text
    assert str(tmp_path) not in text


def test_a_failed_run_leaves_files_as_they_were(cli, hires, tmp_path):
    before, report = hires.read_text(), tmp_path / "report.html"
    report.write_text("earlier")
    for arguments in (
        ["--report", report],
        ["--rejected", "", "--rejected", "0", "--report", hires],
        ["--wrong"],
    ):
        done = cli("audit", hires, "--by", "sex", "--decision", "hired", *arguments)
        assert (done.status, done.out, done.err.count("Error:")) == (2, "", 1)
    with pytest.raises(InputError, match="input"):
        evenhand.audit(hires, by="sex", decision="hired", skip_incomplete=True).to_html(hires)
    assert (hires.read_text(), report.read_text()) == (before, "earlier")
