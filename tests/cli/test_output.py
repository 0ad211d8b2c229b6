import hashlib
import re

import pytest

import evenhand
from evenhand import InputError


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
    text = " ".join(re.sub("<[^>]*>", " ", (tmp_path / "report.html").read_text("utf-8")).split())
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
    with pytest.raises(InputError, match=r"hires\.csv"):
        evenhand.audit(hires, by="sex", decision="hired", skip_incomplete=True).to_html(hires)
    assert (hires.read_text(), report.read_text()) == (before, "earlier")


@pytest.mark.parametrize("name", ["keep.xlsx", "report.pdf"])
def test_a_report_is_written_only_as_html(cli, hires, tmp_path, name):
    (path := tmp_path / name).write_text("earlier")
    done = cli("audit", hires, "--by", "sex", "--decision", "hired", "--skip-incomplete", "--report", path)
    assert (done.status, path.read_text()) == (2, "earlier")
    assert ".html" in done.err
