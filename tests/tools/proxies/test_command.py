import csv

import pytest


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "jobs.csv"
    rows = ["F,<b>nurse,1,800", "M,<b>nurse,1,200", "F,=miner,2,200", "M,=miner,2,800"]
    path.write_text("\n".join(["sex,job,floor,n", *rows]), encoding="utf-8")
    return path


def test_json_has_plain_numbers(cli, table):
    found = cli("proxies", table, "--by", "sex", "--count", "n", "--format", "json").json
    assert {column["name"]: column["pearson"] for column in found["columns"]} == {
        "floor": pytest.approx(0.6),
        "job": None,
    }
    assert [found["columns"][0]["auc"], found["together"]["auc"]] == pytest.approx([0.8, 0.8], abs=0.005)


def test_csv_has_a_row_for_each_figure(cli, table):
    out = cli("proxies", table, "--by", "sex", "--count", "n", "--inputs", "job,floor", "--format", "csv").out
    assert [row["kind"] for row in csv.DictReader(out.splitlines())] == [
        "column",
        "column",
        "together",
        "after_dropping",
    ]


def test_the_report_has_its_charts_and_keeps_text_as_text(cli, table, tmp_path):
    report = tmp_path / "report.html"
    assert (
        cli("proxies", table, "--by", "sex", "--count", "n", "--lang", "ko", "--report", report).status == 0
    )
    html = report.read_text(encoding="utf-8")
    assert html.count("<svg") == 2 * 2  # a broad and a narrow layout of each
    assert "&lt;b&gt;nurse" in html
    assert "<b>nurse" not in html
